// What each comparison and negation tests: rows, a figure or related rows.

#include <algorithm>

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

using semantic::Member;
using sql::Op;

constexpr int kGreatestAge = 120;

// "More than 5 orders", "over 40k in revenue": the noun whose figure the comparison at `at` tests.
int tested_noun(const Sketch& sketch, int at) {
  const std::string& last = sketch.word(at).text;
  if (sketch.items[at].sense == "times" || last == "once" || last == "twice") {
    int verb = at - 1;
    while (verb >= 0 && !sketch.items[verb].verb && !sketch.word(verb).past) --verb;
    return sketch.item(verb).is_any({"Entity", "Cond"}) ? verb : kNone;
  }
  const Item& next = sketch.item(at + 1);
  const bool in = next.links.size() == 1 && next.after({"place", "of"});
  const int start = next.is_any({"Agg", "HowMuch"}) ? at + 2 : at + 1;
  const int noun = next.links.empty() || in ? sketch.noun_from(start) : kNone;
  const Item& head = sketch.item(noun);
  if (head.is_any({"Measure", "Fact"}) && !head.verb) return noun;
  const bool things = head.is_noun() ||
                      (head.is("Dim") && !sketch.profile.view.members[head.member].type.is_number()) ||
                      (head.is("Cond") && (head.table != kNone || head.plural));
  const bool agrees = head.plural || sketch.items[at].quantity.numbers[0] == 1;
  return things && agrees && !in && sketch.items[at].quantity.kind.empty() ? noun : kNone;
}

// The facts of `table` that a quantity with that unit could be about, narrowed by the question's other words.
std::vector<MemberId> facts_fitting(Sketch& sketch, const Quantity& quantity, TableId table) {
  const Profile& profile = sketch.profile;
  std::vector<MemberId> fitting;
  if (!quantity.about.empty()) {
    fitting = facts_about(profile, table, quantity.about);
    std::erase_if(fitting, [&](MemberId id) { return !values_for(quantity, id, profile); });
    return fitting;
  }
  std::vector<MemberId> echoed;
  for (const MemberId id : profile.tables[table].members) {
    const MemberProfile& known = profile.members[id];
    if (profile.view.members[id].kind != Member::Kind::Fact || !values_for(quantity, id, profile)) continue;
    if (quantity.kind == "Measurement" && (known.name.contains("per") || profile.named(id, "undoing")) &&
        std::ranges::none_of(sketch.context.tokens,
                             [&](const Token& word) { return word.past && known.name.contains(word.stem); }))
      continue;
    if (quantity.kind == "Lapse" || quantity.kind == "Measurement" ||
        (quantity.kind.empty() || quantity.kind == "Money" ? id == profile.tables[table].principal : false))
      fitting.push_back(id);
    for (int at = 0; at < sketch.size() && !quantity.kind.empty(); ++at) {
      const bool loose =
          sketch.items[at].is_any({"Echo", "Verb"}) || (sketch.items[at].is("Cond") && sketch.word(at).past);
      if (loose && known.names.contains(sketch.word(at).stem) && !std::ranges::contains(echoed, id))
        echoed.push_back(id);
    }
  }
  // People who are "under 18" are that old.
  for (const MemberId id : profile.tables[table].members) {
    const bool age = profile.members[id].name.contains("age") && profile.view.members[id].type.is_number();
    if (age && profile.tables[table].lasting && fitting.empty() && quantity.kind.empty() &&
        quantity.numbers.back() <= kGreatestAge)
      fitting.push_back(id);
  }
  if (echoed.empty() && quantity.kind == "Lapse" && !sketch.says({"lasted"})) sketch.doubtful = true;
  return echoed.empty() ? fitting : echoed;
}

// The thing that has the related rows: the nearest noun before `at` that rows of `table` can be said to belong to.
int holder_before(const Sketch& sketch, int at, TableId table) {
  for (int before = at - 1; before >= 0; --before) {
    const Item& item = sketch.items[before];
    const bool counts = item.is("Measure") && item.measure.kind == Measure::Kind::Count;
    const bool dimension = item.is("Dim") || (item.is("Measure") && item.measure.kind == Measure::Kind::Aggregate);
    if (!item.is_noun() && !dimension && !counts && !(item.is("Cond") && item.table != kNone)) continue;
    // Not the countries of "how many customers per country", nor the customers of "with 10 customers and".
    const bool counted_by_it = item.after({"per", "by", "each"}) && sketch.item(before - 2).is("HowMany") &&
                               sketch.item(before + 1).after({"have", "verb", "with"});
    if (counted_by_it || (sketch.item(before - 1).is("Comparison") && sketch.item(before + 1).after({"link"})))
      continue;
    const TableId holder = sketch.table_at(before);
    const bool plain_dimension = dimension && sketch.profile.tables[holder].shown_by() != item.member;
    if ((plain_dimension || !sketch.profile.reaches(holder, table)) && sketch.bridge(holder, table) != kNone)
      return before;
  }
  return kNone;
}

