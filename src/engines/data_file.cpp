#include "engines/data_file.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/name.h"
#include "base/text.h"
#include "engines/delimited.h"
#include "engines/workbook.h"

namespace glossa::engines {
namespace {

constexpr int kLongestLoadSeconds = 7 * 86'400;

// Of what a compressed file holds.
std::string extension_of(const std::string& path) {
  const std::filesystem::path name(lower(path));
  return (name.extension() == ".gz" ? name.stem() : name).extension();
}

bool is_workbook(const std::string& path) { return extension_of(path) == ".xlsx" || extension_of(path) == ".xlsm"; }

// A file that carries its own types.
struct TypedFile {
  Selection selection;
  PlainText text;
};

// Lists, structures and the like become VARIANT, and UUIDs and the like text.
Selection select_typed(const DuckDb& engine, const std::string& reader) {
  Selection selection{engine.run(fmt::format("FROM {} LIMIT 0", reader)).columns};
  const bool all_known = !std::ranges::contains(selection.columns, Type(), &Column::type);
  const ResultSet described = all_known ? ResultSet() : engine.run("DESCRIBE FROM " + reader);
  std::vector<std::string> items;
  for (Column& column : selection.columns) {
    const std::size_t i = items.size();
    const bool known = column.type.kind != Type::Kind::Unknown;
    const std::string type = known ? "" : to_text(described.rows.at(i).at(1));
    const bool nested = (type.contains('[') || type.contains('(')) && !type.starts_with("ENUM");
    items.push_back(nested ? fmt::format("to_json(#{})", i + 1)
                           : fmt::format("#{}{}", i + 1, known ? "" : "::VARCHAR"));
    if (!known) column.type.kind = nested ? Type::Kind::Variant : Type::Kind::Text;
  }
  selection.sql = fmt::format("SELECT {} FROM {}", fmt::join(items, ", "), reader);
  return selection;
}

// Nothing for delimited text and workbooks.
std::optional<TypedFile> open_typed(const DuckDb& engine, const DataFile& file) {
  const std::string extension = extension_of(file.path);
  if (extension == ".parquet") {
    return TypedFile{
        select_typed(engine, fmt::format("read_parquet({}, hive_partitioning = false)", path_argument(file.path)))};
  }
  if (extension != ".json" && extension != ".jsonl" && extension != ".ndjson") return std::nullopt;
  const PlainText text = as_plain_text(engine, file);
  // With the formats given, it does not guess the order of day and month.
  const std::string reader = fmt::format(
      R"(read_json({}, format = '{}', records = true, sample_size = -1, map_inference_threshold = -1,
                   field_appearance_threshold = 0, dateformat = 'iso', timestampformat = 'iso', hive_partitioning = false))",
      path_argument(text.path), extension == ".json" ? "auto" : "unstructured");
  return TypedFile{select_typed(engine, reader), text};
}

Grid open_cells(const DuckDb& engine, const DataFile& file, Warnings& warnings) {
  const std::string extension = extension_of(file.path);
  if (std::ranges::contains(std::array{".xls", ".xlsb", ".ods", ".numbers"}, extension)) {
    throw unsupported("a workbook of type " + extension).hint("save it as xlsx or CSV");
  }
  if (is_workbook(file.path)) return open_workbook(engine, file, warnings);
  return open_delimited(engine, as_plain_text(engine, file), file, warnings);
}

// The same as text, so that filling a table checks its values as it does those of any file.
Grid to_grid(const DuckDb& engine, const TypedFile& typed) {
  Grid grid;
  std::vector<std::string> items;
  for (const Column& column : typed.selection.columns) {
    grid.columns.push_back({column.name, column.type.is_number()});
    items.push_back(fmt::format("#{}::VARCHAR", items.size() + 1));
  }
  const std::string& rows = typed.selection.sql;
  grid.rows = std::get<std::int64_t>(engine.run(fmt::format("SELECT count(*) FROM ({})", rows)).rows.at(0).at(0));
  grid.walk = [&engine, text = typed.text, sql = fmt::format("SELECT {} FROM ({})", fmt::join(items, ", "), rows)](
                  const Grid::Visitor& visit, Warnings&) {
    std::int64_t row = 0;
    engine.stream(sql, [&](const Cells& cells) { visit(++row, cells); });
  };
  return grid;
}

Selection as_it_is(const DuckDb& engine, const TypedFile& typed, const DataFile& file) {
  Selection selection = typed.selection;
  const Settings settings{.seconds = kLongestLoadSeconds, .cancelled = file.cancelled, .progress = file.progress};
  selection.feed = [&engine, settings, text = typed.text](const std::string& statement) {
    return std::get<std::int64_t>(engine.run(statement, settings).rows.at(0).at(0));
  };
  return selection;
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
  if (typed && (!target || typed->selection.columns == *target)) {
    selection = as_it_is(engine, *typed, file);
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
