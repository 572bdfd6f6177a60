#include "engines/typed_file.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "engines/notation.h"
#include "engines/scratch_file.h"

namespace glossa::engines {
namespace {

using Kind = Type::Kind;

constexpr int kSampleRows = 2048;

// `described` has a row for each of the reader's columns, with its name and its type.
Selection select_typed(const DuckDb& engine, const std::string& reader, const ResultSet& described, bool is_json) {
  Selection selection{engine.run(fmt::format("FROM {} LIMIT 0", reader)).columns};
  std::vector<std::string> items;
  for (Column& column : selection.columns) {
    const std::size_t number = items.size() + 1;
    const std::string type = to_text(described.rows.at(items.size()).at(1));
    std::string& item = items.emplace_back(fmt::format("#{}", number));
    if (type.ends_with("HUGEINT") || type == "UBIGINT") {
      column.type = {Kind::Decimal, 38, 0};
    } else if (is_json && column.type.kind == Kind::Float) {
      item = fmt::format("CASE WHEN NOT isnan({0}) THEN {0} END", item);  // as Python writes a missing number
    } else if (column.type.kind == Kind::Unknown) {
      const bool nested = (type.contains('[') || type.contains('(')) && !type.starts_with("ENUM");
      item = nested ? fmt::format("to_json({})", item) : item + "::VARCHAR";
      column.type.kind = nested ? Kind::Variant : Kind::Text;
    }
  }
  selection.sql = fmt::format("SELECT {} FROM {}", fmt::join(items, ", "), reader);
  return selection;
}

// The reader's complaints, without its advice on options that Glossa does not have.
Error in_plain_words(const Error& error) {
  const std::string& message = error.message();
  if (error.kind() != ErrorKind::Failed || message.ends_with(" used)")) return error;
  if (message.contains("expected records")) return invalid("it is not a list of JSON objects, one for each row");
  constexpr std::string_view kPlace = "in record/value ";
  const std::size_t at = std::min(message.find(kPlace), message.find("in line "));
  if (at == message.npos) return error;
  const std::size_t number = message.find_first_of("0123456789", at);
  return invalid(
      "its JSON is at fault near record " +
      std::string(trim(message.substr(number, std::min(message.find("Try "), message.find('\n')) - number))));
}

// Named columns spare the reader another pass over the file to find them. It renames a key that is empty, or differs
// from another only in case, and would not find that by its new name.
std::string columns_argument(const ResultSet& described) {
  std::vector<std::string> columns;
  std::set<std::string> names;
  for (const Row& column : described.rows) {
    const std::string name = to_text(column[0]);
    if (names.contains(lower(name.substr(0, name.rfind('_')))) || (name.size() > 1 && name[0] == 'C' && name[1] <= '9'))
      return "";
    names.insert(lower(name));
    columns.push_back(duck_string(name) + ": " + duck_string(to_text(column[1])));
  }
  return fmt::format("columns = {{{}}}", fmt::join(columns, ", "));
}

// A column whose first values are dates, or numbers that are more than digits, or whose values are of several kinds.
std::set<std::size_t> find_unsettled(const DuckDb& engine, const Selection& selection) {
  std::set<std::size_t> unsettled;
  const ResultSet sample = engine.run(fmt::format("{} LIMIT {}", selection.sql, kSampleRows));
  for (std::size_t i = 0; i < selection.columns.size(); ++i) {
    const Type type = selection.columns[i].type;
    if (type.kind != Kind::Text && !type.is_json()) continue;
    std::size_t figures = 0;
    std::size_t others = 0;
    bool only_digits = !type.is_json();
    for (const Row& row : sample.rows) {
      std::string text = is_null(row[i]) ? "" : to_text(row[i]);
      if (type.is_json()) std::erase(text, '"');
      if (text.empty() || stands_for_nothing(text)) continue;
      ++(family_of(text) ? figures : others);
      only_digits &= text.find_first_not_of("0123456789") == text.npos;
      if (others > 0) break;
    }
    if (others == 0 && (figures == 0 ? std::ssize(sample.rows) == kSampleRows && !type.is_json() : !only_digits))
      unsettled.insert(i);
  }
  return unsettled;
}

TypedFile open_json(const DuckDb& engine, const std::string& path) {
  // With the formats given, it does not guess the order of day and month.
  const auto reader = [&](std::string_view format, std::string_view columns) {
    return fmt::format(R"(read_json({}, format = '{}', records = true, {}, dateformat = 'iso', timestampformat = 'iso',
                                    hive_partitioning = false))",
                       path_argument(path), format, columns);
  };
  constexpr std::string_view kDetected =
      "sample_size = -1, map_inference_threshold = -1, field_appearance_threshold = 0";
  std::string_view format = "auto";
  ResultSet described;
  try {
    described = engine.run("DESCRIBE FROM " + reader(format, kDetected));
  } catch (const Error&) {
    // Its guess at the layout goes by the start of the file, where every object may have had a line of its own.
    format = "unstructured";
    described = engine.run("DESCRIBE FROM " + reader(format, kDetected));
  }
  const std::string columns = columns_argument(described);
  TypedFile typed{select_typed(engine, reader(format, columns.empty() ? kDetected : columns), described, true)};
  typed.unsettled = find_unsettled(engine, typed.selection);
  return typed;
}

}  // namespace

std::string extension_of(const std::string& path) {
  const std::filesystem::path name(lower(path));
  return (name.extension() == ".gz" ? name.stem() : name).extension();
}

std::optional<TypedFile> open_typed(const DuckDb& engine, const DataFile& file) {
  const std::string extension = extension_of(file.path);
  TypedFile typed;
  PlainText text;
  if (extension == ".parquet") {
    const std::string reader = fmt::format("read_parquet({}, hive_partitioning = false)", path_argument(file.path));
    typed.selection = select_typed(engine, reader, engine.run("DESCRIBE FROM " + reader), false);
  } else if (extension == ".json" || extension == ".jsonl" || extension == ".ndjson") {
    text = as_plain_text(engine, file);
    try {
      typed = open_json(engine, text.path);
    } catch (const Error& error) {
      throw in_plain_words(error);
    }
  } else {
    return std::nullopt;
  }
  // It holds `text`, which may be a copy.
  typed.selection.feed = [&engine, file, text](const std::string& statement) {
    return run_load(engine, statement, file, 0);
  };
  return typed;
}

Grid to_grid(const DuckDb& engine, const TypedFile& typed) {
  Grid grid;
  std::vector<std::string> items;
  for (const Column& column : typed.selection.columns) {
    const std::size_t i = items.size();
    const bool is_settled = !typed.unsettled.contains(i);
    grid.columns.push_back({column.name, column.type.is_number() || column.type.is_json(), i,
                            is_settled ? std::optional(column.type) : std::nullopt, column.type.kind == Kind::Text});
    items.push_back(fmt::format("#{}{}", i + 1, column.type.is_json() && !is_settled ? " ->> '$'" : "::VARCHAR"));
  }
  const std::string& rows = typed.selection.sql;
  grid.rows = std::get<std::int64_t>(engine.run(fmt::format("SELECT count(*) FROM ({})", rows)).rows.at(0).at(0));
  const std::string cells = fmt::format("SELECT {} FROM ({})", fmt::join(items, ", "), rows);
  // It holds the selection, which holds the file.
  grid.walk = [&engine, typed, cells](const Grid::Visitor& visit, Warnings&) {
    std::int64_t row = 0;
    engine.stream(cells, [&](const Cells& fields) { visit(++row, fields); });
    return fmt::format("FROM ({})", cells);
  };
  return grid;
}

}  // namespace glossa::engines
