#include "engines/data_rows.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/text.h"
#include "engines/notation.h"

namespace glossa::engines {
namespace {

constexpr std::size_t kMostFooterRows = 50;
constexpr std::int64_t kMostRowsNamed = 5;
constexpr std::string_view kTotalLabels[] = {
    "total", "totals", "grand total", "subtotal",      "sub-total",     "sum",   "summe", "gesamt", "totale", "totaal",
    "suma",  "summa",  "gesamtsumme", "zwischensumme", "total général", "Итого", "合計",  "合计",   "总计"};

using Rows = std::span<const TextRow>;

std::string_view cell_at(const TextRow& row, std::size_t i) {
  return i < row.cells.size() ? std::string_view(row.cells[i]) : "";
}

std::size_t filled_in(const TextRow& row) {
  return std::ranges::count_if(row.cells, [](const std::string& cell) { return !cell.empty(); });
}

bool is_figure(std::string_view cell) { return family_of(cell).has_value(); }

Cells cells_of(const TextRow& row) { return {row.cells.begin(), row.cells.end()}; }

std::string show_cells(Cells cells) {
  std::erase(cells, "");
  return printable(fmt::format("{:.100}", fmt::to_string(fmt::join(cells, ", "))));
}

// The columns in which these rows have only numbers, or only dates.
std::vector<std::pair<std::size_t, Notation::Family>> figure_columns(Rows rows, std::size_t width) {
  constexpr std::size_t kRowsLookedAt = 8;
  std::vector<std::pair<std::size_t, Notation::Family>> columns;
  for (std::size_t i = 0; i < width; ++i) {
    std::vector<std::optional<Notation::Family>> families;
    for (const TextRow& row : rows.first(std::min(rows.size(), kRowsLookedAt))) {
      const std::string_view cell = cell_at(row, i);
      if (!cell.empty() && !stands_for_nothing(cell)) families.push_back(family_of(cell));
    }
    if (!families.empty() && families[0] && std::ranges::count(families, families[0]) == std::ssize(families))
      columns.emplace_back(i, *families[0]);
  }
  return columns;
}

// How many columns of figures the first of the rows heads with words; 0 if it has any figure itself.
std::size_t figures_headed(Rows rows) {
  if (rows.empty() || std::ranges::any_of(rows[0].cells, is_figure)) return 0;
  return std::ranges::count_if(figure_columns(rows.subspan(1), rows[0].cells.size()), [&](const auto& column) {
    const std::string_view cell = cell_at(rows[0], column.first);
    return !cell.empty() && !stands_for_nothing(cell);
  });
}

bool starts_with_units(Rows rows) {
  if (figures_headed(rows) == 0) return false;
  const std::size_t units = std::ranges::count_if(rows[0].cells, is_unit);
  return 2 * units >= filled_in(rows[0]);
}

// Such as "Exported:,2026-01-31" and "# by the ledger, on Monday".
bool is_remark(const TextRow& row) {
  const std::string_view first = cell_at(row, 0);
  return (first.ends_with(':') && !cell_at(row, 1).ends_with(':') && filled_in(row) <= 2) ||
         first.starts_with("sep=") || (first.starts_with("# ") && first.size() > 2 && first.contains(':'));
}

// Years may head columns of numbers. Other figures do not head figures of their own kind.
bool looks_like_data(Rows rows) {
  const auto columns = figure_columns(rows.subspan(1), rows[0].cells.size());
  const auto is_alike = [&](const auto& column) { return family_of(cell_at(rows[0], column.first)) == column.second; };
  const auto is_year = [&](const auto& column) {
    const std::string_view cell = cell_at(rows[0], column.first);
    return cell.size() == 4 && cell >= "1800" && cell <= "2200";
  };
  const auto is_open = [&](const auto& column) { return is_alike(column) || cell_at(rows[0], column.first).empty(); };
  return std::ranges::all_of(columns, is_open) && std::ranges::any_of(columns, is_alike) &&
         !std::ranges::all_of(columns, is_year);
}

// The rows from the header on. It is about as full as the fullest row, and what stands above it is a title.
Rows from_header(Rows rows) {
  std::size_t width = 0;
  for (const TextRow& row : rows) width = std::max(width, filled_in(row));
  const auto full =
      std::ranges::find_if(rows, [&](const TextRow& row) { return 2 * filled_in(row) > width && !is_remark(row); });
  if (rows.end() - full > 1 || (full != rows.end() && width > 2)) rows = {full, rows.end()};
  // Details of an export, or the names of groups of columns, may stand above fuller rows of words.
  for (std::size_t next = 1; next < std::min<std::size_t>(rows.size(), 10); ++next) {
    const Rows later = rows.subspan(next);
    if (filled_in(later[0]) <= filled_in(rows[0]) || figures_headed(later) == 0 || starts_with_units(later)) continue;
    if (std::ranges::all_of(rows.first(next), [&](const TextRow& row) { return filled_in(row) < filled_in(later[0]); }))
      return later;
  }
  if (looks_like_data(rows)) {
    throw invalid(
        fmt::format("row {} looks like data, not like a header: {}", rows[0].number, show_cells(cells_of(rows[0]))))
        .hint(fmt::format("pass --no-header, or --header-row {} if it is one", rows[0].number));
  }
  if (figures_headed(rows.subspan(1)) > 1 && !starts_with_units(rows.subspan(1))) {
    throw invalid(fmt::format("rows {} and {} both look like a header: {}", rows[0].number, rows[1].number,
                              show_cells(cells_of(rows[1]))))
        .hint(fmt::format("pass --header-row {} or --header-row {}", rows[0].number, rows[1].number));
  }
  return rows;
}

std::string one_line(std::string_view header) {
  std::string line;
  for (const char c : header) {
    const bool is_space = c == ' ' || c == '\n' || c == '\r' || c == '\t';
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : c;
  }
  return line;
}

enum class TotalLabel { None, Partly, Wholly };

// "Total:" is one wholly, "North Total" partly.
TotalLabel total_label(std::string_view cell) {
  if (cell.ends_with(':')) cell = trim(cell.substr(0, cell.size() - 1));
  if (cell.empty() || (cell.front() <= '9' && cell.back() <= '9')) return TotalLabel::None;
  const auto is_label = [](std::string_view text) {
    return std::ranges::any_of(kTotalLabels, [&](std::string_view label) {
      return label.size() == text.size() && equals_ignoring_case(label, text);
    });
  };
  if (is_label(cell)) return TotalLabel::Wholly;
  const bool partly =
      cell.contains(' ') && (is_label(cell.substr(0, cell.find(' '))) || is_label(cell.substr(cell.rfind(' ') + 1)));
  return partly ? TotalLabel::Partly : TotalLabel::None;
}

std::string_view first_filled(const Cells& fields) {
  return *std::ranges::find_if(fields, [](std::string_view cell) { return !cell.empty(); });
}

}  // namespace

std::string_view trim_cell(std::string_view cell) {
  constexpr std::string_view kNoBreak = "\u00A0";
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\0' || c == '\r' || c == '\n'; };
  while (!cell.empty() && (is_blank(cell.front()) || (cell.front() == kNoBreak[0] && cell.starts_with(kNoBreak))))
    cell.remove_prefix(is_blank(cell.front()) ? 1 : kNoBreak.size());
  while (!cell.empty() && (is_blank(cell.back()) || (cell.back() == kNoBreak[1] && cell.ends_with(kNoBreak))))
    cell.remove_suffix(is_blank(cell.back()) ? 1 : kNoBreak.size());
  return cell;
}

Heading find_heading(const std::vector<TextRow>& sample, const DataFile& file, Warnings& warnings) {
  std::vector<TextRow> filled = sample;
  std::erase_if(filled, [](const TextRow& row) { return filled_in(row) == 0; });
  if (filled.empty()) throw invalid("the file is empty");
  Heading heading;
  Rows data = filled;
  if (!file.no_header) {
    const Rows named(std::ranges::find(filled, file.header_row, &TextRow::number), filled.end());
    if (file.header_row > 0 && named.empty())
      throw invalid(fmt::format("row {} is empty, so it is no header", file.header_row));
    const Rows rows = file.header_row > 0 ? named : from_header(filled);
    for (const TextRow& title : Rows(filled).first(filled.size() - rows.size())) {
      if (file.header_row == 0 && !cell_at(title, 0).starts_with("sep="))
        warnings.push_back({"row_skipped", "left out a row above the header: " + show_cells(cells_of(title))});
    }
    const bool has_units = starts_with_units(rows.subspan(1));
    if (has_units) warnings.push_back({"row_skipped", "left out a row of units: " + show_cells(cells_of(rows[1]))});
    heading.cells = rows[0].cells;
    while (heading.cells.back().empty()) heading.cells.pop_back();
    heading.last_row = rows[has_units ? 1 : 0].number;
    data = rows.subspan(has_units ? 2 : 1);
  }
  const std::size_t width = file.no_header ? filled[0].cells.size() : heading.cells.size();
  for (std::size_t i = 0; i < width; ++i) {
    const std::string header = file.no_header ? "" : one_line(heading.cells[i]);
    if (header.empty() && std::ranges::all_of(data, [&](const TextRow& row) { return cell_at(row, i).empty(); }) &&
        (!file.no_header || i + 1 == width))
      continue;
    heading.columns.push_back({.header = header.empty() ? fmt::format("COLUMN_{}", i + 1) : header, .position = i});
  }
  return heading;
}

RowSieve::RowSieve(const Heading& heading, const DataFile& file, const Grid::Visitor& visit, Warnings& warnings)
    : heading_(heading),
      file_(file),
      visit_(visit),
      warnings_(warnings),
      width_(heading.columns.back().position + 1),
      cells_(heading.columns.size()),
      ever_empty_(heading.columns.size()) {}

void RowSieve::add(std::int64_t row, Cells& fields) {
  if (row <= heading_.last_row) return;
  const bool is_short = fields[width_ - 1].data() == nullptr;
  std::size_t filled = 0;
  for (std::string_view& field : fields) {
    field = trim_cell(field);
    filled += field.empty() ? 0 : 1;
  }
  const bool after_gap = std::exchange(after_gap_, filled == 0);
  if (filled == 0) return;
  if (heading_.cells.size() > 1 && std::equal(heading_.cells.begin(), heading_.cells.end(), fields.begin()))
    return leave_out("a repeated header", fields);
  const Look look = file_.footer_rows < 0 ? look_of(fields, filled) : Look::Data;
  if (look == Look::Labelled && leaves_labels_empty(fields)) {
    after_gap_ = true;
    return leave_out("a total", fields);
  }
  const std::size_t most_held = look == Look::Data ? std::max(file_.footer_rows, 0) : kMostFooterRows;
  if (most_held > 0) held_.push_back({{row, {fields.begin(), fields.end()}}, look, is_short, after_gap});
  while (held_.size() > most_held) release();
  if (most_held == 0) pass(row, fields, is_short);
}

RowSieve::Look RowSieve::look_of(const Cells& fields, std::size_t filled) const {
  const std::string_view first = first_filled(fields);
  const bool first_column_empty = fields[heading_.columns[0].position].empty();
  if (cells_.size() == 1)
    return total_label(first) == TotalLabel::Wholly && starts_with_figure_ ? Look::Labelled : Look::Data;
  if (filled == 1 && !first_column_empty) return Look::Lone;
  const auto has_digit = [](std::string_view cell) { return cell.find_first_of("0123456789") != cell.npos; };
  if (total_label(first) != TotalLabel::None && std::ranges::any_of(fields, has_digit)) return Look::Labelled;
  const auto is_number = [](std::string_view cell) {
    return cell.empty() || family_of(cell) == Notation::Family::Number;
  };
  const bool bare = first_column_empty && passed_ > 1 && ever_empty_[0] == 0 && std::ranges::all_of(fields, is_number);
  return bare ? Look::Bare : Look::Data;
}

// A total has only figures beside its label, and nothing where every row so far had its id, name or date.
bool RowSieve::leaves_labels_empty(const Cells& fields) const {
  const auto is_text = [](std::string_view cell) { return !cell.empty() && !is_figure(cell); };
  if (passed_ < 2 || std::ranges::count_if(fields, is_text) > 1) return false;
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    if (ever_empty_[i] == 0 && fields[heading_.columns[i].position].empty()) return true;
  }
  return false;
}

