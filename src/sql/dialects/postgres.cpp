// A bound tree as SQL that gives Snowflake's results on PostgreSQL. remote_writer.h explains the tables. Here
// {1u} is a text whose letters have their cases, and {1U} the same with ß as its capital, which some collations split.

#include "sql/dialects/postgres.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sql/binder/typing.h"
#include "sql/dialects/standard_writer.h"

namespace glossa::sql {
namespace {

using enum Type::Kind;

// It sorts by code point, whatever the database's locale. Two other collations must not meet, so a text that was
// computed from {1u} ends with it.
#define PLAINLY " COLLATE \"C\""
// PostgreSQL's own round() takes a float's halves to the even side.
#define HALVES_AWAY(x) "trunc(" x " + sign(" x ") * 0.49999999999999994)"
#define SHIFT "power(CAST(10 AS FLOAT8), {2|0})"
#define INT(n) "CAST({" #n "} AS INTEGER)"
#define FIRST_BY(order) "(array_agg({1} {2" order "}) FILTER (WHERE {2} IS NOT NULL))[1]"
#define GATHERED(value) "coalesce(to_jsonb(array_agg({D}" value "{O}) FILTER (WHERE {1} IS NOT NULL){A}), '[]')"
#define MINIFIED(v) "regexp_replace(CAST(" v " AS TEXT), E'(\"(?:[^\"\\\\\\\\]|\\\\\\\\.)*\")| ', E'\\\\1', 'g')"
#define TEXT_OF(v) "CASE WHEN jsonb_typeof(" v ") IN ('array', 'object') THEN " MINIFIED(v) " ELSE " v " #>> '{{}' END"
#define PARTS "CASE WHEN {* IS NULL OR } IS NULL THEN NULL WHEN {1} = '' THEN ARRAY[''] ELSE string_to_array({*}) END"
#define ELEMENTS(n) "jsonb_array_elements({" #n "}) WITH ORDINALITY AS e (v, i)"
#define ELEMENTS_THAT(clauses) \
  "CASE WHEN {1} IS NOT NULL THEN to_jsonb(ARRAY(SELECT v FROM " ELEMENTS(1) " " clauses ")) END"
// An index, which counts from the end if it is negative.
#define PLACE(n) "{" #n "} + CASE WHEN {" #n "} < 0 THEN jsonb_array_length({1}) ELSE 0 END"
#define MEMBERS_THAT(test)                                                                                           \
  "CASE WHEN {1} IS NOT NULL THEN (SELECT coalesce(jsonb_object_agg(k, v), '{{}') FROM jsonb_each({1}) AS e (k, v) " \
  "WHERE " test ") END"
#define OBJECT_OF_PAIRS \
  "SELECT coalesce(jsonb_object_agg(k, v), '{{}') FROM (VALUES {P}) AS e (k, v) WHERE k IS NOT NULL"
#define TOKENS                                                                                                      \
  "array_remove(string_to_array(translate({1}, {2|' '}, repeat(left({2|' '}, 1), length({2|' '}))), left({2|' '}, " \
  "1)), '')"
// It takes 'CEST' and '+02' for zones too, the second with the wrong sign.
#define ZONE(n) "CASE WHEN {" #n "} ~ '^[+-]?[0-9]' THEN 'no such zone' ELSE {" #n "} END"

constexpr auto kPostgresFunctions = std::to_array<Translation>({
    {"MIN", "bool_and({D}{1}){A}", "BOOLEAN"},
    {"MAX", "bool_or({D}{1}){A}", "BOOLEAN"},
    {"MIN_BY", FIRST_BY("<")},
    {"MAX_BY", FIRST_BY(">")},
    {"MODE", "mode() WITHIN GROUP (ORDER BY {1c})"},
    {"MEDIAN", "percentile_cont(0.5) WITHIN GROUP (ORDER BY {1f})"},
    {"APPROX_PERCENTILE", "percentile_cont({2f}) WITHIN GROUP (ORDER BY {1f})"},
    {"PERCENTILE_CONT", "percentile_cont({1f}) WITHIN GROUP ({O})"},
    {"PERCENTILE_DISC", "percentile_disc({1f}) WITHIN GROUP ({O})"},
    {"REGR_R2", "regr_r2({1f}, {2f}){A}"},
    {"LISTAGG", "coalesce(array_to_string(array_agg({D}{1c}{O}){A}, {2|''}), '')"},
    {"ARRAY_AGG", GATHERED("{1v}"), "TIMESTAMP_NTZ TIMESTAMP_TZ BINARY NULL"},
    {"ARRAY_AGG", GATHERED("{1c}")},
    {"OBJECT_AGG", "coalesce(jsonb_object_agg({*}) FILTER (WHERE {* IS NOT NULL AND } IS NOT NULL){A}, '{{}')"},

    {"LAG", "lag(CAST({1} AS {T}), CAST({2|1} AS INTEGER), CAST({3|NULL} AS {T})){W}"},
    {"LEAD", "lead(CAST({1} AS {T}), CAST({2|1} AS INTEGER), CAST({3|NULL} AS {T})){W}"},
    {"FIRST_VALUE", "first_value({1}){E}"},
    {"LAST_VALUE", "last_value({1}){E}"},
    {"NTH_VALUE", "nth_value({1}, " INT(2) "){E}"},

    {"GREATEST_IGNORE_NULLS LEAST_IGNORE_NULLS", "", "VARIANT"},
    {"GREATEST_IGNORE_NULLS", "greatest({1c}, {*})"},
    {"LEAST_IGNORE_NULLS", "least({1c}, {*})"},

    {"/", "{1=} / {2=}"},
    {"MOD", "", "FLOAT"},
    {"MOD", "{1} % {2}"},
    {"ROUND", HALVES_AWAY("({1f} * 1.0000000000000002 * " SHIFT ")") " / " SHIFT, "n?i"},
    {"TRUNC", "trunc({1} * " SHIFT ") / " SHIFT, "FLOAT"},
    {"TRUNC", "CAST(trunc({1d}, {2|0}) AS {T})", "n?C"},
    {"BITAND", "CAST({1} AS BIGINT) & {2}"},
    {"BITOR", "CAST({1} AS BIGINT) | {2}"},
    {"BITXOR", "CAST({1} AS BIGINT) # {2}"},

    {"LENGTH", "length({1})"},
    {"OCTET_LENGTH", "octet_length({1})"},
    {"UPPER", "upper({1U})" PLAINLY},
    {"LOWER", "lower({1u})" PLAINLY},
    {"INITCAP",
     "array_to_string(ARRAY(SELECT upper(left(w[1], 1)) || lower(substr(w[1], 2)) "
     "FROM regexp_matches({1u}, '[[:alnum:]''`=]+|.', 'g') AS e (w)), left({1}, 0))" PLAINLY},
    {"TRIM", "btrim({1}, {2|' '})"},
    {"LPAD", "lpad({1}, " INT(2) ", {3|' '})"},
    {"RPAD", "rpad({1}, " INT(2) ", {3|' '})"},
    {"RIGHT", "right({1}, CAST(({2} + abs({2})) / 2 AS INTEGER))"},
    {"SUBSTR", "CASE WHEN {2} < 0 THEN right({1}, -" INT(2) ") ELSE substr({1}, " INT(2) ") END", "ti"},
    {"REPLACE", "replace({1}, {2}, {3|''})"},
    {"REPEAT", "repeat({1}, " INT(2) ")"},
    {"SPLIT", "to_jsonb(" PARTS ")"},
    {"SPLIT_PART", "split_part({1}, {2}, " INT(3) " + CAST({3} = 0 AS INTEGER))"},
    {"STRTOK", "(" TOKENS ")[CAST({3|1} AS INTEGER)]"},
    {"STRTOK_TO_ARRAY", "to_jsonb(" TOKENS ")"},
    {"ASCII", "ascii({1})"},
    {"MD5", "md5({1})"},
    {"SHA2", "encode(sha256(convert_to({1}, 'UTF8')), 'hex')"},
    {"HEX_ENCODE", "upper(encode(convert_to({1}, 'UTF8'), 'hex'))"},
    {"BASE64_ENCODE", "replace(encode(convert_to({1}, 'UTF8'), 'base64'), chr(10), '')"},
    {"BASE64_DECODE_STRING", "convert_from(decode({1}, 'base64'), 'UTF8')"},
    {"UUID_STRING", "CAST(gen_random_uuid() AS TEXT)"},
    {"REGEXP_LIKE", "{1u} ~ {2m}"},
    {"REGEXP_COUNT", "regexp_count(substr({1u}, CAST({3|1} AS INTEGER)), {2r})"},
    {"REGEXP_INSTR", "regexp_instr({1u}, {2r})"},
    {"REGEXP_SUBSTR", "regexp_substr(substr({1u}, " INT(3) "), {2r}, 1, " INT(4) ", '', {6})" PLAINLY, "ttiiFC"},
    {"REGEXP_SUBSTR",
     "regexp_substr(substr({1u}, CAST({3|1} AS INTEGER)), {2r}, 1, CAST({4|1} AS INTEGER), '', {5&})" PLAINLY},
    {"REGEXP_REPLACE", "regexp_replace({1u}, {2r}, {3s}, 'g')" PLAINLY, "tt?t10F"},
    {"REGEXP_REPLACE", "regexp_replace({1u}, {2r}, {3s})" PLAINLY},

    {"YEAROFWEEK", "extract(ISOYEAR FROM {1})"},
    {"DAYOFWEEKISO", "extract(ISODOW FROM {1})"},
    {"EPOCH_MICROSECOND", "CAST(extract(EPOCH FROM {1}) * 1000000 AS BIGINT)"},
    {"DATEADD", "=DATEADD(month, $2 * 3, $3)", "QUARTER"},
    {"DATEADD", "CAST({3} + {2} * INTERVAL '1 {1!}' AS {T})"},
    {"DATEDIFF", "CAST({3} AS DATE) - CAST({2} AS DATE)", "DAY"},
    {"CONVERT_TIMEZONE", "timezone(" ZONE(1) ", CAST({2} AS TIMESTAMPTZ))", "td"},
    {"CONVERT_TIMEZONE", "timezone(" ZONE(2) ", timezone(" ZONE(1) ", CAST({3} AS TIMESTAMP)))"},

    {"PARSE_JSON", "CAST(nullif(btrim({1}), '') AS JSONB)"},
    {"TRY_PARSE_JSON", "CAST(CASE WHEN pg_input_is_valid({1}, 'jsonb') THEN {1} END AS JSONB)"},
    {"TO_JSON", MINIFIED("{1}")},
    {"GET", "jsonb_path_query_first({1}, 'strict $[$i]', jsonb_build_object('i', CAST({2} AS BIGINT)), TRUE)", "vN"},
    {"GET", "{1} -> {2}"},
    {"GET_IGNORE_CASE",
     "coalesce({1} -> {2}, (SELECT v FROM jsonb_each(CASE WHEN jsonb_typeof({1}) = 'object' THEN {1} END) AS e (k, v) "
     "WHERE lower(k || left({2u}, 0)) = lower({2u}) ORDER BY k" PLAINLY " LIMIT 1))"},
    {"TYPEOF",
     "CASE jsonb_typeof({1}) WHEN 'number' THEN CASE WHEN CAST({1} AS TEXT) LIKE '%.%' THEN 'DECIMAL' ELSE 'INTEGER' "
     "END WHEN 'string' THEN 'VARCHAR' WHEN 'null' THEN 'NULL_VALUE' ELSE upper(jsonb_typeof({1})" PLAINLY ") END"},
    {"OBJECT_CONSTRUCT", OBJECT_OF_PAIRS " AND v IS NOT NULL", "(tv)"},
    {"OBJECT_CONSTRUCT", "jsonb_build_object()"},
    {"OBJECT_CONSTRUCT_KEEP_NULL", OBJECT_OF_PAIRS},
    {"OBJECT_KEYS",
     "CASE WHEN {1} IS NOT NULL THEN to_jsonb(ARRAY(SELECT k FROM jsonb_object_keys({1}) AS e (k) ORDER BY k" PLAINLY
     ")) END"},
    {"OBJECT_DELETE", MEMBERS_THAT("k NOT IN ({2*})")},
    {"OBJECT_PICK", MEMBERS_THAT("k IN ({2*})")},
    {"ARRAY_CONSTRUCT_COMPACT", "to_jsonb(array_remove(CAST(ARRAY[{*}] AS JSONB[]), NULL))"},
    {"ARRAY_COMPACT", ELEMENTS_THAT("WHERE v <> 'null' ORDER BY i")},
    {"ARRAY_REMOVE", ELEMENTS_THAT("WHERE v <> coalesce({2}, 'null') ORDER BY i")},
    {"ARRAY_DISTINCT", ELEMENTS_THAT("GROUP BY v ORDER BY min(i)")},
    {"ARRAYS_OVERLAP", "CASE WHEN {* IS NOT NULL AND } IS NOT NULL THEN EXISTS (SELECT FROM " ELEMENTS(
                           1) " WHERE v <> 'null' AND v IN "
                              "(SELECT jsonb_array_elements({2}))) END"},
    {"ARRAY_SLICE", "CASE WHEN {2} + {3} IS NOT NULL THEN " ELEMENTS_THAT(
                        "WHERE i > " PLACE(2) " AND i <= " PLACE(3) " ORDER BY i") " END"},
    {"ARRAY_CONSTRUCT", "jsonb_build_array({*})"},
    {"ARRAY_SIZE", "CASE WHEN jsonb_typeof({1}) = 'array' THEN jsonb_array_length({1}) END"},
    {"ARRAY_POSITION", "SELECT min(i) - 1 FROM " ELEMENTS(2) " WHERE v = coalesce({1}, 'null')"},
    {"ARRAY_CAT", "{1} || {2}"},
    {"ARRAY_TO_STRING", "CASE WHEN {1} IS NOT NULL THEN array_to_string(ARRAY(SELECT coalesce(" TEXT_OF(
                            "v") ", '') FROM " ELEMENTS(1) " ORDER BY i), {2}) END"},

    {"FLATTEN",
     "LATERAL (SELECT NULL, k, CASE WHEN {2} = '' THEN k ELSE {2} || '.' || k END, NULL, v, {1} "
     "FROM jsonb_each(CASE WHEN jsonb_typeof({1}) = 'object' AND {5} <> 'ARRAY' THEN {1} END) AS e (k, v) "
     "UNION ALL SELECT NULL, NULL, {2} || '[' || i - 1 || ']', i - 1, v, {1} "
     "FROM jsonb_array_elements(CASE WHEN jsonb_typeof({1}) = 'array' AND {5} <> 'OBJECT' THEN {1} END) "
     "WITH ORDINALITY AS e (v, i) "
     "UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, {1} WHERE {3} AND NOT coalesce("
     "jsonb_typeof({1}) IN ('object', 'array') AND {5} IN ('BOTH', upper(jsonb_typeof({1}))) AND "
     "{1} NOT IN ('{{}', '[]'), FALSE))"},
    {"SPLIT_TO_TABLE", "LATERAL (SELECT NULL, i, v FROM unnest(" PARTS ") WITH ORDINALITY AS e (v, i))"},
    {"GENERATOR", "LATERAL generate_series(0, CAST({1} AS BIGINT) - 1)"},
});

// The CASE is inside the cast because PostgreSQL casts a constant while it plans, even in a branch not taken.
#define CAST_IF(test, text, type) "CAST(CASE WHEN " test " THEN " text " ELSE {X} END AS " type ")"
// PostgreSQL alone would take 1_000 and 0x10.
#define IS_NUMBER "{1} ~ '^[[:space:]]*[-+0-9.eE]+[[:space:]]*$'"
// clang-format off
#define FROM_CALENDAR(VALID) \
  "CAST(CASE WHEN {1} ~ '^[0-9]{{9,19}$' THEN TIMESTAMP '1970-01-01' + " \
  "trunc(CAST(substring({1} FROM '^[0-9]+$') AS NUMERIC(40,20)) / power(1000.0, least(length({1}) / 3 - 3, 3)), 6) * " \
  "INTERVAL '1 second' ELSE CAST(CASE WHEN " VALID("{1w}", "timestamp") " THEN {1w} " \
  "WHEN {1} !~ '^[0-9]{{9,19}$' THEN {X} END AS TIMESTAMP) END AS {T})"
#define CASTS_OF_TEXT(VALID) std::to_array<RemoteCast>({ \
    {Text, Integer, "CAST(" CAST_IF(IS_NUMBER " AND " VALID("{1}", "DECIMAL(19,0)"), "{1}", "DECIMAL(19,0)") " AS {T})"}, \
    {Text, Decimal, CAST_IF(IS_NUMBER " AND " VALID("{1}", "{T}"), "{1}", "{T}")}, \
    {Text, Float, CAST_IF("{1} !~ '[xX]' AND " VALID("{1}", "{T}"), "{1}", "{T}")}, \
    {Text, Date, FROM_CALENDAR(VALID)}, \
    {Text, Timestamp, FROM_CALENDAR(VALID)}, \
    {Text, TimestampTz, CAST_IF(VALID("{1w} || {1z}", "{T}"), "{1w} || {1z}", "{T}")}})
