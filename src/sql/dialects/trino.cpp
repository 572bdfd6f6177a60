// A bound tree as SQL that gives Snowflake's results on Trino. remote_writer.h explains the tables.

#include <algorithm>
#include <array>

#include "sql/binder/typing.h"
#include "sql/dialects/lowering.h"
#include "sql/dialects/standard_writer.h"
#include "sql/tree.h"

namespace glossa::sql {
namespace {

using enum Type::Kind;

// `body`, in which x is `value`.
#define WITH_X(value, body) "transform(ARRAY[" value "], x -> " body ")[1]"
#define KNOWN(array) "filter(" array ", e -> e IS NOT NULL)"
// Trino's own percentiles are estimates.
#define INTERPOLATED(sorted, part)                                                                                  \
  WITH_X(KNOWN(sorted), "IF(cardinality(x) > 0, transform(ARRAY[" part                                              \
                        " * (cardinality(x) - 1)], at -> "                                                          \
                        "x[CAST(floor(at) AS BIGINT) + 1] + (at - floor(at)) * (x[CAST(ceil(at) AS BIGINT) + 1] - " \
                        "x[CAST(floor(at) AS BIGINT) + 1]))[1])")
#define GATHERED(value) "CAST(coalesce(" KNOWN("array_agg({D}" value "{O}){A}") ", ARRAY[]) AS JSON)"
#define FIRST_BY(order) "element_at(array_agg({1} {2" order "}) FILTER (WHERE {2} IS NOT NULL), 1)"
#define SHIFTED(function) \
  "IF({2|1} IS NOT NULL, " function "(CAST({1} AS {T}), coalesce({2|1}, 0), CAST({3|NULL} AS {T})){I}{W})"
#define SHIFT "power(10, {2|0})"
// Trino alone would give NaN.
#define WHERE_DEFINED(test, function) \
  "CASE WHEN NOT (" test ") THEN fail('" function " is not defined for this value') ELSE " function "({1f}) END"
#define SPLIT(text, by) "IF(" by " = '' AND " text " IS NOT NULL, ARRAY[" text "], split(" text ", " by "))"
#define PARTS SPLIT("{1}", "{2}")
#define TOKENS                                                                                                    \
  "filter(" SPLIT(                                                                                                \
      "translate({1}, {2|' '}, array_join(repeat(substr({2|' '}, 1, 1), CAST(length({2|' '}) AS INTEGER)), ''))", \
      "substr({2|' '}, 1, 1)") ", w -> w <> '')"
#define MATCHES(group) "regexp_extract_all(substr({1}, {3|1}), {2r}, " group ")"
// A zoned timestamp keeps its own zone, and functions read it in that.
#define IN_SESSION_ZONE(moment) "at_timezone(" moment ", current_timezone())"
#define ELEMENTS(n) "CAST({" #n "} AS ARRAY(JSON))"
#define NOT_NULL_ELEMENTS(n) "filter(" ELEMENTS(n) ", e -> e <> JSON 'null')"
// An index into x, which counts from the end if it is negative.
#define PLACE(n) "greatest({" #n "} + IF({" #n "} < 0, cardinality(x), 0), 0)"
#define MEMBERS "CAST({1} AS MAP(VARCHAR, JSON))"
#define TEXT_OF(v)                                                                                                \
  "CASE WHEN substr(json_format(" v "), 1, 1) IN ('[', '{{') THEN json_format(" v ") ELSE json_extract_scalar(" v \
  ", '$') END"
#define OBJECT_OF(test) "CAST(map_from_entries(filter(ARRAY[{P}], e -> e[1] IS NOT NULL" test ")) AS JSON)"
// `body` for each element e, the i-th.
#define NUMBERED(array, body) \
  "transform(ARRAY[" array    \
  "], a -> zip_with(a, slice(sequence(1, cardinality(a)), 1, cardinality(a)), (e, i) -> " body "))[1]"

constexpr auto kTrinoFunctions = std::to_array<Translation>({
    {"MIN_BY", FIRST_BY("<"), "aV"},
    {"MAX_BY", FIRST_BY(">"), "aV"},
    {"MIN_BY", "min_by({*}){A}"},
    {"MAX_BY", "max_by({*}){A}"},
    {"MODE", "array_max(transform(map_entries(histogram({1}){A}), e -> ROW(e[2], e[1])))[2]"},
    {"MEDIAN", INTERPOLATED("array_sort(array_agg({1f}){A})", "0.5e0")},
    {"APPROX_PERCENTILE", INTERPOLATED("array_sort(array_agg({1f}){A})", "{2f}")},
    {"PERCENTILE_CONT", INTERPOLATED("array_agg(CAST({K} AS DOUBLE){O})", "{1f}")},
    {"PERCENTILE_DISC",
     WITH_X(KNOWN("array_agg({K}{O})"), "element_at(x, greatest(CAST(ceil({1} * cardinality(x)) AS BIGINT), 1))")},
    {"LISTAGG", "coalesce(array_join(array_agg({D}{1}{O}){A}, {2|''}), '')"},
    {"ARRAY_AGG", GATHERED("{1v}"), "TIMESTAMP_NTZ TIMESTAMP_TZ TIME BINARY NULL"},
    {"ARRAY_AGG", GATHERED("{1}")},
    {"OBJECT_AGG", "coalesce(CAST(map_agg(IF({2} IS NOT NULL, {1}), {2}){A} AS JSON), JSON '{{}')"},

    {"LAG", SHIFTED("lag")},
    {"LEAD", SHIFTED("lead")},
    {"FIRST_VALUE", "first_value({1}){I}{E}"},
    {"LAST_VALUE", "last_value({1}){I}{E}"},
    {"NTH_VALUE", "nth_value({*}){I}{E}"},

    {"GREATEST_IGNORE_NULLS LEAST_IGNORE_NULLS", "", "VARIANT"},
    {"GREATEST_IGNORE_NULLS", "array_max(" KNOWN("ARRAY[{*}]") ")"},
    {"LEAST_IGNORE_NULLS", "array_min(" KNOWN("ARRAY[{*}]") ")"},

    {"/", "CASE WHEN {2} = 0 AND {1} IS NOT NULL THEN fail('Division by zero') ELSE {1=} / {2=} END"},
    {"MOD", "{1} % {2/}", "FLOAT"},
    {"MOD", "{1} % {2}"},
    {"ROUND", "round({1f} * 1.0000000000000002e0 * " SHIFT ") / " SHIFT, "n?i"},
    {"TRUNC", "truncate({1} * " SHIFT ") / " SHIFT, "FLOAT"},
    {"TRUNC", "CAST(truncate({1d}, {2|0}) AS {T})", "n?C"},
    {"SQRT", WHERE_DEFINED("{1} >= 0", "SQRT")},
    {"LN", WHERE_DEFINED("{1} > 0", "LN")},
    {"ASIN", WHERE_DEFINED("abs({1}) <= 1", "ASIN")},
    {"ACOS", WHERE_DEFINED("abs({1}) <= 1", "ACOS")},
    {"BITAND", "bitwise_and({*})"},
    {"BITOR", "bitwise_or({*})"},
    {"BITXOR", "bitwise_xor({*})"},

    {"LENGTH", "length({1})"},
    {"OCTET_LENGTH", "length(to_utf8({1}))"},
    {"UPPER", "replace(upper({1}), 'ß', 'ẞ')"},
    {"LOWER", "lower({1})"},
    {"INITCAP",
     "regexp_replace({1}, '([\\p{{L}\\p{{N}''`=])([\\p{{L}\\p{{N}''`=]*)', w -> upper(w[1]) || lower(w[2]))"},
    {"TRIM", "trim(BOTH {2|' '} FROM {1})"},
    {"LPAD", "lpad({1}, greatest({2}, 0), {3|' '})"},
    {"RPAD", "rpad({1}, greatest({2}, 0), {3|' '})"},
    {"RIGHT", "substr({1}, greatest(length({1}) - {2} + 1, 1))"},
    {"SUBSTR", "substr({1}, greatest(IF({2} < 0, length({1}) + {2} + 1, {2}), 1))", "ti"},
    {"REPLACE", "replace({1}, {2}, IF({2} = '', substr({3|''}, 1, 0), {3|''}))"},
    {"REPEAT", "array_join(repeat({1}, CAST(greatest({2}, 0) AS INTEGER)), substr({1}, 1, 0))"},
    {"SPLIT", "CAST(" PARTS " AS JSON)"},
    {"SPLIT_PART", "IF({* IS NOT NULL AND } IS NOT NULL, coalesce(element_at(" PARTS ", IF({3} = 0, 1, {3})), ''))"},
    {"STRTOK", "element_at(" TOKENS ", {3|1})"},
    {"STRTOK_TO_ARRAY", "CAST(" TOKENS " AS JSON)"},
    {"ASCII", "IF({1} = '', 0, codepoint(CAST(substr({1}, 1, 1) AS VARCHAR(1))))"},
    {"MD5", "lower(to_hex(md5(to_utf8({1}))))"},
    {"SHA1", "lower(to_hex(sha1(to_utf8({1}))))"},
    {"SHA2", "lower(to_hex(sha256(to_utf8({1}))))"},
    {"HEX_ENCODE", "to_hex(to_utf8({1}))"},
    {"BASE64_ENCODE", "to_base64(to_utf8({1}))"},
    {"BASE64_DECODE_STRING", "from_utf8(from_base64({1}))"},
    {"UUID_STRING", "CAST(uuid() AS VARCHAR)"},
    {"REGEXP_LIKE", "regexp_like({1}, {2m})"},
    {"REGEXP_COUNT", "cardinality(" MATCHES("0") ")"},
    {"REGEXP_INSTR", "greatest(regexp_position({1}, {2r}), 0)"},
    {"REGEXP_SUBSTR", "element_at(" MATCHES("{6}") ", {4})", "ttiiFC"},
    {"REGEXP_SUBSTR", "element_at(" MATCHES("{5&}") ", {4|1})"},
    {"REGEXP_SUBSTR_ALL", "CAST(slice(" MATCHES("{5&}") ", {4|1}, length({1}) + 1) AS JSON)"},
    {"REGEXP_REPLACE", "regexp_replace({1}, {2r}, {3s})", "tt?t10F"},
    {"REGEXP_REPLACE", "", "ttt11?F"},

    {"YEAROFWEEK", "year_of_week({1})"},
    {"DAYOFWEEKISO", "day_of_week({1})"},
    {"EPOCH_MICROSECOND", "CAST(to_unixtime({1}) * 1e6 AS BIGINT)", "TIMESTAMP_TZ"},
    {"EPOCH_MICROSECOND", "CAST(to_unixtime(with_timezone({1t}, 'UTC')) * 1e6 AS BIGINT)"},
    {"DATEADD", "", "MICROSECOND"},
    {"DATEADD", "date_add('{1!}', {2}, CAST({3} AS {T}))"},
    {"DATEDIFF", "date_diff('day', CAST({2} AS DATE), CAST({3} AS DATE))", "DAY"},
    {"CONVERT_TIMEZONE", "CAST(at_timezone(CAST({2} AS TIMESTAMP(6) WITH TIME ZONE), {1}) AS {T})", "td"},
    {"CONVERT_TIMEZONE", "CAST(at_timezone(with_timezone(CAST({3} AS {T}), {1}), {2}) AS {T})"},

    {"PARSE_JSON", "json_parse(nullif(trim({1}), ''))"},
    {"TRY_PARSE_JSON", "try(json_parse({1}))"},
    {"TO_JSON", "json_format({1})"},
    {"GET", "IF({2} >= 0, element_at(TRY_" ELEMENTS(1) ", CAST({2} AS BIGINT) + 1))", "vN"},
    {"GET", "element_at(TRY_" MEMBERS ", {2})"},
    {"GET_IGNORE_CASE", WITH_X("TRY_" MEMBERS,
                               "coalesce(element_at(x, {2}), element_at(map_values(map_filter(x, (k, v) -> "
                               "lower(k) = lower({2}))), 1))")},
    {"TYPEOF",
     WITH_X("json_format({1})",
            "CASE WHEN x LIKE '[%' THEN 'ARRAY' WHEN x LIKE '{{%' THEN 'OBJECT' WHEN x LIKE '\"%' THEN 'VARCHAR' "
            "WHEN x = 'null' THEN 'NULL_VALUE' WHEN x IN ('true', 'false') THEN 'BOOLEAN' "
            "WHEN regexp_like(x, '[.eE]') THEN 'DECIMAL' WHEN x IS NOT NULL THEN 'INTEGER' END")},
    {"OBJECT_CONSTRUCT", OBJECT_OF(" AND e[2] IS NOT NULL"), "(tv)"},
    {"OBJECT_CONSTRUCT", "JSON '{{}'"},
    {"OBJECT_CONSTRUCT_KEEP_NULL", OBJECT_OF("")},
    {"OBJECT_KEYS", "CAST(array_sort(map_keys(" MEMBERS ")) AS JSON)"},
    {"OBJECT_DELETE", "CAST(map_filter(" MEMBERS ", (k, v) -> k NOT IN ({2*})) AS JSON)"},
    {"OBJECT_PICK", "CAST(map_filter(" MEMBERS ", (k, v) -> k IN ({2*})) AS JSON)"},
    {"ARRAY_CONSTRUCT_COMPACT", "CAST(" KNOWN("ARRAY[{*}]") " AS JSON)"},
    {"ARRAY_COMPACT", "CAST(" NOT_NULL_ELEMENTS(1) " AS JSON)"},
    {"ARRAY_REMOVE", "CAST(filter(" ELEMENTS(1) ", e -> e <> coalesce({2}, JSON 'null')) AS JSON)"},
    {"ARRAY_DISTINCT", "CAST(array_distinct(" ELEMENTS(1) ") AS JSON)"},
    {"ARRAYS_OVERLAP", "cardinality(array_intersect(" NOT_NULL_ELEMENTS(1) ", " NOT_NULL_ELEMENTS(2) ")) > 0"},
    {"ARRAY_SLICE",
     "CAST(" WITH_X(ELEMENTS(1), "slice(x, " PLACE(2) " + 1, greatest(" PLACE(3) " - " PLACE(2) ", 0))") " AS JSON)"},
    {"ARRAY_CONSTRUCT", "CAST(ARRAY[{*}] AS JSON)"},
    {"ARRAY_SIZE", "cardinality(TRY_" ELEMENTS(1) ")"},
    {"ARRAY_POSITION", "nullif(array_position(" ELEMENTS(2) ", coalesce({1}, JSON 'null')), 0) - 1"},
    {"ARRAY_CAT", "CAST(" ELEMENTS(1) " || " ELEMENTS(2) " AS JSON)"},
    {"ARRAY_TO_STRING", "array_join(transform(" ELEMENTS(1) ", e -> " TEXT_OF("e") "), {2}, '')"},

    // A row is the sequence, key, path, index, value and whole.
    {"FLATTEN", "UNNEST(" WITH_X("{1}",
                                 "transform(ARRAY[coalesce(transform(map_entries(IF({5} <> 'ARRAY', TRY_CAST(x AS "
                                 "MAP(VARCHAR, JSON)))), "
                                 "e -> ROW(NULL, e[1], IF({2} = '', '', {2} || '.') || e[1], NULL, e[2], "
                                 "x)), " NUMBERED("IF({5} <> 'OBJECT', TRY_CAST(x AS ARRAY(JSON)))",
                                                  "ROW(NULL, NULL, {2} || '[' || CAST(i - 1 AS VARCHAR) || ']', i - 1, "
                                                  "e, x)") ")], "
                                                           "found -> IF(cardinality(found) > 0 OR NOT {3}, found, "
                                                           "ARRAY[ROW(NULL, NULL, NULL, NULL, NULL, x)]))[1]") ")"},
    {"SPLIT_TO_TABLE", "UNNEST(" NUMBERED(PARTS, "ROW(NULL, i, e)") ")"},
    {"GENERATOR", "UNNEST(slice(sequence(0, {1}), 1, {1}))"},
});

#define IF_READ(test, value) "coalesce(IF(" test ", " value "), {X})"
#define IS_NUMBER "regexp_like({1}, '\\A\\s*[-+0-9.eE]+\\s*\\z')"
#define FROM_CALENDAR                                                                                               \
  "coalesce(CAST(IF(regexp_like({1}, '\\A\\d{{9,19}\\z'), CAST(at_timezone(from_unixtime_nanos("                    \
  "TRY_CAST({1} AS BIGINT) * CAST(power(1000, greatest(6 - length({1}) / 3, 0)) AS BIGINT) / 1000 * 1000), 'UTC') " \
  "AS TIMESTAMP(6)), TRY_CAST({1w} AS TIMESTAMP(6))) AS {T}), {X})"
#define WITHOUT_ZEROS(text) "regexp_replace(" text ", '\\.0*$|(\\.\\d*[1-9])0+$', '$1')"

constexpr auto kTrinoCasts = std::to_array<RemoteCast>({
    {Float, Decimal, "{C}({1} AS {T})"},
    {Decimal, Decimal, "{C}({1} AS {T})"},
    {Float, Text,
     WITH_X("{1}",
            "CASE WHEN is_nan(x) THEN 'nan' WHEN is_infinite(x) THEN IF(x < 0, '-inf', 'inf') "
            "WHEN x = 0 OR abs(x) >= 1e-4 AND abs(x) < 1e16 THEN " WITHOUT_ZEROS(
                "CAST(CAST(x AS DECIMAL(38,21)) AS VARCHAR)") " ELSE regexp_replace(CAST(x AS VARCHAR), "
                                                              "'(?:\\.0)?E(-?\\d+)', w -> format('e%+03d', CAST(w[1] "
                                                              "AS BIGINT))) END")},
    {Decimal, TimestampTz, "CAST(from_unixtime_nanos({1d} * 1000000000) AS {T})"},
    {Time, Timestamp, "CAST('1970-01-01 ' || CAST({1} AS VARCHAR) AS {T})"},
    {Time, Text, WITHOUT_ZEROS("CAST({1} AS VARCHAR)")},
    {TimestampTz, Text, "format_datetime(date_trunc('millisecond', {1}), 'yyyy-MM-dd HH:mm:ss.SSS Z')"},
    {Binary, Text, "to_hex({1})"},
    {Text, Binary, "from_hex({1})"},
    {Text, Integer, IF_READ(IS_NUMBER, "TRY_CAST(TRY_CAST(trim({1}) AS DECIMAL(19,0)) AS {T})")},
    {Text, Decimal, IF_READ(IS_NUMBER, "TRY_CAST(trim({1}) AS {T})")},
    {Text, Float,
     "coalesce(CASE WHEN " IS_NUMBER " THEN TRY_CAST({1} AS {T}) WHEN lower({1}) = 'nan' THEN nan() "
     "WHEN regexp_like({1}, '(?i)^[-+]?inf(inity)?$') THEN IF({1} LIKE '-%', -1, 1) * infinity() END, {X})"},
    {Text, Date, FROM_CALENDAR},
    {Text, Timestamp, FROM_CALENDAR},
    {Text, TimestampTz, "coalesce(" IN_SESSION_ZONE("TRY_CAST({1w} || {1z} AS {T})") ", {X})"},
    {Text, Time, "coalesce(TRY_CAST({1h} AS {T}), {X})"},
    // Trino's own cast is a second out before 1970.
    {Timestamp, Time, "CAST(split_part(CAST({1} AS VARCHAR), ' ', 2) AS {T})"},
    {Variant, Text, TEXT_OF("{1}")},
    {Variant, Object, "CAST(" MEMBERS " AS JSON)"},
});

constexpr auto kTrinoReadings = std::to_array<Reading>({
    {Text, "varchar", "{1}"},
    {Text, "char", "rtrim(CAST({1} AS VARCHAR), ' ')"},
    {Text, "", "CAST({1} AS VARCHAR)"},
    {Float, "real", "CAST(CAST({1} AS VARCHAR) AS DOUBLE)"},
    {Time, "", "CAST({1} AS {T})"},
    {TimestampTz, "", IN_SESSION_ZONE("{1}")},
    {Variant, "", "CAST({1} AS JSON)"},
});

constexpr auto kTrinoTypes = std::to_array<std::string_view>({"VARCHAR", "BOOLEAN", "BIGINT", "DECIMAL", "DOUBLE",
                                                              "VARCHAR", "VARBINARY", "DATE", "TIME(6)", "TIMESTAMP(6)",
                                                              "TIMESTAMP(6) WITH TIME ZONE", "JSON", "JSON", "JSON"});

constexpr Engine kTrino{"Trino", kTrinoTypes, standard_string, kTrinoFunctions, kTrinoCasts, kTrinoReadings};

// Trino 434 counts every row if it finds that the value is a constant, which it may be in a view of Trino's own.
constexpr std::string_view kCountDistinct = "count(DISTINCT IF(rand() >= 0, {1}))";

bool counts_distinct(const Expr& call) {
  if (call.window || call.args.size() != 1) return false;
  return call.function == "COUNT" ? call.distinct
                                  : call.bound.function != nullptr && first_name(call) == "APPROX_COUNT_DISTINCT";
}

constexpr Function kInUtc{"", "", Function::Gives::TimestampTz, "at_timezone({1}, 'UTC')"};

// Trino sends a moment as its zone's clocks show it, and those show one hour twice a year.
Query with_moments_in_utc(Query query) {
  for (QueryPtr& operand : query.operands) operand = share(with_moments_in_utc(*operand));
  if (query.kind != Query::Kind::Select) return query;
  while (std::optional<Query> lowered = staged(query)) query = std::move(*lowered);
  for (SelectItem& item : query.items) {
    const Type type = item.expr->type;
    if (type.kind != TimestampTz) continue;
    item.expr = seal({.kind = Expr::Kind::Call, .args = {item.expr}, .bound = {.function = &kInUtc}}, type);
  }
  return query;
}

class TrinoWriter : public StandardWriter {
 public:
  TrinoWriter() : StandardWriter(kTrino) {}

