#include <fmt/ranges.h>

#include <algorithm>

#include "analyst/analysis_json.h"
#include "analyst/json/comparison.h"
#include "analyst/json/shape.h"
#include "analyst/view_text.h"
#include "base/text.h"
#include "reader/lexicon.h"
#include "reader/usual_dates.h"

namespace glossa::analyst {
namespace {

using semantic::Aggregation;
using semantic::Analysis;
using semantic::Condition;
using semantic::Group;
using semantic::kNone;
using semantic::Measure;
using semantic::MemberId;
using semantic::TableId;
using MemberKind = semantic::Member::Kind;

class Reader {
 public:
  Reader(const Json& json, const ViewSource& source)
      : source_(source),
        view_(source.view()),
        profile_(source.vocabulary().lexicon().profile),
        root_(json, Part::Analysis, "analysis"),
        measures_(root_.entries("measures")) {}

  Analysis read() {
    for (const Entry& entry : measures_) {
      if (entry.has("name") && named(entry.text("name")) != &entry) entry.fail("another measure has this name");
      if (entry.has("hidden")) continue;
      result_.measures.push_back(measure(entry));
      shown_.push_back(&entry);
    }
    for (const Entry& entry : root_.entries("group_by")) result_.groups.push_back(group(entry));
    if (result_.measures.empty() && result_.groups.empty())
      root_.fail("it asks for nothing", "give measures, group_by or both");
    result_.conditions = conditions(root_, "where");
    apply_time();
    read_shape(root_, shown_, profile_, result_);
    for (const Entry& entry : measures_) {
      if (entry.has("hidden") && !referred_.contains(&entry))
        entry.fail("it is hidden, and nothing refers to it",
                   "name it in `of` or in a condition's `measure`, or show it");
    }
    semantic::plan(view_, result_);
    return std::move(result_);
  }

 private:
  void count_part() {
    if (++parts_ > kMaxAnalysisParts)
      throw Error(ErrorKind::Limit, fmt::format("the analysis has more than {} parts", kMaxAnalysisParts));
  }

  Field field(const Entry& entry, const std::string& name, MemberKind preferred) const {
    if (name.empty()) entry.fail("it needs a field");
    return entry.here([&] { return find_field(view_, name, preferred); });
  }

  bool is_metric(Field one) const {
    return one.member != kNone && view_.members[one.member].kind == MemberKind::Metric;
  }

  MemberId row_member(const Entry& entry, const std::string& name) const {
    const Field found = field(entry, name, MemberKind::Dimension);
    if (found.member == kNone || is_metric(found)) entry.fail(name + " is not a dimension or a fact");
    return found.member;
  }

  MemberId date(const Entry& entry, const std::string& name) const {
    const MemberId id = row_member(entry, name);
    if (!view_.members[id].type.has_date()) entry.fail(name + " is not a date");
    return id;
  }

  const Entry* named(const std::string& name) const {
    const auto found = std::ranges::find_if(
        measures_, [&](const Entry& entry) { return equals_ignoring_case(entry.text("name"), name); });
    return found == measures_.end() || name.empty() ? nullptr : &*found;
  }

  // An operand, or the measure of a condition.
  Measure referred(const Entry& from, const std::string& name) {
    if (const Entry* entry = named(name); entry != nullptr && entry != &from) {
      referred_.insert(entry);
      return measure(*entry);
    }
    count_part();
    const Field found = field(from, name, MemberKind::Metric);
    if (found.member == kNone) return {.kind = Measure::Kind::Count, .table = found.table};
    if (!is_metric(found)) {
      from.fail(
          name + " is not a metric",
          fmt::format(
              R"(add the measure {{"field": "{}", "function": ..., "name": "x", "hidden": true}}, and write "x" here)",
              name));
    }
    return {.member = found.member};
  }

