#include "engines/totals.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "base/text.h"
#include "engines/notation.h"

namespace glossa::engines {
namespace {

constexpr std::string_view kTotalLabels[] = {
    "total",         "totals",        "grand total", "subtotal",       "sub-total",    "sub total", "sum",
    "summe",         "gesamt",        "totale",      "totaal",         "totalt",       "suma",      "summa",
    "razem",         "celkem",        "Итого",       "合計",           "合计",         "总计",      "gesamtsumme",
    "zwischensumme", "total général", "sous-total",  "gesamtergebnis", "total general"};
// What a spreadsheet may have below its total.
constexpr std::string_view kSummaryLabels[] = {"average", "avg", "mean", "median", "count", "min", "max"};
constexpr std::size_t kMostOpenGroups = 64;

bool is_among(std::span<const std::string_view> labels, std::string_view cell) {
  if (cell.ends_with(':')) cell = trim(cell.substr(0, cell.size() - 1));
  return std::ranges::any_of(labels, [&](std::string_view label) {
    return label.size() == cell.size() && (label[0] | ' ') == (cell[0] | ' ') && equals_ignoring_case(label, cell);
  });
}

// As "North Total" and "Total for Ann" do, and "Total Wine".
bool mentions_total(std::string_view cell) {
  const std::size_t space = cell.find(' ');
  return space != cell.npos &&
         (is_among(kTotalLabels, cell.substr(0, space)) || is_among(kTotalLabels, cell.substr(cell.rfind(' ') + 1)));
}

bool is_filled(std::string_view cell) { return !cell.empty(); }

}  // namespace

std::string show_cells(Cells cells) {
  std::erase(cells, "");
  return printable(fmt::format("{:.100}", fmt::to_string(fmt::join(cells, ", "))));
}

TotalFinder::TotalFinder(const DataFile& file, std::size_t first, std::size_t width, Warnings& warnings)
    : file_(file),
      first_(first),
      warnings_(warnings),
      figures_(width),
      columns_(width),
      sums_{std::vector<Readings>(width)},
      group_starts_{sums_} {}

Error TotalFinder::in_doubt(std::int64_t row, const Cells& fields) {
  return invalid(fmt::format("row {} may be a total rather than data: {}", row, show_cells(fields)))
      .hint("pass --totals drop to leave out the rows that are labelled as totals, or --totals keep to load them");
}

// A rough reading, since it is made of every cell before its column's notation is known.
TotalFinder::Figure TotalFinder::skim(std::string_view cell) {
  static constexpr std::array kSteps = {1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9};
  constexpr int kMostLetters = 3;  // of a currency
  if (cell.empty()) return {};
  double whole = 0;
  int digits = 0;
  int letters = 0;
  std::array marks = {-1, -1};  // the digits before the last point, and before the last comma
  bool negative = false;
  bool ended = false;
  for (const char c : cell) {
    if (is_digit(c)) {
      if (ended) return {Figure::Kind::Other};
      whole = 10 * whole + (c - '0');
      ++digits;
    } else if (c == '.' || c == ',') {
      marks[c == '.' ? 0 : 1] = digits;
    } else if ((c & 0x80) != 0) {
      negative |= digits == 0 && cell.starts_with("−");
    } else if (c != ' ' && c != '\'') {
      if (c >= 'A' && ++letters > kMostLetters) return {Figure::Kind::Words};
      negative |= c == '-' || c == '(';
      ended = digits > 0;
    }
  }
  if (digits == 0) return {Figure::Kind::Words};
  Figure figure{Figure::Kind::Number, digits};
  for (std::size_t i = 0; i < 2; ++i) {
    const std::size_t scale = marks[i] < 0 ? 0 : digits - marks[i];
    figure.step[i] = scale < kSteps.size() ? kSteps[scale] : std::pow(0.1, scale);
    figure.value[i] = (negative ? -whole : whole) * figure.step[i];
  }
  return figure;
}

TotalFinder::Verdict TotalFinder::judge(std::int64_t row, const Cells& fields, bool after_gap) {
  std::optional<std::size_t> label;
  bool is_first = true;
  bool has_number = false;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    figures_[i] = skim(fields[i]);
    has_number |= figures_[i].kind == Figure::Kind::Number;
    if (figures_[i].kind == Figure::Kind::Words && !label &&
        (is_among(kTotalLabels, fields[i]) ||
         (is_first && (mentions_total(fields[i]) || is_among(kSummaryLabels, fields[i])))))
      label = i;
    is_first &= fields[i].empty();
  }
  const Verdict verdict = label && has_number && file_.totals != "keep" ? judge_labelled(row, fields, *label)
                                                                        : judge_unlabelled(fields, after_gap);
  after_total_ = verdict == Verdict::Total;
  found_total_ |= after_total_;
  // Either all such rows are totals, or none is.
  if (found_total_ && kept_) throw in_doubt(kept_->row, {kept_->cells.begin(), kept_->cells.end()});
  if (!after_total_) add(fields);
  if (kept_ && kept_->row == row) kept_->sums = sums_;
  return verdict;
}

