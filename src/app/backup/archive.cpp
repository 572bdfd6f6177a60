#include "app/backup/archive.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#include <memory>

#include "base/error.h"
#include "base/file.h"
#include "base/json.h"
#include "base/mcp.h"
#include "base/text.h"

namespace glossa::app {
namespace {

namespace fs = std::filesystem;
using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

// The archive's comment is JSON: this format's number, the release that wrote it, and how many files there are.
constexpr int kFormat = 1;
// A small table file is mostly padding. DuckDB has compressed a large one already.
constexpr std::uintmax_t kLargestDeflatedTable = std::uintmax_t{4} << 20;

Error not_restorable(const std::string& archive, const std::string& cause) {
  return invalid(fmt::format("{} is not a whole backup: {}", archive, cause));
}

// Null if it cannot be opened, and `fault` then says why.
Archive open(const std::string& path, int flags, std::string& fault) {
  int code = 0;
  Archive archive(zip_open(path.c_str(), flags, &code), zip_discard);
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  fault = zip_error_strerror(&error);
  zip_error_fini(&error);
  return archive;
}

void check_comment(zip_t* archive, const std::string& path) {
  const char* text = zip_get_archive_comment(archive, nullptr, 0);
  Json comment = parse_json(text != nullptr ? text : "");
  if (!comment.is_object() || !comment["glossa_backup"].is_number_integer()) {
    throw not_restorable(path, "glossa backup did not write it");
  }
  if (comment["glossa_backup"] > kFormat) {
    throw Error(ErrorKind::Unsupported, path + " is a backup in a newer format than this Glossa reads")
        .hint("use the newer Glossa that wrote it");
  }
  if (comment["files"] != zip_get_num_entries(archive, 0)) throw not_restorable(path, "files were added or removed");
}

void extract(zip_t* archive, const zip_stat_t& entry, const std::string& path, const fs::path& folder) {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> source(zip_fopen_index(archive, entry.index, 0), zip_fclose);
  const auto damaged = [&](const char* cause) {
    return not_restorable(path, fmt::format("{}: {}", entry.name, cause));
  };
  if (!source) throw damaged(zip_strerror(archive));
  const File target(folder / entry.name, O_WRONLY | O_CREAT | O_EXCL);
  std::string buffer(1 << 20, '\0');
  zip_uint64_t total = 0;
  // The checksum is compared at the end.
  while (const zip_int64_t count = zip_fread(source.get(), buffer.data(), buffer.size())) {
    if (count < 0) throw damaged(zip_file_strerror(source.get()));
    total += count;
    if (total > entry.size) throw damaged("it is longer than it says");
    for (std::string_view left(buffer.data(), count); !left.empty();) {
      const auto written = ::write(target.descriptor(), left.data(), left.size());
      target.check(written, "write");
      left.remove_prefix(written);
    }
  }
  target.sync();
}

}  // namespace

void pack_backup(const std::map<std::string, fs::path>& files, const fs::path& archive) {
  std::string fault;
  Archive zip = open(archive, ZIP_CREATE | ZIP_EXCL, fault);
  const auto check = [&](zip_int64_t result) {
    if (result >= 0) return result;
    throw Error(ErrorKind::Failed, "cannot write the backup: " + (zip ? zip_strerror(zip.get()) : fault));
  };
  check(zip ? 0 : -1);
  for (const auto& [name, path] : files) {
    const bool is_dense = path.extension() == ".duckdb" && fs::file_size(path) > kLargestDeflatedTable;
    zip_source_t* source = zip_source_file(zip.get(), path.c_str(), 0, ZIP_LENGTH_TO_END);
    const zip_int64_t index = source != nullptr ? zip_file_add(zip.get(), name.c_str(), source, 0) : -1;
    if (index < 0) zip_source_free(source);
    check(zip_set_file_compression(zip.get(), check(index), is_dense ? ZIP_CM_STORE : ZIP_CM_DEFLATE, 1));
    check(zip_file_set_external_attributes(zip.get(), index, 0, ZIP_OPSYS_UNIX, zip_uint32_t{S_IFREG | 0600} << 16));
  }
  const std::string comment =
      dump(Json{{"glossa_backup", kFormat}, {"release", mcp::own_version()}, {"files", files.size()}});
  check(zip_set_archive_comment(zip.get(), comment.data(), comment.size()));
  check(zip_close(zip.get()));
  std::ignore = zip.release();
  fs::permissions(archive, fs::perms::owner_read | fs::perms::owner_write);
  File(archive, O_RDONLY).sync();
}

void unpack_backup(const std::string& archive, const fs::path& folder,
                   const std::function<bool(std::string_view)>& belongs) {
  std::string fault;
  const File readable(archive, O_RDONLY);
  const Archive zip = open(archive, ZIP_RDONLY | ZIP_CHECKCONS, fault);
  if (!zip) throw not_restorable(archive, fault);
  check_comment(zip.get(), archive);

  std::vector<zip_stat_t> entries(zip_get_num_entries(zip.get(), 0));
  std::uintmax_t room = fs::space(folder).available;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (zip_stat_index(zip.get(), i, 0, &entries[i]) < 0) throw not_restorable(archive, zip_strerror(zip.get()));
    if (!belongs(entries[i].name)) {
      throw not_restorable(archive, fmt::format("no home has a file '{}'", printable(entries[i].name)));
    }
    if (entries[i].size > room) throw Error(ErrorKind::Failed, "the disk has too little space to restore " + archive);
    room -= entries[i].size;
  }
  for (const zip_stat_t& entry : entries) extract(zip.get(), entry, archive, folder);
}

}  // namespace glossa::app