Clause& add_clause(Sketch& sketch, int holder, int from, int at, Measure measure) {
  const Item& thing = sketch.items[holder];
  Condition related{.kind = Condition::Kind::Related,
                    .op = Op::GreaterEqual,
                    .values = {std::int64_t{1}},
                    .measure = {std::move(measure)}};
  const TableId table = sketch.table_at(holder);
  // "The number and model of those that have none" lists things, not models.
  const auto is_listed = [&](const Item& other) {
    return other.is("Dim") && sketch.profile.table_of(other.member) == table && sketch.profile.identifies(other.member);
  };
  if (thing.is("Dim") && thing.table == kNone &&
      std::none_of(sketch.items.begin(), sketch.items.begin() + holder, is_listed) &&
      !sketch.profile.tables[table].nouns.contains(sketch.word(holder).stem) &&
      sketch.profile.tables[table].shown_by() != thing.member) {
    related.member = thing.member;
    const auto names_things = [&](const Token& word) {
      return word.plural && sketch.profile.tables[table].nouns.contains(word.stem);
    };
    if (std::ranges::any_of(sketch.context.tokens, names_things)) sketch.cost += 4;
  } else {
    related.table = table;
  }
  return sketch.clauses.emplace_back(std::move(related), from, at);
}

// "No owner", "without a discount", "with no campaign".
bool negate_field(Sketch& sketch, int at) {
  Item& field = sketch.items[at];
  if (field.is("Fact") && (sketch.profile.members[field.member].money || !sketch.profile.named(field.member, "mean"))) {
    make_condition(field, {.kind = Condition::Kind::Compare,
                           .negated = true,
                           .member = field.member,
                           .op = Op::Greater,
                           .values = {std::int64_t{0}}});
    return true;
  }
  if (field.is_noun() && !field.plural && sketch.profile.tables[field.table].lasting) {
    make_condition(field, {.kind = Condition::Kind::Missing, .table = field.table});
    return true;
  }
  if (!field.is_any({"Dim", "Fact", "DateField"})) return false;
  const bool boolean = sketch.profile.view.members[field.member].type.kind == Type::Kind::Boolean;
  make_condition(field, {.kind = boolean ? Condition::Kind::Holds : Condition::Kind::Missing,
                         .negated = boolean,
                         .member = field.member});
  return true;
}

// "Never ordered", "no open tickets", "have not placed an order", "but not in 2025".
bool negate_relation(Sketch& sketch, int at) {
  const bool except = sketch.items[at].sense == "except";
  int noun = at + 1;
  if (sketch.item(noun).is_any({"Verb", "Echo"}) && sketch.item(noun + 1).is_any({"Entity", "Cond"})) ++noun;
  const bool verb = sketch.item(noun).is("Entity") && sketch.item(noun).verb;
  if (!verb) noun = sketch.noun_from(noun);
  const Item& head = sketch.item(noun);
  // "Never had a fine issued", where "fines issued" is the view's count of them.
  const bool tally = head.is("Measure") && head.measure.kind == Measure::Kind::Count && noun == at + 1 &&
                     sketch.items[at].sense == "none";
  if (!head.is("Entity") && !tally && !(head.is("Cond") && (head.table != kNone || sketch.items[at].sense == "none")))
    return false;
  const TableId table = sketch.table_at(noun);
  const int described = verb ? sketch.described_by(noun) : kNone;
  const int holder = holder_before(sketch, except && described != kNone ? described + 1 : at, table);
  if (holder == kNone || (except && holder < at) || head.used) return false;
  // "Revenue by genre without ebooks" leaves the ebooks out, not the genres that have any.
  const bool measured = !sketch.figures.empty() && sketch.items[holder].after({"by", "each", "per"});
  const bool without = measured && sketch.context.tokens[sketch.items[at].begin].text == "without";
  if (without && sketch.item(at + 1).is("Cond")) return false;
  if (sketch.items[holder].is("Dim") && head.is("Cond") && sketch.items[at].sense != "none") return false;
  add_clause(sketch, holder, at, noun, count_of(table)).condition.negated = true;
  if (head.is("Entity") && head.weak)
    sketch.cost += 2 * semantic::distance(sketch.profile.view, table, sketch.table_at(holder)).value_or(3);
  if (head.is("Entity") || tally) sketch.use(noun);
  return true;
}

