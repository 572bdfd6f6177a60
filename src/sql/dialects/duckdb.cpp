// A bound tree as SQL that gives Snowflake's results on DuckDB.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/overloaded.h"
#include "sql/binder/binder.h"
#include "sql/dialects/formats.h"
#include "sql/dialects/writer.h"

namespace glossa::sql {
namespace {

using Kind = Type::Kind;

std::string quote(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted.append(c == '\'' ? 2 : 1, c);
  return quoted + "'";
}

std::string type_name(Type type) {
  constexpr std::array kNames = {"VARCHAR", "BOOLEAN", "BIGINT",    "DECIMAL",     "DOUBLE", "VARCHAR", "BLOB",
                                 "DATE",    "TIME",    "TIMESTAMP", "TIMESTAMPTZ", "JSON",   "JSON",    "JSON"};
  if (type.kind == Kind::Decimal) return fmt::format("DECIMAL({},{})", type.precision, type.scale);
  return kNames.at(static_cast<std::size_t>(type.kind));
}

// The casts that DuckDB makes otherwise, as templates in which {C} is CAST or TRY_CAST, and {X} is what
// becomes of text that cannot be read.
struct Conversion {
  Kind from;
  Kind to;
  std::string_view duckdb;
};

// DuckDB alone would take 1_000 and 0x10.
constexpr std::string_view kFromDigits =
    "coalesce(TRY_CAST(CASE WHEN NOT regexp_matches({1}, '[_xXbB]') THEN {1} END AS {T}), {X})";
// A year has four digits, a wall clock ignores an offset, and a long number counts from 1970 in units that its length
// tells.
constexpr std::string_view kFromCalendar =
    "coalesce(CAST(CASE WHEN length({1}) BETWEEN 9 AND 19 AND regexp_full_match({1}, '\\d+') THEN "
    "make_timestamp(CAST(CAST({1} AS HUGEINT) * 1000000 // "
    "CASE WHEN length({1}) < 12 THEN 1 WHEN length({1}) < 15 THEN 1000 WHEN length({1}) < 18 THEN 1000000 "
    "ELSE 1000000000 END AS BIGINT)) WHEN regexp_matches({1}, '\\d\\d\\d\\d') THEN "
    "coalesce(TRY_CAST(regexp_replace({1}, '(:[\\d.]+) ?[+-][\\d:]+$', '\\1') AS TIMESTAMP), "
    "try_strptime({1}, ['%m/%d/%Y', '%d-%b-%Y', '%m/%d/%Y %H:%M:%S'])) END AS {T}), {X})";
constexpr std::string_view kFromEpoch = "make_timestamp(CAST(CAST({1} AS DECIMAL(38,6)) * 1000000 AS BIGINT))";

constexpr auto kConversions = std::to_array<Conversion>({
    {Kind::Float, Kind::Integer, "{C}(round({1}) AS {T})"},
    {Kind::Float, Kind::Text, "regexp_replace(CAST({1} AS VARCHAR), '\\.0$', '')"},
    {Kind::Timestamp, Kind::Text, "strftime({1}, '%Y-%m-%d %H:%M:%S.%g')"},
    {Kind::TimestampTz, Kind::Text,
     "strftime({1}, '%Y-%m-%d %H:%M:%S.%g ') || rpad(replace(strftime({1}, '%z'), ':', ''), 5, '0')"},
    {Kind::TimestampTz, Kind::Time, "CAST(CAST({1} AS TIMESTAMP) AS TIME)"},
    {Kind::Binary, Kind::Text, "hex({1})"},
    {Kind::Text, Kind::Binary, "unhex({1})"},
    {Kind::Text, Kind::Integer, kFromDigits},
    {Kind::Text, Kind::Decimal, kFromDigits},
    {Kind::Text, Kind::Float, kFromDigits},
    {Kind::Text, Kind::Boolean,
     "coalesce(TRY_CAST(CASE lower({1}) WHEN 'on' THEN 't' WHEN 'off' THEN 'f' ELSE {1} END AS {T}), {X})"},
    {Kind::Text, Kind::Date, kFromCalendar},
    {Kind::Text, Kind::Timestamp, kFromCalendar},
    {Kind::Text, Kind::TimestampTz,
     "coalesce(TRY_CAST(regexp_replace(regexp_replace({1}, ' ([+-][\\d:]+)$', '\\1'), '^([^:]*:\\d\\d)([+Z-])', "
     "'\\1:00\\2') AS {T}), {X})"},
    {Kind::Integer, Kind::Timestamp, kFromEpoch},
    {Kind::Decimal, Kind::Timestamp, kFromEpoch},
    {Kind::Float, Kind::Timestamp, kFromEpoch},
    {Kind::Integer, Kind::TimestampTz, "to_timestamp({1})"},
    {Kind::Decimal, Kind::TimestampTz, "to_timestamp({1})"},
    {Kind::Float, Kind::TimestampTz, "to_timestamp({1})"},
    {Kind::Variant, Kind::Text, "{1} ->> '$'"},
    {Kind::Variant, Kind::Array,
     "CASE json_type({1}) WHEN 'ARRAY' THEN {1} WHEN 'NULL' THEN NULL ELSE "
     "CASE WHEN {1} NOTNULL THEN json_array({1}) END END"},
    {Kind::Variant, Kind::Object,
     "CASE WHEN json_type({1}) = 'OBJECT' THEN {1} WHEN json_type({1}) <> 'NULL' THEN error('not an OBJECT') END"},
});

std::string_view conversion(Type from, Type to) {
  const Kind source = from.is_json() ? Kind::Variant : from.kind;
  const auto* found = std::ranges::find_if(
      kConversions, [&](const Conversion& known) { return known.from == source && known.to == to.kind; });
  if (found != kConversions.end()) return found->duckdb;
  if (to.is_json()) return from.is_json() ? "{1}" : from.kind == Kind::Unknown ? "CAST({1} AS {T})" : "to_json({1})";
  return "{C}({1} AS {T})";
}

constexpr std::string_view kCheckedDivisor =
    "CASE WHEN {2} = 0 AND {1} NOTNULL THEN error('Division by zero') ELSE {2} END";

std::string whole_factor(const Expr& quotient) {
  constexpr int kMostZeros = 9;
  const Type a = quotient.args[0]->type;
  const Type b = quotient.args[1]->type;
  const int zeros = std::max(a.scale, b.scale);
  const bool exact = a.kind != Kind::Float && b.kind != Kind::Float;
  return exact && zeros > 0 && zeros <= kMostZeros ? " * 1" + std::string(zeros, '0') : "";
}

bool cannot_be_zero(const Expr& divisor) {
  if (divisor.kind == Expr::Kind::Literal) return as_number(divisor.value) != 0;
  return divisor.function == "NULLIFZERO" || (divisor.function == "NULLIF" && as_number(divisor.args[1]->value) == 0);
}

class DuckDbWriter : public Writer {
 public:
  explicit DuckDbWriter(bool wide) : wide_(wide) { one_line_ = true; }