// clang-format on
#define IS_VALID(text, type) "pg_input_is_valid(" text ", '" type "')"
#define IS_KNOWN(text, type) text " IS NOT NULL"

// Older servers lack any_value(), and cannot tell whether a cast will fail: they leave it to raise its own error.
constexpr int kModernVersion = 16;
constexpr auto kTriedCasts = CASTS_OF_TEXT(IS_VALID);
constexpr auto kUntriedCasts = CASTS_OF_TEXT(IS_KNOWN);
constexpr std::array kOldFunctions = {
    Translation{"ANY_VALUE", "(array_agg({D}{1}) FILTER (WHERE {1} IS NOT NULL){A})[1]"}};

constexpr auto kPostgresCasts = std::to_array<RemoteCast>({
    {Float, Integer, "CAST(" HALVES_AWAY("{1}") " AS {T})"},
    {Float, Decimal, "=$1::VARCHAR"},
    {Float, Text,
     "CASE WHEN abs({1}) >= 1e15 AND abs({1}) < 1e16 THEN CAST(CAST(CAST({1} AS TEXT) AS NUMERIC) AS TEXT) "
     "ELSE replace(replace(CAST({1} AS TEXT), 'Infinity', 'inf'), 'NaN', 'nan') END"},
    {Decimal, Text, "CAST({1d} AS TEXT)"},
    {Decimal, TimestampTz, "to_timestamp({1f})"},
    {Time, Timestamp, "DATE '1970-01-01' + {1}"},
    {TimestampTz, Text, "to_char({1}, 'YYYY-MM-DD HH24:MI:SS.MS TZHTZM')"},
    {Binary, Text, "upper(encode({1}, 'hex'))"},
    {Text, Text, "{1c}"},
    {Text, Binary, "decode({1}, 'hex')"},
    {Text, Time, "CAST(coalesce({1h}, {X}) AS {T})"},
    {Variant, Text, TEXT_OF("{1}")},
    {Variant, Object,
     "CAST(CASE WHEN jsonb_typeof({1}) = 'object' THEN CAST({1} AS TEXT) WHEN jsonb_typeof({1}) <> 'null' THEN "
     "'not an OBJECT' END AS JSONB)"},
    {Boolean, Variant, "to_jsonb({1})"},
    {Decimal, Variant, "to_jsonb({1})"},
    {Float, Variant, "to_jsonb({1})"},
    {Text, Variant, "to_jsonb({1})"},
    {Date, Variant, "to_jsonb({1})"},
});

