#include "analyst/audit.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "reader/tokens.h"
#include "sql/tree.h"

namespace glossa::analyst {
namespace {

using reader::Landmark;
using reader::Trait;
using semantic::Aggregation;
using semantic::Condition;
using semantic::kNone;
using semantic::Measure;
using semantic::MemberId;
using semantic::Period;
using semantic::View;

const std::multimap<sql::Op, Trait> kOfOperators = {
    {sql::Op::Greater, Trait::Above},    {sql::Op::GreaterEqual, Trait::Above}, {sql::Op::Between, Trait::Above},
    {sql::Op::Less, Trait::Below},       {sql::Op::LessEqual, Trait::Below},    {sql::Op::Between, Trait::Below},
    {sql::Op::NotEqual, Trait::Negation}};
const std::multimap<Aggregation, Trait> kOfAggregations = {
    {Aggregation::Average, Trait::Average},  {Aggregation::Median, Trait::Average},
    {Aggregation::Maximum, Trait::Largest},  {Aggregation::Maximum, Trait::Ordered},
    {Aggregation::Minimum, Trait::Smallest}, {Aggregation::Minimum, Trait::Ordered}};
const std::multimap<Measure::Kind, Trait> kOfMeasures = {
    {Measure::Kind::Ratio, Trait::Average},     {Measure::Kind::Ratio, Trait::Proportion},
    {Measure::Kind::Share, Trait::Proportion},  {Measure::Kind::Growth, Trait::Change},
    {Measure::Kind::Growth, Trait::Proportion}, {Measure::Kind::Difference, Trait::Change},
    {Measure::Kind::Running, Trait::Running}};

template <class Key>
void add_traits(Footprint& print, const std::multimap<Key, Trait>& table, Key key) {
  for (auto [row, end] = table.equal_range(key); row != end; ++row) print.traits.insert(row->second);
}

void add_measure(Footprint& print, const View& view, const Measure& measure);

void add_condition(Footprint& print, const View& view, const Condition& condition) {
  if (condition.negated || condition.kind == Condition::Kind::Missing) print.traits.insert(Trait::Negation);
  if (condition.table != kNone) print.tables.insert(condition.table);
  if (condition.kind == Condition::Kind::Related && condition.op != sql::Op::Greater &&
      condition.op != sql::Op::GreaterEqual && !condition.values.empty() && as_number(condition.values[0]) <= 1.0) {
    print.traits.insert(Trait::Negation);
  }
  add_traits(print, kOfOperators, condition.op);
  if (condition.negated && !condition.values.empty() && kOfOperators.contains(condition.op))
    print.traits.insert({Trait::Above, Trait::Below});
  if (condition.kind == Condition::Kind::Weekdays) {
    print.traits.insert(Trait::Weekdays);
  } else {
    for (const Value& value : condition.values) print.add(value);
  }
  for (const Condition& part : condition.parts) add_condition(print, view, part);
  for (const Measure& measure : condition.measure) add_measure(print, view, measure);
}

void add_measure(Footprint& print, const View& view, const Measure& measure) {
  if (measure.kind == Measure::Kind::Count) print.tables.insert(measure.table);
  if (measure.kind == Measure::Kind::Aggregate) add_traits(print, kOfAggregations, measure.aggregation);
  if (measure.kind == Measure::Kind::Metric && !semantic::is_additive(view, measure)) {
    print.traits.insert({Trait::Average, Trait::Proportion});
  }
  add_traits(print, kOfMeasures, measure.kind);
  for (const Condition& condition : measure.conditions) add_condition(print, view, condition);
  for (const Measure& operand : measure.operands) add_measure(print, view, operand);
}

// " stem stem ", so that one text can be sought in another by whole words.
std::string stems_of(std::string_view text) {
  return " " + reader::joined(reader::tokenize(text), &reader::Token::stem) + " ";
}

bool is_built_on(const View& view, MemberId whole, MemberId part) {
  const sql::ExprPtr& expr = view.members[whole].expr;
  return whole == part || (expr && sql::contains(*expr, [&](const sql::Expr& node) {
                             return node.kind == sql::Expr::Kind::Slot && node.slot == part;
                           }));
}

class Auditor {
 public:
  Auditor(const Footprint& print, const reader::Survey& survey, const Grounds& grounds)
      : print_(print), marks_(survey.landmarks), leftovers_(survey.leftovers), grounds_(grounds), view_(grounds.view) {
    used_.insert_range(print.fields);
    used_.insert_range(print.labels);
    used_.erase(kNone);
  }

