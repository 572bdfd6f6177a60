// Every request of the app: signed by the cookie, with its CSRF token and the role in use.

import { quoted } from "./names";

export class ApiError extends Error {
  readonly hint: string;

  constructor(
    readonly status: number,
    readonly code: string,
    text: string,
  ) {
    // The excerpt is of a statement that the app wrote, which tells its user nothing.
    const [message, ...hints] = text
      .replace(/^SQL [a-z ]+ error:\n|\n *--> <statement>.*(\n *\d* *\|.*)*/g, "")
      .split("\nhint: ");
    super(message);
    this.hint = hints.join("\n");
  }

  get forbidden() {
    return this.status === 403 || this.code === "003001";
  }

  /** Absent, or hidden from the role: the server never tells the two apart. */
  get missing() {
    return this.status === 404 || this.code === "002003";
  }
}

/** Set by the session. */
export const credentials = { csrf: "", role: "", refused: () => {} };

export interface Options {
  method?: "GET" | "POST" | "PUT" | "DELETE";
  /** Sent as JSON, unless it is a file. With one, the method is POST unless another is named. */
  body?: unknown;
  signal?: AbortSignal;
}

// A header holds bytes, and the server reads them as UTF-8.
const headerBytes = (text: string) => String.fromCharCode(...new TextEncoder().encode(text));

async function send(path: string, { method, body, signal }: Options): Promise<Response> {
  const headers: Record<string, string> = { "Content-Type": "application/json", "X-Glossa-CSRF": credentials.csrf };
  if (credentials.role) headers["X-Snowflake-Role"] = headerBytes(quoted(credentials.role));
  const response = await fetch(path, {
    method: method ?? (body === undefined ? "GET" : "POST"),
    body: body instanceof Blob ? body : JSON.stringify(body),
    headers,
    signal,
  }).catch((error: unknown) => {
    throw signal?.aborted ? error : new ApiError(0, "", "The server cannot be reached.");
  });
  if (response.ok) return response;
  const fault = (await response.json().catch(() => ({}))) as { code?: string; message?: string };
  if (response.status === 401 && credentials.csrf) credentials.refused();
  throw new ApiError(response.status, fault.code ?? "", fault.message ?? `The server answered ${response.status}.`);
}

/** The JSON that a route answers. A refusal is an ApiError. */
export async function api<T>(path: string, options: Options = {}): Promise<T> {
  const text = await (await send(path, options)).text();
  return JSON.parse(text || "null") as T;
}

/** A route's server-sent events, each as its data with the event's name in `type`. An `error` event is thrown. */
export async function* events<T extends { type: string }>(path: string, options: Options): AsyncGenerator<T> {
  const reader = (await send(path, options)).body?.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
    const blocks = (pending + part.value).split("\n\n");
    pending = blocks.pop() ?? "";
    for (const block of blocks) {
      const field = (name: string) =>
        block
          .split("\n")
          .find((line) => line.startsWith(`${name}: `))
          ?.slice(name.length + 2);
      const [type, text] = [field("event"), field("data")];
      if (!type || !text) continue;
      const data = JSON.parse(text) as { code: string; message: string };
      if (type === "error") throw new ApiError(0, data.code, data.message);
      yield { ...data, type } as unknown as T;
    }
  }
}