// Those that are read as they are can use the table's indexes.
constexpr auto kPostgresReadings = std::to_array<Reading>({
    {Text, "text", "{1}"},
    {Text, "character varying", "{1}"},
    {Text, "inet", "abbrev({1})"},
    {Text, "", "CAST({1} AS TEXT)" PLAINLY},
    {Decimal, "numeric", "{1}"},
    {Decimal, "", "CAST({1} AS {T})"},
    {Float, "real", "CAST(CAST({1} AS TEXT) AS {T})"},
    {Float, "", "CAST({1} AS {T})"},
    {Time, "", "CAST({1} AS {T})"},
    {Variant, "jsonb[]", "to_jsonb({1})"},
    {Variant, "jsonb", "{1}"},
    {Variant, "", "to_jsonb({1})"},
});

constexpr auto kPostgresTypes =
    std::to_array<std::string_view>({"TEXT", "BOOLEAN", "BIGINT", "DECIMAL", "FLOAT8", "TEXT", "BYTEA", "DATE", "TIME",
                                     "TIMESTAMP", "TIMESTAMPTZ", "JSONB", "JSONB", "JSONB"});

// It means the same whatever standard_conforming_strings is.
std::string postgres_string(std::string_view text) {
  if (text.contains('\0')) throw Error(ErrorKind::Unsupported, "the character NUL is not supported on PostgreSQL");
  std::string quoted = text.contains('\\') ? "E" : "";
  for (const char c : standard_string(text)) quoted.append(c == '\\' ? 2 : 1, c);
  return quoted;
}

