#include "engines/heading.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/text.h"
#include "engines/notation.h"
#include "engines/totals.h"

namespace glossa::engines {
namespace {

using Rows = std::span<const TextRow>;

std::string_view cell_at(const TextRow& row, std::size_t i) {
  return i < row.cells.size() ? std::string_view(row.cells[i]) : "";
}

std::size_t filled_in(const TextRow& row) {
  return std::ranges::count_if(row.cells, [](const std::string& cell) { return !cell.empty(); });
}

bool is_figure(std::string_view cell) { return family_of(cell).has_value(); }

// The columns in which these rows have mostly numbers, or mostly dates.
std::vector<std::pair<std::size_t, Notation::Family>> figure_columns(Rows rows, std::size_t width) {
  constexpr std::size_t kRowsLookedAt = 8;
  std::vector<std::pair<std::size_t, Notation::Family>> columns;
  for (std::size_t i = 0; i < width; ++i) {
    std::vector<std::optional<Notation::Family>> families;
    for (const TextRow& row : rows.first(std::min(rows.size(), kRowsLookedAt))) {
      const std::string_view cell = cell_at(row, i);
      const bool is_units = &row == rows.data() && is_unit(cell) && !is_figure(cell);
      if (!cell.empty() && !stands_for_nothing(cell) && !is_units) families.push_back(family_of(cell));
    }
    if (!families.empty() && families[0] && 2 * std::ranges::count(families, families[0]) > std::ssize(families))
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
  return units > 0 && 2 * units >= filled_in(rows[0]) - std::ranges::count(rows[0].cells, "-");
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
  const auto is_year = [](std::string_view cell) { return cell.size() == 4 && cell >= "1800" && cell <= "2200"; };
  const auto heads_with_year = [&](const auto& column) {
    const auto has_year = [&](const TextRow& row) { return is_year(cell_at(row, column.first)); };
    return has_year(rows[0]) && !std::ranges::all_of(rows, has_year);
  };
  const auto is_missing = [&](const auto& column) { return stands_for_nothing(cell_at(rows[0], column.first)); };
  const auto is_like_data = [&](const auto& column) { return is_alike(column) || is_missing(column); };
  const auto is_open = [&](const auto& column) {
    return is_like_data(column) || cell_at(rows[0], column.first).empty();
  };
  return std::ranges::all_of(columns, is_open) && std::ranges::any_of(columns, is_like_data) &&
         !std::ranges::all_of(columns, heads_with_year);
}

// Words for several columns, right above a fuller row that nothing shows to be a header.
bool is_short_header(const TextRow& row, Rows below) {
  const bool is_pivot = row.cells.size() == below[0].cells.size() && std::ranges::any_of(below[0].cells, is_figure);
  return !is_pivot && filled_in(row) > 1 && !is_remark(row) && std::ranges::none_of(row.cells, is_figure) &&
         row.number + 1 == below[0].number && figures_headed(below) == 0;
}

// The rows from the header on. It is about as full as the fullest row, and what stands above it is a title.
Rows from_header(Rows rows) {
  std::size_t width = 0;
  for (const TextRow& row : rows) width = std::max(width, filled_in(row));
  const auto full =
      std::ranges::find_if(rows, [&](const TextRow& row) { return 2 * filled_in(row) > width && !is_remark(row); });
  if (rows.end() - full > 1 || (full != rows.end() && width > 2)) {
    const bool goes_back = full != rows.begin() && is_short_header(*(full - 1), {full, rows.end()});
    rows = {full - (goes_back ? 1 : 0), rows.end()};
  }
  // Details of an export, or the names of groups of columns, may stand above fuller rows of words.
  for (std::size_t next = 1; next < std::min<std::size_t>(rows.size(), 10); ++next) {
    const Rows later = rows.subspan(next);
    if (filled_in(later[0]) <= filled_in(rows[0]) || figures_headed(later) == 0 || starts_with_units(later)) continue;
    if (std::ranges::all_of(rows.first(next), [&](const TextRow& row) { return filled_in(row) < filled_in(later[0]); }))
      return later;
  }
  if (looks_like_data(rows)) {
    throw invalid(
        fmt::format("row {} looks like data, not like a header: {}", rows[0].number, show_cells(rows[0].view())))
        .hint(fmt::format("pass --no-header, or --header-row {} if it is one", rows[0].number));
  }
  if (figures_headed(rows.subspan(1)) > 1 && !starts_with_units(rows.subspan(1))) {
    throw invalid(fmt::format("rows {} and {} both look like a header: {}", rows[0].number, rows[1].number,
                              show_cells(rows[1].view())))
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

}  // namespace

std::string_view trim_cell(std::string_view cell) {
  constexpr std::string_view kNoBreak = "\u00A0";
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\0' || c == '\r' || c == '\n'; };
  while (!cell.empty() && (is_blank(cell.front()) || (cell.front() == kNoBreak[0] && cell.starts_with(kNoBreak))))
    cell.remove_prefix(is_blank(cell.front()) ? 1 : kNoBreak.size());
  while (!cell.empty() && (is_blank(cell.back()) || (cell.back() == kNoBreak[1] && cell.ends_with(kNoBreak))))
    cell.remove_suffix(is_blank(cell.back()) ? 1 : kNoBreak.size());
  const bool is_guarded = cell.size() > 2 && cell.starts_with("=\"") && cell.find('"', 2) == cell.size() - 1;
  return is_guarded ? cell.substr(2, cell.size() - 3) : cell;
}

bool is_rule(const Cells& fields) {
  const auto is_drawn = [](std::string_view cell) { return cell.find_first_not_of("-=_:+| ") == cell.npos; };
  return std::ranges::all_of(fields, is_drawn) &&
         std::ranges::any_of(fields, [](auto cell) { return cell.size() > 2; });
}

Heading find_heading(const std::vector<TextRow>& sample, const DataFile& file, Warnings& warnings) {
  std::vector<TextRow> filled = sample;
  std::erase_if(filled, [](const TextRow& row) { return filled_in(row) == 0 || is_rule(row.view()); });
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
        warnings.push_back({"row_skipped", "left out a row above the header: " + show_cells(title.view())});
    }
    const bool has_units = starts_with_units(rows.subspan(1));
    if (has_units) warnings.push_back({"row_skipped", "left out a row of units: " + show_cells(rows[1].view())});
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

}  // namespace glossa::engines
