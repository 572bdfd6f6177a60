// An Analysis in plain words.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "semantic/analysis/lowering.h"

namespace glossa::semantic {
namespace {

constexpr std::array kGrains{"day", "week", "month", "quarter", "year"};
constexpr std::array kWeekdays{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};

std::string grain_name(Grain grain) { return kGrains[static_cast<std::size_t>(grain)]; }

template <class Item, class Say>
std::vector<std::string> each(const std::vector<Item>& items, Say say) {
  std::vector<std::string> said;
  said.reserve(items.size());
  for (const Item& item : items) said.push_back(say(item));
  return said;
}

std::string say_value(const Value& value) {
  return std::holds_alternative<std::string>(value) ? '"' + to_text(value) + '"' : to_text(value);
}

std::string say_period(const Period& period) {
  if (period.first && period.first == period.last) return "on " + period.first->iso();
  if (period.first && period.last) return fmt::format("from {} to {}", period.first->iso(), period.last->iso());
  if (period.first) return "since " + period.first->iso();
  return period.last ? "through " + period.last->iso() : "at any time";
}

std::string say_comparison(sql::Op op, const std::vector<std::string>& operands) {
  static const std::map<sql::Op, const char*> kWords{
      {sql::Op::Equal, "exactly"},     {sql::Op::NotEqual, "other than"}, {sql::Op::Less, "less than"},
      {sql::Op::LessEqual, "at most"}, {sql::Op::Greater, "more than"},   {sql::Op::GreaterEqual, "at least"},
      {sql::Op::Between, "between"}};
  return fmt::format("{} {}", kWords.contains(op) ? kWords.at(op) : "compared with", enumerate(operands));
}

struct Restater {
  const View& view;

  std::string table(TableId id) const { return spoken(view.tables[id].wording()); }

  // With its table, where the name alone could be another member's.
  std::string member(MemberId id) const {
    const Member& one = view.members[id];
    const bool shared =
        one.table != kNone && std::ranges::any_of(view.find_members(one.name), [&](MemberId other) {
          const TableId at = view.members[other].table;
          return other != id && at != kNone && std::ranges::any_of(view.relationships, [&](const Relationship& link) {
                   return link.from == at || link.to == at;
                 });
        });
    return shared ? fmt::format("{} of {}", spoken(one.wording()), table(one.table)) : spoken(one.wording());
  }

  std::string subject(const Condition& test) const {
    return test.member == kNone ? table(test.table) : member(test.member);
  }

  std::string related(const Condition& test) const {
    const Measure& inner = test.measure.front();
    const bool exists = test.op == sql::Op::GreaterEqual && as_number(test.values.front()) == 1.0 &&
                        inner.kind == Measure::Kind::Count && inner.through == kNone;
    const std::string what =
        exists ? table(inner.table)
               : fmt::format("{} of {}", measure(inner, false), say_comparison(test.op, each(test.values, say_value)));
    const char* verb = test.negated ? (exists ? "have no" : "do not have") : "have";
    return fmt::format("{} {} {}{}", subject(test), verb, what, scope(inner));
  }

  std::vector<std::string> compared_with(const Condition& test) const {
    if (test.other != kNone) return {member(test.other)};
    if (!test.measure.empty()) return {"the overall " + measure(test.measure[0], true)};
    return each(test.values, say_value);
  }

  std::string condition(const Condition& test) const {
    const char* is = test.negated ? "is not" : "is";
    const std::vector<std::string> values = each(test.values, say_value);
    const auto pattern = [&](const char* yes, const char* no) {
      return fmt::format("{} {} {}", subject(test), test.negated ? no : yes, enumerate(values));
    };
    switch (test.kind) {
      case Condition::Kind::Holds:
        return fmt::format("{} is {}", subject(test), !test.negated);
      case Condition::Kind::OneOf:
        return fmt::format("{} {} {}", subject(test), is, enumerate(values, "or"));
      case Condition::Kind::Compare:
        return fmt::format("{} {} {}", subject(test), is, say_comparison(test.op, compared_with(test)));
      case Condition::Kind::Missing:
        return fmt::format("{} {} missing", subject(test), is);
      case Condition::Kind::Contains:
        return pattern("contains", "does not contain");
      case Condition::Kind::StartsWith:
        return pattern("starts with", "does not start with");
      case Condition::Kind::EndsWith:
        return pattern("ends with", "does not end with");
      case Condition::Kind::Within:
        return fmt::format("{} {} {}", subject(test), is, say_period(test.period));
      case Condition::Kind::Weekdays: {
        const auto day = [](const Value& v) { return kWeekdays[std::clamp(int(as_number(v).value_or(1)), 1, 7) - 1]; };
        return fmt::format("{} {} on {}", subject(test), is, enumerate(each(test.values, day), "or"));
      }
      case Condition::Kind::Related:
        return related(test);
      case Condition::Kind::AnyOf:
        break;
    }
    return fmt::format("{}({})", test.negated ? "not " : "", conditions(test.parts, " or "));
  }

