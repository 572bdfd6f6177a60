#include "app/backup/backup.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>

#include "app/backup/archive.h"
#include "app/home.h"
#include "base/uuid.h"
#include "catalog/sqlite_copy.h"

namespace glossa::app {
namespace {

namespace fs = std::filesystem;

// In the order of copying. Each refers to ids of those after it, and no copy may hold an id that a later copy has yet
// to give out: a new user would inherit the threads of one who was lost.
constexpr std::array kDatabases = {"evals.db", "turns.db", "catalog.db"};
constexpr const char* kCatalog = kDatabases.back();
constexpr const char* kKey = "secrets.key";
constexpr std::string_view kDraftPrefix = ".glossa-draft-";

bool is_draft(const fs::path& path) { return path.filename().string().starts_with(kDraftPrefix); }

// A private folder for work that is not yet whole. It goes with this; if the process is killed, with the next one
// that is made beside it.
class Draft {
 public:
  explicit Draft(const fs::path& parent) : outer_(parent / (std::string(kDraftPrefix) + new_uuid())) {
    for (const fs::directory_entry& entry : fs::directory_iterator(parent)) remove_if_abandoned(entry.path());
    File(parent, O_RDONLY).check(::mkdir(outer_.c_str(), 0700), "write in");
    lock_.emplace(outer_, O_RDONLY);
    lock_->check(::flock(lock_->descriptor(), LOCK_EX), "lock");
    lock_->check(::mkdir(path().c_str(), 0700), "write in");
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { remove(outer_); }

  // Not the folder that is locked, since migrating a database locks its folder too.
  fs::path path() const { return outer_ / "files"; }

 private:
  static void remove(const fs::path& path) {
    std::error_code left_for_the_next;
    fs::remove_all(path, left_for_the_next);
  }

  // An empty one may be about to be locked.
  static void remove_if_abandoned(const fs::path& path) try {
    if (!is_draft(path)) return;
    const File folder(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    if (!fs::is_empty(path) && ::flock(folder.descriptor(), LOCK_EX | LOCK_NB) == 0) remove(path);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is another user's, or gone already
  }

  fs::path outer_;
  std::optional<File> lock_;
};

// Unlike a rename, it never takes the place of another file.
void move_to_new(const fs::path& from, const fs::path& to) {
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return;
  if (errno != EINVAL) throw fs::filesystem_error("", to, std::error_code(errno, std::generic_category()));
  // Network file systems lack the flag.
  if (fs::exists(to)) throw fs::filesystem_error("", to, std::make_error_code(std::errc::file_exists));
  fs::rename(from, to);
}

bool belongs_in_home(std::string_view name) {
  constexpr std::string_view kTables = "tables/";
  if (name.starts_with(kTables)) return name.ends_with(".duckdb") && !name.substr(kTables.size()).contains('/');
  return name == kKey || std::ranges::contains(kDatabases, name);
}

// What the catalog in `folder` needs beside it, by names within a home.
struct Needs {
  std::set<std::string> tables;
  std::size_t secrets = 0;

  explicit Needs(const fs::path& folder) {
    const auto snapshot = catalog::Catalog(folder).read().snapshot;
    for (const catalog::Object* table : snapshot->all(catalog::Kind::Table)) {
      if (!table->file.empty()) tables.insert("tables/" + table->file + ".duckdb");
    }
    secrets = snapshot->all(catalog::Kind::Secret).size();
  }
};

template <class Work>
BackupContents reporting_failure(std::string_view action, const Work& work) {
  try {
    return work();
  } catch (const fs::filesystem_error& error) {
    throw Error(ErrorKind::Failed,
                fmt::format("cannot {}: {}: {}", action, error.path1().string(), error.code().message()));
  }
}

BackupContents write_backup(const fs::path& folder, const fs::path& file, bool replace) {
  if (!fs::exists(folder / kCatalog)) {
    throw Error(ErrorKind::NotFound, folder.string() + " is not a home").hint("name one with --home");
  }
  if (fs::is_directory(file)) throw invalid(file.string() + " is a folder").hint("name a file in it");
  if (!replace && fs::exists(file)) throw invalid(file.string() + " already exists").hint("pass --replace");
  if (fs::exists(file) && !fs::is_regular_file(file)) throw invalid(file.string() + " is not a plain file");
  const fs::path parent = fs::canonical(file.parent_path());
  const fs::path inside = parent.lexically_relative(fs::canonical(folder));
  if (*inside.begin() != "..") throw invalid("a backup cannot be kept inside its home");

  Home home(folder);
  // The catalog's copy is this version or a later one, so its table files stay until the lease ends.
  const catalog::Lease lease = home.services().catalog.read();
  const Draft draft(parent);
  std::map<std::string, fs::path> files;
  for (const char* name : kDatabases) {
    if (fs::exists(folder / name)) catalog::copy_sqlite(folder / name, files[name] = draft.path() / name);
  }
  const Needs needs(draft.path());
  for (const std::string& name : needs.tables) files[name] = folder / name;
  if (fs::exists(folder / kKey)) files[kKey] = folder / kKey;

  const fs::path archive = draft.path() / "backup";
  pack_backup(files, archive);
  replace ? fs::rename(archive, file) : move_to_new(archive, file);
  File(parent, O_RDONLY).sync();
  return {needs.tables.size(), needs.secrets, files.contains(kKey)};
}

void require_unused(const fs::path& folder) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (is_draft(entry.path()) || entry.path().filename() == "lost+found") continue;
    throw invalid(folder.string() + " is not empty, and a restore never overwrites")
        .hint("name a new folder with --home");
  }
}

BackupContents unpack_home(const std::string& file, const fs::path& folder) {
  fs::create_directory(folder / "tables");
  unpack_backup(file, folder, belongs_in_home);
  const auto require = [&](const std::string& name) {
    if (!fs::exists(folder / name)) throw invalid(fmt::format("{} is not a whole backup: it lacks {}", file, name));
  };
  require(kCatalog);
  const Home opens(folder);
  const Needs needs(folder);
  std::ranges::for_each(needs.tables, require);
  File(folder / "tables", O_RDONLY).sync();
  File(folder, O_RDONLY).sync();
  return {needs.tables.size(), needs.secrets, fs::exists(folder / kKey)};
}

BackupContents restore_as_new(const std::string& file, const fs::path& folder) {
  fs::create_directories(folder.parent_path());
  const Draft draft(folder.parent_path());
  const BackupContents contents = unpack_home(file, draft.path());
  move_to_new(draft.path(), folder);
  File(folder.parent_path(), O_RDONLY).sync();
  return contents;
}

// The folder may be a mount point, so it is filled and not replaced. It becomes a home with its catalog, which is last.
BackupContents restore_within(const std::string& file, const fs::path& folder) {
  require_unused(folder);
  const Draft draft(folder);
  const BackupContents contents = unpack_home(file, draft.path());
  require_unused(folder);
  fs::permissions(folder, fs::perms::owner_all);
  for (const fs::path& path : std::vector<fs::path>(fs::directory_iterator(draft.path()), fs::directory_iterator())) {
    if (path.filename() != kCatalog) move_to_new(path, folder / path.filename());
  }
  File(folder, O_RDONLY).sync();
  move_to_new(draft.path() / kCatalog, folder / kCatalog);
  File(folder, O_RDONLY).sync();
  return contents;
}

}  // namespace

BackupContents back_up(const std::string& home, const std::string& file, bool replace) {
  return reporting_failure("back up", [&] { return write_backup(home, fs::absolute(file), replace); });
}

BackupContents restore(const std::string& file, const std::string& home) {
  return reporting_failure("restore", [&] {
    fs::path folder = fs::weakly_canonical(fs::absolute(home));
    if (!folder.has_filename()) folder = folder.parent_path();
    return fs::exists(folder) ? restore_within(file, folder) : restore_as_new(file, folder);
  });
}

}  // namespace glossa::app
