#include "sql/syntax/words.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/text.h"

namespace glossa::sql {
namespace {

constexpr std::string_view kReserved =
    "ALL ALTER AND ANY AS BETWEEN BY CASE CAST CHECK COLUMN CONNECT CREATE CURRENT CURRENT_DATE CURRENT_TIME "
    "CURRENT_TIMESTAMP CURRENT_USER DELETE DISTINCT DROP ELSE EXISTS FALSE FOLLOWING FOR FROM GRANT GROUP HAVING ILIKE "
    "IN INSERT INTERSECT INTO IS LIKE LOCALTIME LOCALTIMESTAMP MINUS NOT NULL OF ON OR ORDER QUALIFY REGEXP REVOKE "
    "RLIKE ROW ROWS SAMPLE SELECT SET SOME START TABLE TABLESAMPLE THEN TO TRIGGER TRUE TRY_CAST UNION UNIQUE UPDATE "
    "VALUES WHEN WHENEVER WHERE WITH ";
constexpr std::string_view kClauseWords =
    "ASOF CROSS EXCEPT EXCLUDING FETCH FULL INNER JOIN LATERAL LEFT LIMIT MATCH_CONDITION MATCH_RECOGNIZE NATURAL "
    "OFFSET PIVOT RECURSIVE RIGHT UNPIVOT USING WINDOW ";

// Whether each keyword is reserved.
const std::unordered_map<std::string_view, bool>& keywords() {
  static const auto table = [] {
    std::unordered_map<std::string_view, bool> words;
    for (const bool reserved : {true, false}) {
      for (auto rest = reserved ? kReserved : kClauseWords; !rest.empty(); rest.remove_prefix(rest.find(' ') + 1)) {
        words.emplace(rest.substr(0, rest.find(' ')), reserved);
      }
    }
    return words;
  }();
  return table;
}

using enum DateUnit::Kind;
constexpr auto kUnits = std::to_array<DateUnit>({
    {"YEAR", Days, " Y YY YYY YYYY YR YEARS YRS "},
    {"QUARTER", Days, " Q QTR QTRS QUARTERS "},
    {"MONTH", Days, " MM MON MONS MONTHS "},
    {"WEEK", Days, " W WK WEEKS WEEKOFYEAR WOY WY "},
    {"DAY", Days, " D DD DAYS DAYOFMONTH "},
    {"HOUR", Time, " H HH HR HOURS HRS "},
    {"MINUTE", Time, " M MI MIN MINUTES MINS "},
    {"SECOND", Time, " S SEC SECONDS SECS "},
    {"MILLISECOND", Time, " MS MSEC MILLISECONDS "},
    {"MICROSECOND", Time, " US USEC MICROSECONDS "},
    {"NANOSECOND", Time, " NS NSEC NANOSEC NSECOND NANOSECONDS NANOSECS NSECONDS "},
    {"DAYOFWEEK", Part, " WEEKDAY DOW DW "},
    {"DAYOFWEEKISO", Part, " WEEKDAY_ISO DOW_ISO DW_ISO DAYOFWEEK_ISO "},
    {"DAYOFYEAR", Part, " YEARDAY DOY DY "},
    {"WEEKISO", Part, " WEEK_ISO WEEKOFYEARISO WEEKOFYEAR_ISO "},
    {"YEAROFWEEK", Part, ""},
    {"YEAROFWEEKISO", Part, ""},
    {"EPOCH_SECOND", Part, " EPOCH EPOCH_SECONDS "},
    {"EPOCH_MILLISECOND", Part, " EPOCH_MILLISECONDS "},
    {"EPOCH_MICROSECOND", Part, " EPOCH_MICROSECONDS "},
    {"EPOCH_NANOSECOND", Part, " EPOCH_NANOSECONDS "},
});

constexpr auto kUnitFirst = std::to_array<std::string_view>(
    {"DATEADD", "DATEDIFF", "DATE_PART", "DATE_TRUNC", "TIMEADD", "TIMEDIFF", "TIMESTAMPADD", "TIMESTAMPDIFF"});

// In the order of Op.
constexpr auto kOperators = std::to_array<Operator>({
    {"OR", Precedence::Or},
    {"AND", Precedence::And},
    {"NOT", Precedence::Not},
    {"=", Precedence::Comparison},
    {"<>", Precedence::Comparison},
    {"<", Precedence::Comparison},
    {"<=", Precedence::Comparison},
    {">", Precedence::Comparison},
    {">=", Precedence::Comparison},
    {"IS DISTINCT FROM", Precedence::Comparison},
    {"IS NOT DISTINCT FROM", Precedence::Comparison},
    {"+", Precedence::Sum},
    {"-", Precedence::Sum},
    {"*", Precedence::Product},
    {"/", Precedence::Product},
    {"%", Precedence::Product},
    {"-", Precedence::Sign},
    {"||", Precedence::Sum},
    {"IS NULL", Precedence::Comparison},
    {"BETWEEN", Precedence::Comparison},
    {"IN", Precedence::Comparison},
    {"LIKE", Precedence::Comparison},
    {"ILIKE", Precedence::Comparison},
    {",", Precedence::Primary},
});
static_assert(kOperators.size() == static_cast<std::size_t>(Op::Row) + 1);

}  // namespace

bool is_reserved(std::string_view word) {
  const auto found = keywords().find(word);
  return found != keywords().end() && found->second;
}

bool is_keyword(std::string_view word) { return keywords().contains(word); }

std::span<const DateUnit> date_units() { return kUnits; }

const DateUnit* find_date_unit(std::string_view spelling) {
  if (spelling.contains(' ')) return nullptr;
  const std::string word = " " + upper(spelling) + " ";
  const auto* found = std::ranges::find_if(kUnits, [&](const DateUnit& unit) {
    return equals_ignoring_case(unit.name, spelling) || unit.spellings.contains(word);
  });
  return found == kUnits.end() ? nullptr : found;
}

std::optional<std::size_t> unit_argument(std::string_view function) {
  if (function == "LAST_DAY") return 1;
  if (std::ranges::contains(kUnitFirst, function)) return 0;
  return std::nullopt;
}

const Operator& describe(Op op) { return kOperators.at(static_cast<std::size_t>(op)); }

}  // namespace glossa::sql
