#include "engines/notation.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "sql/render.h"

namespace glossa::engines {
namespace {

using Kind = Type::Kind;

// One way of writing values. In its SQL, {0} is the column.
struct Notation {
  Kind kind;           // Decimal stands for any number
  std::string fits;    // whether a cell is written this way
  std::string value;   // the cell, as something that casts to the type
  std::string option;  // what --decimal or --date-format calls it
};

Notation by_pattern(Kind kind, std::string_view pattern, std::string value = "{0}", std::string option = "") {
  std::string escaped;
  for (const char c : pattern) escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  std::string fits = "regexp_full_match({0}, " + duck_string(escaped) + ")";
  if (kind != Kind::Decimal)
    fits += " AND TRY_CAST({0} AS " + sql::render(Type{kind}, sql::Dialect::DuckDb) + ") NOTNULL";
  return {kind, std::move(fits), std::move(value), std::move(option)};
}

// A number, with the same currency sign, or none, before or after it in every cell.
Notation by_amount(const std::string& currency, std::string_view pattern, std::string value, std::string mark) {
  Notation number = by_pattern(Kind::Decimal, pattern, std::move(value), std::move(mark));
  if (currency.empty()) return number;
  const std::string bare = "trim(replace({0}, '" + currency + "', ''))";
  for (std::string* sql : {&number.fits, &number.value}) sql->replace(sql->find("{0}"), 3, bare);
  number.fits = "contains({0}, '" + currency + "') AND " + number.fits;
  return number;
}

Notation by_format(const std::string& format) {
  const std::string parse = "try_strptime({0}, " + duck_string(format) + ")";
  const bool timed = format.contains("%H") || format.contains("%I");
  return {timed ? Kind::Timestamp : Kind::Date, "year(" + parse + ") >= 1000", parse, format};
}

std::vector<Notation> notations(const DataFile& file) {
  std::vector<Notation> all;
  for (const char* currency : {"", "$", "€", "£"}) {
    if (file.decimal != ",") {
      all.push_back(by_amount(currency, R"([+-]?((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?|\.\d+)([eE][+-]?\d+)?)",
                              "replace({0}, ',', '')", "."));
    }
    if (file.decimal != ".") {
      all.push_back(by_amount(currency, R"([+-]?(\d+|[1-9]\d{0,2}([. \x{A0}\x{202F}]\d{3})+)(,\d+)?)",
                              "replace(regexp_replace({0}, '[^-+0-9,]', '', 'g'), ',', '.')", ","));
    }
  }
  if (file.date_format.find_first_of("{}") != std::string::npos) throw invalid("a date format cannot hold braces");
  if (!file.date_format.empty()) all.push_back(by_format(file.date_format));
  const std::string day = R"((\d{4}-\d\d?-\d\d?|\d{4}/\d\d?/\d\d?))";
  const std::string time = R"(\d\d?:\d\d(:\d\d(\.\d+)?)?)";
  all.push_back(by_pattern(Kind::Boolean, "(?i)true|false"));
  all.push_back(by_pattern(Kind::Date, day));
  all.push_back(by_pattern(Kind::Timestamp, day + "([T ]" + time + ")?"));
  all.push_back(
      by_pattern(Kind::TimestampTz, day + "[T ]" + time + R"((Z| UTC|[+-]\d\d(:?\d\d)?))", "{0}::TIMESTAMPTZ"));
  all.push_back(by_pattern(Kind::Time, R"(\d\d:\d\d:\d\d(\.\d+)?)"));
  for (const char* clock : {"", " %H:%M", " %H:%M:%S"}) {
    for (const char* date : {"%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%d-%b-%Y", "%d %b %Y",
                             "%d %B %Y", "%b %d, %Y", "%B %d, %Y"}) {
      if (file.date_format.empty()) all.push_back(by_format(std::string(date) + clock));
    }
  }
  return all;
}

bool suits(const Notation& notation, Type target) {
  if (target.is_number()) return notation.kind == Kind::Decimal;
  return target.has_date() ? Type{notation.kind}.has_date() : notation.kind == target.kind;
}

// Reads one column of the grid.
class FieldReader {
 public:
  FieldReader(const DuckDb& engine, const Grid::Field& field, std::optional<Type> target)
      : engine_(engine), field_(field), target_(target) {}

  // Keeps the notations that every cell fits. Those that most of the first cells fit are tried on all.
  void narrow(const std::vector<Notation>& all, Warnings& warnings) {
    for (const Notation& notation : all) {
      if (!target_ || suits(notation, *target_)) fitting_.push_back(&notation);
    }
    const std::string cells = fmt::format("FROM grid WHERE {} NOTNULL", field_.column);
    keep(fmt::format("FROM ({} LIMIT 200)", cells), 0.8);
    const Notation* likeliest = fitting_.empty() ? nullptr : fitting_.front();
    keep(cells, 1);
    if (!fitting_.empty()) return;
    if (likeliest != nullptr && !target_) {
      warnings.push_back({"column_is_text", first(misfit(*likeliest)) + ", so the column is loaded as text"});
    } else if (target_ && (target_->is_number() || target_->has_date())) {
      const std::string fault = first(likeliest != nullptr ? misfit(*likeliest) : field_.column + " NOTNULL");
      if (!fault.empty()) throw invalid(fmt::format("{}, which is not a {}", fault, target_->show()));
    }
  }

  // The decimal mark, if this column leaves no doubt about it.
  std::string decimal_mark() const {
    const auto numbers = std::ranges::count(fitting_, Kind::Decimal, &Notation::kind);
    return numbers == 1 ? fitting_.front()->option : "";
  }