 private:
  std::string failure(const std::string& message) const override { return "fail(" + message + ")"; }
  RegexRules regex_rules() const override { return {.end_of_text = "\\z"}; }

  // A digit is escaped so that it does not lengthen the number of a group before it.
  std::string replacement_of(char c, bool group) const override {
    if (group) return {'$', c};
    return std::string_view("\\$0123456789").contains(c) ? std::string{'\\', c} : std::string{c};
  }

  void call(const Expr& expr) override {
    if (expr.function == "/" && cannot_be_zero(*expr.args[1])) return enclosed("{1=} / {2=}", expr);
    if (counts_distinct(expr)) return enclosed(kCountDistinct, expr);
    StandardWriter::call(expr);
  }

  void limit(const Query& query) override {
    if (query.offset > 0) put(" OFFSET " + std::to_string(query.offset));
    if (query.limit) put(" LIMIT " + std::to_string(*query.limit));
  }
};

}  // namespace

const DialectRules kTrinoRules = {
    .query =
        [](const Query& query) {
          const auto is_zoned = [](const Column& column) { return column.type.kind == TimestampTz; };
          const bool has_moments = query.bound_columns && std::ranges::any_of(*query.bound_columns, is_zoned);
          return has_moments ? TrinoWriter().text(with_moments_in_utc(query)) : TrinoWriter().text(query);
        },
    .expression = [](const Expr& expr) { return TrinoWriter().text(expr); },
    .type = [](Type type) { return kTrino.type_name(type); },
    .string = standard_string,
};

}  // namespace glossa::sql
