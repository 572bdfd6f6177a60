#include "analyst/json/comparison.h"

#include <fmt/format.h>

#include <algorithm>

#include "analyst/view_text.h"
#include "base/text.h"

namespace glossa::analyst {
namespace {

using semantic::Condition;
using semantic::MemberId;
using semantic::Period;
using sql::Op;
using Kind = Condition::Kind;

Period days(const Entry& entry, const std::string& text) {
  if (const auto period = days_of(text)) return *period;
  entry.fail(fmt::format("{:?} is not a date", text),
             "write YYYY-MM-DD, YYYY-MM or YYYY, and work out relative dates from today's");
}

Period in_order(const Entry& entry, Period period) {
  if (period.first && period.last && *period.last < *period.first) entry.fail("the period ends before it starts");
  return period;
}

void require_count(const Entry& entry, std::size_t given, std::size_t wanted) {
  if (given != wanted)
    entry.fail(fmt::format("op {:?} takes {} in values", entry.text("op"), wanted == 2 ? "two items" : "one item"));
}

Value typed(const Entry& entry, const Value& value, const Type& type) {
  const std::string text = to_text(value);
  if (type.is_number()) {
    if (const auto number = number_in(text)) return *number;
    entry.fail(fmt::format("{} is a number, and {:?} is not", entry.text("field"), text));
  }
  if (type.kind == Type::Kind::Boolean) {
    if (lower(text) == "true" || lower(text) == "false") return lower(text) == "true";
    entry.fail(fmt::format("{} is true or false, not {:?}", entry.text("field"), text));
  }
  if (!type.has_date()) return value;
  if (const auto moment = Timestamp::parse(text)) return *moment;
  return *days(entry, text).first;
}

// A day holds all of its moments, so that "<= 2026-03-31" takes in a timestamp of that evening.
Condition test_days(const Entry& entry, MemberId date, Op op, const std::vector<Value>& values) {
  const auto within = [&](Period period) { return Condition{.kind = Kind::Within, .member = date, .period = period}; };
  const Period own = days(entry, to_text(values[0]));
  switch (op) {
    case Op::Less:
      return within({.last = own.first->plus(-1, Grain::Day)});
    case Op::LessEqual:
      return within({.last = own.last});
    case Op::Greater:
      return within({.first = own.last->plus(1, Grain::Day)});
    case Op::GreaterEqual:
      return within({.first = own.first});
    case Op::Between:
      return within(in_order(entry, {own.first, days(entry, to_text(values[1])).last}));
    case Op::NotEqual:
      return {.kind = Kind::AnyOf,
              .parts = {test_days(entry, date, Op::Less, values), test_days(entry, date, Op::Greater, values)}};
    default:
      break;
  }
  Condition any{.kind = Kind::AnyOf};
  for (const Value& value : values) any.parts.push_back(within(days(entry, to_text(value))));
  return values.size() == 1 ? any.parts[0] : any;
}

Condition compare(const Entry& entry, const ViewSource& source, MemberId member, Op op) {
  const Type& type = source.view().members[member].type;
  const std::vector<Value> values = entry.values();
  if (op != Op::Equal) require_count(entry, values.size(), op == Op::Between ? 2 : 1);
  if (type.has_date() &&
      std::ranges::all_of(values, [](const Value& value) { return days_of(to_text(value)).has_value(); })) {
    return test_days(entry, member, op, values);
  }
  Condition test{.kind = op == Op::Equal ? Kind::OneOf : Kind::Compare, .member = member, .op = op};
  if (type.kind == Type::Kind::Text && (op == Op::Equal || op == Op::NotEqual)) {
    test.values = entry.here([&] { return spellings(source, member, values); });
  } else {
    for (const Value& value : values) test.values.push_back(typed(entry, value, type));
  }
  return test;
}

Value weekday(const Entry& entry, const Value& value) {
  constexpr std::array kDays{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
  const std::string text = lower(to_text(value));
  for (std::int64_t day = 1; day <= std::ssize(kDays); ++day) {
    if (text == kDays[day - 1] || text == std::to_string(day)) return day;
  }
  entry.fail(fmt::format("{:?} is not a weekday", text), "Monday is 1 and Sunday is 7");
}

}  // namespace

Condition read_row_test(const Entry& entry, const ViewSource& source, MemberId member) {
  const semantic::Member& tested = source.view().members[member];
  const std::string op = entry.has("op") || !entry.has("values") ? entry.text("op") : "=";
  const std::optional<Kind> kind = meaning_of(kTests, op);
  if (op.empty()) {
    if (tested.type.kind == Type::Kind::Boolean || tested.kind == semantic::Member::Kind::Filter)
      return {.member = member};
    entry.fail(member_label(source.view(), member) + " is not a filter or a boolean, so it needs op and values");
  }
  if (kind == Kind::Missing) {
    entry.forbid({"values"}, R"(with is_null; its opposite is "not": true)");
    return {.kind = Kind::Missing, .member = member};
  }
  if (!entry.has("values")) entry.fail(fmt::format("op {:?} needs values", op));
  if (!kind || kind == Kind::OneOf) {
    Condition test = compare(entry, source, member, kind || op == "!=" ? Op::Equal : *meaning_of(kComparisons, op));
    test.negated = op == "!=";
    return test;
  }
  if (kind == Kind::Weekdays) {
    if (!tested.type.has_date()) entry.fail("weekday needs a date as field");
    Condition test{.kind = Kind::Weekdays, .member = member};
    for (const Value& value : entry.values()) test.values.push_back(weekday(entry, value));
    return test;
  }
  Condition any{.kind = Kind::AnyOf};
  for (const Value& value : entry.values())
    any.parts.push_back({.kind = *kind, .member = member, .values = {to_text(value)}});
  return any.parts.size() == 1 ? any.parts[0] : any;
}

semantic::Analysis::Threshold read_threshold(const Entry& entry) {
  const std::optional<Op> op = meaning_of(kComparisons, entry.text("op"));
  if (!op) entry.fail("a test of a measure needs a comparison as op", "it is one of =, !=, <, <=, >, >= and between");
  semantic::Analysis::Threshold test{.op = *op};
  for (const Value& value : entry.values()) {
    const std::string text = to_text(value);
    std::optional<Value> read = number_in(text);
    if (!read) read = Date::parse(text);
    if (!read) read = Timestamp::parse(text);
    if (!read)
      entry.fail(fmt::format("{:?} is not a number or a date", text),
                 "to compare two measures, test their difference or ratio");
    test.values.push_back(*read);
  }
  require_count(entry, test.values.size(), op == Op::Between ? 2 : 1);
  return test;
}

Period read_period(const Entry& entry) {
  Period period;
  if (entry.has("from")) period.first = days(entry, entry.text("from")).first;
  if (entry.has("to")) period.last = days(entry, entry.text("to")).last;
  return in_order(entry, period);
}

bool passes_zero(const semantic::Analysis::Threshold& test) {
  const double bound = as_number(test.values[0]).value_or(1);
  if (bound == 0) return test.op != Op::NotEqual && test.op != Op::Less && test.op != Op::Greater;
  if (test.op == Op::Between) return bound < 0 && as_number(test.values[1]) >= 0.0;
  return test.op == Op::NotEqual ||
         (test.op != Op::Equal && (bound > 0) == (test.op == Op::Less || test.op == Op::LessEqual));
}

void include_zero(Condition& related) {
  static const std::map<Op, Op> kOpposites = {{Op::Equal, Op::Greater},     {Op::NotEqual, Op::Equal},
                                              {Op::Less, Op::GreaterEqual}, {Op::LessEqual, Op::Greater},
                                              {Op::Greater, Op::LessEqual}, {Op::GreaterEqual, Op::Less},
                                              {Op::Between, Op::Greater}};
  if (passes_zero({.op = related.op, .values = related.values})) {
    related.negated = !related.negated;
    related.op = kOpposites.at(related.op);
    related.values = {Value(related.values.back())};
  }
  // This is the form that is restated as "have orders".
  if (related.op == Op::Greater && as_number(related.values[0]) == 0.0) {
    related.op = Op::GreaterEqual;
    related.values = {std::int64_t{1}};
  }
}

}  // namespace glossa::analyst