bool RowSieve::is_footer(const Held& held) const {
  const Cells cells = cells_of(held.row);
  const std::string_view first = first_filled(cells);
  if (held.look == Look::Data || total_label(first) == TotalLabel::Wholly) return true;
  if (held.look == Look::Lone) {
    const bool is_prose = !is_figure(first) && (first.contains(' ') || first.starts_with("```") || first == "\x1A");
    if (is_prose && (held.is_short || held.after_gap || starts_with_figure_)) return true;
    if (!is_prose || (!first.contains(": ") && words(first).size() < 4)) return false;
  }
  if (held.look == Look::Labelled && passed_ < 2) return false;
  throw invalid(fmt::format("row {} may be a {} rather than data: {}", held.row.number,
                            held.look == Look::Lone ? "note" : "total", show_cells(cells)))
      .hint(fmt::format("pass --footer-rows {} to leave it out, or --footer-rows 0 to load it", held_.size()));
}

void RowSieve::finish() {
  while (!held_.empty() && !is_footer(held_.front())) release();
  for (const Held& held : held_)
    leave_out(held.look == Look::Labelled ? "a total" : "a row below the data", cells_of(held.row));
  if (left_out_ > kMostRowsNamed)
    warnings_.push_back({"row_skipped", fmt::format("left out {} more such rows", left_out_ - kMostRowsNamed)});
}