  Audit run() {
    for (const Landmark& mark : marks_) {
      if (mark.firm && !accounts_for(mark)) result_.faults.push_back(omission(mark));
    }
    weigh_parts();
    for (const reader::Leftover& left : leftovers_) {
      if (explains(left)) continue;
      result_.unread.push_back(left.text);
      result_.doubtful |= left.weighty;
      if (left.unknown_term && (guessed_figure_ || (result_.guesses.empty() && !print_.from_sql))) {
        result_.faults.push_back(fmt::format(
            "The view has nothing called \"{}\". Do not leave it out or put something else in its place: decline.",
            left.text));
      }
    }
    result_.doubtful |= !result_.guesses.empty() || print_.from_sql;
    return std::move(result_);
  }

 private:
  static std::string omission(const Landmark& mark) {
    std::string text = fmt::format("The question says \"{}\", and your reply does not account for that", mark.text);
    if (mark.periods.empty()) return text + ".";
    const auto day = [](const std::optional<Date>& end) { return end ? end->iso() : "open"; };
    return text + fmt::format(": from {} to {}.", day(mark.periods[0].first), day(mark.periods[0].last));
  }

  // A period that is under way may end today or with its last day.
  bool same_days(Period asked, const Period& used, bool any_year) const {
    if (any_year && asked.first && used.first) {
      asked = asked.shifted(used.first->parts().year - asked.first->parts().year, Grain::Year);
    }
    const auto end = [&](const Period& period) {
      return period.first > grounds_.today ? period.last
                                           : std::min(period.last.value_or(grounds_.today), grounds_.today);
    };
    return asked.first == used.first && end(asked) == end(used);
  }

  bool has_period(const Period& asked, const Landmark& mark) const {
    const auto names_period = [](const Landmark& other) { return other.firm && !other.periods.empty(); };
    const bool side_by_side =
        std::ranges::count_if(marks_, names_period) > 1 && print_.traits.contains(Trait::OverTime);
    // In "growth from 2024 to 2025" the range stands for its two ends.
    const bool by_ends =
        print_.traits.contains(Trait::Change) && std::ranges::contains(print_.periods, asked.first, &Period::first);
    const auto fits = [&](const Period& used) {
      const bool holds =
          asked.first && asked.last && used.first <= asked.first && used.last.value_or(*asked.last) >= *asked.last;
      return same_days(asked, used, mark.yearless) || (holds && side_by_side) ||
             ((mark.at_end || by_ends) && used.last == asked.last);
    };
    const auto is_end = [&](Date day) {
      return day == asked.first ||
             (!asked.first && asked.last && day.days - asked.last->days <= 1 && day >= asked.last);
    };
    const bool by_year = asked.first && asked.first == asked.first->start_of(Grain::Year) &&
                         print_.numbers.contains(asked.first->parts().year);
    return by_year || std::ranges::any_of(print_.periods, fits) || std::ranges::any_of(print_.days, is_end);
  }

  bool uses_member(MemberId named) const {
    return std::ranges::any_of(used_, [&](MemberId id) {
      return is_built_on(view_, id, named) ||
             (view_.members[id].is_row_level() && print_.figures.contains(id) && is_built_on(view_, named, id));
    });
  }