TotalFinder::Fit TotalFinder::fit(const Cells& fields, const Sums& since, bool rounded) const {
  Fit fit{.rows = sums_.rows - since.rows};
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Figure& figure = figures_[i];
    const auto is_sum = [&](std::size_t way) {
      const double size = std::abs(figure.value[way]);
      const double rounding = std::min(0.5 * figure.step[way] * static_cast<double>(fit.rows + 1), size / 1000);
      return size > 0 && std::abs(sums_.columns[i][way] - since.columns[i][way] - figure.value[way]) <=
                             (rounded ? rounding : 0) + 1e-12 * (size + std::abs(sums_.columns[i][way]));
    };
    if (figure.kind == Figure::Kind::Number && (is_sum(0) || is_sum(1))) {
      ++fit.matches;
      fit.digits += figure.digits;
    } else if (figure.kind == Figure::Kind::Number || figure.kind == Figure::Kind::Other) {
      fit.misses += fields[i] == columns_[i].last ? 0 : 1;
    }
  }
  return fit;
}

// Whether the row adds up the rows of an open group, which then ends with all the groups inside it.
bool TotalFinder::close_group(const Cells& fields, bool is_marked) {
  for (std::size_t open = group_starts_.size(); open > 0; --open) {
    const Fit found = fit(fields, group_starts_[open - 1], true);
    if (is_marked ? found.matches == 0 : found.matches <= found.misses || found.rows < 2) continue;
    group_starts_.resize(open);
    return true;
  }
  return false;
}

// A total has no name, id or date of its own: only numbers, and what all the rows of its group have.
bool TotalFinder::is_plain(const Cells& fields, std::size_t label) const {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const bool is_own = i != label && !fields[i].empty() && fields[i] != columns_[i].last;
    if (is_own && (figures_[i].kind != Figure::Kind::Number || i < label)) return false;
  }
  return true;
}

bool TotalFinder::leaves_labels_empty(const Cells& fields) const {
  for (std::size_t i = 0; i < fields.size() && sums_.rows > 0; ++i) {
    if (fields[i].empty() && !columns_[i].ever_empty) return true;
  }
  return false;
}

TotalFinder::Verdict TotalFinder::judge_labelled(std::int64_t row, const Cells& fields, std::size_t label) {
  const std::string_view text = fields[label];
  const bool plain = is_plain(fields, label);
  const bool sparse = plain && leaves_labels_empty(fields);
  if (is_among(kSummaryLabels, text)) {
    if (plain && after_total_) return Verdict::Total;
    return sparse || (plain && text.size() > 3 && sums_.rows > 1) ? Verdict::LastMayBeFooter : Verdict::Data;
  }
  check_kept();
  const Column& above = columns_[label];
  const bool is_whole = is_among(kTotalLabels, text);
  const bool names_group = !is_whole && !above.last.empty() && text.size() > above.last.size() &&
                           (text.starts_with(above.last + " ") || text.ends_with(" " + above.last));
  const bool adds_up = (plain || is_whole) && close_group(fields, sparse || (plain && (names_group || found_total_)));
  const bool is_sure = is_whole || names_group;
  // A row with a number or a date of its own before the label may add up by chance.
  const auto is_figure = [](const Figure& one) {
    return one.kind == Figure::Kind::Number || one.kind == Figure::Kind::Other;
  };
  if (!plain && is_whole && file_.totals != "drop" &&
      std::ranges::any_of(std::span(figures_).first(label), is_figure)) {
    const Fit found = fit(fields, group_starts_.back(), false);
    if (adds_up || (found.matches > 0 && found.rows > 1)) throw in_doubt(row, fields);
  }
  if (adds_up || (is_sure && sparse) || (file_.totals == "drop" && (is_whole || plain))) {
    if (names_group && above.empty_in_group && file_.fill_down.empty()) {
      throw invalid(fmt::format("row {} ends a group whose name stands only at its top: {}", row, show_cells(fields)))
          .hint("pass --fill-down with the name of that column, so that each row has its group");
    }
    if (group_starts_.size() == kMostOpenGroups) group_starts_.erase(group_starts_.begin() + 1);
    group_starts_.push_back(sums_);
    for (Column& column : columns_) column.empty_in_group = false;
    return Verdict::Total;
  }
  if (sparse) throw in_doubt(row, fields);
  if (!plain || kept_) return Verdict::Data;
  if (is_sure) kept_ = {row, {fields.begin(), fields.end()}};
  return sums_.rows > 1 ? Verdict::LastMayBeTotal : Verdict::Data;
}

