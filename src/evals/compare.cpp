#include "evals/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/error.h"
#include "base/json.h"

namespace glossa::evals {
namespace {

constexpr double kTolerance = 1e-6;
constexpr double kHalfCent = 0.005;
constexpr double kFloatNoise = 1e-11;  // of a long sum, or of a figure that was cut to twelve digits
constexpr int kMaxPairings = 20'000;

// A value as it is compared. NULL has neither a number nor a text.
struct Cell {
  std::optional<double> number;
  // Of an exact whole number, its digits, since a double may have lost some. Of any other number, nothing.
  std::optional<std::string> text;

  bool matches(const Cell& other) const {
    if (!number || !other.number || (text && other.text)) return *this == other;
    return about_equal(*number, *other.number, kFloatNoise) ||
           (about_equal(*number, *other.number, kTolerance) && std::abs(*number - *other.number) < kHalfCent);
  }
  auto operator<=>(const Cell&) const = default;
};

// A VARIANT that holds a scalar is that scalar. Any other has one spelling, with its keys in order.
Value unwrapped(const JsonText& variant) {
  const Json json = parse_json(variant.text);
  if (json.is_null()) return {};
  if (json.is_string()) return json.get<std::string>();
  if (json.is_number()) return json.is_number_float() ? Value(json.get<double>()) : Decimal{dump(json)};
  return json.is_discarded() ? variant.text : nlohmann::json::parse(dump(json)).dump();
}

// With `reads_digits`, "12.5" is a number; "012" is a code even so.
Cell cell_of(const Value& value, bool reads_digits) {
  if (is_null(value)) return {};
  if (const auto* variant = std::get_if<JsonText>(&value)) return cell_of(unwrapped(*variant), reads_digits);
  const std::string text = to_text(value);
  if (const auto number = as_number(value)) {
    if (!std::isfinite(*number)) return {.text = std::isnan(*number) ? "nan" : text};
    const std::size_t point = std::min(text.find('.'), text.size());
    const bool whole = !std::holds_alternative<double>(value) && text.find_first_not_of('0', point + 1) == text.npos;
    return {number, whole ? std::optional(text.substr(0, point)) : std::nullopt};
  }
  if (const auto moment = Timestamp::parse(text)) return {.text = moment->iso()};
  const bool is_number = reads_digits && text.find_first_not_of("-.0123456789") == text.npos && Json::accept(text);
  return is_number ? cell_of(Decimal{text}, false) : Cell{.text = text};
}

// One column of a result.
class Series {
 public:
  struct Reading {
    std::vector<Cell> cells;
    std::vector<std::size_t> sorted;  // the rows, by their cells
  };

  Series(const std::vector<Row>& rows, std::size_t column) : rows_(&rows), column_(column) {
    has_numbers_ = std::ranges::any_of(read(false).cells, [](const Cell& cell) { return cell.number.has_value(); });
  }

  // Digits are a number only beside real numbers: as texts, "1.10" is not "1.1".
  const Reading& beside(const Series& other) { return read(other.has_numbers_); }
  bool is_twin_of(const Series& other) const { return readings_.at(false).cells == other.readings_.at(false).cells; }

 private:
  const Reading& read(bool reads_digits) {
    const auto [place, is_new] = readings_.try_emplace(reads_digits);
    Reading& reading = place->second;
    if (!is_new) return reading;
    for (const Row& row : *rows_) reading.cells.push_back(cell_of(row[column_], reads_digits));
    reading.sorted.resize(rows_->size());
    std::iota(reading.sorted.begin(), reading.sorted.end(), 0);
    std::ranges::sort(reading.sorted, {}, [&](std::size_t row) -> const Cell& { return reading.cells[row]; });
    return reading;
  }

