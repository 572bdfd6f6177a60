#include <algorithm>

#include "cli/result_printer.h"

namespace glossa::cli {

void print_json_with_rows(std::string_view object, const ResultSet& result) {
  ResultPrinter printer(Format::Json);
  printer.put(result);
  printer.print(object);
}

ResultSet for_format(const ResultSet& result, Format format, const std::vector<std::string>& table_columns) {
  if (format != Format::Table) return result;
  ResultSet narrow{.rows = std::vector<Row>(result.rows.size())};
  for (std::size_t column = 0; column < result.columns.size(); ++column) {
    if (!std::ranges::contains(table_columns, result.columns[column].name)) continue;
    narrow.columns.push_back(result.columns[column]);
    for (std::size_t row = 0; row < result.rows.size(); ++row) {
      const Value& cell = result.rows[row][column];
      narrow.rows[row].push_back(is_null(cell) ? Value("") : cell);
    }
  }
  return narrow;
}

void print_result(const ResultSet& result, Format format) {
  ResultPrinter printer(format);
  printer.put(result);
  printer.print();
}

}  // namespace glossa::cli
