// Conditions that are whole: how they join, and which rows or groups they pick.

#include <algorithm>

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

constexpr int kOthersTrait = 4;  // the cost of "wholesale customers" meaning the channel of their orders

// Without its table's noun, a test of a fact that adds up is about the total: "products with revenue over 100".
bool tests_a_total(const Sketch& sketch, const Item& test) {
  const Condition& condition = test.condition;
  if (condition.kind != Condition::Kind::Compare || condition.other != kNone || condition.negated) return false;
  const MemberProfile& known = sketch.profile.members[condition.member];
  const TableId table = sketch.profile.table_of(condition.member);
  if (known.in_snapshot) return true;
  const auto about_rows = [&](const Item& item) {
    return (item.is_noun() && sketch.profile.reaches(item.table, table)) || (item.is("Cond") && item.table == table);
  };
  const bool holder = std::ranges::any_of(
      sketch.items, [&](const Item& item) { return item.is_noun() || item.is_any({"Dim", "Grain"}); });
  const bool measured = std::ranges::any_of(sketch.figures, [&](const Figure& figure) {
    return std::ranges::contains(semantic::anchors(sketch.profile.view, figure.measure), table) &&
           figure.measure != sketch.profile.aggregate(Aggregation::Sum, condition.member);
  });
  return known.summable && holder && !measured && std::ranges::none_of(sketch.items, about_rows);
}

// "From Chicago" is not about the destination.
bool points_the_other_way(const Sketch& sketch, const Item& item) {
  const Tokens& tokens = sketch.context.tokens;
  // A value follows its preposition; "which city do we ship to?" ends with it.
  std::size_t after = item.is("Cond") ? item.begin : tokens.size();
  while (after > 1 && (tokens[after - 1].text == "the" || tokens[after - 1].text == "in" ||
                       tokens[after - 1].text == "at" || tokens[after - 1].kind == Token::Kind::Mark))
    --after;
  const auto says = [&](std::size_t token, std::string_view list) {
    return token < tokens.size() && English::get().listed(list, tokens[token].stem);
  };
  const bool leads = item.is("Cond") && item.end < tokens.size();
  const bool from = says(after - 1, "source") ||
                    (item.after({"source"}) && says(after - 2, "source") && tokens[after - 1].text == "of") ||
                    (leads && (tokens[item.end].text == "to" || tokens[item.end].text == "outbound"));
  const bool to = says(after - 1, "target") || (leads && tokens[item.end].text == "inbound");
  return item.member != kNone && (from || to) && sketch.profile.named(item.member, to ? "source" : "target");
}

// "Revenue for each", with no noun.
bool says_for_each(const Sketch& sketch) {
  const Tokens& tokens = sketch.context.tokens;
  const auto each = std::ranges::find(tokens, "each", &Token::text);
  return each != tokens.end() &&
         (each + 1 == tokens.end() || each[1].text == "in" || each[1].kind == Token::Kind::Mark);
}

// "For Germany and France" may ask for one figure or for two.
void split_by_values(Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  if (item.condition.kind != Condition::Kind::OneOf || item.condition.negated) return;
  const Group group = sketch.group_of_member(item.member);
  if (std::ranges::contains(sketch.groups, group, &Grouping::group)) return;
  if (item.condition.values.size() < 2 || item.sense.empty() || sketch.has({"Change", "Ratio"})) return;
  const bool each = item.after({"each", "per"}) && sketch.context.tokens[item.begin - 1].text != "across";
  // To name every value is to ask for each; "between them" they are added up.
  const bool all = item.sense == "and" && !sketch.figures.empty() && !sketch.totalled &&
                   !sketch.has({"Share", "Rank"}) &&
                   item.condition.values.size() == sketch.context.lexicon.value_counts[item.member];
  if (sketch.context.tokens[item.begin].text == "between" && !sketch.says({"compare"}) &&
      sketch.has({"HowMany", "HowMuch", "Agg"}) && (sketch.totalled || sketch.forks.choose(2) == 0))
    return;
  const bool told = item.sense == "versus" || each || all || sketch.says({"compare"}) || says_for_each(sketch);
  const bool one = item.sense == "or" || sketch.totalled || sketch.figures.empty() ||
                   sketch.has({"HowMany", "HowMuch", "Share", "Rank"}) || sketch.says({"only"}) ||
                   sketch.item(sketch.described_by(at)).is_noun() || sketch.previous != nullptr;
  if (told || (!one && sketch.forks.choose(2) == 1)) sketch.groups.push_back({group, at});
}

}  // namespace

