// Every function, with what makes DuckDB give Snowflake's result. functions.h explains the notation.

#include <array>

#include "sql/functions.h"

namespace glossa::sql {
namespace {

using enum Function::Gives;

// Pieces that several templates share.
#define ENTRIES "list_sort(list_filter([{P}], lambda e: e[1] IS NOT NULL"
#define ELEMENTS(n) "CAST({" #n "} AS JSON[])"
#define VECTORS "CAST({1} AS DOUBLE[]), CAST({2} AS DOUBLE[])"
#define MEMBERS "map_entries(CAST({1} AS MAP(VARCHAR, JSON)))"
#define JSON_PATH(n) "'$' || regexp_replace({" #n "}, '^([^\\[])', '.\\1')"
#define JSON_NUMBERS "('BIGINT', 'UBIGINT', 'DOUBLE')"
#define PARTS(text, by)                                                                                          \
  "CASE WHEN " by " <> '' THEN string_split(" text ", " by ") WHEN " by " = '' AND " text " NOTNULL THEN [" text \
  "] "                                                                                                           \
  "END"
#define TOKENS                                                                               \
  "list_filter(" PARTS("translate({1}, {2|' '}, repeat(left({2|' '}, 1), length({2|' '})))", \
                       "left({2|' '}, 1)") ", lambda w: w <> '')"
#define PLACE_IN_ARRAY "list_position(" ELEMENTS(2) ", CASE WHEN json_type({1}) <> 'NULL' THEN {1} END)"
#define SORTED "list_sort(list_transform(" ELEMENTS(1) ", lambda e: row(TRY_CAST(e AS DOUBLE), e ->> '$', e)))"
#define SLICE                                                                                                      \
  "time_bucket(INTERVAL ({2}) {3!}, CAST({1} AS TIMESTAMP), TIMESTAMP '1970-01-01' - INTERVAL (3 * CAST('{3!}' = " \
  "'WEEK' AS INT)) DAY)"
#define WEEKDAY "(nullif(strpos('su mo tu we th fr sa', lower(left(trim({2}), 2))), 0) // 3)"
#define MONTHS_LATER                                                                         \
  "{1} + INTERVAL ({2}) MONTH + INTERVAL (CASE WHEN CAST({1} AS DATE) = last_day({1}) THEN " \
  "last_day({1} + INTERVAL ({2}) MONTH) - CAST({1} + INTERVAL ({2}) MONTH AS DATE) ELSE 0 END) DAY"
#define DATE_OF_PARTS "make_date({1}, 1, 1) + INTERVAL ({2} - 1) MONTH + INTERVAL ({3} - 1) DAY"

constexpr auto kFunctions = std::to_array<Function>({
    // Aggregates
    {"COUNT", "*", Integer, "count(*){A}"},
    {"COUNT", "a", Integer, "count({D}{1}){A}"},
    {"COUNT", "aa(a)", Integer, "count({D}CASE WHEN {* IS NOT NULL AND } IS NOT NULL THEN row({*}) END){A}"},
    {"COUNT_IF", "b", Integer, "count(CASE WHEN {1} THEN 1 END){A}"},
    {"APPROX_COUNT_DISTINCT HLL", "a", Integer, "count(DISTINCT {1}){A}"},
    {"SUM", "n", Total, "sum({D}{1}){A}"},
    {"AVG", "n", Float, "avg({D}{1}){A}"},
    {"MIN", "V", First, "arg_min({1}, row(TRY_CAST({1} ->> '$' AS DOUBLE), {1} ->> '$')){A}"},
    {"MAX", "V", First, "arg_max({1}, row(TRY_CAST({1} ->> '$' AS DOUBLE), {1} ->> '$')){A}"},
    {"MIN", "a", First, "min({D}{1}){A}"},
    {"MAX", "a", First, "max({D}{1}){A}"},
    {"MIN_BY", "aV", First,
     "arg_min_null({1}, row(TRY_CAST({2} ->> '$' AS DOUBLE), {2} ->> '$')) FILTER ({2} NOTNULL){A}"},
    {"MAX_BY", "aV", First,
     "arg_max_null({1}, row(TRY_CAST({2} ->> '$' AS DOUBLE), {2} ->> '$')) FILTER ({2} NOTNULL){A}"},
    {"MIN_BY", "aa", First, "arg_min_null({1}, {2}){A}"},
    {"MAX_BY", "aa", First, "arg_max_null({1}, {2}){A}"},
    {"ANY_VALUE", "a", First, "any_value({D}{1}){A}"},
    {"MODE", "a", First, "mode({1}){A}"},
    {"MEDIAN", "n", Float, "median(CAST({1} AS DOUBLE)){A}"},
    {"APPROX_PERCENTILE", "nn", Float, "quantile_cont(CAST({1} AS DOUBLE), {2}){A}"},
    {"PERCENTILE_CONT", "n", Float, "quantile_cont(CAST({K} AS DOUBLE), {1}{R}){A}"},
    {"PERCENTILE_DISC", "n", Common, "quantile_disc({K}, {1}{R}){A}"},
    {"STDDEV STDDEV_SAMP", "n", Float, "stddev_samp({D}{1}){A}"},
    {"STDDEV_POP", "n", Float, "stddev_pop({D}{1}){A}"},
    {"VARIANCE VAR_SAMP VARIANCE_SAMP", "n", Float, "var_samp({D}{1}){A}"},
    {"VAR_POP VARIANCE_POP", "n", Float, "var_pop({D}{1}){A}"},
    {"SKEW", "n", Float, "skewness({1}){A}"},
    {"KURTOSIS", "n", Float, "kurtosis({1}){A}"},
    {"CORR", "nn", Float, "nullif(corr({1}, {2}){A}, 'NaN')"},
    {"COVAR_POP", "nn", Float, "covar_pop({1}, {2}){A}"},
    {"COVAR_SAMP", "nn", Float, "covar_samp({1}, {2}){A}"},
    {"REGR_SLOPE", "nn", Float, "nullif(regr_slope({1}, {2}){A}, 'NaN')"},
    {"REGR_INTERCEPT", "nn", Float, "regr_intercept({1}, {2}){A}"},
    {"REGR_R2", "nn", Float, "regr_r2({1}, {2}){A}"},
    {"BOOLAND_AGG", "b", Boolean, "bool_and({1}){A}"},
    {"BOOLOR_AGG", "b", Boolean, "bool_or({1}){A}"},
    {"LISTAGG", "E?t", Text, "coalesce(string_agg({D}{1}, {2|''}{O}){A}, '')"},
    {"LISTAGG", "D?t", Text, "coalesce(string_agg({D}{1}, {2|''}{O}){A}, '')"},
    {"LISTAGG", "t?t", Text, "coalesce(string_agg({D}{1}, {2|''}{O}){A}, '')"},
    {"ARRAY_AGG ARRAYAGG", "a", Array, "to_json(coalesce(list({D}{1}{O}) FILTER ({1} NOTNULL){A}, []))"},
    {"ARRAY_UNIQUE_AGG", "a", Array, "to_json(coalesce(list(DISTINCT {1}) FILTER ({1} NOTNULL){A}, []))"},
    {"OBJECT_AGG", "tv", Object,
     "to_json(map_from_entries(list_sort(coalesce(list(row({1}, {2})) FILTER ({1} NOTNULL AND {2} NOTNULL){A}, []))))"},
    {"GROUPING GROUPING_ID", "a(a)", Integer, "grouping({*}){A}"},

    // Windows
    {"ROW_NUMBER", "", Integer, "row_number(){W}"},
    {"RANK", "", Integer, "rank(){W}"},
    {"DENSE_RANK", "", Integer, "dense_rank(){W}"},
    {"PERCENT_RANK", "", Float, "percent_rank(){W}"},
    {"CUME_DIST", "", Float, "cume_dist(){W}"},
    {"NTILE", "i", Integer, "ntile({1}){W}"},
    {"LAG", "s?is", Common, "lag(CAST({1} AS {T}), {2|1}, {3|NULL}{I}){W}"},
    {"LEAD", "s?is", Common, "lead(CAST({1} AS {T}), {2|1}, {3|NULL}{I}){W}"},
    {"FIRST_VALUE", "a", First, "first_value({1}{I}){E}"},
    {"LAST_VALUE", "a", First, "last_value({1}{I}){E}"},
    {"NTH_VALUE", "ai", First, "nth_value({1}, {2}{I}){E}"},
    {"RATIO_TO_REPORT", "n", Float, "{1} / nullif(sum({1}){E}, 0)"},
    {"SEQ1 SEQ2 SEQ4 SEQ8", "?C", Integer, "row_number() OVER () - 1"},

    // Conditions
    {"IFF", "bss", Common, "CASE WHEN {1} THEN {2} ELSE {3} END"},
    {"COALESCE", "s(s)", Common, "coalesce({*})"},
    {"NVL IFNULL", "ss", Common, "coalesce({*})"},
    {"NVL2", "ass", Common, "CASE WHEN {1} IS NULL THEN {3} ELSE {2} END"},
    {"NULLIF", "ss", Common, "nullif({*})"},
    {"ZEROIFNULL", "n", First, "coalesce({1}, 0)"},
    {"NULLIFZERO", "n", First, "nullif({1}, 0)"},
    {"EQUAL_NULL", "ss", Boolean, "{1} IS NOT DISTINCT FROM {2}"},
    {"GREATEST", "Vn(n)", Float,
     "CASE WHEN {* IS NOT NULL AND } IS NOT NULL THEN greatest(CAST({1} AS DOUBLE), {2*}) END"},
    {"LEAST", "Vn(n)", Float, "CASE WHEN {* IS NOT NULL AND } IS NOT NULL THEN least(CAST({1} AS DOUBLE), {2*}) END"},
    {"GREATEST_IGNORE_NULLS", "Vn(n)", Float, "greatest(CAST({1} AS DOUBLE), {2*})"},
    {"LEAST_IGNORE_NULLS", "Vn(n)", Float, "least(CAST({1} AS DOUBLE), {2*})"},
    {"GREATEST", "s(s)", Common, "CASE WHEN {* IS NOT NULL AND } IS NOT NULL THEN greatest({*}) END"},
    {"LEAST", "s(s)", Common, "CASE WHEN {* IS NOT NULL AND } IS NOT NULL THEN least({*}) END"},
    {"GREATEST_IGNORE_NULLS", "s(s)", Common, "greatest({*})"},
    {"LEAST_IGNORE_NULLS", "s(s)", Common, "least({*})"},
    {"BOOLAND", "bb", Boolean, "{1} AND {2}"},
    {"BOOLOR", "bb", Boolean, "{1} OR {2}"},
    {"BOOLXOR", "bb", Boolean, "{1} <> {2}"},
    {"BOOLNOT", "b", Boolean, "NOT {1}"},

    // Numbers
    {"/", "nn", Float, "{1}{S} / ({2/}{S})"},
    {"MOD", "ss", Common, "{1} % {2/}"},
    {"DIV0", "nn", Float, "CASE WHEN {2} = 0 THEN abs({1}) * 0 ELSE {1}{S} / ({2}{S}) END"},
    {"DIV0NULL", "nn", Float, "CASE WHEN coalesce({2}, 0) = 0 THEN abs({1}) * 0 ELSE {1}{S} / ({2}{S}) END"},
    {"ABS", "n", First, "abs({1})"},
    {"SIGN", "n", Integer, "CAST(sign({1}) AS BIGINT)"},
    {"ROUND", "E?C", Rounded, "round({1}, {2|0})"},
    // The quotient 1.005 is a float just short of that, and has to round up all the same.
    {"ROUND", "n?i", Float, "round({1} * 1.0000000000000002e0, CAST({2|0} AS INTEGER))"},
    {"ROUND", "nCF", Float,
     "CASE upper({3}) WHEN 'HALF_TO_EVEN' THEN round_even({1}, {2}) WHEN 'HALF_AWAY_FROM_ZERO' THEN round({1}, {2}) "
     "ELSE error('unknown rounding mode') END * 1e0"},
    {"CEIL CEILING FLOOR", "I", First, "{1}"},
    {"CEIL CEILING", "n", Rounded, "ceil({1})"},
    {"FLOOR", "n", Rounded, "floor({1})"},
    {"CEIL CEILING", "nC", Float, "ceil({1} * CAST(power(10, {2}) AS DECIMAL(30, 12))) / power(10, {2})"},
    {"FLOOR", "nC", Float, "floor({1} * CAST(power(10, {2}) AS DECIMAL(30, 12))) / power(10, {2})"},
    {"TRUNC", "DK", Date, "CAST(date_trunc('{2!}', {1}) AS DATE)"},
    {"TRUNC", "MU", First, "date_trunc('{2!}', {1})"},
    {"TRUNC TRUNCATE", "n?C", Rounded, "trunc({1}, {2|0})"},
    {"POWER POW", "nn", Float, "power({*})"},
    {"SQUARE", "n", Float, "power({1}, 2)"},
    {"SQRT", "n", Float, "sqrt({1})"},
    {"CBRT", "n", Float, "cbrt({1})"},
    {"EXP", "n", Float, "exp({1})"},
    {"LN", "n", Float, "ln({1})"},
    {"LOG", "nn", Float, "log({*})"},
    {"PI", "", Float, "pi()"},
    {"SIN", "n", Float, "sin({1})"},
    {"COS", "n", Float, "cos({1})"},
    {"TAN", "n", Float, "tan({1})"},
    {"ASIN", "n", Float, "asin({1})"},
    {"ACOS", "n", Float, "acos({1})"},
    {"ATAN", "n", Float, "atan({1})"},
    {"ATAN2", "nn", Float, "atan2({*})"},
    {"RADIANS", "n", Float, "radians({1})"},
    {"DEGREES", "n", Float, "degrees({1})"},
    {"HAVERSINE", "nnnn", Float,
     "2 * 6371 * asin(sqrt(power(sin(radians({3} - {1}) / 2), 2) + "
     "cos(radians({1})) * cos(radians({3})) * power(sin(radians({4} - {2}) / 2), 2)))"},
    {"WIDTH_BUCKET", "nnni", Integer,
     "CAST(CASE WHEN {1} < {2} THEN 0 WHEN {1} >= {3} THEN {4} + 1 "
     "ELSE floor(({1} - {2}) * {4} / ({3} - {2})) + 1 END AS BIGINT)"},
    {"BITAND", "ii", Integer, "{1} & {2}"},
    {"BITOR", "ii", Integer, "{1} | {2}"},
    {"BITXOR", "ii", Integer, "xor({*})"},
    {"RANDOM", "", Integer, "CAST((random() - 0.5) * 1.8e19 AS BIGINT)"},
    {"UNIFORM", "IIa", Integer, "{1} + CAST(hash({3}) % CAST({2} - {1} + 1 AS UBIGINT) AS BIGINT)"},
    {"UNIFORM", "nna", Float, "{1} + hash({3}) / 18446744073709551615e0 * ({2} - {1})"},
    {"HASH", "a(a)", Integer, "CAST(hash({*}) >> 1 AS BIGINT)"},

    // Text
    {"CONCAT", "t(t)", Text, "{* || }"},
    {"CONCAT_WS", "tt(t)", Text, "CASE WHEN {* IS NOT NULL AND } IS NOT NULL THEN concat_ws({*}) END"},
    {"LENGTH LEN OCTET_LENGTH", "Y", Integer, "octet_length({1})"},
    {"LENGTH LEN CHAR_LENGTH", "t", Integer, "length({1})"},
    {"OCTET_LENGTH", "t", Integer, "strlen({1})"},
    {"UPPER", "t", Text, "upper({1})"},
    {"LOWER", "t", Text, "lower({1})"},
    {"INITCAP", "t", Text,
     "array_to_string(list_transform(regexp_extract_all({1}, '(?s)[\\pL\\pN''`=]+|.'), "
     "lambda w: upper(w[1]) || lower(w[2:])), '')"},
    {"TRIM", "t?t", Text, "trim({1}, {2|' '})"},
    {"LTRIM", "t?t", Text, "ltrim({1}, {2|' '})"},
    {"RTRIM", "t?t", Text, "rtrim({1}, {2|' '})"},
    {"LPAD", "ti?t", Text, "lpad({1}, CAST({2} AS INTEGER), {3|' '})"},
    {"RPAD", "ti?t", Text, "rpad({1}, CAST({2} AS INTEGER), {3|' '})"},
    {"LEFT", "ti", Text, "left({1}, ({2} + abs({2})) // 2)"},
    {"RIGHT", "ti", Text, "right({1}, ({2} + abs({2})) // 2)"},
    {"SUBSTR SUBSTRING", "ti", Text, "substr({1}, {2})"},
    {"SUBSTR SUBSTRING", "tii", Text, "left(substr({1}, {2}), ({3} + abs({3})) // 2)"},
    {"INSERT", "tiit", Text, "left({1}, {2} - 1) || {4} || substr({1}, {2} + {3})"},
    {"REPLACE", "tt?t", Text, "replace({1}, {2}, {3|''})"},
    {"TRANSLATE", "ttt", Text, "translate({*})"},
    {"REVERSE", "t", Text, "reverse({1})"},
    {"REPEAT", "ti", Text, "repeat({*})"},
    {"SPACE", "i", Text, "repeat(' ', {1})"},
    {"POSITION CHARINDEX", "tt", Integer, "strpos({2}, {1})"},
    {"POSITION CHARINDEX", "tti", Integer,
     "strpos(substr({2}, {3}), {1}) + sign(strpos(substr({2}, {3}), {1})) * ({3} - 1)"},
    {"CONTAINS", "tt", Boolean, "contains({*})"},
    {"STARTSWITH", "tt", Boolean, "starts_with({*})"},
    {"ENDSWITH", "tt", Boolean, "ends_with({*})"},
    {"LIKE", "tt", Boolean, "{1} LIKE {2}"},
    {"ILIKE", "tt", Boolean, "{1} ILIKE {2}"},
    {"SPLIT", "tt", Array, "to_json(" PARTS("{1}", "{2}") ")"},
    {"SPLIT_PART", "tti", Text,
     "CASE WHEN {* IS NULL OR } IS NULL THEN NULL WHEN {2} <> '' THEN split_part({1}, {2}, {3} + CAST({3} = 0 AS INT)) "
     "WHEN abs({3}) <= 1 THEN {1} ELSE '' END"},
    {"STRTOK", "t?ti", Text, TOKENS "[{3|1}]"},
    {"STRTOK_TO_ARRAY", "t?t", Array, "to_json(" TOKENS ")"},
    {"ASCII UNICODE", "t", Integer, "ascii({1})"},
    {"CHR CHAR", "i", Text, "chr(CAST({1} AS INTEGER))"},
    {"EDITDISTANCE", "tt", Integer, "levenshtein({*})"},
    {"JAROWINKLER_SIMILARITY", "tt", Integer,
     "CAST(floor(100 * jaro_winkler_similarity(lower({1}), lower({2}))) AS BIGINT)"},
    {"MD5 MD5_HEX", "t", Text, "md5({1})"},
    {"SHA1 SHA1_HEX", "t", Text, "sha1({1})"},
    {"SHA2 SHA2_HEX", "t", Text, "sha256({1})"},
    {"HEX_ENCODE", "t", Text, "hex({1})"},
    {"BASE64_ENCODE", "t", Text, "to_base64(encode({1}))"},
    {"BASE64_DECODE_STRING", "t", Text, "decode(from_base64({1}))"},
    {"UUID_STRING", "", Text, "CAST(uuid() AS VARCHAR)"},
    {"REGEXP_LIKE RLIKE REGEXP", "tt?F", Boolean, "regexp_full_match({1}, {3~} || {2})"},
    {"REGEXP_COUNT", "tt?iF", Integer, "len(regexp_extract_all(substr({1}, {3|1}), {4~} || {2}))"},
    {"REGEXP_INSTR", "tt", Integer,
     "CASE regexp_matches({1}, {2}) WHEN TRUE THEN length(regexp_extract({1}, '^((?s:.*?))(?:' || {2} || ')', 1)) + 1 "
     "WHEN FALSE THEN 0 END"},
    {"REGEXP_SUBSTR", "tt?iiF", Text, "regexp_extract_all(substr({1}, {3|1}), {5~} || {2}, {5&})[{4|1}]"},
    {"REGEXP_SUBSTR", "ttiiFC", Text, "regexp_extract_all(substr({1}, {3}), {5~} || {2}, {6})[{4}]"},
    {"REGEXP_SUBSTR_ALL REGEXP_EXTRACT_ALL", "tt?iiF", Array,
     "to_json(regexp_extract_all(substr({1}, {3|1}), {5~} || {2}, {5&})[{4|1}:])"},
    {"REGEXP_REPLACE", "tt?t10F", Text, "regexp_replace({1}, {6~} || {2}, {3|''}, 'g')"},
    {"REGEXP_REPLACE", "ttt11?F", Text, "regexp_replace({1}, {6~} || {2}, {3})"},

    // Dates and times. DATE_PART(unit, x) is unit(x).
    {"CURRENT_DATE", "", Date, kCircumstance},
    {"CURRENT_TIMESTAMP LOCALTIMESTAMP GETDATE SYSTIMESTAMP SYSDATE", "?C", Timestamp, kCircumstance},
    {"CURRENT_TIME LOCALTIME", "?C", Time, kCircumstance},
    {"YEAR", "d", Integer, "year({1})"},
    {"QUARTER", "d", Integer, "quarter({1})"},
    {"MONTH", "d", Integer, "month({1})"},
    {"WEEK WEEKOFYEAR WEEKISO", "d", Integer, "week({1})"},
    {"YEAROFWEEK YEAROFWEEKISO", "d", Integer, "isoyear({1})"},
    {"DAY DAYOFMONTH", "d", Integer, "day({1})"},
    {"DAYOFWEEK", "d", Integer, "dayofweek({1})"},
    {"DAYOFWEEKISO", "d", Integer, "isodow({1})"},
    {"DAYOFYEAR", "d", Integer, "dayofyear({1})"},
    {"HOUR", "d", Integer, "hour({1})"},
    {"MINUTE", "d", Integer, "minute({1})"},
    {"SECOND", "d", Integer, "second({1})"},
    {"NANOSECOND", "d", Integer, "microsecond({1}) % 1000000 * 1000"},
    {"EPOCH_SECOND", "d", Integer, "CAST(floor(epoch({1})) AS BIGINT)"},
    {"EPOCH_MILLISECOND", "d", Integer, "epoch_ms({1})"},
    {"EPOCH_MICROSECOND", "d", Integer, "epoch_us({1})"},
    {"EPOCH_NANOSECOND", "d", Integer, "epoch_ns({1})"},
    {"DAYNAME", "d", Text, "strftime({1}, '%a')"},
    {"MONTHNAME", "d", Text, "strftime({1}, '%b')"},
    {"DATE_TRUNC", "UD", Date, "CAST(date_trunc('{1!}', {2}) AS DATE)"},
    {"DATE_TRUNC", "UH", Time, "CAST(date_trunc('{1!}', DATE '1970-01-01' + {2}) AS TIME)"},
    {"DATE_TRUNC", "Ud", Last, "date_trunc('{1!}', {2})"},
    {"DATEADD TIMEADD TIMESTAMPADD", "KiD", Date, "CAST({3} + INTERVAL ({2}) {1!} AS DATE)"},
    {"DATEADD TIMEADD TIMESTAMPADD", "UiD", Timestamp, "{3} + INTERVAL ({2}) {1!}"},
    {"DATEADD TIMEADD TIMESTAMPADD", "Uid", Last, "{3} + INTERVAL ({2}) {1!}"},
    {"DATEDIFF TIMEDIFF TIMESTAMPDIFF", "Wdd", Integer,
     "date_diff('day', date_trunc('week', {2}), date_trunc('week', {3})) // 7"},
    {"DATEDIFF TIMEDIFF TIMESTAMPDIFF", "Udd", Integer, "date_diff('{1!}', {2}, {3})"},
    {"ADD_MONTHS", "Di", Date, "CAST(" MONTHS_LATER " AS DATE)"},
    {"ADD_MONTHS", "di", First, MONTHS_LATER},
    {"MONTHS_BETWEEN", "dd", Float,
     "date_diff('month', {2}, {1}) + CASE WHEN day({1}) = day({2}) OR (CAST({1} AS DATE) = last_day({1}) AND "
     "CAST({2} AS DATE) = last_day({2})) THEN 0 ELSE round((epoch({1} - date_trunc('month', {1})) - "
     "epoch({2} - date_trunc('month', {2}))) / 2678400, 6) END"},
    {"TIME_SLICE", "DCU", Date, "CAST(" SLICE " AS DATE)"},
    {"TIME_SLICE", "dCU", Timestamp, SLICE},
    {"LAST_DAY", "d", Date, "last_day({1})"},
    {"LAST_DAY", "dK", Date, "CAST(date_trunc('{2!}', {1}) + INTERVAL 1 {2!} AS DATE) - 1"},
    {"NEXT_DAY", "dt", Date, "CAST({1} AS DATE) + CAST((" WEEKDAY " - dayofweek({1}) + 6) % 7 + 1 AS INTEGER)"},
    {"PREVIOUS_DAY", "dt", Date, "CAST({1} AS DATE) - CAST((dayofweek({1}) - " WEEKDAY " + 6) % 7 + 1 AS INTEGER)"},
    {"DATE_FROM_PARTS DATEFROMPARTS", "iii", Date, "CAST(" DATE_OF_PARTS " AS DATE)"},
    {"TIME_FROM_PARTS TIMEFROMPARTS", "iii", Time, "TIME '00:00' + to_seconds({1} * 3600 + {2} * 60 + {3})"},
    {"TIMESTAMP_FROM_PARTS TIMESTAMP_NTZ_FROM_PARTS", "DH", Timestamp, "{1} + {2}"},
    {"TIMESTAMP_FROM_PARTS TIMESTAMP_NTZ_FROM_PARTS", "iiiiii", Timestamp,
     DATE_OF_PARTS " + to_seconds({4} * 3600 + {5} * 60 + {6})"},
    {"CONVERT_TIMEZONE", "td", Timestamp, "timezone({1}, CAST({2} AS TIMESTAMPTZ))"},
    {"CONVERT_TIMEZONE", "ttd", Timestamp, "timezone({2}, timezone({1}, CAST({3} AS TIMESTAMP)))"},

    // Conversions
    {"TO_CHAR TO_VARCHAR", "a", Text, kCast},
    {"TO_CHAR TO_VARCHAR", "NF", Text, "{2#}"},
    {"TO_CHAR TO_VARCHAR", "HF", Text, "strftime(DATE '1970-01-01' + {1}, {2%})"},
    {"TO_CHAR TO_VARCHAR", "dF", Text, "strftime({1}, {2%})"},
    {"TO_NUMBER TO_DECIMAL TO_NUMERIC TRY_TO_NUMBER TRY_TO_DECIMAL TRY_TO_NUMERIC", "a?CC", Sized, kCast},
    {"TO_NUMBER TO_DECIMAL TO_NUMERIC", "tF?CC", Sized, "CAST(translate({1}, '$, ', '') AS {T})"},
    {"TRY_TO_NUMBER TRY_TO_DECIMAL TRY_TO_NUMERIC", "tF?CC", Sized, "TRY_CAST(translate({1}, '$, ', '') AS {T})"},
    {"TO_DOUBLE TRY_TO_DOUBLE", "a", Float, kCast},
    {"TO_BOOLEAN TRY_TO_BOOLEAN", "a", Boolean, kCast},
    {"TO_BINARY TRY_TO_BINARY", "t", Binary, kCast},
    {"TO_DATE DATE TRY_TO_DATE", "a", Date, kCast},
    {"TO_DATE DATE", "tF", Date, "CAST(strptime({2@}) AS DATE)"},
    {"TRY_TO_DATE", "tF", Date, "CAST(try_strptime({2@}) AS DATE)"},
    {"TO_TIME TIME TRY_TO_TIME", "a", Time, kCast},
    {"TO_TIME TIME", "tF", Time, "CAST(strptime({2@}) AS TIME)"},
    {"TRY_TO_TIME", "tF", Time, "CAST(try_strptime({2@}) AS TIME)"},
    {"TO_TIMESTAMP TO_TIMESTAMP_NTZ TRY_TO_TIMESTAMP TRY_TO_TIMESTAMP_NTZ", "a", Timestamp, kCast},
    {"TO_TIMESTAMP TO_TIMESTAMP_NTZ", "NC", Timestamp, "make_timestamp(CAST({1} * power(10, 6 - {2}) AS BIGINT))"},
    {"TO_TIMESTAMP TO_TIMESTAMP_NTZ", "tF", Timestamp, "CAST(strptime({2@}) AS TIMESTAMP)"},
    {"TRY_TO_TIMESTAMP TRY_TO_TIMESTAMP_NTZ", "tF", Timestamp, "CAST(try_strptime({2@}) AS TIMESTAMP)"},
    {"TO_TIMESTAMP_TZ TO_TIMESTAMP_LTZ TRY_TO_TIMESTAMP_TZ TRY_TO_TIMESTAMP_LTZ", "a", TimestampTz, kCast},
    {"TO_TIMESTAMP_TZ TO_TIMESTAMP_LTZ", "tF", TimestampTz, "CAST(strptime({1}, {2^}) AS TIMESTAMPTZ)"},
    {"TO_VARIANT", "a", Variant, kCast},
    {"TO_ARRAY", "v", Array, kCast},
    {"TO_OBJECT", "v", Object, kCast},

    // Variants, objects and arrays
    {"PARSE_JSON", "t", Variant, "json(nullif(trim({1}), ''))"},
    {"TRY_PARSE_JSON", "t", Variant, "json(TRY_CAST({1} AS JSON))"},
    {"TO_JSON", "v", Text, "CAST({1} AS VARCHAR)"},
    {"GET", "vN", Variant, "CASE WHEN {2} >= 0 THEN json_extract({1}, CAST({2} AS BIGINT)) END"},
    {"GET", "vt", Variant, "json_extract({1}, '/' || replace(replace({2}, '~', '~0'), '/', '~1'))"},
    {"GET_IGNORE_CASE", "vt", Variant,
     "coalesce(json_extract({1}, '/' || {2}), list_filter(" MEMBERS
     ", lambda e: lower(e['key']) = lower({2}))[1]['value'])"},
    {"GET_PATH", "vt", Variant, "json_extract({1}, " JSON_PATH(2) ")"},
    {"JSON_EXTRACT_PATH_TEXT", "Vt", Text, "json_extract_string({1}, " JSON_PATH(2) ")"},
    {"JSON_EXTRACT_PATH_TEXT", "tt", Text, "json_extract_string({1}, " JSON_PATH(2) ")"},
    {"TYPEOF", "v", Text,
     "CASE json_type({1}) WHEN 'BIGINT' THEN 'INTEGER' WHEN 'UBIGINT' THEN 'INTEGER' WHEN 'DOUBLE' THEN 'DECIMAL' "
     "WHEN 'NULL' THEN 'NULL_VALUE' ELSE json_type({1}) END"},
    {"IS_NULL_VALUE", "v", Boolean, "json_type({1}) = 'NULL'"},
    {"IS_ARRAY", "v", Boolean, "json_type({1}) = 'ARRAY'"},
    {"IS_OBJECT", "v", Boolean, "json_type({1}) = 'OBJECT'"},
    {"IS_BOOLEAN", "v", Boolean, "json_type({1}) = 'BOOLEAN'"},
    {"IS_VARCHAR IS_CHAR", "v", Boolean, "json_type({1}) = 'VARCHAR'"},
    {"IS_INTEGER", "v", Boolean, "json_type({1}) IN ('BIGINT', 'UBIGINT')"},
    {"IS_DECIMAL IS_DOUBLE IS_REAL", "v", Boolean, "json_type({1}) IN " JSON_NUMBERS},
    {"AS_VARCHAR AS_CHAR", "v", Text, "CASE WHEN json_type({1}) = 'VARCHAR' THEN {1} ->> '$' END"},
    {"AS_INTEGER", "v", Integer, "CASE WHEN json_type({1}) IN ('BIGINT', 'UBIGINT') THEN CAST({1} AS BIGINT) END"},
    {"AS_DOUBLE AS_REAL", "v", Float, "CASE WHEN json_type({1}) IN " JSON_NUMBERS " THEN CAST({1} AS DOUBLE) END"},
    {"STRIP_NULL_VALUE", "v", Variant, "CASE WHEN json_type({1}) <> 'NULL' THEN {1} END"},
    {"OBJECT_CONSTRUCT OBJECT_CONSTRUCT_KEEP_NULL", "", Object, "json_object()"},
    {"OBJECT_CONSTRUCT", "(tv)", Object, "to_json(map_from_entries(" ENTRIES " AND e[2] IS NOT NULL))))"},
    {"OBJECT_CONSTRUCT_KEEP_NULL", "(tv)", Object, "to_json(map_from_entries(" ENTRIES "))))"},
    {"OBJECT_KEYS", "v", Array, "to_json(list_sort(json_keys({1})))"},
    {"OBJECT_INSERT", "vtv?b", Object,
     "CASE WHEN {1} NOTNULL THEN to_json(map_from_entries(list_sort(list_filter(" MEMBERS
     ", lambda e: NOT {4|FALSE} OR e['key'] IS DISTINCT FROM {2}) || "
     "CASE WHEN {2} NOTNULL AND {3} NOTNULL THEN [{{'key': {2}, 'value': {3}}] ELSE [] END))) END"},
    {"OBJECT_DELETE", "vt(t)", Object,
     "to_json(map_from_entries(list_filter(" MEMBERS ", lambda e: e['key'] NOT IN ({2*}))))"},
    {"OBJECT_PICK", "vt(t)", Object,
     "to_json(map_from_entries(list_filter(" MEMBERS ", lambda e: e['key'] IN ({2*}))))"},
    {"ARRAY_CONSTRUCT", "(v)", Array, "json_array({*})"},
    {"ARRAY_CONSTRUCT_COMPACT", "(v)", Array, "to_json(list_filter([{*}], lambda e: e IS NOT NULL))"},
    {"ARRAY_GENERATE_RANGE", "ii?i", Array, "to_json(range({1}, {2}, {3|1}))"},
    {"ARRAY_SIZE", "v", Integer, "CASE WHEN json_type({1}) = 'ARRAY' THEN CAST(json_array_length({1}) AS BIGINT) END"},
    {"ARRAY_CONTAINS", "vv", Boolean, "CASE WHEN {* NOTNULL AND } NOTNULL THEN " PLACE_IN_ARRAY " NOTNULL END"},
    {"ARRAY_POSITION", "vv", Integer, PLACE_IN_ARRAY " - 1"},
    {"ARRAYS_OVERLAP", "vv", Boolean, "list_has_any(" ELEMENTS(1) ", " ELEMENTS(2) ")"},
    {"ARRAY_APPEND", "vv", Array, "to_json(" ELEMENTS(1) " || [{2}])"},
    {"ARRAY_PREPEND", "vv", Array, "to_json([{2}] || " ELEMENTS(1) ")"},
    {"ARRAY_CAT", "vv", Array, "to_json(" ELEMENTS(1) " || " ELEMENTS(2) ")"},
    {"ARRAY_COMPACT", "v", Array, "to_json(list_filter(" ELEMENTS(1) ", lambda e: e IS NOT NULL))"},
    {"ARRAY_REMOVE", "vv", Array, "to_json(list_filter(" ELEMENTS(1) ", lambda e: e IS DISTINCT FROM {2}))"},
    {"ARRAY_DISTINCT", "v", Array,
     "to_json(list_filter(" ELEMENTS(1) ", lambda e, i: list_position(" ELEMENTS(1) ", e) = i))"},
    {"ARRAY_SLICE", "vii", Array,
     "to_json(" ELEMENTS(1) "[{2} + CAST({2} >= 0 AS INTEGER):{3} - CAST({3} < 0 AS INTEGER)])"},
    {"ARRAY_SORT", "v", Array, "to_json(list_transform(" SORTED ", lambda e: e[3]))"},
    {"ARRAY_MIN", "v", Variant, "list_filter(" SORTED ", lambda e: e[3] IS NOT NULL)[1][3]"},
    {"ARRAY_MAX", "v", Variant, "list_filter(" SORTED ", lambda e: e[3] IS NOT NULL)[-1][3]"},
    {"ARRAY_FLATTEN", "v", Array, "to_json(flatten(CAST({1} AS JSON[][])))"},
    {"ARRAY_TO_STRING", "vt", Text,
     "array_to_string(list_transform(" ELEMENTS(1) ", lambda e: coalesce(e ->> '$', '')), {2})"},

    // Vectors, as arrays of numbers
    {"VECTOR_COSINE_SIMILARITY", "vv", Float, "list_cosine_similarity(" VECTORS ")"},
    {"VECTOR_INNER_PRODUCT", "vv", Float, "list_inner_product(" VECTORS ")"},
    {"VECTOR_L2_DISTANCE", "vv", Float, "list_distance(" VECTORS ")"},

    // The session
    {"CURRENT_ROLE CURRENT_USER CURRENT_DATABASE CURRENT_SCHEMA CURRENT_WAREHOUSE", "", Text, kCircumstance},
    {"IS_ROLE_IN_SESSION", "t", Boolean, kCircumstance},
    {"SYS_CONTEXT", "FF", Text, kCircumstance},
    {"GETVARIABLE", "F", Text, kCircumstance},
});

constexpr std::string_view kFlatten =
    "SELECT NULL, CASE WHEN NOT e.listed THEN e.key END, regexp_replace(s.path || e.fullkey[2:], '^\\.', ''), "
    "CASE WHEN e.listed THEN CAST(e.key AS BIGINT) END, e.value, "
    "CASE WHEN e.parent > 0 THEN json_extract(s.this, e.path) ELSE s.this END "
    "FROM (SELECT coalesce({2}, '') AS path, "
    "CASE WHEN {2} <> '' THEN json_extract({1}, " JSON_PATH(2) ") ELSE {1} END AS this) AS s "
    "LEFT JOIN LATERAL (SELECT *, ends_with(fullkey, '[' || key || ']') AS listed FROM json_tree(s.this) "
    "WHERE (parent = 0 OR parent > 0 AND {4}) "
    "AND upper(coalesce({5}, 'BOTH')) IN ('BOTH', CASE WHEN ends_with(fullkey, '[' || key || ']') THEN 'ARRAY' ELSE 'OBJECT' END)) AS e ON TRUE "
    "WHERE {3} OR e.id IS NOT NULL";

}  // namespace

std::span<const Function> all_functions() { return kFunctions; }

std::span<const TableFunction> table_functions() {
  constexpr Type kInteger{Type::Kind::Integer};
  constexpr Type kText{Type::Kind::Text};
  constexpr Type kVariant{Type::Kind::Variant};
  static const auto functions = std::to_array<TableFunction>({
      {{"FLATTEN", "vtbbt", Variant, kFlatten},
       {"INPUT", "PATH", "OUTER", "RECURSIVE", "MODE"},
       {{"SEQ", kInteger},
        {"KEY", kText},
        {"PATH", kText},
        {"INDEX", kInteger},
        {"VALUE", kVariant},
        {"THIS", kVariant}}},
      {{"SPLIT_TO_TABLE", "tt", Text,
        "SELECT NULL, generate_subscripts(parts, 1), unnest(parts) FROM (SELECT " PARTS("{1}", "{2}") " AS parts)"},
       {"STRING", "DELIMITER"},
       {{"SEQ", kInteger}, {"INDEX", kInteger}, {"VALUE", kText}}},
      {{"GENERATOR", "i", Integer, "FROM range({1})"}, {"ROWCOUNT"}, {{"SEQ", kInteger}}},
  });
  return functions;
}

}  // namespace glossa::sql
