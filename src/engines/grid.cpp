#include "engines/grid.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "base/text.h"
#include "engines/notation.h"

namespace glossa::engines {
namespace {

using Kind = Type::Kind;
using Family = Notation::Family;

constexpr double kShareOfSurvey = 0.4;  // of the time that a load takes

// The first cell that had some trait.
struct Witness {
  std::int64_t row = 0;
  std::string cell;

  explicit operator bool() const { return row != 0; }
  void note(bool has_trait, std::int64_t at, std::string_view text) {
    if (has_trait && row == 0) *this = {at, std::string(text)};
  }
};

// How well one notation accounts for the cells of a column.
struct Account {
  Notation notation;
  bool is_twin = false;  // of the one before it
  std::int64_t fits = 0;
  std::int64_t misfits = 0;
  Witness misfit, doubt, short_year, too_fine;
  CellReading widest;  // of each trait, the most that any cell has
  int fewest_digits = std::numeric_limits<int>::max();
  bool verbatim = true;  // SQL can cast each cell as it stands
  // Of numbers: some have no decimals, and some end in a zero that they need not have.
  bool has_whole = false;
  bool has_padded = false;

  bool is_hopeless() const { return misfits > 20 && misfits > fits; }
  bool holds() const { return misfits == 0 && fits > 0; }

  // Reports often give the currency only in their first row, and not beside a zero.
  bool shares_unit(std::string_view unit) const {
    return fits == 0 || unit == widest.unit || (unit.empty() && is_currency(widest.unit)) ||
           (widest.unit.empty() && is_currency(unit));
  }

  void widen(const CellReading& reading) {
    widest.kind = std::max(widest.kind, reading.kind);
    if (!reading.unit.empty()) widest.unit = reading.unit;
    has_whole |= reading.scale == 0;
    has_padded |= reading.needed_scale < reading.scale;
    widest.digits = std::max(widest.digits, reading.digits);
    widest.scale = std::max(widest.scale, reading.scale);
    widest.exponent |= reading.exponent;
    widest.like_code |= reading.like_code;
    widest.like_phone |= reading.like_phone;
    fewest_digits = std::min(fewest_digits, reading.digits);
  }

  Type type() const {
    if (widest.kind != Kind::Decimal) return {widest.kind};
    const int digits = widest.digits;
    const int scale = widest.scale;
    const bool phones =
        widest.like_phone && scale == 0 && digits >= 9 && digits == fewest_digits && widest.unit.empty();
    if (widest.like_code || phones) return {Kind::Text};
    if (widest.exponent || scale > 4 || (scale > 0 && digits + scale > 38)) return {Kind::Float};
    if (scale == 0) return {digits <= 18 ? Kind::Integer : Kind::Text};
    return {Kind::Decimal, digits + scale <= 18 ? 18 : 38, scale};
  }
};

// From a column's cells to what SQL casts to its type.
struct Conversion {
  Type type;
  std::optional<Notation> notation;  // none for text
  bool verbatim = true;
  bool zoned = false;
  bool is_cast = true;  // nothing but a cast, in every cell