// "Recurring or over 500": the grammar cannot join these, since one of them has only now become a condition.
void join_alternatives(Sketch& sketch) {
  for (const int at : sketch.find_all("Or")) {
    int left = at - 1;
    int right = at + 1;
    while (sketch.item(left).is_any({"Echo", "Verb", "Or"}) ||
           (sketch.item(left).is("Cond") && sketch.items[left].used))
      --left;
    while (sketch.item(right).is_any({"Echo", "Verb"}) || (sketch.item(right).is("Not") && sketch.items[right].used))
      ++right;
    // "Not A or B" leaves open how far the "not" reaches.
    if (!sketch.item(left).is("Cond") || !sketch.item(right).is("Cond") || sketch.item(left - 1).is("Not") ||
        sketch.items[left].sense == "and" || sketch.items[right].sense == "and" || !sketch.clauses.empty())
      sketch.stray(at);
    Condition& either = sketch.items[left].condition;
    if (either.kind != Condition::Kind::AnyOf) either = {.kind = Condition::Kind::AnyOf, .parts = {either}};
    either.parts.push_back(sketch.items[right].condition);
    sketch.use(at);
    sketch.use(right);
    sketch.cost += kOthersTrait;
  }
}

void find_conditions(Sketch& sketch) {
  for (const Item& item : sketch.items) {
    if (item.is_any({"Cond", "Dim"}) && points_the_other_way(sketch, item)) {
      sketch.cost += kOthersTrait;
      sketch.doubtful = true;
    }
  }
  for (int at = sketch.find({"Cond"}); at != kNone; at = sketch.find({"Cond"}, at + 1)) {
    const Item& item = sketch.items[at];
    if (tests_a_total(sketch, item)) sketch.stray(at);
    // "Revenue by Europe" is about Europe, but "by active" is about both truth values, and "web vs the rest" is unsaid.
    const bool by_truth =
        item.after({"by", "per"}) && item.condition.kind == Condition::Kind::Holds && item.table == kNone;
    if (by_truth) sketch.cost += 4;
    // "Invoices are open" speaks of their own status sooner than of their client's.
    if (item.links == std::vector<std::string_view>{"verb"} && sketch.item(at - 1).is_noun() &&
        sketch.table_of(item.condition) != sketch.item(at - 1).table)
      sketch.cost += 2;
    const int noun = sketch.described_by(at);
    if (sketch.item(noun).is_noun() && sketch.table_of(item.condition) != kNone &&
        !sketch.profile.reaches(sketch.items[noun].table, sketch.table_of(item.condition)))
      sketch.cost += kOthersTrait;
    // "Closed claims" are closed themselves, sooner than their policies.
    const bool status = item.member != kNone && sketch.profile.members[item.member].name.contains("statu");
    if (status && sketch.item(noun).is_noun() && sketch.table_of(item.condition) != sketch.items[noun].table)
      sketch.cost += 2;
    // "Shops whose name ends in X".
    if (item.after({"with"}) && sketch.item(at - 1).is_noun() && item.condition.kind >= Condition::Kind::Contains &&
        item.condition.kind <= Condition::Kind::EndsWith && sketch.table_at(at) != sketch.item(at - 1).table)
      sketch.cost += kOthersTrait;
    // To have no adjuster is to have none, sooner than one without a name.
    if (item.condition.kind == Condition::Kind::Missing && item.member != kNone &&
        sketch.profile.tables[sketch.table_at(at)].label == item.member)
      sketch.cost += 2;
    sketch.use(at);
    const auto same = std::ranges::find_if(sketch.restrictions, [&](const Restriction& earlier) {
      const Condition& a = earlier.condition;
      return a.kind == Condition::Kind::OneOf && a.kind == item.condition.kind && a.member == item.member &&
             !a.negated && !item.condition.negated;
    });
    const bool contrasted = item.after({"versus"}) || (item.after({"link"}) && sketch.says({"compare"}));
    if (contrasted && same != sketch.restrictions.end() && sketch.figures.size() < 2) {
      same->condition.values.append_range(item.condition.values);
      sketch.items[same->at == kNone ? at : same->at].sense = "versus";
      if (!sketch.has({"Change", "Ratio"})) sketch.groups.push_back({sketch.group_of_member(item.member), at});
      continue;
    }
    // "Claims against a carrier" compares nothing, unless another value stands before it.
    const bool targets = sketch.restrictions.empty() && item.begin > 0 &&
                         sketch.context.tokens[item.begin - 1].text == "against" && !sketch.says({"compare"}) &&
                         item.condition.member != kNone &&
                         sketch.profile.tables[sketch.table_at(at)].label == item.condition.member;
    if (item.after({"versus"}) && sketch.figures.size() < 2 && !targets) sketch.stray(at);
    split_by_values(sketch, at);
    sketch.restrictions.push_back({item.condition, at});
  }
}

}  // namespace glossa::reader