constexpr Engine kPostgres{"PostgreSQL",       kPostgresTypes, postgres_string,
                           kPostgresFunctions, kPostgresCasts, kPostgresReadings};
constexpr Function kByCodePoint{"", "", Function::Gives::Text, "{1}" PLAINLY};

class PostgresWriter : public StandardWriter {
 public:
  explicit PostgresWriter(PostgresServer server = {}) : StandardWriter(kPostgres), server_(std::move(server)) {}

 private:
  void require_version(int version, const std::string& feature, Span span) const {
    if (server_.version >= version) return;
    throw Error(ErrorKind::Unsupported, fmt::format("{} is not supported on PostgreSQL before {}", feature, version))
        .at(span);
  }

  void call(const Expr& expr) override {
    if (expr.function == "TRY_PARSE_JSON") require_version(kModernVersion, expr.function, expr.span);
    const bool is_old = server_.version < kModernVersion && expr.bound.function != nullptr;
    if (!is_old || !translate(kOldFunctions, expr)) StandardWriter::call(expr);
  }

  void cast(const Expr& expr) override {
    if (!convert(server_.version >= kModernVersion ? kTriedCasts : kUntriedCasts, expr)) {
      return StandardWriter::cast(expr);
    }
    if (expr.or_null) require_version(kModernVersion, "TRY_CAST", expr.span);
  }