bool TotalFinder::is_heading(const Cells& fields, bool after_gap) const {
  int headed = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].empty()) continue;
    if (figures_[i].kind != Figure::Kind::Words) return false;
    headed += columns_[i].ever_worded || columns_[i].last.empty() || stands_for_nothing(fields[i]) ? 0 : 1;
  }
  if (headed < (after_gap ? 1 : 2) || (!after_gap && sums_.rows < 2)) return false;
  std::set<std::string_view> different(fields.begin(), fields.end());
  different.erase("");
  return different.size() > 1 && std::ssize(different) == std::ranges::count_if(fields, is_filled);
}

TotalFinder::Verdict TotalFinder::judge_unlabelled(const Cells& fields, bool after_gap) const {
  constexpr int kTooManyDigitsForChance = 5;
  const Figure::Kind start = figures_[first_].kind;
  if (start == Figure::Kind::Other) return Verdict::Data;
  if (start != Figure::Kind::Number && is_heading(fields, after_gap)) return Verdict::Heading;
  if (sums_.rows < 2) return Verdict::Data;
  const auto words = std::ranges::count(figures_, Figure::Kind::Words, &Figure::kind);
  if (words > 1) return Verdict::Data;
  const Fit all = fit(fields, group_starts_.front(), false);
  // It lacks the id, name or date that all the others start with.
  const bool is_odd = start == Figure::Kind::Empty
                          ? !columns_[first_].ever_empty && (words == 0 || starts_with_figures())
                          : start == Figure::Kind::Words && starts_with_figures();
  const bool adds_up = all.matches > 0 && (is_odd || (all.misses == 0 && all.rows > 2));
  if (adds_up && (is_odd || all.digits >= kTooManyDigitsForChance)) return Verdict::LastIsTotal;
  const bool has_number = std::ranges::contains(figures_, Figure::Kind::Number, &Figure::kind);
  return (adds_up && all.digits > 1) || (is_odd && has_number) ? Verdict::LastMayBeFooter : Verdict::Data;
}

// A total may also stand above its rows.
void TotalFinder::check_kept() {
  if (!kept_ || !kept_->sums) return;
  const Cells cells(kept_->cells.begin(), kept_->cells.end());
  std::vector<Figure> current(cells.size());
  std::ranges::transform(cells, current.begin(), skim);
  std::swap(current, figures_);
  const Fit below = fit(cells, *kept_->sums, true);
  std::swap(current, figures_);
  kept_->sums.reset();
  if (below.matches > 0 && below.rows > 1) throw in_doubt(kept_->row, cells);
}

void TotalFinder::add(const Cells& fields) {
  const bool is_note = std::ranges::count_if(fields, is_filled) == 1 && figures_[first_].kind == Figure::Kind::Words;
  if (is_note) return void(columns_[first_].last = fields[first_]);
  ++sums_.rows;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    Column& column = columns_[i];
    if (fields[i].empty()) {
      column.ever_empty = column.empty_in_group = true;
      continue;
    }
    column.last = fields[i];
    column.ever_worded |= figures_[i].kind == Figure::Kind::Words || fields[i].front() >= 'A';
    sums_.columns[i][0] += figures_[i].value[0];
    sums_.columns[i][1] += figures_[i].value[1];
  }
}

void TotalFinder::finish() {
  check_kept();
  if (!kept_) return;
  warnings_.push_back(
      {"row_may_be_total", fmt::format("row {} is loaded, since it is not the sum of other rows: {}", kept_->row,
                                       show_cells({kept_->cells.begin(), kept_->cells.end()}))});
}

}  // namespace glossa::engines
