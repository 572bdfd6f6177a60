#include "engines/data_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "engines/notation.h"

namespace glossa::engines {
namespace {

using Verdict = TotalFinder::Verdict;

constexpr std::size_t kMostFooterRows = 50;
constexpr std::int64_t kMostRowsNamed = 5;

}  // namespace

RowSieve::RowSieve(const Heading& heading, std::size_t width, const DataFile& file, const Grid::Visitor& visit,
                   Warnings& warnings)
    : heading_(heading),
      file_(file),
      visit_(visit),
      warnings_(warnings),
      totals_(file, heading.columns[0].position, width, warnings),
      cells_(heading.columns.size()),
      last_{heading.last_row} {
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    if (std::ranges::contains(file.fill_down, fold(heading.columns[i].header), fold)) filled_down_.emplace_back(i, "");
  }
}

void RowSieve::add(std::int64_t row, Cells& fields) {
  if (row <= heading_.last_row) return;
  const bool is_short = fields[heading_.columns.back().position].data() == nullptr;
  changed_ |= is_short || fields[cells_.size()].data() != nullptr;
  for (std::string_view& field : fields) {
    if (field.empty()) continue;
    const std::size_t size = field.size();
    field = trim_cell(field);
    changed_ |= field.size() != size;
  }
  if (std::ranges::all_of(fields, &std::string_view::empty) || is_rule(fields)) return void(changed_ = true);
  last_ = {row, last_.index + 1, is_short, row > last_.row + 1};
  if (file_.footer_rows <= 0) return sift(last_, fields);
  footer_.push_back({last_, {row, {fields.begin(), fields.end()}}});
  if (std::ssize(footer_) <= file_.footer_rows) return;
  sift(footer_.front().place, footer_.front().row.view());
  footer_.pop_front();
}

void RowSieve::sift(const Place& place, const Cells& fields) {
  if (heading_.cells.size() > 1 && std::equal(heading_.cells.begin(), heading_.cells.end(), fields.begin()))
    return leave_out("a repeated header", fields);
  const auto first = fields.begin() + static_cast<std::ptrdiff_t>(heading_.columns[0].position);
  const bool is_lone =
      cells_.size() > 1 && std::all_of(first + 1, fields.end(), [](auto cell) { return cell.empty(); });
  // Where all rows start with a figure, words alone are a page's or a section's heading.
  if (is_lone && totals_.starts_with_figures() && is_note(place, *first) &&
      (!place.is_short || first->starts_with('#')))
    return leave_out("a note", fields);
  const Verdict verdict = totals_.judge(place.row, fields, place.after_gap);
  if (verdict == Verdict::Total) {
    last_total_ = place.index;
    return leave_out("a total", fields);
  }
  const auto copy = [&] { return Held{place, {place.row, {fields.begin(), fields.end()}}}; };
  if (verdict == Verdict::Heading && file_.footer_rows < 0 && !second_header_) second_header_ = copy();
  if (second_header_) return;  // its rows are only counted, for the hint
  const bool may_end = (is_lone || verdict != Verdict::Data) && file_.footer_rows < 0;
  while (held_.size() > (may_end ? kMostFooterRows : 0)) release();
  if (!may_end) return pass(place, fields);
  held_.push_back(copy());
  if (!is_lone) held_.back().verdict = verdict;
}

bool RowSieve::is_note(const Place& place, std::string_view text) const {
  const bool is_prose = (text.contains(' ') || text.starts_with("```") || text == "\x1A") && !family_of(text);
  const bool is_apart = place.after_gap || (last_total_ > 0 && place.index == last_total_ + 1);
  return is_prose && file_.footer_rows != 0 && (place.is_short || is_apart || totals_.starts_with_figures());
}

Error RowSieve::in_doubt(const Place& place, std::string_view what, const Cells& fields) const {
  return invalid(fmt::format("row {} may be {} rather than data: {}", place.row, what, show_cells(fields)))
      .hint(fmt::format("pass --footer-rows {} to end the table above it, or --footer-rows 0 to load it",
                        last_.index - place.index + 1));
}

bool RowSieve::is_footer(const Held& held) const {
  const Cells cells = held.row.view();
  if (held.verdict == Verdict::LastIsTotal) return true;
  if (held.verdict == Verdict::LastMayBeTotal) throw TotalFinder::in_doubt(held.place.row, cells);
  if (held.verdict) throw in_doubt(held.place, "a total", cells);
  const std::string_view text = cells[heading_.columns[0].position];
  if (is_note(held.place, text)) return true;
  if (family_of(text) || (!text.contains(": ") && words(text).size() < 4)) return false;
  throw in_doubt(held.place, "a note", cells);
}

void RowSieve::finish() {
  if (second_header_) throw in_doubt(second_header_->place, "the header of another table", second_header_->row.view());
  for (; !held_.empty(); held_.pop_front()) {
    const Held& held = held_.front();
    if (is_footer(held)) {
      leave_out(held.verdict ? "a total" : "a row below the data", held.row.view());
    } else {
      pass(held.place, held.row.view());
    }
  }
  for (const Held& held : footer_) leave_out("a row below the data", held.row.view());
  totals_.finish();
  if (left_out_ > kMostRowsNamed)
    warnings_.push_back({"row_skipped", fmt::format("left out {} more such rows", left_out_ - kMostRowsNamed)});
}

void RowSieve::release() {
  pass(held_.front().place, held_.front().row.view());
  held_.pop_front();
}

void RowSieve::pass(const Place& place, const Cells& fields) {
  if (place.is_short && !file_.pad_rows) {
    throw invalid(fmt::format("row {} has fewer fields than the header: {}", place.row, show_cells(fields)))
        .hint(
            "complete the row; or pass --pad-rows if only its last fields are missing, or --footer-rows if it is no "
            "data");
  }
  std::size_t column = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (column < cells_.size() && heading_.columns[column].position == i) {
      const bool missing = fields[i].empty() || (!file_.nulls.empty() && std::ranges::contains(file_.nulls, fields[i]));
      cells_[column++] = missing ? std::string_view() : fields[i];
    } else if (!fields[i].empty()) {
      throw invalid(fmt::format("row {} has more fields than the header: {}", place.row, show_cells(fields)))
          .hint("name every column and put quotes around a field that holds the delimiter, or pass --header-row");
    }
  }
  if (filled_down_.empty() || fill_down()) visit_(place.row, cells_);
}

// Gives false for a row that only names a group.
bool RowSieve::fill_down() {
  auto others = std::ranges::count_if(cells_, [](std::string_view cell) { return !cell.empty(); });
  bool in_new_group = false;
  for (auto& [column, value] : filled_down_) {
    const std::string_view cell = cells_[column];
    const bool changes = !cell.empty() && cell != value;
    others -= cell.empty() ? 0 : 1;
    if (changes || in_new_group) value = cell;
    in_new_group |= changes;
    cells_[column] = value.empty() ? std::string_view() : value;
  }
  return others > 0;
}

void RowSieve::leave_out(std::string_view what, const Cells& fields) {
  if (++left_out_ <= kMostRowsNamed)
    warnings_.push_back({"row_skipped", fmt::format("left out {}: {}", what, show_cells(fields))});
}

}  // namespace glossa::engines
