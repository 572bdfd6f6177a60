#pragma once

// The one typed description of what was asked.

#include <map>

#include "semantic/plan.h"

namespace glossa::semantic {

// Whole days, both ends included. A missing end is open.
struct Period {
  std::optional<Date> first;
  std::optional<Date> last;

  // Moved by whole units. A period that ends with a month still does.
  Period shifted(int count, Grain grain) const;
  auto operator<=>(const Period&) const = default;
};

struct Measure;

// A test of rows. Negated, it also passes the rows for which it is unknown: "excluding X" keeps NULLs.
struct Condition {
  enum class Kind {
    Holds,     // member: a filter or a boolean
    OneOf,     // member, values
    Compare,   // member, op, and values (two for Between), other, or measure[0] taken over all rows
    Missing,   // member is NULL; or there is no row of the coarser table
    Contains,  // member, values[0], whatever the case
    StartsWith,
    EndsWith,
    Within,    // member, period
    Weekdays,  // member, values: Monday is 1
    AnyOf,     // parts
    Related,   // the row of table, or the value of member, is one whose measure[0] passes op and values
  };

  Kind kind = Kind::Holds;
  bool negated = false;
  MemberId member = kNone;
  TableId table = kNone;
  sql::Op op = sql::Op::Equal;
  std::vector<Value> values;
  MemberId other = kNone;
  Period period;
  std::vector<Condition> parts;
  std::vector<Measure> measure;  // under its own conditions and period alone

  bool operator==(const Condition&) const;
};

struct Measure {
  enum class Kind {
    Metric,     // member
    Aggregate,  // aggregation of member
    Count,      // the rows of table; with `through`, those that rows of that finer table refer to
    // Of two operands:
    Sum,
    Difference,
    Ratio,
    Growth,  // first / second - 1
    // Of one operand, across the groups:
    Share,    // of the total of all groups, within each time bucket if there are other groups too
    Running,  // total up to each time bucket
    Earlier,  // in the time bucket one `grain` before, even if that lies before the period
    Rank,     // 1 for the highest, within each time bucket if there are other groups too
    Mean,     // the average of those same groups
  };

  Kind kind = Kind::Metric;
  MemberId member = kNone;
  Aggregation aggregation = Aggregation::Sum;
  TableId table = kNone;
  TableId through = kNone;
  Grain grain = Grain::Year;
  std::vector<Measure> operands;

  // Only a leaf, which has no operands, has these.
  std::vector<Condition> conditions;  // beside those of the analysis
  std::optional<Period> period;
  std::map<TableId, MemberId> dates;  // for each table it is anchored on, the date of its period and of time groups

  bool operator==(const Measure&) const = default;
};

struct Group {
  enum class Kind {
    Member,   // member
    Entity,   // the key of table, shown by member
    Time,     // the first day of each grain
    Weekday,  // Monday is 1
    Hour,
    MonthOfYear,
    Periods,  // the first day of each of periods, which do not overlap; rows outside them are left out
  };

  Kind kind = Kind::Member;
  MemberId member = kNone;  // of the kinds from Time on, kNone stands for the dates of each measure
  TableId table = kNone;
  Grain grain = Grain::Month;
  int first_month = 1;  // of years and quarters
  std::vector<Period> periods;

  bool is_temporal() const { return kind >= Kind::Time; }
  bool operator==(const Group&) const = default;
};

// With no measures it lists the distinct groups. Equal analyses give equal results.
struct Analysis {
  struct Threshold {
    std::size_t measure = 0;
    sql::Op op = sql::Op::Greater;
    std::vector<Value> values;
    bool operator==(const Threshold&) const = default;
  };
  struct Order {
    std::size_t column = 0;  // counts the groups, then the measures
    bool descending = false;
    bool operator==(const Order&) const = default;
  };
  // An aggregate of each measure over all groups but the first `kept`. Order then counts only the groups that are left.
  struct Summary {
    Aggregation aggregation = Aggregation::Average;
    std::size_t kept = 0;
    bool operator==(const Summary&) const = default;
  };

  std::vector<Measure> measures;
  std::vector<Group> groups;
  std::vector<Condition> conditions;
  std::vector<Threshold> thresholds;
  std::optional<Summary> summary;
  std::vector<Order> order;           // NULLs come last
  std::optional<std::int64_t> limit;  // a limit of one keeps the rows that tie for first
  std::size_t limit_within = 0;       // the limit holds for each combination of this many leading groups
  std::int64_t skip = 0;              // places that are passed over before the limit: 1 for the second best
  bool empty_groups = false;          // things with no rows to measure are shown too, with zero for what adds up

  bool operator==(const Analysis&) const = default;
};

// Metrics or facts to be computed by another measure (from resolve_measure) in place of their own definition.
using Substitutes = std::map<MemberId, sql::ExprPtr>;

// Columns come out as groups, then measures, named in upper case; rows in a stable order.
// An analysis that is malformed, or that the view cannot answer, is an Error.
Plan plan(const View& view, const Analysis& analysis, const PlanOptions& options = {},
          const Substitutes& substitutes = {});

// In plain words, with periods as dates: "net revenue by region, for order date from 2026-07-01 to 2026-09-30".
std::string restate(const View& view, const Analysis& analysis);
// A name as a restatement says it: ORDER_DATE gives "order date".
std::string spoken(std::string_view name);

// The metrics and aggregated facts that the analysis names, wherever it does.
std::vector<MemberId> measured_members(const Analysis& analysis);
// The filters, dimensions and facts that it groups by, lists or tests.
std::vector<MemberId> other_members(const Analysis& analysis);

struct DatedPeriod {
  MemberId date = kNone;
  Period period;
  auto operator<=>(const DatedPeriod&) const = default;
};

// Every period of the analysis, once for each date that it applies to. Two periods on one date are being compared.
std::vector<DatedPeriod> periods(const Analysis& analysis);

// Only the measure of `member`, as the last column, under the conditions and period that it has in `analysis`, with no
// order, limit or condition on measures. Grouped as before, or in total.
Analysis isolate(const Analysis& analysis, MemberId member, bool keep_groups);

// The measures without operands that make up `measure`.
std::vector<const Measure*> leaves(const Measure& measure);
std::vector<Measure*> leaves(Measure& measure);
// The tables at whose grain a leaf is aggregated.
std::vector<TableId> anchors(const View& view, const Measure& leaf);
// Whether its values for separate rows add up to its value for them all.
bool is_additive(const View& view, const Measure& measure);
// Whether any part of it is read at one date and never added up over time.
bool is_snapshot(const View& view, const Measure& measure);

}  // namespace glossa::semantic