void RowSieve::release() {
  const Held& held = held_.front();
  const Cells cells = cells_of(held.row);
  const auto is_text = [](std::string_view cell) { return !cell.empty() && !is_figure(cell); };
  const bool suspect = held.look == Look::Labelled && (total_label(first_filled(cells)) == TotalLabel::Wholly ||
                                                       std::ranges::count_if(cells, is_text) == 1);
  if (suspect && !std::exchange(doubted_total_, true)) {
    warnings_.push_back({"row_may_be_total", fmt::format("row {} is loaded; if it is a total, sums count it twice: {}",
                                                         held.row.number, show_cells(cells))});
  }
  pass(held.row.number, cells, held.is_short);
  held_.pop_front();
}

void RowSieve::pass(std::int64_t row, const Cells& fields, bool is_short) {
  if (is_short) {
    throw invalid(fmt::format("row {} has fewer fields than the header: {}", row, show_cells(fields)))
        .hint("complete the row or close its quote; if it is among the last and no data, pass --footer-rows");
  }
  std::size_t column = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (column < cells_.size() && heading_.columns[column].position == i) {
      const bool missing = fields[i].empty() || (!file_.nulls.empty() && std::ranges::contains(file_.nulls, fields[i]));
      if (missing) ever_empty_[column] = 1;
      cells_[column++] = missing ? std::string_view() : fields[i];
    } else if (!fields[i].empty()) {
      throw invalid(fmt::format("row {} has more fields than the header: {}", row, show_cells(fields)))
          .hint("name every column, and put quotes around a field that holds the delimiter");
    }
  }
  if (passed_++ == 0) starts_with_figure_ = is_figure(cells_[0]);
  visit_(row, cells_);
}

void RowSieve::leave_out(std::string_view what, const Cells& fields) {
  if (++left_out_ <= kMostRowsNamed)
    warnings_.push_back({"row_skipped", fmt::format("left out {}: {}", what, show_cells(fields))});
}

}  // namespace glossa::engines