  std::string conditions(const std::vector<Condition>& tests, const char* separator = " and ") const {
    return fmt::format("{}", fmt::join(each(tests, [&](const Condition& test) { return condition(test); }), separator));
  }

  std::string dates(const std::vector<const Measure*>& of) const {
    std::vector<std::string> names;
    for (const Measure* leaf : of) {
      for (const auto& [anchor, date] : leaf->dates) {
        if (!std::ranges::contains(names, member(date))) names.push_back(member(date));
      }
    }
    return enumerate(names);
  }

  // What narrows one leaf alone, in brackets.
  std::string scope(const Measure& leaf, bool with_period = true) const {
    std::vector<std::string> parts;
    if (!leaf.conditions.empty()) parts.push_back("where " + conditions(leaf.conditions));
    if (leaf.period && with_period) parts.push_back(fmt::format("for {} {}", dates({&leaf}), say_period(*leaf.period)));
    return parts.empty() ? "" : fmt::format(" ({})", fmt::join(parts, ", "));
  }

  std::string measure(const Measure& one, bool scoped, bool with_period = true) const {
    const auto operand = [&](std::size_t at) {
      const std::string said = measure(one.operands[at], scoped, with_period);
      // Sums and differences are read from left to right; any other nesting takes brackets.
      const auto adds = [](const Measure& m) {
        return m.kind == Measure::Kind::Sum || m.kind == Measure::Kind::Difference;
      };
      const bool in_order = at == 0 && adds(one) && adds(one.operands[at]);
      return one.operands[at].operands.size() == 2 && !in_order ? "(" + said + ")" : said;
    };
    const std::string narrowed = scoped ? scope(one, with_period) : "";
    switch (one.kind) {
      case Measure::Kind::Metric:
        return member(one.member) + narrowed;
      case Measure::Kind::Aggregate:
        return fmt::format("{} {}{}", spoken(one.aggregation), member(one.member), narrowed);
      case Measure::Kind::Count:
        return fmt::format("number of {}{}{}", table(one.table),
                           one.through == kNone ? "" : " with " + table(one.through), narrowed);
      case Measure::Kind::Sum:
        return fmt::format("{} plus {}", operand(0), operand(1));
      case Measure::Kind::Difference:
        return fmt::format("{} minus {}", operand(0), operand(1));
      case Measure::Kind::Ratio:
        return fmt::format("{} divided by {}", operand(0), operand(1));
      case Measure::Kind::Growth:
        return fmt::format("growth of {} over {}", operand(0), operand(1));
      case Measure::Kind::Share:
        return "share of " + operand(0);
      case Measure::Kind::Running:
        return "running total of " + operand(0);
      case Measure::Kind::Rank:
        return "rank by " + operand(0);
      case Measure::Kind::Mean:
        return "the groups' average " + operand(0);
      case Measure::Kind::Earlier:
        break;
    }
    return fmt::format("{} a {} earlier", operand(0), grain_name(one.grain));
  }

  std::string group(const Group& one, const std::string& axis) const {
    if (!one.is_temporal()) return member(one.member);
    const std::string date = one.member == kNone ? axis : member(one.member);
    if (one.kind == Group::Kind::Periods)
      return fmt::format("{} {}", date, fmt::join(each(one.periods, say_period), " versus "));
    return date.empty() ? heading(view, one) : fmt::format("{} of {}", heading(view, one), date);
  }

  // A comparison says each operand once, however often it is used.
  std::string figures(const Analysis& analysis, bool with_period) const {
    std::vector<std::string> said;
    for (const Measure& one : analysis.measures) {
      const bool repeats = one.operands.size() == 2 && std::ranges::all_of(one.operands, [&](const Measure& operand) {
                             return std::ranges::contains(analysis.measures, operand);
                           });
      said.push_back(repeats && analysis.measures.size() > 2 ? "their " + std::string(relation(one.kind))
                                                             : measure(one, true, with_period));
    }
    return enumerate(said);
  }

  static const char* relation(Measure::Kind kind) {
    constexpr std::array kNames{"sum", "difference", "ratio", "relative change"};
    return kNames[static_cast<std::size_t>(kind) - static_cast<std::size_t>(Measure::Kind::Sum)];
  }