  Measure leaf(const Entry& entry) const {
    const std::string name = entry.text("field");
    const auto aggregation = meaning_of(kAggregations, entry.text("function"));
    entry.forbid({"of"}, "without a function of other measures, such as ratio: an aggregate takes field");
    const Field found = field(entry, name, aggregation ? MemberKind::Fact : MemberKind::Metric);
    if (found.member == kNone) {
      if (aggregation && aggregation < Aggregation::Count)
        entry.fail("a table can only be counted", "name one of its facts");
      Measure count{.kind = Measure::Kind::Count, .table = found.table};
      if (entry.has("through"))
        count.through =
            field(entry, entry.text("through") + (entry.text("through").ends_with(".*") ? "" : ".*"), MemberKind::Fact)
                .table;
      return count;
    }
    entry.forbid({"through"}, "unless field is a table");
    if (is_metric(found)) {
      if (aggregation)
        entry.fail(name + " is a metric, which is aggregated already",
                   "leave function out; to aggregate it over groups, use summary");
      return {.member = found.member};
    }
    const auto chosen = aggregation ? aggregation : view_.members[found.member].default_aggregation;
    if (!chosen)
      entry.fail(name + " is not a metric", "give it a function such as sum or count_distinct, or list it in group_by");
    return {.kind = Measure::Kind::Aggregate, .member = found.member, .aggregation = *chosen};
  }

  Measure computed(const Entry& entry, Computation how) {
    std::vector<std::string> operands = entry.texts("of");
    if (entry.has("field")) operands.insert(operands.begin(), entry.text("field"));
    const bool unary = how.kind >= Measure::Kind::Share;
    if (operands.size() != (unary ? 1U : 2U))
      entry.fail(
          fmt::format("{} takes {} in `of`, and no field", entry.text("function"), unary ? "one name" : "two names"));
    entry.forbid({"through"}, "unless field is a table");
    Measure result{.kind = how.kind, .grain = how.grain};
    for (const std::string& name : operands) result.operands.push_back(referred(entry, name));
    return result;
  }

  Measure measure(const Entry& entry) {
    count_part();
    if (!open_.insert(&entry).second) entry.fail("it is computed from itself");
    const auto how = meaning_of(kComputations, entry.text("function"));
    Measure result = how ? computed(entry, *how) : leaf(entry);
    for (Measure* one : semantic::leaves(result)) one->conditions.append_range(conditions(entry, "where"));
    narrow_in_time(semantic::leaves(result), entry);
    open_.erase(&entry);
    return result;
  }

  // Gives `date` to each of the leaf's tables that reaches it, unless that has one. Says whether any reaches it.
  bool offer_date(Measure& one, MemberId date) const {
    bool reached = false;
    for (const TableId table : semantic::anchors(view_, one)) {
      if (!profile_.reaches(table, view_.members[date].table)) continue;
      one.dates.emplace(table, date);
      reached = true;
    }
    return reached;
  }

  // The entry's period and dates go to the leaves that lack their own. A table's own date comes before a coarser one's.
  void narrow_in_time(const std::vector<Measure*>& leaves, const Entry& entry) const {
    for (const Entry& period : entry.entries("period")) {
      for (Measure* one : leaves) one->period = one->period.value_or(read_period(period));
    }
    for (const bool own_only : {true, false}) {
      for (const std::string& name : entry.texts("dates")) {
        const MemberId id = date(entry, name);
        bool reached = own_only;
        for (Measure* one : leaves) {
          if (!own_only) {
            reached = offer_date(*one, id) || reached;
          } else if (std::ranges::contains(semantic::anchors(view_, *one), view_.members[id].table)) {
            one->dates.emplace(view_.members[id].table, id);
          }
        }
        if (!reached)
          entry.fail(fmt::format("no measure can go by {}", name),
                     "a date is of the measure's table, or of one that its rows belong to");
      }
    }
  }