  bool uses_table(semantic::TableId table) const {
    return print_.tables.contains(table) ||
           std::ranges::any_of(used_, [&](MemberId id) { return view_.members[id].table == table; });
  }

  bool accounts_for(const Landmark& mark) const {
    using std::ranges::any_of;
    // To test a value's dimension for another value is not to account for it.
    const auto has_member = [&](MemberId id) {
      return uses_member(id) && !std::ranges::contains(mark.values, id, &std::pair<MemberId, std::string>::first);
    };
    const auto has_value = [&](const auto& value) {
      const auto filters = [&](MemberId id) {
        return fold(view_.members[id].text).contains("'" + fold(value.second) + "'");
      };
      return print_.values.contains(fold(value.second)) || print_.values.contains(fold(mark.text)) ||
             any_of(used_, filters);
    };
    return any_of(mark.members, has_member) || any_of(mark.values, has_value) ||
           any_of(mark.tables, [&](semantic::TableId id) { return uses_table(id); }) ||
           any_of(mark.numbers, [&](double number) { return print_.numbers.contains(number); }) ||
           any_of(mark.periods, [&](const Period& period) { return has_period(period, mark); }) ||
           any_of(mark.traits, [&](Trait trait) { return print_.from_sql || print_.traits.contains(trait); });
  }

  std::string stems_about(MemberId id) const {
    const semantic::Member& member = view_.members[id];
    return stems_of(fmt::format("{} {} {}", member.wording(), fmt::join(member.synonyms, " "), member.description));
  }

  static bool occurs_in(const reader::Leftover& left, const std::string& stems) {
    return !left.stems.empty() &&
           std::ranges::all_of(left.stems, [&](const std::string& stem) { return stems.contains(" " + stem + " "); });
  }

  bool explains(const reader::Leftover& left) const {
    std::string stems = stems_of(fmt::to_string(fmt::join(print_.values, " ")));
    for (const MemberId id : used_) stems += stems_about(id);
    return occurs_in(left, stems);
  }

  // One part of the reading: borne out by the question, by the turn before, by a definition or a rule; or a guess.
  bool weigh(bool asked, bool earlier, const std::string& name) {
    if (asked) return true;
    result_.builds_on_earlier |= earlier;
    const bool borne_out = earlier || written_.contains(stems_of(name));
    if (!borne_out) result_.guesses.push_back(name);
    return borne_out;
  }

  bool is_asked(MemberId id) const {
    const auto names = [&](const Landmark& mark) {
      const bool counts = mark.members.contains(id) && mark.tables.contains(view_.members[id].table);
      return counts || (mark.plainly != kNone && is_built_on(view_, id, mark.plainly));
    };
    const auto describes = [&](const reader::Leftover& left) {
      return left.weighty && occurs_in(left, stems_about(id));
    };
    return std::ranges::any_of(marks_, names) || std::ranges::any_of(leftovers_, describes);
  }

  bool any_mark(const std::function<bool(const Landmark&)>& test) const { return std::ranges::any_of(marks_, test); }