 private:
  void identifier(std::string_view name) override {
    const bool ours = name.size() > 1 && name[0] >= 'a' && name[0] <= 'z' &&
                      std::ranges::all_of(name.substr(1), [](char c) { return c >= '0' && c <= '9'; });
    ours ? put(name) : put(quote_identifier(name));
  }

  void literal(const Expr& expr) override {
    put(std::visit(Overloaded{
                       [](double real) { return "CAST(" + quote(to_text(real)) + " AS DOUBLE)"; },
                       [](const std::string& text) { return quote(text); },
                       [](Date date) { return "CAST(" + quote(date.iso()) + " AS DATE)"; },
                       [](Timestamp moment) { return "CAST(" + quote(moment.iso()) + " AS TIMESTAMP)"; },
                       [](const JsonText& json) { return "CAST(" + quote(json.text) + " AS JSON)"; },
                       [&](const auto&) { return to_text(expr.value); },
                   },
                   expr.value));
  }

  void cast(const Expr& expr) override { enclosed(conversion(expr.args[0]->type, expr.type), expr); }

  void interval(const Expr& expr) override { enclosed("INTERVAL ({1}) " + expr.function, expr); }

  void call(const Expr& expr) override {
    if (expr.bound.function != nullptr) return enclosed(expr.bound.function->duckdb, expr);
    put(expr.function);  // ROLLUP, CUBE or GROUPING SETS
    fill(" ({*})", expr);
  }

