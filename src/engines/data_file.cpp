#include "engines/data_file.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/name.h"
#include "base/text.h"
#include "engines/delimited.h"
#include "engines/typed_file.h"
#include "engines/workbook.h"

namespace glossa::engines {
namespace {

bool is_workbook(const std::string& path) { return extension_of(path) == ".xlsx" || extension_of(path) == ".xlsm"; }

Grid open_cells(const DuckDb& engine, const DataFile& file, Warnings& warnings) {
  const std::string extension = extension_of(file.path);
  if (std::ranges::contains(std::array{".xls", ".xlsb", ".ods", ".numbers"}, extension)) {
    throw unsupported("a workbook of type " + extension).hint("save it as xlsx or CSV");
  }
  if (is_workbook(file.path)) return open_workbook(engine, file, warnings);
  return open_delimited(engine, as_plain_text(engine, file), file, warnings);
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
  const std::optional<TypedFile> typed = open_typed(engine, file);
  Selection selection;
  if (typed && (target ? typed->selection.columns == *target : typed->unsettled.empty())) {
    selection = typed->selection;
  } else {
    const Grid grid = typed ? to_grid(engine, *typed) : open_cells(engine, file, warnings);
    if (target) check_header(grid, *target, file.same_names && !file.no_header);
    selection = read_grid(engine, grid, file, target, warnings);
  }
  if (!target) name_columns(selection.columns);
  return selection;
}

ResultSet read_text_file(const DuckDb& engine, const DataFile& file, Warnings& warnings) {
  const std::optional<TypedFile> typed = open_typed(engine, file);
  const Grid grid = typed ? to_grid(engine, *typed) : open_cells(engine, file, warnings);
  ResultSet result{{{"line", {Type::Kind::Integer}}}};
  for (const Grid::Field& field : grid.columns) result.columns.push_back({field.header, {Type::Kind::Text}});
  std::size_t bytes = 0;
  const auto keep = [&](std::int64_t number, const Cells& cells) {
    Row& row = result.rows.emplace_back(Row{number});
    for (const std::string_view cell : cells) {
      row.push_back(cell.data() == nullptr ? Value() : Value(std::string(cell)));
      bytes += sizeof(Value) + cell.size();
    }
    if (bytes > Settings().result_bytes) throw Error(ErrorKind::Limit, "its cells take more than 1 GiB");
  };
  grid.walk(keep, warnings);
  return result;
}

std::vector<std::string> table_sheets(const std::string& path) {
  return is_workbook(path) ? wide_sheets(path) : std::vector<std::string>();
}

}  // namespace glossa::engines