  MemberId usual_date(TableId table, MemberId metric) const {
    std::vector<std::string> names;
    const std::vector<MemberId> dates = reader::usual_dates(profile_, table, metric);
    if (dates.size() == 1) return dates[0];
    if (dates.empty())
      root_.fail(fmt::format("the view has no date for {}", table_label(view_, table)),
                 "give the period only to measures that have one, or test a field in where");
    names.reserve(dates.size());
    for (const MemberId id : dates) names.push_back(fmt::format(R"("dates": ["{}"])", member_label(view_, id)));
    root_.fail(fmt::format("it is not clear which date {} go by", table_label(view_, table)),
               "add " + enumerate(names, "or"));
  }

  void settle_dates(Measure& one, bool on_axis) const {
    if (!one.period && !on_axis) return one.dates.clear();
    for (const TableId table : semantic::anchors(view_, one)) {
      if (!one.dates.contains(table))
        one.dates[table] = usual_date(table, one.kind == Measure::Kind::Metric ? one.member : kNone);
    }
  }

  void apply_time() {
    if (result_.measures.empty()) return apply_time_to_list();
    std::vector<Measure*> leaves;
    for (Measure& one : result_.measures) leaves.append_range(semantic::leaves(one));
    narrow_in_time(leaves, root_);
    const bool on_axis = std::ranges::any_of(result_.groups, [](const Group& one) { return one.member == kNone; });
    for (Measure* one : leaves) {
      // Months of the ship date within a period are about the ship date.
      for (const Group& by : result_.groups) {
        if (by.is_temporal() && by.member != kNone && !on_axis) offer_date(*one, by.member);
      }
      settle_dates(*one, on_axis);
    }
  }

  // A list has no measure to carry a period, which is then a condition on its one date.
  void apply_time_to_list() {
    const auto only_date = [&] {
      if (root_.texts("dates").size() != 1)
        root_.fail("with no measures, a period or grain needs a date", "name one in dates");
      return date(root_, root_.texts("dates")[0]);
    };
    for (Group& one : result_.groups) {
      if (one.member == kNone) one.member = only_date();
    }
    for (const Entry& period : root_.entries("period")) {
      result_.conditions.push_back(
          {.kind = Condition::Kind::Within, .member = only_date(), .period = read_period(period)});
    }
  }

  Group time_group(const Entry& entry, std::optional<Bucket> bucket) const {
    Group result{.kind = Group::Kind::Periods};
    if (bucket) result = {.kind = bucket->kind, .grain = bucket->grain};
    if (bucket) entry.forbid({"periods"}, "beside grain");
    if (entry.has("field")) result.member = date(entry, entry.text("field"));
    if (entry.has("first_month")) result.first_month = static_cast<int>(entry.integer("first_month"));
    for (const Entry& one : entry.entries("periods")) {
      const semantic::Period period = read_period(one);
      if (!period.first) one.fail("it needs a first day");
      for (const semantic::Period& other : result.periods) {
        const auto ends_before = [](const auto& a, const auto& b) { return a.last && a.last < b.first; };
        if (!ends_before(period, other) && !ends_before(other, period))
          one.fail("it overlaps another", "use one measure for each period");
      }
      result.periods.push_back(period);
    }
    return result;
  }

  Group group(const Entry& entry) {
    count_part();
    const auto bucket = meaning_of(kBuckets, entry.text("grain"));
    if (bucket || entry.has("periods")) return time_group(entry, bucket);
    const std::string name = entry.text("field");
    if (meaning_of(kBuckets, name) && view_.find_members(upper(name)).empty())
      entry.fail(name + " is a grain, not a field", fmt::format(R"(write {{"grain": "{}"}})", name));
    const Field found = field(entry, name, MemberKind::Dimension);
    if (is_metric(found)) entry.fail(name + " is a metric, which cannot be grouped by", "put it in measures");
    if (found.member != kNone) {
      entry.forbid({"shown_by"}, "unless field is a table");
      return {.member = found.member};
    }
    const MemberId shown =
        entry.has("shown_by") ? row_member(entry, entry.text("shown_by")) : profile_.tables[found.table].shown_by();
    if (shown == kNone) entry.fail(fmt::format("the rows of {} have no name", name), "give a dimension as shown_by");
    return {.kind = Group::Kind::Entity, .member = shown, .table = found.table};
  }