  std::string_view apply(std::string_view cell, CellReading& reading) const {
    if (!notation || cell.empty()) return notation ? std::string_view() : cell;
    if (stands_for_nothing(cell)) return {};
    if (!verbatim && !notation->read(cell, reading)) throw invalid("it changed while it was being read");
    const std::string_view plain = verbatim ? cell : reading.plain;
    return type.kind == Kind::Date ? plain.substr(0, 10) : plain;
  }
};

bool suits(const Notation& notation, Type target) {
  if (target.is_number()) return notation.family == Family::Number;
  if (target.has_date()) return notation.family == Family::Moment;
  return (target.kind == Kind::Time && notation.family == Family::Clock) ||
         (target.kind == Kind::Boolean && notation.family == Family::Truth);
}

// Only there can a plain number be a date.
bool names_a_date(const std::string& header) {
  static const std::set<std::string> kWords = {"date", "day", "dt", "datum", "fecha", "timestamp", "datetime", "dob"};
  const std::vector<Word> parts = words(header);
  if (parts.empty()) return false;
  const std::string& last = parts.back().text;
  return kWords.contains(last) || last.ends_with("datum") || (parts.size() > 1 && (last == "at" || last == "on")) ||
         (parts.size() > 2 && parts[0].text == "date" && parts[1].text == "of");
}

bool names_a_month(const std::string& header) {
  static const std::set<std::string> kWords = {"month", "period", "monat", "mois", "mes"};
  const std::vector<Word> parts = words(header);
  return !parts.empty() && kWords.contains(parts.back().text);
}

class ColumnSurvey {
 public:
  ColumnSurvey(const Grid::Field& field, const DataFile& file, std::optional<Type> target)
      : header_(field.header),
        target_(target),
        is_dated_(target ? target->has_date() : names_a_date(header_)),
        is_quoted_(field.is_quoted) {
    if (std::ranges::contains(file.text_columns, fold(header_), fold)) return;
    if (!target && field.type) {
      target_ = field.type;
      return;
    }
    const bool own_format = !file.date_format.empty() && (is_dated_ || file.date_format != kSerialDates);
    const std::string format = own_format ? file.date_format : is_dated_ ? "%Y%m%d" : "";
    for (const Notation& notation : notations(field.has_decimal_point ? "." : file.decimal, format)) {
      if (!target || suits(notation, *target))
        accounts_.push_back({notation, !accounts_.empty() && accounts_.back().notation.is_twin_of(notation)});
    }
    const Notation months{Family::Moment, std::string(kMonthsOnly)};
    if (target ? is_dated_ : names_a_month(header_)) accounts_.push_back({months});
  }

  void add(std::int64_t row, std::string_view cell) {
    has_blank_ |= cell.empty() && cell.data() != nullptr;
    if (cell.empty() || accounts_.empty() || is_hopeless_) return;
    if (stands_for_nothing(cell)) {
      ++nothings_;
      return nothing_.note(true, row, cell);
    }
    first_.note(true, row, cell);
    is_hopeless_ = true;
    bool is_settled = false;  // the notation before has read it, as any twin would
    for (Account& account : accounts_) {
      const bool is_read = std::exchange(is_settled, false) && account.is_twin;
      if (account.is_hopeless()) continue;
      is_hopeless_ = false;
      // strptime would take 2026111 for a date too.
      const bool cut_short = cell.size() < 8 && account.notation.convention == "%Y%m%d";
      if (cut_short || !(is_read || account.notation.read(cell, reading_)) || !account.shares_unit(reading_.unit)) {
        ++account.misfits;
        account.misfit.note(true, row, cell);
        continue;
      }
      is_settled = !reading_.by_convention;
      ++account.fits;
      account.widen(reading_);
      account.verbatim &= reading_.plain == cell;
      account.doubt.note(reading_.by_convention, row, cell);
      account.short_year.note(reading_.short_year, row, cell);
      account.too_fine.note(target_ && reading_.needed_scale > target_->scale, row, cell);
    }
  }

  // Adds the conventions that this column has shown the file to follow.
  void testify(std::set<std::string>& conventions) const {
    for (std::size_t i = 1; i < accounts_.size(); ++i) {
      const Account& one = accounts_[i - 1];
      const Account& other = accounts_[i];
      if (!other.is_twin || one.holds() == other.holds()) continue;
      const Account& held = one.holds() ? one : other;
      if (held.doubt && held.type().kind != Kind::Text) conventions.insert(held.notation.convention);
    }
  }

  Conversion conclude(const std::set<std::string>& conventions, char delimiter, Warnings& warnings) const {
    const auto held = std::ranges::find_if(accounts_, &Account::holds);
    if (held == accounts_.end()) return as_unread(warnings);
    const auto twin = held + 1;
    const bool has_twin = twin != accounts_.end() && twin->holds() && twin->is_twin;
    if (!target_ && held->type().kind == Kind::Text && (!has_twin || twin->type().kind == Kind::Text))
      return {{Kind::Text}};
    const Account& account =
        has_twin && held->doubt && !is_first_meant(*held, *twin, conventions, delimiter) ? *twin : *held;
    const Type type = target_.value_or(account.type());
    const bool is_code = !target_ && is_quoted_ && type.kind == Kind::Integer && account.verbatim;
    if (type.kind == Kind::Text || is_code) return {{Kind::Text}};
    check(account, type, warnings);
    const bool is_cut = type.kind == Kind::Date && account.widest.kind != Kind::Date;
    return {type, account.notation, account.verbatim, account.widest.kind == Kind::TimestampTz,
            account.verbatim && !nothing_ && !has_blank_ && !is_cut};
  }

