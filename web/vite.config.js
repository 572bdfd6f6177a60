import { Buffer } from "node:buffer";
import { writeFileSync } from "node:fs";
import { env } from "node:process";
import { gzipSync } from "node:zlib";

// Writes the bundle as one file for the program to embed: for each file, "NAME SIZE\n" and that many bytes of gzip.
const archive = {
  name: "archive",
  generateBundle: {
    order: "post",
    handler(_, files) {
      const parts = Object.values(files).flatMap((file) => {
        const bytes = gzipSync(file.code ?? file.source, { level: 9 });
        return [Buffer.from(`${file.fileName} ${bytes.length}\n`), bytes];
      });
      writeFileSync(env.GLOSSA_ARCHIVE, Buffer.concat(parts));
    },
  },
};

export default {
  base: "/app/",
  cacheDir: "../build/vite",
  plugins: [archive],
  build: {
    write: false,
    assetsInlineLimit: 0, // the content security policy allows no data: fonts
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
    license: { fileName: "licenses.txt" },
    rolldownOptions: { checks: { moduleLevelDirective: false, pluginTimings: false } },
  },
  server: {
    host: "127.0.0.1",
    fs: { allow: [".", import.meta.resolve("vite").replace(/^file:\/\/(.*node_modules).*/, "$1")] },
    proxy: { "/api": { target: env.GLOSSA_URL ?? "http://127.0.0.1:8642" } },
  },
};