  void weigh_parts() {
    const Footprint& earlier = grounds_.earlier;
    const auto name = [&](MemberId id) { return semantic::spoken(view_.members[id].wording()); };
    for (const MemberId id : print_.figures)
      guessed_figure_ |= !weigh(is_asked(id), earlier.figures.contains(id), name(id));
    for (const MemberId id : print_.fields)
      weigh(view_.members[id].is_time || is_asked(id), earlier.fields.contains(id), name(id));
    for (const semantic::TableId id : print_.tables) {
      const bool asked = any_mark([&](const Landmark& mark) { return mark.tables.contains(id); });
      const bool borne_out = weigh(asked, earlier.tables.contains(id), semantic::spoken(view_.tables[id].wording()));
      guessed_figure_ |= !borne_out && print_.figures.empty();
    }
    for (const std::string& value : print_.values) {
      const auto is_it = [&](const auto& named) { return fold(named.second) == value; };
      const bool asked = any_mark([&](const Landmark& mark) { return std::ranges::any_of(mark.values, is_it); });
      weigh(asked || question_.contains(stems_of(value)), earlier.values.contains(value), value);
    }
    for (const double number : print_.numbers) {
      const bool asked = any_mark([&](const Landmark& mark) { return std::ranges::contains(mark.numbers, number); });
      weigh(asked || number == 0 || number == 1, earlier.numbers.contains(number), to_text(number));
    }
    const bool dated = any_mark([](const Landmark& mark) { return !mark.periods.empty(); });
    for (const Period& period : print_.periods) weigh_by_rule(dated, earlier.periods.contains(period), "a period");
    for (const auto& [trait, words] : {std::pair{Trait::Negation, "a negation"}, {Trait::OverTime, "groups by time"}}) {
      const bool asked = any_mark([&](const Landmark& mark) { return mark.traits.contains(trait); });
      if (print_.traits.contains(trait)) weigh_by_rule(asked, earlier.traits.contains(trait), words);
    }
  }

  // No words tell whether a rule asks for such a part, so any rule may.
  void weigh_by_rule(bool asked, bool earlier, const std::string& name) {
    weigh(asked || (!earlier && !trim(view_.sql_instructions).empty()), earlier, name);
  }

  const Footprint& print_;
  const std::vector<Landmark>& marks_;
  const std::vector<reader::Leftover>& leftovers_;
  const Grounds& grounds_;
  const View& view_;
  std::string question_ = stems_of(grounds_.question);
  std::string written_ =
      stems_of(grounds_.definitions + "\n" + view_.sql_instructions + "\n" + view_.question_instructions);
  std::set<MemberId> used_ = print_.figures;
  bool guessed_figure_ = false;
  Audit result_;
};

}  // namespace

void Footprint::add(const Value& value) {
  const std::string text = to_text(value);
  if (const auto number = as_number(value)) {
    numbers.insert(*number);
  } else if (const auto moment = Timestamp::parse(text)) {
    days.insert(moment->date());
  } else if (std::holds_alternative<std::string>(value)) {
    values.insert(fold(text));
  }
}

void Footprint::add(const View& view, const semantic::Analysis& analysis) {
  figures.insert_range(semantic::measured_members(analysis));
  std::vector<MemberId> others = semantic::other_members(analysis);
  for (const semantic::Group& group : analysis.groups) {
    if (group.kind == semantic::Group::Kind::Weekday) traits.insert(Trait::Weekdays);
    if (group.is_temporal()) traits.insert(Trait::OverTime);
    if (group.kind != semantic::Group::Kind::Entity) continue;
    tables.insert(group.table);
    labels.insert(group.member);
    std::erase(others, group.member);
  }
  fields.insert_range(others);
  for (const semantic::DatedPeriod& dated : semantic::periods(analysis)) periods.insert(dated.period);
  for (const Measure& measure : analysis.measures) add_measure(*this, view, measure);
  for (const Condition& condition : analysis.conditions) add_condition(*this, view, condition);
  for (const semantic::Analysis::Threshold& threshold : analysis.thresholds) {
    add_traits(*this, kOfOperators, threshold.op);
    for (const Value& value : threshold.values) add(value);
  }
  if (analysis.summary) add_traits(*this, kOfAggregations, analysis.summary->aggregation);
  if (analysis.limit) numbers.insert(static_cast<double>(*analysis.limit));
  for (const semantic::Analysis::Order& order : analysis.order) {
    if (order.column < analysis.limit_within) continue;
    traits.insert({Trait::Ordered, order.descending ? Trait::Largest : Trait::Smallest});
    break;
  }
}

Audit audit(const Footprint& footprint, const reader::Survey& survey, const Grounds& grounds) {
  return Auditor(footprint, survey, grounds).run();
}

}  // namespace glossa::analyst