 private:
  std::string show(const Witness& witness) const {
    return printable(fmt::format("row {} has '{:.60}' in column {}", witness.row, witness.cell, header_));
  }

  Conversion as_unread(Warnings& warnings) const {
    const Type type = target_.value_or(Type{Kind::Text});
    if (accounts_.empty()) return {type};
    if (!first_ && target_) {
      check(accounts_.front(), type, warnings);
      return {.type = type, .notation = accounts_.front().notation, .is_cast = !nothing_ && !has_blank_};
    }
    const Account& likeliest = *std::ranges::max_element(accounts_, {}, &Account::fits);
    if (type.is_number() || type.has_date()) {
      throw invalid(fmt::format("{}, which is not a {}", show(likeliest.misfit), type.show()))
          .hint("mend it or, if it stands for a missing value, pass it to --null");
    }
    if (!target_ && likeliest.fits > likeliest.misfits && likeliest.type().kind != Kind::Text) {
      warnings.push_back({"column_is_text", show(likeliest.misfit) +
                                                ", so the column is loaded as text; if that stands "
                                                "for a missing value, pass it to --null"});
    }
    return {type};
  }

  bool is_first_meant(const Account& one, const Account& other, const std::set<std::string>& conventions,
                      char delimiter) const {
    const bool for_one = conventions.contains(one.notation.convention);
    if (for_one != conventions.contains(other.notation.convention)) return for_one;
    const bool is_number = one.notation.family == Family::Number;
    // Where semicolons do not hint at decimal commas, a point is a decimal point. So it is beside $ and £.
    // But no program writes 1.200 beside 950 unless it means 1200.
    const bool is_uneven = one.has_whole && (one.has_padded || delimiter != ',' || !one.widest.unit.empty());
    const bool pointed =
        one.widest.unit == "$" || one.widest.unit == "£" || (delimiter != ';' && one.widest.scale > 0 && !is_uneven);
    if (is_number && pointed) return true;
    throw invalid(show(one.doubt) + ", which can be read in two ways")
        .hint(fmt::format("pass {0} '{1}' or {0} '{2}'", is_number ? "--decimal" : "--date-format",
                          one.notation.option_for(one.doubt.cell), other.notation.option_for(one.doubt.cell)));
  }

  void check(const Account& account, Type type, Warnings& warnings) const {
    if (account.short_year) {
      throw invalid(show(account.short_year) + ", which leaves the century open")
          .hint(printable(fmt::format("pass --date-format '{}' for years from 1969 to 2068, or --text '{}'",
                                      account.notation.option_for(account.short_year.cell), header_)));
    }
    if (account.too_fine && type.kind != Kind::Float)
      throw invalid(fmt::format("{}, which has more decimals than {} holds", show(account.too_fine), type.show()));
    if (nothing_) {
      warnings.push_back(
          {"read_as_null", fmt::format("{}; such cells ({} in all) are loaded as NULL", show(nothing_), nothings_)});
    }
    if (is_dated_ && type.is_number() && account.widest.digits == 5 && account.fewest_digits == 5) {
      warnings.push_back({"column_is_number", show(first_) + "; if that is a spreadsheet's number for a date, pass "
                                                             "--date-format serial"});
    }
  }

