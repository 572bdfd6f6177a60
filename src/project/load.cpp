#include "project/load.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "session/definitions.h"
#include "session/tables.h"

namespace glossa::project {
namespace {

using catalog::Kind;
using catalog::Object;
using session::Context;
using Rows = LoadOptions::Rows;

std::string fingerprint(const std::string& path) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_64bits_reset(state.get());
  const File file(path, O_RDONLY);
  std::string buffer(1 << 20, '\0');
  for (std::string_view piece; !(piece = file.read(buffer)).empty();)
    XXH3_64bits_update(state.get(), piece.data(), piece.size());
  return fmt::format("{:016x}", XXH3_64bits_digest(state.get()));
}

// "Daily revenue.csv" gives DAILY_REVENUE.
std::string table_name(const std::string& path) {
  std::filesystem::path file = std::filesystem::path(path).filename();
  if (file.extension() == ".gz") file = file.stem();
  std::string name = file.stem();
  std::ranges::replace_if(name, [](char c) { return std::string_view(" -.").contains(c); }, '_');
  return upper(name);
}

void ensure(Context& context, Kind kind, Name name) {
  const Object* found = session::lookup(context.snapshot(), kind, name);
  if (found == nullptr) session::Placement(context, {kind, std::move(name)}).put({});
}

class Loader {
 public:
  Loader(Context& context, const LoadOptions& options) : context_(context), options_(options) {}

  Row load(const std::string& path) {
    const bool by_position = options_.into.parts.size() == 3;
    Name name{options_.into.parts};
    if (!by_position) name.parts.push_back(table_name(path));
    const bool first = loaded_.insert(name.last()).second;
    if (!by_position && !first) throw invalid("another of these files is named " + name.last() + " too");
    const bool replace = options_.rows == Rows::Replace && first;
    const std::string content = fingerprint(path);

    const Object* table = session::lookup(context_.snapshot(), Kind::Table, name);
    std::int64_t added = 0;
    if (table == nullptr || (replace && !by_position)) {
      session::Placement placement(context_, {Kind::Table, name, session::Creation::Mode::Alter});
      const engines::TableFile data = import(path, std::nullopt, false);
      table = &placement.put({.comment = table != nullptr ? table->comment : ""});
      session::publish_rows(context_, *table, data);
      added = data.rows;
    } else {
      context_.find(Kind::Table, name, "INSERT");
      if (replace) context_.find(Kind::Table, name, "TRUNCATE");
      added = may_add(*table, path, content, by_position) ? fill(*table, path, replace, by_position) : 0;
    }
    session::note_loaded(context_, *table, content, replace);
    return {path, name.show(), added, session::table_file(*table).rows};
  }

 private:
  bool may_add(const Object& table, const std::string& path, const std::string& content, bool by_position) {
    if (options_.rows != Rows::Default || session::table_file(table).rows == 0) return true;
    if (!by_position) {
      throw invalid(fmt::format("the table {} already holds rows", context_.snapshot().name_of(table).show()))
          .hint("pass --replace to replace them, or --append to add to them");
    }
    if (!session::was_loaded(table, content)) return true;
    context_.warn("already_loaded",
                  path + " was skipped: the table already has this content. Pass --append to add it again.");
    return false;
  }

  std::int64_t fill(const Object& table, const std::string& path, bool replace, bool by_position) {
    const engines::TableFile old = session::table_file(table);
    const engines::TableFile data = import(path, old.columns, !by_position);
    if (replace || old.rows == 0) {
      session::publish_rows(context_, table, data);
    } else {
      session::append_rows(context_, table, session::select_all(data));
    }
    return data.rows;
  }

  engines::TableFile import(const std::string& path, const std::optional<Columns>& target, bool same_names) {
    engines::DataFile file = options_.reading;
    file.path = path;
    file.same_names = same_names;
    Warnings warnings;
    engines::TableFile data = context_.services().engine.import(file, target, warnings);
    for (const Warning& warning : warnings) context_.warn(warning.code, path + ": " + warning.message);
    return data;
  }

  Context& context_;
  const LoadOptions& options_;
  std::set<std::string> loaded_;
};

}  // namespace

ResultSet load(Context& context, const std::vector<std::string>& paths, const LoadOptions& options) {
  const std::vector<std::string>& into = options.into.parts;
  if (into.size() != 2 && into.size() != 3) {
    throw invalid(options.into.show() + " is neither a schema nor a table").hint("write DB.SCHEMA or DB.SCHEMA.TABLE");
  }
  ensure(context, Kind::Database, {{into[0]}});
  ensure(context, Kind::Schema, {{into[0], into[1]}});

  ResultSet report = session::text_columns({"file", "table", "rows_added", "rows"});
  Loader loader(context, options);
  for (const std::string& path : paths) {
    try {
      report.rows.push_back(loader.load(path));
    } catch (const Error& error) {
      throw Error(error.kind(), fmt::format("cannot load {}: {}", path, error.message())).hint(error.hint());
    }
  }
  return report;
}

}  // namespace glossa::project
