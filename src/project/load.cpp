#include "project/load.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "base/file.h"
#include "base/text.h"
#include "session/clearance.h"
#include "session/definitions.h"
#include "session/tables.h"

namespace glossa::project {
namespace {

namespace fs = std::filesystem;
using catalog::Kind;
using catalog::Object;
using session::Context;
using Rows = LoadOptions::Rows;

// What gives one table its rows.
struct Input {
  std::string path;
  std::string label;  // what the user calls the file
  std::string sheet;  // if each of its sheets gives a table
};

std::string fingerprint(const std::string& path, const std::string& sheet) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_64bits_reset(state.get());
  const File file(path, O_RDONLY);
  std::string buffer(1 << 20, '\0');
  for (std::string_view piece; !(piece = file.read(buffer)).empty();)
    XXH3_64bits_update(state.get(), piece.data(), piece.size());
  XXH3_64bits_update(state.get(), sheet.data(), sheet.size());
  return fmt::format("{:016x}", XXH3_64bits_digest(state.get()));
}

// "Daily revenue (2).csv" gives DAILY_REVENUE_2.
std::string table_name(const Input& input) {
  fs::path file = fs::path(input.label).filename();
  if (file.extension() == ".gz") file = file.stem();
  std::string name;
  for (const char c : input.sheet.empty() ? file.stem().string() : input.sheet) {
    const bool separates = std::string_view(" -.,()[]&+").contains(c);
    if (!separates || (!name.empty() && !name.ends_with('_'))) name += separates ? '_' : c;
  }
  if (name.size() > 1 && name.ends_with('_') && !file.stem().string().ends_with('_')) name.pop_back();
  if (name.empty()) throw invalid("its name gives no name for a table").hint("name the table in --into");
  return upper(name);
}

void ensure(Context& context, Kind kind, Name name) {
  const Object* found = session::lookup(context.snapshot(), kind, name);
  if (found == nullptr) session::Placement(context, {kind, std::move(name)}).put({});
}

class Loader {
 public:
  Loader(Context& context, const LoadOptions& options) : context_(context), options_(options) {}

  // `progress` is of this input alone.
  Row load(const Input& input, std::function<void(double)> progress) {
    file_ = options_.reading;
    file_.path = input.path;
    if (!input.sheet.empty()) file_.sheet = input.sheet;
    file_.progress = std::move(progress);
    file_.cancelled = context_.caller().cancelled;
    label_ = input.sheet.empty() ? input.label : fmt::format("{} ({})", input.label, input.sheet);
    const bool by_position = options_.into.parts.size() == 3;
    Name name{options_.into.parts};
    if (!by_position) name.parts.push_back(table_name(input));
    const bool first = loaded_.insert(name.last()).second;
    if (!by_position && !first) throw invalid("another of these files is named " + name.last() + " too");
    const bool replace = options_.rows == Rows::Replace && first;
    const std::string content = fingerprint(input.path, fold(file_.sheet));

    const Object* table = session::lookup(context_.snapshot(), Kind::Table, name);
    std::int64_t added = 0;
    if (table == nullptr || (replace && !by_position)) {
      session::Placement placement(context_, {Kind::Table, name, session::Creation::Mode::Alter});
      const engines::TableFile data = import(std::nullopt, false);
      table = &placement.put({.comment = table != nullptr ? table->comment : ""});
      session::publish_rows(context_, *table, data);
      added = data.rows;
    } else {
      context_.find(Kind::Table, name, "INSERT");
      if (replace) context_.find(Kind::Table, name, "TRUNCATE");
      added = may_add(*table, content, by_position) ? fill(*table, replace, by_position) : 0;
    }
    session::note_loaded(context_, *table, content, replace);
    const std::optional<std::int64_t> rows = session::known_rows(context_, *table);
    return {label_, name.show(), added, rows ? Value(*rows) : Value()};
  }

 private:
  bool may_add(const Object& table, const std::string& content, bool by_position) {
    if (options_.rows != Rows::Default || session::table_file(table).rows == 0) return true;
    if (!by_position) {
      throw invalid(fmt::format("the table {} already holds rows", context_.snapshot().name_of(table).show()))
          .hint("pass --replace to replace them, or --append to add to them");
    }
    if (!session::was_loaded(table, content)) return true;
    context_.warn("already_loaded",
                  label_ + " was skipped: the table already has this content. Pass --append to add it again.");
    return false;
  }

  std::int64_t fill(const Object& table, bool replace, bool by_position) {
    const engines::TableFile old = session::table_file(table);
    const engines::TableFile data = import(old.columns, !by_position);
    if (replace || old.rows == 0) {
      session::publish_rows(context_, table, data);
    } else {
      session::append_rows(context_, table, session::select_all(data));
    }
    return data.rows;
  }

