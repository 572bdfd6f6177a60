#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/json.h"
#include "base/text.h"
#include "cli/output.h"

namespace glossa::cli {
namespace {

std::string json_cell(const Value& value) {
  if (is_null(value)) return "null";
  if (const auto* nested = std::get_if<JsonText>(&value)) {
    std::string text = nested->text;
    std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, ' ');  // only ever between tokens
    return text;
  }
  const auto number = as_number(value);
  const bool bare = number ? std::isfinite(*number) : std::holds_alternative<bool>(value);
  return bare ? to_text(value) : dump(to_text(value));
}

std::string csv_cell(const Value& value) {
  if (is_null(value)) return "";
  std::string text = to_text(value);
  // A spreadsheet would run such text as a formula.
  const bool is_text = std::holds_alternative<std::string>(value);
  if (is_text && text.find_first_of("=+-@\t\r") == 0 && text.find_first_not_of("0123456789.", 1) != text.npos) {
    text.insert(0, "'");
  }
  return text.empty() || text.find_first_of(",\";\r\n") != text.npos ? quote_identifier(text) : text;
}

std::string table_cell(const Value& value) {
  const auto* real = std::get_if<double>(&value);
  return real != nullptr ? fmt::format("{:.12g}", *real) : printable(to_text(value));
}

Row header_of(const ResultSet& result) {
  Row header;
  for (const Column& column : result.columns) header.emplace_back(column.name);
  return header;
}

std::string joined(const Row& row, std::string (*cell)(const Value&)) {
  std::string line;
  for (const Value& value : row) line += (&value == row.data() ? "" : ",") + cell(value);
  return line;
}

void print_table(const ResultSet& result) {
  // One text, such as a status or a definition, reads better without a frame.
  if (result.rows.size() == 1 && result.columns.size() == 1) {
    const auto* text = std::get_if<std::string>(result.rows[0].data());
    if (text != nullptr && (result.columns[0].name == "status" || text->contains('\n') || text->starts_with('{'))) {
      return print_lines(*text);
    }
  }
  const Row header = header_of(result);
  std::vector<std::size_t> widths(header.size());
  std::vector<bool> numeric(header.size());
  const auto measure = [&](const Row& row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], display_width(table_cell(row[i])));
      if (as_number(row[i])) numeric[i] = true;
    }
  };
  const auto write = [&](const Row& row) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = table_cell(row[i]);
      const std::string padding(widths[i] - display_width(cell), ' ');
      line += (i > 0 ? "  " : "") + (numeric[i] ? padding + cell : cell + padding);
    }
    print(line.erase(line.find_last_not_of(' ') + 1) + "\n");
  };
  measure(header);
  std::ranges::for_each(result.rows, measure);
  Row rule;
  for (const std::size_t width : widths) rule.emplace_back(std::string(width, '-'));
  write(header);
  write(rule);
  std::ranges::for_each(result.rows, write);
}

}  // namespace

void print_json_with_rows(std::string_view object, const ResultSet& result) {
  print(object.substr(0, object.size() - 1));
  print(object == "{}" ? "" : ",");
  print("\"columns\":[" + joined(header_of(result), json_cell) + "],\"rows\":[");
  for (const Row& row : result.rows) print((&row == result.rows.data() ? "[" : ",[") + joined(row, json_cell) + "]");
  print("]}\n");
}

void print_csv_line(const Row& row) { print(joined(row, csv_cell) + "\n"); }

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
  switch (format) {
    case Format::Table:
      return print_table(result);
    case Format::Json:
      return print_json_with_rows("{}", result);
    case Format::Csv:
      print_csv_line(header_of(result));
      std::ranges::for_each(result.rows, print_csv_line);
  }
}

}  // namespace glossa::cli