// What is left out is all of "cancelled web orders", and each of "Europe and cancelled orders".
void negate_conditions(Sketch& sketch, int at) {
  const bool except = sketch.items[at].sense == "except";
  int first = at + 1;
  while (sketch.item(first).is_any({"Entity", "Echo", "Verb", "Again"}) && first < at + 4) ++first;
  if (sketch.item(first).is("Days")) {
    sketch.items[first].condition.negated = true;
    return;
  }
  if (!sketch.item(first).is("Cond") || sketch.items[first].after({"link", "stop"})) sketch.stray(at);
  for (int next = first; sketch.item(next).is("Cond");) {
    Condition& left_out = sketch.items[next].condition;
    if (left_out.negated && except) sketch.stray(at);
    left_out.negated = !left_out.negated;
    sketch.items[next].sense = {};
    const int noun = sketch.described_by(next);
    for (++next; next <= noun; ++next) {
      Item& other = sketch.items[next];
      if (!other.is("Cond") || other.after({"link"})) continue;
      other.condition.negated = !other.condition.negated;
      left_out = {.kind = Condition::Kind::AnyOf, .parts = {left_out, other.condition}};
      other.used = true;
    }
    const Item& following = sketch.item(next);
    if (!following.is("Cond") || following.links != std::vector<std::string_view>{"link"}) break;
    if (!except && sketch.forks.choose(2) == 0) break;
  }
}

void test_related(Sketch& sketch, int holder, int at, int noun, const Measure& measure) {
  const Quantity& quantity = sketch.items[at].quantity;
  Clause& clause = add_clause(sketch, holder, std::min(at, noun), noun, measure);
  // "Where the patient waited over an hour" is about one wait, not about their average.
  if (measure.kind == Measure::Kind::Metric &&
      sketch.profile.members[measure.member].aggregation == Aggregation::Average &&
      !std::ranges::contains(sketch.context.tokens, "average", &Token::text))
    sketch.doubtful = true;
  const auto values = values_for(quantity, measure, sketch.profile);
  if (!values) sketch.stray(at);
  clause.condition.op = quantity.op;
  clause.condition.values = *values;
  // Those with no rows at all have fewer too.
  const bool none = quantity.op == Op::Equal && quantity.numbers[0] == 0;
  if (measure.kind == Measure::Kind::Count && (quantity.op == Op::Less || quantity.op == Op::LessEqual || none)) {
    clause.condition.op = quantity.op == Op::Less ? Op::GreaterEqual : Op::Greater;
    clause.condition.negated = true;
  }
}