  engines::TableFile import(const std::optional<Columns>& target, bool same_names) {
    file_.same_names = same_names;
    Warnings warnings;
    engines::TableFile data = context_.services().engine.import(file_, target, warnings);
    for (const Warning& warning : warnings) context_.warn(warning.code, label_ + ": " + warning.message);
    return data;
  }

  Context& context_;
  const LoadOptions& options_;
  std::set<std::string> loaded_;
  engines::DataFile file_;  // the one being loaded
  std::string label_;
};

// Errors name the file as the user does.
template <class Work>
auto on_file(const Input& input, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    std::string message = error.message();
    for (const std::string& path : {fs::absolute(input.path).string(), std::string("/dev/fd/")}) {
      const std::size_t at = message.find(path);
      if (at != message.npos)
        message.replace(at, message.find_first_not_of("0123456789", at + path.size()) - at, input.label);
    }
    const std::string sheet = input.sheet.empty() ? "" : fmt::format(", sheet '{}'", input.sheet);
    throw Error(error.kind(), fmt::format("cannot load {}{}: {}", input.label, sheet, message)).hint(error.hint());
  }
}

std::vector<Input> inputs_of(const Input& file, const LoadOptions& options) {
  if (fs::is_directory(file.path))
    throw invalid("it is a folder").hint("name its files, as in " + (fs::path(file.label) / "*.csv").string());
  if (!fs::exists(file.path)) throw Error(ErrorKind::NotFound, "there is no such file");
  if (!fs::is_regular_file(file.path))
    throw invalid("it is a pipe or a device, and a load reads twice").hint("save it as a file");
  const bool by_sheet = options.every_sheet && options.reading.sheet.empty();
  std::vector<Input> inputs;
  for (const std::string& sheet : by_sheet ? engines::table_sheets(file.path) : std::vector<std::string>())
    inputs.push_back({file.path, file.label, sheet});
  return inputs.size() > 1 ? inputs : std::vector{file};
}

ResultSet load_files(Context& context, const std::vector<Input>& files, const LoadOptions& options) {
  const std::vector<std::string>& into = options.into.parts;
  if (into.size() != 2 && into.size() != 3) {
    throw invalid(options.into.show() + " is neither a schema nor a table").hint("write DB.SCHEMA or DB.SCHEMA.TABLE");
  }
  std::vector<Input> inputs;
  for (const Input& file : files) inputs.append_range(on_file(file, [&] { return inputs_of(file, options); }));
  ensure_schema(context, {{into[0], into[1]}});

  double all_bytes = 1;
  for (const Input& input : inputs) all_bytes += static_cast<double>(fs::file_size(input.path));
  ResultSet report = session::text_columns({"file", "table", "rows_added", "rows"});
  Loader loader(context, options);
  double done = 0;
  for (const Input& input : inputs) {
    const double part = static_cast<double>(fs::file_size(input.path)) / all_bytes;
    const auto progress = [&](double share) {
      if (options.reading.progress) options.reading.progress(done + part * share);
    };
    report.rows.push_back(on_file(input, [&] { return loader.load(input, progress); }));
    progress(1);
    done += part;
  }
  return report;
}

}  // namespace

void ensure_schema(Context& context, const Name& schema) {
  ensure(context, Kind::Database, {{schema.parts.at(0)}});
  ensure(context, Kind::Schema, schema);
}

ResultSet load(Context& context, const std::vector<std::string>& paths, const LoadOptions& options) {
  std::vector<Input> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) files.push_back({path, path});
  return load_files(context, files, options);
}

UploadFolder::UploadFolder(Context& context) : path_(context.services().folder + "/upload") {
  context.edit();
  fs::remove_all(path_);  // what a crash left: only the holder of the write lock comes here
  fs::create_directory(path_);
}

UploadFolder::~UploadFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

UploadFolder::Stored UploadFolder::store(const Upload& upload) {
  constexpr std::size_t kLongestName = 200;
  const std::string name = printable(upload.name.substr(upload.name.find_last_of("/\\") + 1));
  if (name.empty() || name.size() > kLongestName) throw invalid("a file needs a name of 1 to 200 bytes");
  const std::string path = fs::absolute(fmt::format("{}/{}-{}", path_, count_++, name));
  if (!(std::ofstream(path, std::ios::binary) << upload.bytes << std::flush))
    throw Error(ErrorKind::Failed, "cannot store the upload " + name);
  return {path, name};
}

ResultSet load_uploads(Context& context, const std::vector<Upload>& uploads, const LoadOptions& options) {
  UploadFolder folder(context);
  std::vector<Input> files;
  for (const Upload& upload : uploads) {
    auto [path, name] = folder.store(upload);
    files.push_back({std::move(path), std::move(name)});
  }
  return load_files(context, files, options);
}

}  // namespace glossa::project