  // `mark` is the decimal mark of the file's other columns, if they show one.
  std::pair<Type, std::string> select(const std::string& mark, char delimiter) const {
    if (fitting_.empty()) return {target_.value_or(Type{Kind::Text}), field_.column};
    const Notation& notation = choose(mark, delimiter);
    const std::string value = on_column(notation.value);
    if (notation.kind != Kind::Decimal) {
      const bool cut = target_ && target_->kind == Kind::Date && notation.kind == Kind::TimestampTz;
      return {target_.value_or(Type{notation.kind}), cut ? field_.column : value};
    }
    if (!target_) {
      const Type type = number_type(value);
      return {type, type.kind == Kind::Text ? field_.column : value};
    }
    if (target_->kind != Kind::Float) {
      const std::string lost = fmt::format(R"(regexp_matches({0}, '\.\d{{{1}}}\d*[1-9]\d*$'))", value, target_->scale);
      if (const std::string fault = first(lost); !fault.empty()) {
        throw invalid(fmt::format("{}, which has more decimals than {} holds", fault, target_->show()));
      }
    }
    return {*target_, value};
  }

 private:
  std::string on_column(const std::string& sql) const { return fmt::format(fmt::runtime(sql), field_.column); }
  std::string misfit(const Notation& notation) const {
    return fmt::format("{} NOTNULL AND ({}) IS NOT TRUE", field_.column, on_column(notation.fits));
  }

  // "row 7 has 'x' in column C", for the first row that meets `condition`; "" if none does.
  std::string first(const std::string& condition) const {
    const auto rows =
        engine_.run(fmt::format("SELECT line, {} FROM grid WHERE {} LIMIT 1", field_.column, condition)).rows;
    if (rows.empty()) return "";
    return printable(
        fmt::format("row {} has '{:.60}' in column {}", to_text(rows[0][0]), to_text(rows[0][1]), field_.header));
  }

  void keep(const std::string& cells, double least_share) {
    if (fitting_.empty()) return;
    std::vector<std::string> shares;
    shares.reserve(fitting_.size());
    for (const Notation* notation : fitting_)
      shares.push_back(fmt::format("avg((({}) IS TRUE)::INT)", on_column(notation->fits)));
    const Row row = engine_.run(fmt::format("SELECT {} {}", fmt::join(shares, ", "), cells)).rows.at(0);
    std::vector<const Notation*> kept;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (as_number(row[i]).value_or(0) >= least_share) kept.push_back(fitting_[i]);
    }
    fitting_ = std::move(kept);
  }

  const Notation& choose(const std::string& mark, char delimiter) const {
    const Notation& one = *fitting_.front();
    if (fitting_.size() == 1 || fitting_[1]->kind != one.kind) return one;
    const Notation& other = *fitting_[1];
    if (one.kind == Kind::Decimal && !mark.empty()) return one.option == mark ? one : other;
    const bool points_only = one.kind == Kind::Decimal && delimiter != ';';
    const std::string doubt = first(points_only ? fmt::format("contains({}, ',')", field_.column)
                                                : on_column(one.value) + " <> " + on_column(other.value));
    if (doubt.empty()) return one;
    throw invalid(doubt + ", which can be read in two ways")
        .hint(fmt::format("pass {0} '{1}' or {0} '{2}'", one.kind == Kind::Decimal ? "--decimal" : "--date-format",
                          one.option, other.option));
  }

  Type number_type(const std::string& value) const {
    const Row shape =
        engine_
            .run(fmt::format(
                R"(SELECT bool_or(regexp_matches(v, '^([+-]?0\d|\+\d+$)')), bool_or(contains(lower(v), 'e')),
                  max(length(ltrim(split_part(v, '.', 1), '+-'))), max(length(split_part(v, '.', 2)))
           FROM (SELECT {} AS v FROM grid))",
                value))
            .rows.at(0);
    const auto digits = std::get<std::int64_t>(shape[2]);
    const auto scale = static_cast<int>(std::get<std::int64_t>(shape[3]));
    if (std::get<bool>(shape[0])) return {Kind::Text};
    if (std::get<bool>(shape[1])) return {scale > 0 ? Kind::Float : Kind::Text};  // 12E4 is more often a code
    if (scale == 0) return {digits <= 18 ? Kind::Integer : Kind::Text};
    if (scale > 4 || digits + scale > 38) return {Kind::Float};
    return {Kind::Decimal, digits + scale <= 18 ? 18 : 38, scale};
  }

  const DuckDb& engine_;
  const Grid::Field& field_;
  std::optional<Type> target_;
  std::vector<const Notation*> fitting_;
};

}  // namespace

Selection read_grid(const DuckDb& engine, const Grid& grid, const DataFile& file, const std::optional<Columns>& target,
                    Warnings& warnings) {
  const std::vector<Notation> all = notations(file);
  const std::vector<Notation> pointed = notations({.decimal = ".", .date_format = file.date_format});
  std::vector<FieldReader> readers;
  std::string marks;
  for (const Grid::Field& field : grid.columns) {
    readers.emplace_back(engine, field, target ? std::optional((*target)[readers.size()].type) : std::nullopt);
    readers.back().narrow(field.has_decimal_point ? pointed : all, warnings);
    if (!field.has_decimal_point && !marks.contains(readers.back().decimal_mark()))
      marks += readers.back().decimal_mark();
  }

  Selection selection;
  std::vector<std::string> items;
  for (std::size_t i = 0; i < readers.size(); ++i) {
    auto [type, value] = readers[i].select(marks.size() == 1 ? marks : "", grid.delimiter);
    selection.columns.push_back({target ? (*target)[i].name : grid.columns[i].header, type});
    items.push_back(std::move(value));
  }
  selection.sql = fmt::format("SELECT {} FROM grid", fmt::join(items, ", "));
  return selection;
}

}  // namespace glossa::engines