  void operation(const Expr& expr) override {
    const bool grows = expr.op == Op::Add || expr.op == Op::Subtract || expr.op == Op::Multiply;
    if (!wide_ || !grows || (expr.type.kind != Kind::Integer && expr.type.kind != Kind::Decimal)) {
      return Writer::operation(expr);
    }
    const Type left = expr.args[0]->type;
    const std::string widened = left.kind == Kind::Integer ? "HUGEINT" : type_name({Kind::Decimal, 38, left.scale});
    fill(fmt::format("CAST({{1}} AS {}) {} {{2}}", widened, describe(expr.op).text), expr);
  }

  // In Snowflake NULL is the largest value, and a variant that holds a number sorts as one.
  void order_key(const OrderKey& key) override {
    if (key.expr->type.kind == Kind::Variant) {
      fill("CASE WHEN {1} NOTNULL THEN row(TRY_CAST({1} AS DOUBLE), {1} ->> '$') END", {.args = {key.expr}});
    } else {
      expression(*key.expr);
    }
    put(key.descending ? " DESC" : "");
    put(key.nulls_first.value_or(key.descending) ? " NULLS FIRST" : " NULLS LAST");
  }

  void values(const Query& query) override {
    put("SELECT * FROM (");
    Writer::values(query);
    put(") AS v (");
    for (std::size_t i = 0; i < query.rows[0].size(); ++i) put((i == 0 ? "" : ", ") + output_name(i));
    put(")");
  }

  void limit(const Query& query) override {
    if (query.limit) put(" LIMIT " + std::to_string(*query.limit));
    if (query.offset > 0) put(" OFFSET " + std::to_string(query.offset));
  }

  void table(const TableRef& table) override {
    if (table.kind != TableRef::Kind::Function) return Writer::table(table);
    put("LATERAL ");
    call(*table.arguments[0].expr);
    alias(table.alias);
    identifiers(table.column_aliases);
  }

  void join(const TableRef& join) override {
    constexpr std::array kWords = {" JOIN ",      " LEFT JOIN ",  " RIGHT JOIN ",
                                   " FULL JOIN ", " CROSS JOIN ", " ASOF LEFT JOIN "};
    table(*join.left);
    put(kWords.at(static_cast<std::size_t>(join.join)));
    join_operand(*join.right);
    if (join.join == JoinKind::Cross) return;
    put(" ON ");
    if (join.on) expression(*join.on, join.match ? Precedence::And : Precedence::Or);
    if (join.on && join.match) put(" AND ");
    if (join.match) expression(*join.match);
    if (!join.on && !join.match) put("TRUE");
  }

  void enclosed(std::string_view pattern, const Expr& expr) {
    put("(");
    fill(pattern, expr);
    put(")");
  }