void add_test(Sketch& sketch, int at) {
  Quantity& quantity = sketch.items[at].quantity;
  int noun = tested_noun(sketch, at);
  // "More than twice the average" is not more than two.
  const bool often =
      sketch.items[at].sense == "times" || sketch.word(at).text == "twice" || sketch.word(at).text == "once";
  // "Growth over 2024" is over that year.
  if (sketch.word(at).year && quantity.kind.empty() && sketch.has({"Change"})) sketch.stray(at);
  if (often && noun == kNone && sketch.item(at + 1).after({"article", "source"})) sketch.stray(at);
  for (int before = at - 1; noun == kNone && before >= 0; --before) {
    if (sketch.figure_at(before) != nullptr) noun = before;
  }
  // "That brought in under $300, with their sales".
  if (noun == kNone && sketch.figures.size() == 1 && quantity.kind == "Money" &&
      sketch.items[at].after({"verb", "done"}) && sketch.item(sketch.figures[0].from).after({"their"}))
    noun = sketch.figures[0].at;
  if (noun == kNone && sketch.previous != nullptr) return;
  if (noun == kNone || !quantity.about.empty()) sketch.stray(at);
  // Only money is sure to be meant as below zero: "negative reviews" are not.
  const MemberId signed_by = sketch.items[noun].member;
  if (sketch.items[at].sense == "sign" && (signed_by == kNone || !sketch.profile.members[signed_by].money))
    sketch.stray(at);
  if (noun == at + 1 && sketch.items[noun].plural && sketch.items[noun].links.empty() &&
      sketch.items[noun].is_any({"Fact", "Measure"}) && English::get().listed("mean", sketch.word(noun).stem) &&
      sketch.items[noun].member != kNone && !sketch.profile.members[sketch.items[noun].member].tally)
    sketch.stray(noun);
  sketch.use(at);
  if (sketch.figure_at(noun) == nullptr) {
    const Item& head = sketch.items[noun];
    // "Longer than 7 nights" counts no nights.
    const bool measures = English::get().listed("measuring", sketch.context.tokens[sketch.items[at].begin].stem);
    if (measures || (head.is("Dim") && names_an_amount(sketch, noun))) sketch.stray(noun);
    const bool values = head.is("Dim") && sketch.profile.tables[sketch.table_at(noun)].shown_by() != head.member;
    sketch.figures.push_back(
        {values ? sketch.profile.aggregate(Aggregation::CountDistinct, head.member) : count_of(sketch.table_at(noun)),
         std::min(at + 1, noun), noun});
    if (!head.is("Cond")) sketch.use(noun);
    if (sketch.item(at + 1).is("Distinct")) sketch.use(at + 1);
  }
  Figure& figure = *sketch.figure_at(noun);
  if (often && figure.measure.member != kNone && sketch.profile.members[figure.measure.member].percent_scale > 0)
    sketch.stray(at);
  // "A margin under 40" is under 40%, unless the figure can be 40.
  if (const MemberId rate = figure.measure.member;
      rate != kNone && quantity.kind.empty() && quantity.numbers.back() > 1 &&
      sketch.profile.members[rate].percent_scale == 1 && sketch.profile.named(rate, "proportion") &&
      !sketch.profile.named(rate, "pricing") && sketch.forks.choose(2) == 0)
    quantity.kind = "Percent";
  const std::vector<TableId> anchors = semantic::anchors(sketch.profile.view, figure.measure);
  const int holder = anchors.empty() ? kNone : holder_before(sketch, std::min(at, figure.from), anchors[0]);
  // A rate of the thing itself is tested row by row, which the grammar has done if it can be.
  const auto is_own = [&](const Item& item) {
    return item.is_noun() && item.table == sketch.profile.table_of(figure.bare_fact);
  };
  if (figure.bare_fact != kNone && sketch.profile.members[figure.bare_fact].percent_scale > 0 &&
      std::ranges::any_of(sketch.items, is_own))
    sketch.stray(at);
  const bool other_figure = std::ranges::any_of(sketch.figures, [&](const Figure& other) { return other.at < holder; });
  const bool narrows =
      holder != kNone &&
      (sketch.figure_at(holder) != nullptr ||
       (other_figure && !sketch.items[holder].after({"by", "each", "per"}) && !sketch.items[holder].is("Dim")));
  const bool fewer = figure.measure.kind == Measure::Kind::Count &&
                     (quantity.op == Op::Less || quantity.op == Op::LessEqual || quantity.numbers[0] == 0);
  const bool across = holder != kNone && !sketch.profile.reaches(anchors[0], sketch.table_at(holder));
  if (narrows || across || (fewer && holder != kNone && !sketch.items[holder].is("Dim"))) {
    if (figure.over || (figure.bare_fact != kNone && !sketch.profile.members[figure.bare_fact].summable))
      sketch.stray(at);
    test_related(sketch, holder, at, noun, figure.measure);
    std::erase_if(sketch.figures, [&](const Figure& each) { return each.at == noun; });
    return;
  }
  // Beside another figure, "where age is over 60" tests rows, not an average.
  if (figure.bare_fact != kNone && !sketch.profile.members[figure.bare_fact].summable && sketch.figures.size() > 1)
    sketch.stray(at);
  figure.tests.push_back(quantity);
  figure.asked = false;
}

}  // namespace