  // A measure that a condition names: it has no period but its own.
  Measure plain_measure(const Entry& entry, const char* key) {
    Measure figure = referred(entry, entry.text(key));
    if (!figure.operands.empty())
      entry.fail(fmt::format("{} must be a metric, an aggregate or a count", key), "test a computed measure in having");
    settle_dates(figure, false);
    return figure;
  }

  Condition compared_with_other(const Entry& entry, MemberId member) {
    entry.forbid({"values"}, "beside other");
    const auto op = meaning_of(kComparisons, entry.text("op"));
    if (!op || op == sql::Op::Between) entry.fail("other is compared with =, <>, <, <=, > or >=");
    Condition result{.kind = Condition::Kind::Compare, .member = member, .op = *op};
    const std::string name = entry.text("other");
    const Field other = named(name) != nullptr ? Field{} : field(entry, name, MemberKind::Dimension);
    if (other.member == kNone || is_metric(other)) {
      result.measure = {plain_measure(entry, "other")};
    } else {
      result.other = other.member;
    }
    // As with values, != keeps the rows for which it is unknown.
    result.negated = entry.text("op") == "!=";
    if (result.negated) result.op = sql::Op::Equal;
    return result;
  }

  Condition related(const Entry& entry, Field subject) {
    entry.forbid({"other"}, "beside measure");
    const Measure figure = plain_measure(entry, "measure");
    const Analysis::Threshold test = read_threshold(entry);
    Condition result{.kind = Condition::Kind::Related,
                     .member = subject.member,
                     .table = subject.table,
                     .op = test.op,
                     .values = test.values,
                     .measure = {figure}};
    if (counts(profile_, figure)) include_zero(result);
    return result;
  }

  Condition test(const Entry& entry) {
    if (entry.has("any")) {
      entry.forbid({"field", "op", "values", "other", "measure"}, "beside any");
      return {.kind = Condition::Kind::AnyOf, .parts = conditions(entry, "any")};
    }
    const std::string name = entry.text("field");
    const Field subject =
        field(entry, name, entry.has("op") || entry.has("values") ? MemberKind::Dimension : MemberKind::Filter);
    if (is_metric(subject))
      entry.fail(name + " is a metric, and where tests rows",
                 "test it in having; or give it as measure, with a table as field");
    if (entry.has("measure")) return related(entry, subject);
    if (subject.member == kNone) {
      if (entry.text("op") != "is_null")
        entry.fail(name + " is a table", "name one of its dimensions, or add a measure to test");
      return {.kind = Condition::Kind::Missing, .table = subject.table};
    }
    return entry.has("other") ? compared_with_other(entry, subject.member)
                              : read_row_test(entry, source_, subject.member);
  }

  std::vector<Condition> conditions(const Entry& holder, const char* key) {
    std::vector<Condition> all;
    for (const Entry& entry : holder.entries(key)) {
      count_part();
      values_ += entry.values().size();
      if (values_ > kMaxConditionValues)
        throw Error(ErrorKind::Limit, fmt::format("the analysis has more than {} values", kMaxConditionValues));
      all.push_back(test(entry));
      all.back().negated = all.back().negated != entry.has("not");
    }
    return all;
  }

  const ViewSource& source_;
  const semantic::View& view_;
  const reader::Profile& profile_;
  const Entry root_;
  const std::vector<Entry> measures_;
  std::vector<const Entry*> shown_;  // one for each measure of result_
  std::set<const Entry*> referred_;
  std::set<const Entry*> open_;  // being read
  std::size_t parts_ = 0;
  std::size_t values_ = 0;
  Analysis result_;
};

}  // namespace

Analysis read_analysis(const Json& json, const ViewSource& source) {
  if (dump(json).size() > kMaxAnalysisBytes)
    throw Error(ErrorKind::Limit, fmt::format("the analysis is longer than {} bytes", kMaxAnalysisBytes));
  return Reader(json, source).read();
}

}  // namespace glossa::analyst
