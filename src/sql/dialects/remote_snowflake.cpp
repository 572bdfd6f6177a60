// A bound tree as SQL for a Snowflake account. Most calls are written as they are. The rest would follow the account's
// parameters, or round a quotient to six digits where Glossa has a float. remote_writer.h explains the tables.

#include <algorithm>
#include <array>

#include "sql/binder/typing.h"
#include "sql/dialects/lowering.h"
#include "sql/dialects/remote_writer.h"

namespace glossa::sql {
namespace {

using enum Type::Kind;

constexpr auto kSnowflakeFunctions = std::to_array<Translation>({
    {"/", "{1=} / {2=}"},
    {"DIV0", "DIV0({1=}, {2=})"},
    {"DIV0NULL", "DIV0NULL({1=}, {2=})"},
    {"AVG", "AVG({D}{1}){A}", "FLOAT"},
    {"AVG", "=SUM($1) / COUNT($1)"},
    {"APPROX_COUNT_DISTINCT", "=COUNT(DISTINCT $1)"},
    {"COUNT_IF", "=COUNT(IFF($1, 1, NULL))"},
    {"APPROX_PERCENTILE", "PERCENTILE_CONT({2}) WITHIN GROUP (ORDER BY {1f}){A}"},
    {"ROUND", "ROUND({1f} * 1.0000000000000002::FLOAT, {2|0})", "n?i"},
    {"HASH UNIFORM", ""},

    {"WEEK", "WEEKISO({1})"},
    {"YEAROFWEEK", "YEAROFWEEKISO({1})"},
    {"DAYOFWEEK", "=DAYOFWEEKISO($1) % 7"},
    {"DATE_TRUNC", "DATE_TRUNC({*})", "UH"},
    {"DATE_TRUNC", "=DATEADD(day, 1 - DAYOFWEEKISO($2), DATE_TRUNC(day, $2))", "WEEK"},
    {"TRUNC", "=DATE_TRUNC($U, $1)", "DK MU"},
    {"DATEDIFF", "=DATEDIFF(day, DATE_TRUNC(week, $2), DATE_TRUNC(week, $3)) / 7", "WEEK"},
    {"LAST_DAY", "=DATE_TRUNC(week, $1::DATE) + 6", "WEEK"},
    {"TIME_SLICE", "=DATEADD(week, FLOOR(DATEDIFF(week, DATE '1969-12-29', $1) / $2) * $2, DATE '1969-12-29')", "WEEK"},
    {"NANOSECOND", "DATE_PART(nanosecond, {1})"},
    {"EPOCH_SECOND", "DATE_PART(epoch_second, {1t})"},
    {"EPOCH_MILLISECOND", "DATE_PART(epoch_millisecond, {1t})"},
    {"EPOCH_MICROSECOND", "DATE_PART(epoch_microsecond, {1t})"},
    {"EPOCH_NANOSECOND", "DATE_PART(epoch_nanosecond, {1t})"},
    {"CONVERT_TIMEZONE", "CAST(CONVERT_TIMEZONE({*}) AS {T})"},
    {"TO_TIMESTAMP", "TO_TIMESTAMP_NTZ({*})"},
    {"TRY_TO_TIMESTAMP", "TRY_TO_TIMESTAMP_NTZ({*})"},
    {"TO_TIMESTAMP_TZ", "TO_TIMESTAMP_LTZ({*})"},
    {"VECTOR_COSINE_SIMILARITY VECTOR_INNER_PRODUCT VECTOR_L2_DISTANCE", ""},
});

constexpr auto kSnowflakeCasts = std::to_array<RemoteCast>({
    {Date, Text, "=TO_CHAR($1, 'YYYY-MM-DD')"},
    {Timestamp, Text, "=TO_CHAR($1, 'YYYY-MM-DD HH24:MI:SS.FF3')"},
    {Text, Variant, "TO_VARIANT({1})"},
});

constexpr auto kSnowflakeReadings = std::to_array<Reading>({
    {TimestampTz, "", "CAST({1} AS {T})"},
});

constexpr auto kSnowflakeTypes =
    std::to_array<std::string_view>({"VARCHAR", "BOOLEAN", "INTEGER", "DECIMAL", "FLOAT", "VARCHAR", "BINARY", "DATE",
                                     "TIME", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "VARIANT", "OBJECT", "ARRAY"});

constexpr Engine kSnowflake{
    "Snowflake",         kSnowflakeTypes, [](std::string_view text) { return quote_string(text, Dialect::Snowflake); },
    kSnowflakeFunctions, kSnowflakeCasts, kSnowflakeReadings};

class RemoteSnowflakeWriter : public RemoteWriter {
 public:
  RemoteSnowflakeWriter() : RemoteWriter(kSnowflake) {}