  void special_argument(char how, const ExprPtr& arg, const Expr& call) override {
    if (how != 'u' && how != 'U') return StandardWriter::special_argument(how, arg, call);
    put("(");
    fill(how == 'U' && server_.is_utf8 ? "replace({1}, 'ß', 'ẞ')" : "{1}", {.args = {arg}});
    put(" COLLATE " + quote_identifier(server_.letters) + ")");
  }

  // Plain SQL cannot raise an error, but a cast of this text does.
  std::string failure(const std::string& message) const override { return "'glossa: ' || " + message; }
  std::string_view like_without_escape() const override { return "{1} LIKE {2} ESCAPE ''"; }
  RegexRules regex_rules() const override { return {.end_of_text = "\\Z", .longest = true}; }

  std::string replacement_of(char c, bool group) const override {
    return group || c == '\\' ? std::string{'\\', c == '0' ? '&' : c} : std::string{c};
  }

  ExprPtr collated(const ExprPtr& text) const override {
    return seal({.kind = Expr::Kind::Call, .args = {text}, .bound = {.function = &kByCodePoint}}, kText);
  }

  // A bare string would take its type from what stands beside it.
  void literal(const Expr& expr) override {
    StandardWriter::literal(expr);
    if (std::holds_alternative<std::string>(expr.value)) put("::text");
  }

  // PostgreSQL can hash or merge a join on arrays, whose NULLs are equal, but not on IS NOT DISTINCT FROM.
  void operation(const Expr& expr) override {
    const auto is_joined = [](const ExprPtr& side) { return side->bound.has_column && side->type != Type{}; };
    if (expr.op != Op::NotDistinctFrom || !std::ranges::all_of(expr.args, is_joined)) {
      return StandardWriter::operation(expr);
    }
    const Type common = common_type(expr.args[0]->type, expr.args[1]->type).value_or(kText);
    const std::string type = common.is_number() && common != kFloat ? "NUMERIC" : type_name(common);
    fill(fmt::format("ARRAY[CAST({{1}} AS {0})] = ARRAY[CAST({{2}} AS {0})]", type), expr);
  }

  PostgresServer server_;
};

}  // namespace

std::string render(const Query& query, const PostgresServer& server) { return PostgresWriter(server).text(query); }

const DialectRules kPostgresRules = {
    .query = [](const Query& query) { return PostgresWriter().text(query); },
    .expression = [](const Expr& expr) { return PostgresWriter().text(expr); },
    .type = [](Type type) { return kPostgres.type_name(type); },
    .string = postgres_string,
};

}  // namespace glossa::sql