  const std::vector<Row>* rows_;
  std::size_t column_;
  bool has_numbers_ = false;
  std::map<bool, Reading> readings_;
};

// A number for each row of both results. Rows have the same one if nothing that was compared tells them apart.
struct Classes {
  std::vector<std::size_t> actual;
  std::vector<std::size_t> expected;
};

// Nothing unless the two columns have the same values.
std::optional<Classes> classes_by_value(const Series::Reading& actual, const Series::Reading& expected, bool ordered) {
  if (ordered && !std::ranges::equal(actual.cells, expected.cells, &Cell::matches)) return std::nullopt;
  const std::size_t rows = actual.cells.size();
  const auto match = [&](std::size_t got, std::size_t wanted) {
    return actual.cells[actual.sorted[got]].matches(expected.cells[expected.sorted[wanted]]);
  };
  Classes classes{std::vector<std::size_t>(rows), std::vector<std::size_t>(rows)};
  for (std::size_t i = 0, current = 0; i < rows; ++i) {
    if (!match(i, i)) return std::nullopt;
    if (i > 0 && !match(i, i - 1) && !match(i - 1, i)) ++current;
    classes.actual[actual.sorted[i]] = classes.expected[expected.sorted[i]] = current;
  }
  return classes;
}

// By both at once. Nothing unless each class then has as many rows in one result as in the other.
std::optional<Classes> refined(Classes classes, const Classes& by) {
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> numbers;
  std::vector<std::ptrdiff_t> surplus(2 * by.actual.size());
  const auto renumber = [&](std::size_t& mine, std::size_t other) {
    return mine = numbers.try_emplace({mine, other}, numbers.size()).first->second;
  };
  for (std::size_t row = 0; row < by.actual.size(); ++row) {
    ++surplus[renumber(classes.actual[row], by.actual[row])];
    --surplus[renumber(classes.expected[row], by.expected[row])];
  }
  if (std::ranges::any_of(surplus, [](std::ptrdiff_t rows) { return rows != 0; })) return std::nullopt;
  return classes;
}

// The search for a column of the actual result for each expected one.
class ColumnPairing {
 public:
  ColumnPairing(const std::vector<Row>& actual, const std::vector<Row>& expected, const Order& order)
      : taken_(actual.front().size()) {
    for (std::size_t column = 0; column < taken_.size(); ++column) actual_.emplace_back(actual, column);
    for (std::size_t column = 0; column < expected.front().size(); ++column) {
      Series wanted(expected, column);
      const bool ordered = order.by_all || std::ranges::contains(order.by, column);
      std::vector<Candidate>& fitting = candidates_.emplace_back();
      for (std::size_t at = 0; at < actual_.size(); ++at) {
        auto classes = classes_by_value(actual_[at].beside(wanted), wanted.beside(actual_[at]), ordered);
        if (classes) fitting.push_back({at, std::move(*classes)});
      }
    }
    std::ranges::stable_sort(candidates_, {}, [](const auto& fitting) { return fitting.size(); });
  }

  bool complete(std::size_t paired, const Classes& so_far) {
    if (paired == candidates_.size()) return true;
    std::vector<std::size_t> tried;
    for (const auto& [column, classes] : candidates_[paired]) {
      // The twin of a column that led nowhere leads nowhere.
      const auto is_twin = [&](std::size_t other) { return actual_[other].is_twin_of(actual_[column]); };
      if (taken_[column] || std::ranges::any_of(tried, is_twin)) continue;
      if (++pairings_ > kMaxPairings)
        throw Error(ErrorKind::Limit, "too many columns have the same values to be paired");
      taken_[column] = true;
      if (const auto next = refined(so_far, classes); next && complete(paired + 1, *next)) return true;
      taken_[column] = false;
      tried.push_back(column);
    }
    return false;
  }

 private:
  struct Candidate {
    std::size_t column;
    Classes classes;
  };

  std::vector<bool> taken_;
  std::vector<Series> actual_;
  std::vector<std::vector<Candidate>> candidates_;  // for each expected column; those with the fewest first
  int pairings_ = 0;
};

}  // namespace

bool holds_rows(const std::vector<Row>& actual, const std::vector<Row>& expected, const Order& order) {
  if (expected.empty()) return actual.empty();
  const std::size_t width = expected.front().size();
  for (const std::size_t column : order.by) {
    if (column >= width) throw invalid(fmt::format("'ordered' names column {}, of a result of {}", column + 1, width));
  }
  if (actual.size() != expected.size() || actual.front().size() < width) return false;
  const std::vector<std::size_t> alike(actual.size());
  return ColumnPairing(actual, expected, order).complete(0, {alike, alike});
}

}  // namespace glossa::evals