 private:
  // No template here has a way to fail.
  std::string failure(const std::string& message) const override { return message; }
  void identifier(std::string_view name) override { put(quote_identifier(name)); }
  void interval(const Expr& expr) override { put(render(expr, Dialect::Snowflake)); }
  void limit(const Query& query) override { Writer::limit(query); }  // NOLINT(bugprone-parent-virtual-call)

  void bare(const Expr& expr) override {
    if (!expr.bound.stored || !expr.bound.stored->collated) return RemoteWriter::bare(expr);
    put("COLLATE(");
    name(expr.name);
    put(", '')");
  }

  void query(const Query& query) override {
    const std::optional<Query> grouped = grouped_by_columns(query);
    Writer::query(grouped ? *grouped : query);
  }

  // An aggregate that gives a float computes in floats.
  void other_call(const Expr& call) override {
    const bool gives_float = call.type == kFloat;
    const auto widen = [&](ExprPtr& value) {
      if (gives_float && value->type.is_number() && value->type != kFloat) value = typed_cast(value, kFloat);
    };
    Expr plain = call;
    if (call.bound.function->allows("{K}")) {
      widen(plain.within_group[0].expr);
    } else if (call.window || is_aggregate(call)) {
      std::ranges::for_each(plain.args, widen);
    }
    const std::string text =
        call.function + "({D}{*})" + (call.within_group.empty() ? "" : " WITHIN GROUP ({O})") + "{I}{A}";
    fill(gives_float ? "CAST(" + text + " AS FLOAT)" : text, plain);
  }

  // Snowflake's TRY_CAST takes only text.
  void other_cast(const Expr& cast) override {
    const Type from = cast.args[0]->type;
    if (cast.or_null && from.is_number() && cast.type.is_number()) return fill("TRY_CAST({1}::VARCHAR AS {T})", cast);
    fill(from == kText && cast.type != kText ? "{C}({1} AS {T})" : "CAST({1} AS {T})", cast);
  }

  void table(const TableRef& table) override {
    if (table.kind != TableRef::Kind::Function) return Writer::table(table);
    const Expr& call = *table.arguments[0].expr;
    const TableFunction& known = *std::ranges::find(table_functions(), call.bound.function,
                                                    [](const TableFunction& one) { return &one.function; });
    const bool generates = known.columns.size() == 1;
    put(generates ? "(SELECT ROW_NUMBER() OVER (ORDER BY SEQ8()) - 1 FROM TABLE(" : "TABLE(");
    put(std::string(known.function.names) + "(");
    for (std::size_t i = 0; i < call.args.size(); ++i) {
      const Expr& arg = *call.args[i];
      if (i > 0 && arg.kind == Expr::Kind::Cast && arg.args[0]->type == Type{}) continue;
      put(i > 0 ? ", " : "");
      if (known.function.names != "SPLIT_TO_TABLE") put(known.parameter_names[i] + " => ");
      expression(arg);
    }
    put(generates ? ")))" : "))");
    alias(table.alias);
    identifiers(table.column_aliases);
  }

  void join(const TableRef& join) override {
    if (!join.match) return RemoteWriter::join(join);
    table(*join.left);
    put(" ASOF JOIN ");
    join_operand(*join.right);
    fill(" MATCH_CONDITION {1}", {.args = {join.match}});
    condition("ON ", join.on);
  }
};

}  // namespace

const DialectRules kRemoteSnowflakeRules = {
    .query = [](const Query& query) { return RemoteSnowflakeWriter().text(query); },
    .expression = [](const Expr& expr) { return RemoteSnowflakeWriter().text(expr); },
    .type = [](Type type) { return kSnowflake.type_name(type); },
    .string = kSnowflake.string,
};

}  // namespace glossa::sql