  // Writes a template of the function table.
  void fill(std::string_view pattern, const Expr& expr) {
    for (std::size_t open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{')) {
      const std::size_t close = pattern[open + 1] == '\'' ? open : pattern.find('}', open);
      put(pattern.substr(0, close == open ? open + 1 : open));
      if (close != open) mark(pattern.substr(open + 1, close - open - 1), expr);
      pattern.remove_prefix(close + 1);
    }
    put(pattern);
  }

  void operand(const ExprPtr& arg) { expression(*arg, Precedence::Primary); }

  void mark(std::string_view mark, const Expr& expr) {
    if (mark[0] >= '1' && mark[0] <= '9') return argument(mark[0] - '1', mark.substr(1), expr);
    // clang-format off
    switch (mark[0]) {
      case '*': return separated(expr.args, mark.size() > 1 ? mark.substr(1) : ", ", [&](const ExprPtr& arg) { operand(arg); });
      case 'P': return pairs(expr);
      case 'T': return put(type_name(expr.type));
      case 'C': return put(expr.or_null ? "TRY_CAST" : "CAST");
      case 'X': return fill(expr.or_null ? "NULL" : "error(" + quote(expr.type.show()) + " || ' value ''' || {1} || ''' is not recognized')", expr);
      case 'S': return put(whole_factor(expr));
      case 'D': return put(expr.distinct ? "DISTINCT " : "");
      case 'I': return put(expr.ignore_nulls ? " IGNORE NULLS" : "");
      case 'K': return operand(expr.within_group[0].expr);
      case 'O': return ordering(expr);
      default: return window(expr, mark[0] == 'E');
    }
    // clang-format on
  }

  void argument(std::size_t position, std::string_view how, const Expr& expr) {
    const Expr* arg = position < expr.args.size() ? expr.args[position].get() : nullptr;
    // clang-format off
    switch (how.empty() ? '|' : how[0]) {
      case '|': return arg != nullptr ? operand(expr.args[position]) : put(how.substr(1));
      case '*': return expressions(std::span(expr.args).subspan(position));
      case '!': return put(std::get<std::string>(arg->value));
      case '%': case '^': return put(quote(date_format(*arg, how == "^" ? DateUse::Read : DateUse::Print)));
      case '@': return wall_clock(expr);
      case '#': return fill(number_format(*arg), expr);
      case '~': return put(quote(arg != nullptr ? regex_flags(*arg) : ""));
      case '&': return put(arg != nullptr && std::get<std::string>(arg->value).contains('e') ? "1" : "0");
      default: return fill(cannot_be_zero(*arg) ? "{2}" : kCheckedDivisor, expr);
    }
    // clang-format on
  }

  void wall_clock(const Expr& expr) {
    const std::string format = date_format(*expr.args[1], DateUse::ReadWallClock);
    const bool zoned = format != date_format(*expr.args[1], DateUse::Read);
    fill(zoned ? R"(regexp_replace({1}, '(Z|[+-]\d\d:?\d?\d?)$', ''), )" : "{1}, ", expr);
    put(quote(format));
  }

  void pairs(const Expr& expr) {
    for (std::size_t i = 0; i < expr.args.size(); i += 2) {
      put(i == 0 ? "row(" : ", row(");
      expressions(std::span(expr.args).subspan(i, 2));
      put(")");
    }
  }

  // A percentile counts from the other end when its key descends.
  void ordering(const Expr& expr) {
    if (expr.within_group.empty()) return;
    if (expr.bound.function->allows("{K}")) return put(expr.within_group[0].descending ? " * -1" : "");
    put(" ");
    order_by(expr.within_group);
  }

  void window(const Expr& expr, bool whole_partition) {
    if (!expr.window) return;
    Window window = *expr.window;
    if (whole_partition && !window.frame) {
      window.frame = {.start = {FrameBound::Kind::UnboundedPreceding}, .end = {FrameBound::Kind::UnboundedFollowing}};
    }
    over(window);
  }

  bool wide_;
};

template <bool Wide>
constexpr DialectRules kRules = {
    .query = [](const Query& query) { return DuckDbWriter(Wide).text(query); },
    .expression = [](const Expr& expr) { return DuckDbWriter(Wide).text(expr); },
    .type = type_name,
    .string = quote,
};

}  // namespace

const DialectRules kDuckDbRules = kRules<false>;
const DialectRules kDuckDbWideRules = kRules<true>;

}  // namespace glossa::sql
