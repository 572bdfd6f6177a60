#include "cli/result_printer.h"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>

#include "base/json.h"
#include "base/text.h"

namespace glossa::cli {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{1} << 20;

// Whether each byte is a character one column wide, which no terminal takes for a command.
bool is_plain(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

std::size_t width_of(std::string_view text) { return is_plain(text) ? text.size() : display_width(text); }

bool is_exact_number(const Value& value) {
  return std::holds_alternative<std::int64_t>(value) || std::holds_alternative<Decimal>(value);
}

// Nothing for a value whose text is made of digits and marks that need no escape.
const std::string* free_text(const Value& value) {
  const auto* nested = std::get_if<JsonText>(&value);
  return nested != nullptr ? &nested->text : std::get_if<std::string>(&value);
}

void append_json(const Value& value, std::string& out) {
  const auto* real = std::get_if<double>(&value);
  if (is_null(value)) {
    out += "null";
  } else if (const auto* nested = std::get_if<JsonText>(&value)) {
    for (const char c : nested->text) out += c == '\n' || c == '\r' ? ' ' : c;  // only ever between tokens
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    const bool needs_escapes = !is_plain(*text) || text->contains('"') || text->contains('\\');
    needs_escapes ? out.append(dump(*text)) : out.append(1, '"').append(*text).append(1, '"');
  } else if (real != nullptr ? std::isfinite(*real) : is_exact_number(value) || std::holds_alternative<bool>(value)) {
    out += to_text(value);
  } else {
    out.append(1, '"').append(to_text(value)).append(1, '"');
  }
}

void append_csv(const Value& value, std::string& out) {
  const std::string* text = free_text(value);
  if (text == nullptr) {
    if (!is_null(value)) out += to_text(value);
    return;
  }
  // A spreadsheet would run such text as a formula.
  const bool is_formula = std::holds_alternative<std::string>(value) && !text->empty() &&
                          std::string_view("=+-@\t\r").contains(text->front()) &&
                          text->find_first_not_of("0123456789.", 1) != std::string::npos;
  const auto is_mark = [](char c) { return c == ',' || c == '"' || c == ';' || c == '\r' || c == '\n'; };
  if (text->empty() || std::ranges::any_of(*text, is_mark)) {
    out += quote_identifier(is_formula ? "'" + *text : *text);
  } else {
    out.append(is_formula ? 1 : 0, '\'').append(*text);
  }
}

void append_table_cell(const Value& value, std::string& out) {
  if (const auto* real = std::get_if<double>(&value)) {
    fmt::format_to(std::back_inserter(out), FMT_COMPILE("{:.12g}"), *real);
  } else if (const std::string* text = free_text(value)) {
    is_plain(*text) ? out.append(*text) : out.append(printable(*text));
  } else {
    out += to_text(value);
  }
}

void append_cells(const Row& row, void (*append)(const Value&, std::string&), std::string& out) {
  for (const Value& value : row) {
    if (&value != row.data()) out += ',';
    append(value, out);
  }
}

}  // namespace

void ResultPrinter::start(const Columns& columns) {
  header_.clear();
  for (const Column& column : columns) header_.emplace_back(column.name);
  layouts_.assign(columns.size(), {});
  rows_ = 0;
  prose_.reset();
  spool_.reset();
  pieces_.clear();
  text_.clear();
}

std::size_t ResultPrinter::add(std::span<const Row> rows) {
  std::size_t bytes = 0;
  for (const Row& row : rows) {
    const std::size_t before = text_.size();
    if (format_ == Format::Table) {
      add_table_row(row);
    } else {
      if (format_ == Format::Json) text_ += rows_ == 0 ? "[" : ",[";
      append_cells(row, format_ == Format::Json ? append_json : append_csv, text_);
      text_ += format_ == Format::Json ? ']' : '\n';
    }
    ++rows_;
    bytes += text_.size() - before;
    if (text_.size() < kPieceBytes || folder_.empty()) continue;
    if (!spool_) spool_.emplace(folder_, std::numeric_limits<std::int64_t>::max());
    pieces_.push_back(spool_->put(text_));
    text_.clear();
  }
  return bytes;
}

void ResultPrinter::add_table_row(const Row& row) {
  prose_.reset();
  if (const auto* text = rows_ == 0 && row.size() == 1 ? std::get_if<std::string>(row.data()) : nullptr) {
    if (header_[0] == Value("status") || text->contains('\n') || text->starts_with('{')) prose_ = *text;
  }
  for (std::size_t i = 0; i < row.size(); ++i) {
    const std::size_t start = text_.size();
    append_table_cell(row[i], text_);
    layouts_[i].width = std::max(layouts_[i].width, width_of(std::string_view(text_).substr(start)));
    layouts_[i].numeric |= is_exact_number(row[i]) || std::holds_alternative<double>(row[i]);
    text_ += '\n';
  }
}

void ResultPrinter::print(std::string_view object) {
  if (format_ == Format::Table) return print_table();
  if (format_ == Format::Csv) {
    print_csv_line(header_);
    return each_piece(cli::print);
  }
  std::string head = fmt::format("{}{}\"columns\":[", object.substr(0, object.size() - 1), object == "{}" ? "" : ",");
  append_cells(header_, append_json, head);
  cli::print(head + "],\"rows\":[");
  each_piece(cli::print);
  cli::print("]}\n");
}

void ResultPrinter::print_table() {
  if (prose_) return print_lines(*prose_);
  std::string names;
  std::string rules;
  for (std::size_t i = 0; i < header_.size(); ++i) {
    const std::string name = printable(to_text(header_[i]));
    layouts_[i].width = std::max(layouts_[i].width, width_of(name));
    names += name + "\n";
    rules += std::string(layouts_[i].width, '-') + "\n";
  }
  print_table_rows(names + rules);
  each_piece([this](std::string_view cells) { print_table_rows(cells); });
}

void ResultPrinter::print_table_rows(std::string_view cells) const {
  std::string line;
  while (!cells.empty()) {
    line.clear();
    for (const Layout& layout : layouts_) {
      const std::string_view cell = cells.substr(0, cells.find('\n'));
      cells.remove_prefix(cell.size() + 1);
      const std::size_t padding = layout.width - width_of(cell);
      if (layout.numeric) line.append(padding, ' ');
      line.append(cell).append((layout.numeric ? 0 : padding) + 2, ' ');
    }
    cli::print(line.erase(line.find_last_not_of(' ') + 1) += '\n');
  }
}

void ResultPrinter::each_piece(const std::function<void(std::string_view)>& visit) const {
  for (const server::Spool::Ticket& ticket : pieces_) visit(spool_->get(ticket).value());
  visit(text_);
}

void print_csv_line(const Row& row) {
  std::string line;
  append_cells(row, append_csv, line);
  print(line + "\n");
}

}  // namespace glossa::cli