  std::string header_;
  std::optional<Type> target_;
  bool is_dated_;
  bool is_quoted_;
  bool has_blank_ = false;         // an empty text that is not NULL
  bool is_hopeless_ = false;       // no notation is still tried
  std::vector<Account> accounts_;  // none if the column is sure to be text
  Witness first_, nothing_;
  std::int64_t nothings_ = 0;
  CellReading reading_;
};

// A walk that reports its progress within `span`, and can be cancelled.
std::string walk_watched(const Grid& grid, const DataFile& file, std::pair<double, double> span, Warnings& warnings,
                         const Grid::Visitor& visit) {
  constexpr std::int64_t kRowsBetweenLooks = 4096;
  std::int64_t done = 0;
  const auto watched = [&](std::int64_t row, const Cells& cells) {
    visit(row, cells);
    if (++done % kRowsBetweenLooks != 0) return;
    if (file.cancelled.stop_requested()) throw cancellation();
    const double share = static_cast<double>(done) / static_cast<double>(std::max(done, grid.rows));
    if (file.progress) file.progress(std::lerp(grid.share_done, 1, std::lerp(span.first, span.second, share)));
  };
  return grid.walk(watched, warnings);
}

struct Survey {
  std::vector<Conversion> conversions;
  std::int64_t rows = 0;
  std::string direct;  // see Grid::walk
};

// A name that is in no header is surely mistyped.
void check_named(const Grid& grid, const DataFile& file, Warnings& warnings) {
  for (const auto& [option, names] :
       {std::pair("--text", file.text_columns), std::pair("--fill-down", file.fill_down)}) {
    for (const std::string& name : names) {
      if (std::ranges::none_of(grid.columns,
                               [&](const Grid::Field& field) { return fold(field.header) == fold(name); }))
        warnings.push_back({"no_such_column", printable(fmt::format("it has no column '{}' for {}", name, option))});
    }
  }
}

Survey survey(const Grid& grid, const DataFile& file, const std::optional<Columns>& target, Warnings& warnings) {
  std::vector<ColumnSurvey> columns;
  columns.reserve(grid.columns.size());
  for (const Grid::Field& field : grid.columns)
    columns.emplace_back(field, file, target ? std::optional((*target)[columns.size()].type) : std::nullopt);
  Survey found;
  found.direct = walk_watched(grid, file, {0, kShareOfSurvey}, warnings, [&](std::int64_t row, const Cells& cells) {
    ++found.rows;
    for (std::size_t i = 0; i < cells.size(); ++i) columns[i].add(row, cells[i]);
  });
  std::set<std::string> conventions;
  for (const ColumnSurvey& column : columns) column.testify(conventions);
  for (const ColumnSurvey& column : columns)
    found.conversions.push_back(column.conclude(conventions, grid.delimiter, warnings));
  return found;
}

}  // namespace

std::int64_t run_load(const DuckDb& engine, const std::string& statement, const DataFile& file, double share_done) {
  constexpr int kLongestLoadSeconds = 7 * 86'400;
  Settings settings{.seconds = kLongestLoadSeconds, .cancelled = file.cancelled};
  if (file.progress) settings.progress = [&](double share) { file.progress(std::lerp(share_done, 1, share)); };
  return std::get<std::int64_t>(engine.run(statement, settings).rows.at(0).at(0));
}

Selection read_grid(const DuckDb& engine, const Grid& grid, const DataFile& file, const std::optional<Columns>& target,
                    Warnings& warnings) {
  check_named(grid, file, warnings);
  const auto [conversions, rows, direct] = survey(grid, file, target, warnings);
  Selection selection;
  std::vector<std::string> items;
  for (const Conversion& conversion : conversions) {
    const std::size_t i = items.size();
    selection.columns.push_back({target ? (*target)[i].name : grid.columns[i].header, conversion.type});
    items.push_back(
        fmt::format("#{}{}", i + 1, conversion.zoned && conversion.type.kind != Kind::Date ? "::TIMESTAMPTZ" : ""));
  }
  if (!direct.empty() && std::ranges::all_of(conversions, &Conversion::is_cast)) {
    selection.sql = fmt::format("SELECT {} {}", fmt::join(items, ", "), direct);
    selection.feed = [&engine, grid, file, rows](const std::string& statement) {
      if (run_load(engine, statement, file, kShareOfSurvey) != rows)
        throw invalid("it changed while it was being read");
      return rows;
    };
    return selection;
  }
  selection.sql = fmt::format("SELECT {} FROM batch", fmt::join(items, ", "));
  selection.feed = [&engine, grid, file, conversions](const std::string& statement) {
    return engine.feed(statement, conversions.size(), [&](const CellSink& sink) {
      Cells plain(conversions.size());
      std::vector<CellReading> readings(conversions.size());
      Warnings told_before;
      walk_watched(grid, file, {kShareOfSurvey, 1}, told_before, [&](std::int64_t, const Cells& cells) {
        for (std::size_t i = 0; i < cells.size(); ++i) plain[i] = conversions[i].apply(cells[i], readings[i]);
        sink(plain);
      });
    });
  };
  return selection;
}

}  // namespace glossa::engines
