// Amounts, members and conditions.

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "reader/builders.h"
#include "reader/english.h"

namespace glossa::reader {
namespace {

using semantic::Condition;
using semantic::Measure;
using sql::Op;

const semantic::Member& member_of(const Match& match, MemberId id) { return match.context.view().members[id]; }

Op op_named(std::string_view sign) {
  static const std::map<std::string_view, Op> kOps{
      {">", Op::Greater}, {">=", Op::GreaterEqual}, {"<", Op::Less}, {"<=", Op::LessEqual}, {"=", Op::Equal}};
  return kOps.at(sign);
}

bool first(const Match&, Phrase&) { return true; }

bool scale(const Match& match, Phrase& made) {
  made.quantity.numbers[0] *= match[1].quantity.numbers[0];
  return std::abs(made.quantity.numbers[0]) < 1e15;
}

// "Taller than" is a comparison, and says of what.
void take_quality(const Phrase& quality, Phrase& made) {
  made.quantity.op = op_named(quality.sense.substr(0, 1));
  made.quantity.about = quality.sense.substr(1);
}

bool than_average(const Match& match, Phrase& made) {
  if (match[0].is("Quality")) {
    take_quality(match[0], made);
  } else {
    made.quantity.op = op_named(match[0].sense);
  }
  made.sense = match.argument;
  return made.quantity.op != Op::Equal;
}

// "The average price of all books".
bool of_average(const Match& match, Phrase& made) {
  if (match.argument == "all") made.sense = "all";
  if (match[1].verb) return false;
  if (match[1].is("Entity")) return std::exchange(made.table, match[1].table) == kNone;
  const bool first = made.member == kNone && made.table == kNone && match[1].member != kNone;
  const MemberProfile& known = match.context.profile().members[std::max(match[1].member, 0)];
  made.member = known.fact == kNone ? match[1].member : known.fact;
  return first;
}

bool in_unit(const Match& match, Phrase&) { return match[0].is("Measurement") || match[0].plural; }

// "Canada (CA)".
bool glossed(const Match& match, Phrase& made) {
  return made.member == match[1].member && made.condition == match[1].condition;
}

// Gathers a number, its unit and its comparison from whichever parts hold them.
bool quantity(const Match& match, Phrase& made) {
  made.quantity = match.find({"Number", "Amount", "Comparison"})->quantity;
  if (const Phrase* unit = match.find({"Money", "Percent", "Lapse", "Measurement"})) {
    made.quantity.kind = unit->category;
    made.quantity.unit = unit->sense;
  }
  if (const Phrase* sign = match.find({"Compare", "OrMore", "Aged"})) made.quantity.op = op_named(sign->sense);
  if (match[0].is("Quality")) take_quality(match[0], made);
  // "Over 2025" is a period sooner than an amount.
  if (match[0].is("Compare") && made.quantity.kind.empty() && match.context.tokens[match[1].begin].year) {
    made.cost += 4;
    if (match[0].begin > 0 && match.context.tokens[match[0].begin - 1].year) return false;
  }
  return true;
}

// "A negative balance".
bool sign(const Match&, Phrase& made) {
  made.quantity = {.op = op_named(std::exchange(made.sense, "sign")), .numbers = {0}};
  return true;
}

bool several(const Match&, Phrase& made) {
  made.quantity = {.op = Op::Greater, .numbers = {1}};
  return true;
}

bool one_unit(const Match& match, Phrase& made) {
  made.quantity = {.numbers = {1}, .kind = match[0].category, .unit = match[0].sense};
  return true;
}

bool times(const Match& match, Phrase& made) {
  quantity(match, made);
  made.sense = "times";
  return made.quantity.kind.empty();
}

// "Weighing under 5 kg": the unit says as much as the verb.
bool measured(const Match&, Phrase& made) { return made.quantity.kind == "Measurement"; }

// "Lakes or reservoirs", where both are names of one table.
bool same_things(const Match& match, Phrase& made) {
  const Lexicon& lexicon = match.context.lexicon;
  const auto is_value = [&](const Phrase* part) {
    return lexicon.values.contains(match.context.tokens[part->begin].singular);
  };
  return made.table == match[1].table && !made.verb && !match[1].verb && std::ranges::none_of(match.parts, is_value);
}

bool things(const Match&, Phrase& made) { return !std::exchange(made.plural, true) && !made.verb; }

bool between(const Match& match, Phrase& made) {
  const Quantity& high = match[1].quantity;
  const bool years = match.context.tokens[match[0].begin].year && match.context.tokens[match[1].begin].year;
  if (years) made.cost += 8;
  if (made.quantity.kind.empty())
    made.quantity = {.numbers = made.quantity.numbers, .kind = high.kind, .unit = high.unit};
  made.quantity.op = Op::Between;
  made.quantity.numbers.push_back(high.numbers[0]);
  // "5 to 10k" leaves the scale of its first number open.
  const bool half_scaled = match.context.tokens[match[1].end - 1].kind == Token::Kind::Word &&
                           high.numbers[0] >= 1000 && made.quantity.numbers[0] < 1000;
  return made.quantity.numbers[0] <= high.numbers[0] && !half_scaled &&
         (high.kind.empty() || high.unit == made.quantity.unit);
}

// "Customer country". A dimension may lie on a table that the owner refers to.
bool owned(const Match& match, Phrase& made) {
  const Phrase& owner = *match.find({"Entity"});
  const Phrase& field = *match.find({"Dim", "Fact", "DateField"});
  made.member = field.member;
  // "The city of the customers who..." goes on about the customers.
  made.table = field.is("Dim") && owner.begin > field.begin && owner.plural ? owner.table : kNone;
  made.plural = field.plural;
  made.verb = false;
  const Profile& profile = match.context.profile();
  const TableId at = profile.table_of(field.member);
  const bool leads = owner.end == field.begin;
  if (owner.verb || field.verb || (owner.plural && leads && field.is("Dim") && at != owner.table)) return false;
  if (at == owner.table) return !(owner.plural && leads && field.is("Fact") && field.plural);
  made.cost += 3;
  // The "type" of an episode is not its show's type.
  made.doubtful = made.doubtful ||
                  (field.shortened && English::get().listed("classifier", match.context.tokens[field.end - 1].stem));
  return field.is("Dim") && profile.tables[owner.table].lasting && profile.reaches(owner.table, at);
}

bool named(const Match& match, Phrase& made) {
  return member_of(match, made.member).type.kind == Type::Kind::Text &&
         !match.context.profile().named(made.member, "key");
}

// "Soil type", where the view has a soil that many rows share.
bool sort_of(const Match& match, Phrase& made) {
  const Profile& profile = match.context.profile();
  const TableId table = profile.table_of(made.member);
  const std::string& noun = match.context.tokens[match[0].end - 1].stem;
  const auto is_table = [&](const TableProfile& each) { return each.nouns.contains(noun); };
  return named(match, made) && profile.members[made.member].shared && !made.shortened &&
         profile.tables[table].label != made.member && std::ranges::none_of(profile.tables, is_table);
}

bool count(const Match& match, Phrase& made) {
  made.measure = match[0].is("Entity")
                     ? Measure{.kind = Measure::Kind::Count, .table = made.table}
                     : match.context.profile().aggregate(semantic::Aggregation::CountDistinct, made.member);
  made.table = kNone;
  return !made.verb && !counts_as(match.context.tokens, match[0].end + 1);
}

// "Complaint numbers by reason" counts them.
bool count_by(const Match& match, Phrase& made) {
  const Tokens& tokens = match.context.tokens;
  const Profile& profile = match.context.profile();
  const TableId table = made.is("Dim") ? profile.table_of(made.member) : made.table;
  made.measure = {.kind = Measure::Kind::Count, .table = table};
  made.table = kNone;
  return !made.verb && tokens[made.end - 1].text == "numbers" && made.end > made.begin + 1 &&
         made.end < tokens.size() && English::get().listed("grouping", tokens[made.end].stem) &&
         (made.is("Entity") || std::exchange(made.member, kNone) == profile.tables[table].key);
}

bool amount(const Match& match, Phrase& made) {
  made.verb = false;
  return made.member != kNone && match.context.profile().members[made.member].money;
}

bool values(const Match& match, Phrase& made) {
  const Phrase& next = match[1];
  std::ranges::copy(next.condition.values, std::back_inserter(made.condition.values));
  if (made.sense != "versus") made.sense = match.argument;
  made.needs_name = made.needs_name && next.needs_name;
  made.weak = made.weak && next.weak;
  return made.member == next.member;
}

bool contrast(const Match&, Phrase& made) { return std::exchange(made.sense, "versus") == "and"; }

bool quoted(const Match&, Phrase& made) {
  made.needs_name = made.weak = false;
  return true;
}

bool unnamed(const Match&, Phrase& made) {
  made.cost += made.weak ? 3 : 0;
  return !made.needs_name;
}

bool named_values(const Match& match, Phrase& made) {
  const Phrase& listed = *match.find({"Values"});
  made.condition = listed.condition;
  made.condition.negated = match.argument == "not";
  made.sense = listed.sense;
  made.weak = false;
  return match.find({"Dim"})->member == listed.member;
}

bool negate(const Match& match, Phrase& made) {
  const Phrase* noun = match.find({"Entity"});
  if (noun != nullptr &&
      !match.context.profile().reaches(noun->table, match.context.profile().table_of(std::max(made.member, 0))))
    return false;
  made.table = kNone;
  made.condition.negated = !made.condition.negated;
  made.sense = {};
  return true;
}

bool blank(const Match& match, Phrase& made) {
  made.member = match.find({"Dim", "Fact", "DateField"})->member;
  made.condition = {.kind = Condition::Kind::Missing, .negated = match.argument == "not", .member = made.member};
  // "Hours recorded by partners" says whose they are.
  const std::size_t end = match.parts.back()->end;
  return match.argument != "not" || !match.parts.back()->is("Filled") || end == match.context.tokens.size() ||
         match.context.tokens[end].text != "by";
}

bool truth(const Match& match, Phrase& made) {
  const semantic::Member& member = member_of(match, made.member);
  const bool plain = match[0].is("Dim") || (made.condition.kind == Condition::Kind::Holds && !made.condition.negated);
  made.condition = {.negated = match[1].sense == "no", .member = made.member};
  made.table = kNone;
  return plain && (member.type.kind == Type::Kind::Boolean || member.kind == semantic::Member::Kind::Filter);
}

// "Insured vs not" has a row for each.
bool either_way(const Match& match, Phrase& made) {
  Condition opposite = made.condition;
  opposite.negated = !opposite.negated;
  made.member = made.condition.member;
  made.table = kNone;
  made.verb = false;
  made.sense = "contrast";
  return made.condition.kind == Condition::Kind::Holds &&
         member_of(match, made.member).kind == semantic::Member::Kind::Dimension &&
         (match.parts.size() == 1 || match[1].condition == opposite);
}

bool pattern(const Match& match, Phrase& made) {
  const std::string_view how = match[1].sense;
  made.condition = {.kind = how == "contains" ? Condition::Kind::Contains
                            : how == "starts" ? Condition::Kind::StartsWith
                                              : Condition::Kind::EndsWith,
                    .negated = match.argument == "not",
                    .member = made.member,
                    .values = match[2].condition.values};
  return member_of(match, made.member).type.kind == Type::Kind::Text;
}

// 'The word "garden" in their title'.
bool word_in(const Match& match, Phrase& made) {
  made.member = match[1].member;
  made.condition = {.kind = Condition::Kind::Contains, .member = made.member, .values = match[0].condition.values};
  return member_of(match, made.member).type.kind == Type::Kind::Text;
}

// "Built before 2018", where the view has the year as a number.
bool in_years(const Match& match, Phrase& made) {
  const auto [first, last] = match[1].stretch.period;
  const auto starts_year = [](Date day) { return day.start_of(Grain::Year) == day; };
  const bool open = !last || (first && *last == match.context.situation.today);
  if (!match.context.profile().holds_years(made.member) || match[1].member != kNone ||
      (first && !starts_year(*first)) || (!open && !starts_year(last->plus(1, Grain::Day))))
    return false;
  made.table = kNone;
  made.verb = made.plural = false;
  made.condition = {.kind = Condition::Kind::Compare,
                    .member = made.member,
                    .op = !last   ? Op::GreaterEqual
                          : first ? Op::Between
                                  : Op::LessEqual};
  for (const std::optional<Date>& day : {first, last}) {
    if (day) made.condition.values.emplace_back(std::int64_t{day->parts().year});
  }
  return true;
}

// "Going by ship date" says which date counts, and asks for no row for each day.
bool basis(const Match& match, Phrase& made) {
  made.member = match[1].member;
  made.sense = "basis";
  return true;
}

bool test_member(const Match& match, MemberId member, Phrase& made) {
  if (member == kNone) return false;
  const Type type = member_of(match, member).type;
  const std::string& last = match.context.tokens[match.parts.back()->end - 1].text;
  const Phrase* comparison = match.find({"Comparison"});
  if (comparison != nullptr && comparison->sense == "sign" && !match.context.profile().members[member].money)
    return false;
  if (last == "once" || last == "twice" || last == "times") return false;
  quantity(match, made);
  if ((last == "better" || last == "worse") && match.context.profile().named(member, "burden")) return false;
  // The older of two years is the lower.
  if ((last == "older" || last == "younger") && !match.context.profile().named(member, "age")) {
    if (!match.context.profile().holds_years(member)) return false;
    made.quantity.op = last == "older" ? Op::LessEqual : Op::GreaterEqual;
  }
  if (!made.quantity.about.empty() && !match.context.profile().named(member, made.quantity.about)) return false;
  const auto numbers = values_for(made.quantity, member, match.context.profile());
  if (!numbers || !(type.is_number() || type.kind == Type::Kind::Unknown)) return false;
  made.member = member;
  made.table = kNone;
  made.sense = {};
  made.condition = {.kind = Condition::Kind::Compare, .member = member, .op = made.quantity.op, .values = *numbers};
  return true;
}

bool test(const Match& match, Phrase& made) {
  const Phrase& field = *match.find({"Fact", "Dim"});
  // "Revenue 2025" is a period, unless the member holds years.
  const Phrase* bare = match.find({"Amount", "Number"});
  const bool year = bare && match.context.tokens[bare->begin].year;
  if (year && field.is("Fact") && !match.context.profile().members[field.member].name.contains("year")) return false;
  // "At least 5 ratings" counts them.
  if (&field != match.parts[0] && field.plural && field.is("Fact") &&
      match.context.tokens[field.begin - 1].kind == Token::Kind::Number &&
      English::get().listed("mean", match.context.tokens[field.end - 1].stem))
    return false;
  // Keys are written in digits: "number one" ranks.
  if (bare && match.context.tokens[bare->begin].kind == Token::Kind::Word &&
      match.context.profile().named(field.member, "key"))
    return false;
  return test_member(match, field.member, made);
}

// "Rated 9 or 10".
bool either_number(const Match& match, Phrase& made) {
  const auto last = values_for(match.parts.back()->quantity, made.member, match.context.profile());
  if (!last || !test(match, made)) return false;
  made.condition.kind = Condition::Kind::OneOf;
  made.condition.values.append_range(*last);
  return true;
}

bool keyed(const Match& match, Phrase& made) {
  const TableId table = made.table;
  const Token& number = match.context.tokens[match[1].begin];
  if (made.plural || made.verb || number.year || number.kind != Token::Kind::Number) return false;
  const bool fits = test_member(match, match.context.profile().tables[table].key, made);
  made.table = table;
  return fits;
}

bool aged(const Match& match, Phrase& made) {
  std::vector<MemberId> ages;
  for (const Lexicon::Naming& naming : look_up(match.context.lexicon.names, English::get().stem("age"))) {
    if (naming.member != kNone && naming.fit != Lexicon::Naming::Fit::Partial &&
        !std::ranges::contains(ages, naming.member) && member_of(match, naming.member).is_row_level() &&
        member_of(match, naming.member).type.is_number())
      ages.push_back(naming.member);
  }
  return ages.size() == 1 && test_member(match, ages[0], made);
}

bool versus(const Match& match, Phrase& made) {
  made.condition = {.kind = Condition::Kind::Compare,
                    .member = made.member,
                    .op = op_named(match.argument.empty() ? match[1].sense : match.argument),
                    .other = match.parts.back()->member};
  return true;
}

// "Returned after their due date".
bool happened(const Match& match, Phrase& made) {
  const Profile& profile = match.context.profile();
  const MemberId other = match[1].member;
  std::vector<MemberId> dates = profile.tables[profile.table_of(other)].dates;
  std::erase_if(dates, [&](MemberId id) {
    return id == other || !cues_of(profile, id).contains(match.context.tokens[match[0].begin].stem);
  });
  if (dates.size() != 1) return false;
  made.member = dates[0];
  made.verb = false;
  return versus(match, made);
}

bool either(const Match& match, Phrase& made) {
  const Phrase& next = *match.parts.back();
  if (next.condition.kind == Condition::Kind::AnyOf || made.sense == "and" || next.sense == "and") return false;
  const bool same_values = made.member == next.member && made.condition.kind == Condition::Kind::OneOf &&
                           next.condition.kind == Condition::Kind::OneOf && !made.condition.negated &&
                           !next.condition.negated;
  if (same_values) {
    std::ranges::copy(next.condition.values, std::back_inserter(made.condition.values));
    return true;
  }
  if (made.condition.kind != Condition::Kind::AnyOf)
    made.condition = {.kind = Condition::Kind::AnyOf, .parts = {made.condition}};
  made.condition.parts.push_back(next.condition);
  made.table = next.table;
  return true;
}

}  // namespace

const Phrase* Match::find(std::initializer_list<std::string_view> categories) const {
  const auto found = std::ranges::find_if(
      parts, [&](const Phrase* part) { return std::ranges::contains(categories, part->category); });
  return found == parts.end() ? nullptr : *found;
}

const Builders& member_builders() {
  static const Builders kBuilders{{"first", first},
                                  {"than_average", than_average},
                                  {"of_average", of_average},
                                  {"in_unit", in_unit},
                                  {"glossed", glossed},
                                  {"happened", happened},
                                  {"contrast", contrast},
                                  {"one_unit", one_unit},
                                  {"sign", sign},
                                  {"several", several},
                                  {"either_number", either_number},
                                  {"times", times},
                                  {"word_in", word_in},
                                  {"in_years", in_years},
                                  {"basis", basis},
                                  {"things", things},
                                  {"measured", measured},
                                  {"same_things", same_things},
                                  {"scale", scale},
                                  {"quantity", quantity},
                                  {"between", between},
                                  {"owned", owned},
                                  {"named", named},
                                  {"sort_of", sort_of},
                                  {"count", count},
                                  {"count_by", count_by},
                                  {"amount", amount},
                                  {"values", values},
                                  {"quoted", quoted},
                                  {"unnamed", unnamed},
                                  {"named_values", named_values},
                                  {"negate", negate},
                                  {"blank", blank},
                                  {"truth", truth},
                                  {"either_way", either_way},
                                  {"pattern", pattern},
                                  {"test", test},
                                  {"keyed", keyed},
                                  {"aged", aged},
                                  {"versus", versus},
                                  {"either", either}};
  return kBuilders;
}

}  // namespace glossa::reader