  std::string shape(const Analysis& analysis, const std::vector<std::string>& groups) const {
    const std::size_t shown = analysis.summary ? analysis.summary->kept : groups.size();
    const auto key = [&](const Analysis::Order& order) {
      return order.column < shown ? groups[order.column] : measure(analysis.measures[order.column - shown], false);
    };
    std::string text;
    for (const Analysis::Threshold& threshold : analysis.thresholds) {
      text += fmt::format(", where {} is {}", measure(analysis.measures[threshold.measure], false),
                          say_comparison(threshold.op, each(threshold.values, say_value)));
    }
    if (analysis.limit && analysis.skip > 0) {
      const std::int64_t first = analysis.skip + 1;
      const std::int64_t last = analysis.skip + *analysis.limit;
      text += fmt::format(", {} from the {} by {}",
                          first == last ? fmt::format("place {}", first) : fmt::format("places {} to {}", first, last),
                          analysis.order[0].descending ? "top" : "bottom", key(analysis.order[0]));
    } else if (analysis.limit && !analysis.order.empty()) {
      text += fmt::format(", {} {} by {}", analysis.order[0].descending ? "top" : "bottom", *analysis.limit,
                          key(analysis.order[0]));

    } else if (analysis.limit) {
      text += fmt::format(", the first {}", *analysis.limit);
    } else if (!analysis.order.empty()) {
      const auto sorted = [&](const auto& order) {
        return key(order) + (order.descending ? " descending" : " ascending");
      };
      text += ", sorted by " + enumerate(each(analysis.order, sorted));
    }
    if (analysis.limit_within > 0) {
      text += " for each " + enumerate({groups.begin(), groups.begin() + std::ptrdiff_t(analysis.limit_within)});
    }
    return text;
  }
};

}  // namespace

std::string spoken(std::string_view name) {
  std::string words = lower(name);
  std::ranges::replace_if(words, [](char c) { return c == '_' || c == '-'; }, ' ');
  return words;
}

std::string_view spoken(Aggregation aggregation) {
  constexpr std::array kWords{"total", "average", "median", "minimum", "maximum", "count of", "number of distinct"};
  return kWords[static_cast<std::size_t>(aggregation)];
}

std::string heading(const View& view, const Measure& measure) {
  if (measure.kind == Measure::Kind::Metric) return spoken(view.members[measure.member].wording());
  if (measure.kind == Measure::Kind::Aggregate) {
    return fmt::format("{} {}", spoken(measure.aggregation), spoken(view.members[measure.member].wording()));
  }
  if (measure.kind == Measure::Kind::Count) return "number of " + spoken(view.tables[measure.table].wording());
  constexpr std::array kSuffixes{"sum",           "difference", "ratio", "growth", "share",
                                 "running total", "before",     "rank",  "average"};
  const auto at = static_cast<std::size_t>(measure.kind) - static_cast<std::size_t>(Measure::Kind::Sum);
  return fmt::format("{} {}", heading(view, measure.operands[0]), kSuffixes[at]);
}

std::string heading(const View& view, const Group& group) {
  if (!group.is_temporal()) return spoken(view.members[group.member].wording());
  if (group.kind == Group::Kind::Time) return (group.first_month == 1 ? "" : "fiscal ") + grain_name(group.grain);
  constexpr std::array kParts{"day of week", "hour of day", "month of year", "period"};
  return kParts[static_cast<std::size_t>(group.kind) - static_cast<std::size_t>(Group::Kind::Weekday)];
}

std::string restate(const View& view, const Analysis& analysis) {
  validate(view, analysis);
  const Restater say{view};
  std::vector<const Measure*> all;
  for (const Measure& measure : analysis.measures) {
    for (const Measure* leaf : leaves(measure)) all.push_back(leaf);
  }
  const bool one_period = !all.empty() && all[0]->period &&
                          std::ranges::all_of(all, [&](const Measure* leaf) { return leaf->period == all[0]->period; });
  const std::string axis = say.dates(all);
  const auto groups =
      each(analysis.groups, [&](const Group& group) { return say.group(group, one_period ? "" : axis); });

  std::string text = all.empty() ? "list of " + enumerate(groups) : say.figures(analysis, !one_period);
  std::vector<std::string> shown = all.empty() ? std::vector<std::string>{} : groups;
  if (analysis.summary) {
    const auto split = groups.begin() + static_cast<std::ptrdiff_t>(analysis.summary->kept);
    text = fmt::format("{} {} per {}", spoken(analysis.summary->aggregation), text, enumerate({split, groups.end()}));
    shown.assign(groups.begin(), split);
  }
  if (!shown.empty()) text += " by " + enumerate(shown);
  if (analysis.empty_groups) text += ", including those with none";
  if (!analysis.conditions.empty()) text += ", where " + say.conditions(analysis.conditions);
  if (one_period) text += fmt::format(", for {} {}", axis, say_period(*all[0]->period));
  return text + say.shape(analysis, groups);
}

}  // namespace glossa::semantic
