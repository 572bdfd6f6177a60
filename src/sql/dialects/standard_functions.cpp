// What PostgreSQL and Trino compute alike, unless their own tables say otherwise. remote_writer.h has the notation.

#include <array>

#include "sql/dialects/standard_writer.h"

namespace glossa::sql {
namespace {

using enum Type::Kind;

#define WEEKDAY "FLOOR(NULLIF(POSITION(LOWER(LEFT(TRIM($2), 2)), 'su mo tu we th fr sa'), 0) / 3)::INT"
#define DATE_OF_PARTS "DATEADD(day, $3 - 1, DATEADD(month, ($1 - 1970) * 12 + $2 - 1, DATE '1970-01-01'))"
#define IS_MONTH_END(n) "$" #n "::DATE = LAST_DAY($" #n ")"
#define INTO_MONTH(n) "DATEDIFF(microsecond, DATE_TRUNC(month, $" #n "), $" #n ")"
#define MICROSECONDS "(EPOCH_MICROSECOND(DATE_TRUNC($U, $3)) - EPOCH_MICROSECOND(DATE_TRUNC($U, $2)))"
#define FIRST_SLICE "DATE_TRUNC($U, TIMESTAMP '1970-01-01 00:00:00')"
#define TYPE_IN(types) "=TYPEOF($1) IN (" types ")"
#define ALL_KNOWN "CASE WHEN {* IS NOT NULL AND } IS NOT NULL THEN "

constexpr auto kStandardFunctions = std::to_array<Translation>({
    {"COUNT", "count({D}{1c}){A}", "a"},
    {"AVG", "avg({D}{1}){A}", "FLOAT"},
    {"AVG", "=SUM($1) / COUNT($1)"},
    {"MIN", "=MIN_BY($1, $1)", "V"},
    {"MAX", "=MAX_BY($1, $1)", "V"},
    {"MIN", "min({D}{1c}){A}"},
    {"MAX", "max({D}{1c}){A}"},
    {"STDDEV", "stddev_samp({D}{1f}){A}"},
    {"STDDEV_POP", "stddev_pop({D}{1f}){A}"},
    {"VARIANCE", "var_samp({D}{1f}){A}"},
    {"VAR_POP", "var_pop({D}{1f}){A}"},
    {"CORR", "corr({1f}, {2f}){A}"},
    {"COVAR_POP", "covar_pop({1f}, {2f}){A}"},
    {"COVAR_SAMP", "covar_samp({1f}, {2f}){A}"},
    {"REGR_SLOPE", "regr_slope({1f}, {2f}){A}"},
    {"REGR_INTERCEPT", "regr_intercept({1f}, {2f}){A}"},
    {"ARRAY_UNIQUE_AGG", "=ARRAY_AGG(DISTINCT $1)"},
    {"NTILE", "ntile(CAST({1} AS INTEGER)){W}"},
    {"RATIO_TO_REPORT", "{1f} / nullif(CAST(sum({1}){E} AS DOUBLE PRECISION), 0)"},

    {"GREATEST", ALL_KNOWN "greatest({1f}, {2*}) END", "Vn(n)"},
    {"LEAST", ALL_KNOWN "least({1f}, {2*}) END", "Vn(n)"},
    {"GREATEST LEAST GREATEST_IGNORE_NULLS LEAST_IGNORE_NULLS", "", "VARIANT"},
    {"GREATEST", ALL_KNOWN "greatest({1c}, {*}) END"},
    {"LEAST", ALL_KNOWN "least({1c}, {*}) END"},

    {"DIV0", "=IFF($2 = 0, ABS($1) * 0e0, $1 / $2)"},
    {"DIV0NULL", "=DIV0($1, ZEROIFNULL($2))"},
    {"ABS", "abs({1d})", "NUMBER(38,0)"},
    {"SIGN", "CAST(sign({1}) AS BIGINT)"},
    {"ROUND", "CAST(round({1d}, {2|0}) AS {T})", "E?C"},
    {"ROUND", "", "nCF"},
    {"CEIL", "{1}", "I"},
    {"CEIL", "CAST(ceil({1}) AS {T})", "n"},
    {"FLOOR", "CAST(floor({1}) AS {T})", "n"},
    {"CEIL", "=CEIL($1 * POWER(10, $2)::NUMBER(30, 12)) / POWER(10, $2)"},
    {"FLOOR", "=FLOOR($1 * POWER(10, $2)::NUMBER(30, 12)) / POWER(10, $2)"},
    {"TRUNC", "=DATE_TRUNC($U, $1)", "DK MU"},
    {"POWER", "power({1f}, {2f})"},
    {"SQUARE", "power({1f}, 2)"},
    {"SQRT", "sqrt({1f})"},
    {"CBRT", "cbrt({1f})"},
    {"EXP", "exp({1f})"},
    {"LN", "ln({1f})"},
    {"LOG", "=LN($2) / LN($1)"},
    {"HAVERSINE",
     "=2 * 6371 * ASIN(SQRT(SQUARE(SIN(RADIANS($3 - $1) / 2)) + "
     "COS(RADIANS($1)) * COS(RADIANS($3)) * SQUARE(SIN(RADIANS($4 - $2) / 2))))"},
    {"WIDTH_BUCKET",
     "=CASE WHEN $1 < $2 THEN 0 WHEN $1 >= $3 THEN $4 + 1 ELSE FLOOR(($1 - $2) * $4 / ($3 - $2)) + 1 END"},

    {"LEFT", "substr({1}, 1, CAST(({2} + abs({2})) / 2 AS INTEGER))"},
    {"SUBSTR", "=LEFT(SUBSTR($1, $2), $3)", "tii"},
    {"INSERT", "=LEFT($1, $2 - 1) || $4 || SUBSTR($1, $2 + $3)"},
    {"SPACE", "=REPEAT(' ', $1)"},
    {"POSITION", "=POSITION($1, SUBSTR($2, $3)) + SIGN(POSITION($1, SUBSTR($2, $3))) * ($3 - 1)", "tti"},
    {"CONTAINS", "strpos({*}) > 0"},
    {"ENDSWITH", "=RIGHT($1, LENGTH($2)) = $2"},
    {"LIKE", "=$1 LIKE $2"},
    {"ILIKE", "=$1 ILIKE $2"},
    {"CHR", "chr(CAST({1} AS INTEGER))"},

    {"YEAR", "extract(YEAR FROM {1})"},
    {"QUARTER", "extract(QUARTER FROM {1})"},
    {"MONTH", "extract(MONTH FROM {1})"},
    {"WEEK", "extract(WEEK FROM {1})"},
    {"DAY", "extract(DAY FROM {1})"},
    {"DAYOFYEAR", "extract(DOY FROM {1})"},
    {"HOUR", "extract(HOUR FROM {1t})"},
    {"MINUTE", "extract(MINUTE FROM {1t})"},
    {"SECOND", "floor(extract(SECOND FROM {1t}))"},
    {"DAYOFWEEK", "=DAYOFWEEKISO($1) % 7"},
    {"NANOSECOND", "=(EPOCH_MICROSECOND($1) % 1000000 + 1000000) % 1000000 * 1000"},
    {"EPOCH_SECOND", "=FLOOR(EPOCH_MICROSECOND($1) / 1000000)"},
    {"EPOCH_MILLISECOND", "=FLOOR(EPOCH_MICROSECOND($1) / 1000)"},
    {"EPOCH_NANOSECOND", "=EPOCH_MICROSECOND($1) * 1000"},
    {"DAYNAME", "=SUBSTR('MonTueWedThuFriSatSun', DAYOFWEEKISO($1) * 3 - 2, 3)"},
    {"MONTHNAME", "=SUBSTR('JanFebMarAprMayJunJulAugSepOctNovDec', MONTH($1) * 3 - 2, 3)"},
    {"DATE_TRUNC", "{2}", "MICROSECOND"},
    {"DATE_TRUNC", "CAST(date_trunc('{1!}', {2t}) AS {T})", "UD UH"},
    {"DATE_TRUNC", "date_trunc('{1!}', {2})"},
    {"DATEDIFF", "=YEAR($3) - YEAR($2)", "YEAR"},
    {"DATEDIFF", "=(YEAR($3) - YEAR($2)) * 4 + QUARTER($3) - QUARTER($2)", "QUARTER"},
    {"DATEDIFF", "=(YEAR($3) - YEAR($2)) * 12 + MONTH($3) - MONTH($2)", "MONTH"},
    {"DATEDIFF", "=DATEDIFF(day, DATE_TRUNC(week, $2), DATE_TRUNC(week, $3)) / 7", "WEEK"},
    {"DATEDIFF", "=" MICROSECONDS " / 3600000000", "HOUR"},
    {"DATEDIFF", "=" MICROSECONDS " / 60000000", "MINUTE"},
    {"DATEDIFF", "=" MICROSECONDS " / 1000000", "SECOND"},
    {"DATEDIFF", "=" MICROSECONDS " / 1000", "MILLISECOND"},
    {"DATEDIFF", "=" MICROSECONDS},
    {"ADD_MONTHS",
     "=DATEADD(day, IFF(" IS_MONTH_END(1) ", DAY(LAST_DAY(DATEADD(month, $2, $1))) - DAY(DATEADD(month, $2, $1)), 0), "
                                          "DATEADD(month, $2, $1))"},
    {"MONTHS_BETWEEN", "=DATEDIFF(month, $2, $1) + IFF(DAY($1) = DAY($2) OR (" IS_MONTH_END(1) " AND " IS_MONTH_END(
                           2) "), 0, ROUND((" INTO_MONTH(1) " - " INTO_MONTH(2) ") / 2678400e6, 6))"},
    {"TIME_SLICE", "=DATEADD($U, FLOOR(DATEDIFF($U, " FIRST_SLICE ", $1::TIMESTAMP) / $2) * $2, " FIRST_SLICE ")"},
    {"LAST_DAY", "=LAST_DAY($1, month)", "d"},
    {"LAST_DAY", "=DATEADD($U, 1, DATE_TRUNC($U, $1::DATE)) - 1"},
    {"NEXT_DAY", "=$1::DATE + ((" WEEKDAY " - DAYOFWEEK($1) + 6) % 7 + 1)"},
    {"PREVIOUS_DAY", "=$1::DATE - ((DAYOFWEEK($1) - " WEEKDAY " + 6) % 7 + 1)"},
    {"DATE_FROM_PARTS", "=" DATE_OF_PARTS},
    {"TIME_FROM_PARTS", "=DATEADD(second, $1 * 3600 + $2 * 60 + $3, DATE '1970-01-01')"},
    {"TIMESTAMP_FROM_PARTS", "=$1 || ' ' || $2", "DH"},
    {"TIMESTAMP_FROM_PARTS", "=DATEADD(second, $4 * 3600 + $5 * 60 + $6, " DATE_OF_PARTS ")"},

    {"TO_NUMBER TRY_TO_NUMBER", "=TRANSLATE($1, '$, ', '')"},
    {"TO_TIMESTAMP", "=$1 * POWER(10, -$2)::NUMBER(10, 9)"},

    {"JSON_EXTRACT_PATH_TEXT", "=GET_PATH($1, $2)", "Vt"},
    {"JSON_EXTRACT_PATH_TEXT", "=GET_PATH(PARSE_JSON($1), $2)"},
    {"IS_NULL_VALUE", TYPE_IN("'NULL_VALUE'")},
    {"IS_ARRAY", TYPE_IN("'ARRAY'")},
    {"IS_OBJECT", TYPE_IN("'OBJECT'")},
    {"IS_BOOLEAN", TYPE_IN("'BOOLEAN'")},
    {"IS_VARCHAR", TYPE_IN("'VARCHAR'")},
    {"IS_INTEGER", TYPE_IN("'INTEGER'")},
    {"IS_DECIMAL", TYPE_IN("'INTEGER', 'DECIMAL'")},
    {"AS_VARCHAR", "=IFF(IS_VARCHAR($1), $1, NULL)"},
    {"AS_INTEGER", "=IFF(IS_INTEGER($1), $1, NULL)"},
    {"AS_DOUBLE", "=IFF(IS_DECIMAL($1), $1, NULL)"},
    {"STRIP_NULL_VALUE", "=IFF(IS_NULL_VALUE($1), NULL, $1)"},
    {"ARRAY_CONTAINS", "=IFF($1 IS NULL OR $2 IS NULL, NULL, ARRAY_POSITION($1, $2) IS NOT NULL)"},
    {"ARRAY_APPEND", "=ARRAY_CAT($1, ARRAY_CONSTRUCT($2))"},
    {"ARRAY_PREPEND", "=ARRAY_CAT(ARRAY_CONSTRUCT($2), $1)"},
});

constexpr auto kStandardCasts = std::to_array<RemoteCast>({
    {Boolean, Decimal, "CAST(CAST({1} AS INTEGER) AS {T})"},
    {Boolean, Float, "CAST(CAST({1} AS INTEGER) AS {T})"},
    {Decimal, Boolean, "{1} <> 0"},
    {Float, Boolean, "{1} <> 0"},
    {Text, Boolean,
     "CAST(CASE WHEN lower({1}) IN ('true', 't', 'yes', 'y', 'on', '1') THEN 'true' "
     "WHEN lower({1}) IN ('false', 'f', 'no', 'n', 'off', '0') THEN 'false' ELSE {X} END AS BOOLEAN)"},
    {Timestamp, Text, "=TO_CHAR($1, 'YYYY-MM-DD HH24:MI:SS.FF3')"},
    {TimestampTz, Time, "=$1::TIMESTAMP"},
    {Decimal, Timestamp, "=CONVERT_TIMEZONE('UTC', $1::TIMESTAMP_TZ)"},
    {Float, Timestamp, "=CONVERT_TIMEZONE('UTC', $1::TIMESTAMP_TZ)"},
    {Float, TimestampTz, "=$1::NUMBER(38, 6)"},
    {Timestamp, Variant, "=RTRIM(RTRIM(TO_CHAR($1, 'YYYY-MM-DD HH24:MI:SS.FF6'), '0'), '.')"},
    {Time, Variant, "=$1::VARCHAR"},
    {TimestampTz, Variant, ""},
    {Binary, Variant, ""},
    {Variant, Array, "=CASE WHEN IS_ARRAY($1) THEN $1 WHEN NOT IS_NULL_VALUE($1) THEN ARRAY_CONSTRUCT($1) END"},
    {Variant, Variant, "{1}"},
});

}  // namespace

std::string_view portable_functions() {
  return "COUNT COUNT_IF APPROX_COUNT_DISTINCT SUM ANY_VALUE BOOLAND_AGG BOOLOR_AGG GROUPING ROW_NUMBER RANK "
         "DENSE_RANK "
         "PERCENT_RANK CUME_DIST SEQ1 IFF COALESCE NVL NVL2 NULLIF ZEROIFNULL NULLIFZERO EQUAL_NULL BOOLAND BOOLOR "
         "BOOLXOR BOOLNOT ABS PI SIN COS TAN ASIN ACOS ATAN ATAN2 RADIANS DEGREES RANDOM CONCAT CONCAT_WS LTRIM RTRIM "
         "TRANSLATE REVERSE POSITION STARTSWITH TO_CHAR";
}

std::span<const Translation> standard_functions() { return kStandardFunctions; }
std::span<const RemoteCast> standard_casts() { return kStandardCasts; }

}  // namespace glossa::sql