// "Orders over $500", "took more than 7 days to deliver": the fact goes without saying.
void attach_comparisons(Sketch& sketch) {
  for (int at = 0; at < sketch.size(); ++at) {
    Item& item = sketch.items[at];
    if (item.is("Number") && item.after({"with", "have"}) && !item.after({"article"}) && !sketch.word(at).year &&
        tested_noun(sketch, at) != kNone)
      item.category = "Comparison";
    if (!item.is("Comparison") || item.sense == "times" || item.sense == "sign" || tested_noun(sketch, at) != kNone)
      continue;
    int noun = at - 1;
    while (sketch.item(noun).is_any({"Verb", "Echo", "Period", "Not", "Or"}) ||
           (sketch.item(noun).is("Cond") && sketch.item(noun).table == kNone))
      --noun;
    const Item& thing = sketch.item(noun);
    const bool rows =
        thing.is_noun() || thing.is("Cond") ||
        (thing.is("Measure") && thing.measure.kind == Measure::Kind::Count && !item.quantity.kind.empty());
    const bool count_of_rows = sketch.item(noun - 1).is("HowMany") && noun > 1 && item.quantity.kind.empty();
    if (!rows || count_of_rows) continue;
    // "By region, where orders exceed 100" may be about their number.
    const bool where = thing.plural && thing.after({"with"}) && item.quantity.kind.empty() && item.links.empty();
    if (where && sketch.context.tokens[thing.begin - 1].text == "where") sketch.doubtful = true;
    // "Countries with refunds over 5000" may be about each refund, or about the total that the view has a name for.
    const auto is_total = [&](const Lexicon::Naming& each) {
      return each.member != kNone && each.fit == Lexicon::Naming::Fit::Whole &&
             sketch.profile.members[each.member].money &&
             sketch.profile.view.members[each.member].kind == Member::Kind::Metric;
    };
    if (thing.is_noun() && thing.plural && thing.after({"with", "have"}) && item.links.empty() && noun > 0 &&
        std::ranges::any_of(look_up(sketch.context.lexicon.names, sketch.word(noun).stem), is_total))
      sketch.cost += 4;
    const std::vector<MemberId> facts = facts_fitting(sketch, item.quantity, sketch.table_at(noun));
    if (facts.empty()) continue;
    const MemberId fact = sketch.one_of(facts);
    make_condition(item, {.kind = Condition::Kind::Compare,
                          .member = fact,
                          .op = item.quantity.op,
                          .values = *values_for(item.quantity, fact, sketch.profile)});
  }
  // "With a discount", "that have an owner".
  for (Item& item : sketch.items) {
    const int at = static_cast<int>(&item - sketch.items.data());
    // "With children" tests the rows too, unless it is a column of a list.
    const bool mass = item.is("Fact") && item.links.size() == 1 && item.after({"with", "have"}) &&
                      sketch.item(at - 1).is_noun() && !sketch.says({"list"}) &&
                      !sketch.has({"Rank", "Comparison", "Sort"});
    const bool field =
        mass || (item.is_any({"Fact", "Dim", "DateField"}) && !item.links.empty() && item.links.back() == "a");
    if (!field || !item.after({"with", "have"}) || sketch.item(at - 1).is("Not") ||
        sketch.item(at + 1).is("Comparison"))
      continue;
    if (mass && !sketch.has({"HowMany", "Share", "Measure"}) && sketch.forks.choose(2) == 1) continue;
    negate_field(sketch, at);
    item.condition.negated = !item.condition.negated;
  }
}

void find_negations(Sketch& sketch) {
  for (int at = sketch.find({"Not"}); at != kNone; at = sketch.find({"Not"}, at + 1)) {
    if (sketch.item(at + 1).is("Period")) continue;
    sketch.use(at);
    if (negate_relation(sketch, at)) continue;
    const bool lacks = sketch.items[at].sense == "none" || sketch.item(at + 1).after({"a", "have", "with"});
    const bool has_noun = std::ranges::any_of(sketch.items.begin(), sketch.items.begin() + at, [](const Item& item) {
      return item.is_any({"Entity", "Dim", "Cond"}) ||
             (item.is("Measure") && item.measure.kind == Measure::Kind::Count);
    });
    // "Never been offered? Give the code" lacks no code.
    const bool near = !sketch.item(at + 1).after({"stop", "list", "show", "link"});
    if (lacks && near && has_noun && at + 1 < sketch.size() && negate_field(sketch, at + 1)) continue;
    const MemberId date = sketch.item(at + 1).is("Verb") ? date_cued_by(sketch, at + 1) : kNone;
    if (date != kNone && sketch.profile.members[date].nullable && !sketch.item(at + 2).is("Period") &&
        !English::get().can_be(sketch.word(at).text, "Operator")) {
      make_condition(sketch.items[at + 1], {.kind = Condition::Kind::Missing, .member = date});
      continue;
    }
    negate_conditions(sketch, at);
  }
}

void find_tests(Sketch& sketch) {
  for (int at = sketch.find({"Comparison"}); at != kNone; at = sketch.find({"Comparison"}, at + 1))
    add_test(sketch, at);
}

}  // namespace glossa::reader
