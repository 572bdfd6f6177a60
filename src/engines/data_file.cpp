#include "engines/data_file.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/name.h"
#include "base/text.h"
#include "engines/delimited.h"
#include "engines/notation.h"
#include "engines/workbook.h"

namespace glossa::engines {
namespace {

const std::map<std::string, std::string> kTypedReaders = {
    {".parquet", "read_parquet({}, hive_partitioning = false)"},
    {".jsonl", "read_json({}, format = 'newline_delimited', sample_size = -1, hive_partitioning = false)"},
    {".ndjson", "read_json({}, format = 'newline_delimited', sample_size = -1, hive_partitioning = false)"},
    {".json", "read_json({}, sample_size = -1, hive_partitioning = false)"},
};

// A file that carries its own types. Lists, structures and the like become VARIANT.
Selection select_typed(const DuckDb& engine, const std::string& reader) {
  Selection selection{engine.run(fmt::format("FROM {} LIMIT 0", reader)).columns};
  std::vector<std::string> items;
  for (Column& column : selection.columns) {
    const bool nested = column.type.kind == Type::Kind::Unknown;
    items.push_back(nested ? fmt::format("to_json({})", quote_identifier(column.name)) : quote_identifier(column.name));
    if (nested) column.type.kind = Type::Kind::Variant;
  }
  selection.sql = fmt::format("SELECT {} FROM {}", fmt::join(items, ", "), reader);
  return selection;
}

std::string extension_of(const DataFile& file) { return lower(std::filesystem::path(file.path).extension().string()); }

Grid stage_cells(const DuckDb& engine, const DataFile& file, Warnings& warnings) {
  const std::string extension = extension_of(file);
  if (std::ranges::contains(std::array{".xls", ".xlsb", ".ods"}, extension)) {
    throw unsupported("a workbook of type " + extension).hint("save it as xlsx or CSV");
  }
  const bool is_workbook = extension == ".xlsx" || extension == ".xlsm";
  return is_workbook ? stage_workbook(engine, file, warnings) : stage_delimited(engine, file, warnings);
}

// Nothing for delimited text and workbooks.
std::optional<Selection> select_if_typed(const DuckDb& engine, const DataFile& file) {
  const auto reader = kTypedReaders.find(extension_of(file));
  if (reader == kTypedReaders.end()) return std::nullopt;
  return select_typed(engine, fmt::format(fmt::runtime(reader->second), path_argument(file.path)));
}

// The same as text, so that filling a table checks its values as it does those of any file.
Grid to_grid(const DuckDb& engine, const Selection& typed) {
  Grid grid;
  std::vector<std::string> items;
  for (const Column& column : typed.columns) {
    grid.columns.push_back({column.name, fmt::format("c{}", items.size())});
    items.push_back(fmt::format("#{}::VARCHAR AS c{}", items.size() + 1, items.size()));
  }
  engine.run(fmt::format("CREATE TABLE grid AS SELECT row_number() OVER () AS line, {} FROM ({})",
                         fmt::join(items, ", "), typed.sql));
  return grid;
}

// Columns are filled by position, but the table's own names in another order are surely a mistake.
void check_header(const Grid& grid, const Columns& target, bool same_names) {
  std::vector<std::string> header;
  std::vector<std::string> columns;
  header.reserve(grid.columns.size());
  for (const Grid::Field& field : grid.columns) header.push_back(upper(field.header));
  for (const Column& column : target) columns.push_back(upper(column.name));
  const bool reordered = std::ranges::is_permutation(header, columns);
  const bool same_count = header.size() == columns.size();
  if (header == columns || (same_count && !same_names && !reordered)) return;
  throw invalid(fmt::format("its {} columns are {}, and the table's {} are {}", header.size(), enumerate(header),
                            columns.size(), enumerate(columns)))
      .hint(same_count && !reordered ? "to fill it by position, name the table in --into"
                                     : "give the file the table's columns, in the table's order");
}

void name_columns(Columns& columns) {
  std::set<std::string> seen;
  for (Column& column : columns) {
    column.name = identifier_from_label(column.name);
    if (!seen.insert(upper(column.name)).second) {
      throw invalid(fmt::format("two columns are named {}", show_identifier(column.name))).hint("rename one of them");
    }
  }
}

}  // namespace

std::string path_argument(const std::string& path) {
  std::string literal;
  for (const char c : std::filesystem::absolute(path).string()) {
    literal += std::string_view("*?[").contains(c) ? std::string{'[', c, ']'} : std::string{c};
  }
  return duck_string(literal);
}

Selection read_data_file(const DuckDb& engine, const DataFile& file, const std::optional<Columns>& target,
                         Warnings& warnings) {
  const std::optional<Selection> typed = select_if_typed(engine, file);
  Selection selection = typed.value_or(Selection());
  if (!typed || target) {
    const Grid grid = typed ? to_grid(engine, selection) : stage_cells(engine, file, warnings);
    if (target) check_header(grid, *target, file.same_names);
    selection = read_grid(engine, grid, file, target, warnings);
  }
  if (!target) name_columns(selection.columns);
  return selection;
}

ResultSet read_text_file(const DuckDb& engine, const DataFile& file, Warnings& warnings) {
  const std::optional<Selection> typed = select_if_typed(engine, file);
  const Grid grid = typed ? to_grid(engine, *typed) : stage_cells(engine, file, warnings);
  std::string items = "line";
  for (const Grid::Field& field : grid.columns) items += ", " + field.column;
  ResultSet result = engine.run(fmt::format("SELECT {} FROM grid ORDER BY line", items));
  for (std::size_t i = 0; i < grid.columns.size(); ++i) result.columns[i + 1].name = grid.columns[i].header;
  return result;
}

}  // namespace glossa::engines
