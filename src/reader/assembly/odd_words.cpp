// Nouns and conditions that can play the part that they were given, and seldom do.
#include <algorithm>
#include <ranges>

#include "reader/assembly/sketch.h"
#include "reader/english.h"

namespace glossa::reader {
namespace {

bool is_unlikely(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const Item& next = sketch.item(at + 1);
  const Tokens& tokens = sketch.context.tokens;
  const std::string_view following = item.end < tokens.size() ? std::string_view(tokens[item.end].text) : "";
  // "Withdrawals included" keeps them beside the rest.
  if (item.is("Cond") && (following == "included" || following == "too") && sketch.previous == nullptr) return true;
  // In "average hosted fee" the verb says which fee.
  if (item.is_any({"Agg", "HowMany"}) && next.links == std::vector<std::string_view>{"relates", "done"}) return true;
  // "By type at every depot bar one" may only leave the one out.
  if (item.grouped && item.begin > 0 && tokens[item.begin - 1].text == "every" && next.is("Not") &&
      sketch.groups.size() > 1)
    return true;
  // "Late orders" have no column of days late.
  if (item.is("Fact") && item.shortened && !item.plural && next.is_noun() && next.plural && next.links.empty() &&
      item.end == item.begin + 1)
    return true;
  // "The last day of each month" is not yesterday, by month.
  const auto is_coarser = [&](const Grouping& each) {
    return each.group.kind == Group::Kind::Time && each.at > at && each.group.grain > item.stretch.grain;
  };
  if (item.is("Period") && item.stretch.grain && next.after({"of"}) && std::ranges::any_of(sketch.groups, is_coarser))
    return true;
  // "When they opened" is no column of true and false, and "each business category" has no row for each business.
  if (item.grouped && item.is("Dim") && item.verb &&
      sketch.profile.view.members[item.member].type.kind == Type::Kind::Boolean)
    return true;
  if (item.grouped && item.is_noun() && !item.plural && next.is_noun() && next.links.empty() && !next.plural &&
      next.table != item.table && !next.grouped)
    return true;
  // "Advertiser signups" are theirs, though some other event is called a signup too.
  if (item.is_noun() && !item.plural && next.is("Cond") && next.plural && next.links.empty() &&
      sketch.table_at(at + 1) != item.table) {
    const auto is_cued = [&](MemberId date) {
      return cues_of(sketch.profile, date).contains(sketch.word(at + 1).stem);
    };
    if (std::ranges::any_of(sketch.profile.tables[item.table].dates, is_cued)) return true;
  }
  // In "Helion panels" the second word names the dimension of the first.
  if (item.is("Cond") && item.member != kNone && next.is("Cond") && next.links.empty() && next.member != item.member &&
      next.end == next.begin + 1 && next.condition.kind == Condition::Kind::OneOf &&
      sketch.profile.members[item.member].name.contains(sketch.word(at + 1).stem))
    return true;
  // "Our clients are in how many cities" asks for one number.
  if (at == 0 && item.grouped && item.plural && item.after({"article"}) &&
      !item.after({"which", "list", "by", "each", "show"}) && next.is("HowMany") &&
      !next.after({"link", "stop", "their", "by", "with"}))
    return true;
  // In "received over 10k in aid" the verb is about the aid, though payments are received too.
  const auto is_its_clause = [&](const Clause& each) { return each.at == at && each.is_existence(); };
  if (item.is("Entity") && item.verb && next.is("Comparison") && std::ranges::any_of(sketch.clauses, is_its_clause))
    return true;
  // "By a single author" counts the authors.
  const std::string_view before = item.begin > 0 ? std::string_view(tokens[item.begin - 1].text) : "";
  // What "has been posted" need not have that status still.
  const bool arose = sketch.word(at).past && (English::get().listed("origin", sketch.word(at).stem) ||
                                              English::get().listed("stage", sketch.word(at).stem));
  if (before == "been" && item.is("Cond") && item.condition.kind == Condition::Kind::OneOf && arose) return true;
  if (before == "single" && item.is_noun() && !sketch.has({"Not", "Rank", "Agg"})) return true;
  // What "which" or "list" points at is what the rows are.
  if (at == 0 && item.is("Cond") && item.plural && !item.grouped && sketch.described_by(at) == kNone &&
      (item.after({"list"}) || tokens[0].text == "which") && sketch.figure_at(at) == nullptr)
    return true;
  // "How is rent" names no figure of it.
  if (at == 0 && item.is("Fact") && tokens[0].text == "how" && item.after({"plain"}) &&
      !sketch.has({"Change", "Trend", "Agg"}))
    return true;
  // "With a release year before 2010" does not ask whether there is one.
  const bool exists =
      item.is("Cond") && item.after({"a"}) && item.after({"with", "have"}) &&
      (item.condition.kind == Condition::Kind::Missing || item.condition.values == std::vector<Value>{std::int64_t{0}});
  return exists && next.is("Period") && next.links.empty() && !next.stretch.period.first;
}

// Whether a name is taken for that of another table than the words beside it say.
bool has_wrong_owner(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const Item& next = sketch.item(at + 1);
  const Profile& profile = sketch.profile;
  // "Customer IDs" are no order IDs, and "vaccine revenue" is not all the revenue of those who sell vaccines.
  if (item.is_noun() && !item.plural && next.links.empty() && next.is("Dim") && next.shortened &&
      sketch.table_at(at + 1) != item.table)
    return true;
  const auto is_own_clause = [&](const Clause& each) { return each.at == at; };
  if (item.is("Entity") && next.links.empty() && next.is_any({"Measure", "Fact"}) && !item.verb &&
      std::ranges::any_of(sketch.clauses, is_own_clause))
    return true;
  // "Active riders" are not those with an active driver, nor "open invoices" those of an open matter.
  const bool status = item.is("Cond") && item.condition.kind == Condition::Kind::OneOf && item.end == item.begin + 1 &&
                      profile.members[item.member].name.contains("statu");
  const int noun = item.links == std::vector<std::string_view>{"verb"} ? at - 1 : sketch.described_by(at);
  return status && sketch.item(noun).is_noun() && sketch.item(noun).table != sketch.table_at(at) &&
         profile.tables[sketch.table_at(at)].lasting;
}

// Whether words that test rows seldom do so where they stand.
bool is_odd_test(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const Item& next = sketch.item(at + 1);
  // "New orders last week" are those placed then, though some customers are called new.
  if (item.is("Cond") && sketch.word(at).text == "new" && item.end == item.begin + 1 && !sketch.word(at).capital &&
      item.condition.kind == Condition::Kind::OneOf && sketch.has({"Period"}))
    return true;
  // The "booked loads" that others are a share of are all of them.
  if (item.is("Cond") && item.condition.kind == Condition::Kind::OneOf && sketch.item(at - 1).is("Share") && at > 2 &&
      sketch.word(at).past && English::get().listed("origin", sketch.word(at).stem))
    return true;
  // "Agents with a score above 4" are those whose average is.
  const auto is_tested = [&](const Grouping& each) {
    return each.at == at - 1 && each.subject && each.group.member != kNone &&
           !sketch.profile.identifies(each.group.member);
  };
  if (item.is("Cond") && item.condition.kind == Condition::Kind::Compare && item.after({"with", "have"}) &&
      !item.after({"link"}) && !sketch.figures.empty() && sketch.profile.named(item.condition.member, "mean") &&
      std::ranges::any_of(sketch.groups, is_tested))
    return true;
  // "Started minus cancelled" subtracts.
  if (item.is("Not") && sketch.item(at - 1).verb && next.is("Cond") &&
      English::get().can_be(sketch.word(at).text, "Operator"))
    return true;
  // In "excluding Kim's gold accounts" the exclusion goes on.
  if (item.is("Cond") && item.condition.negated && sketch.item(at - 1).is("Not") && next.is("Cond") && next.adjoins() &&
      !next.links.empty() && !next.condition.negated)
    return true;
  return false;
}

// The same for how far a condition reaches.
bool is_odd_condition(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const Item& next = sketch.item(at + 1);
  // "Cash collected" is money, by whatever means it was paid.
  if (item.is("Cond") && sketch.word(at).text == "cash" && item.end == item.begin + 1 && next.verb &&
      next.links.empty())
    return true;
  // "Sold over 800 cases" is about all sales together.
  const auto holds_test = [&](const Clause& each) {
    return each.is_existence() && std::ranges::contains(each.condition.measure[0].conditions, item.condition);
  };
  const auto is_mean = [](const std::string& stem) { return English::get().listed("mean", stem) && stem != "pric"; };
  const auto names_rows = [&](const Item& other) { return other.is_noun() && other.table == sketch.table_at(at); };
  if (item.is("Cond") && item.condition.kind == Condition::Kind::Compare && item.end > item.begin + 1 &&
      !sketch.profile.tables[sketch.table_at(at)].lasting &&
      (sketch.profile.members[item.condition.member].averaged ||
       std::ranges::none_of(sketch.profile.members[item.condition.member].names, is_mean)) &&
      std::ranges::any_of(sketch.clauses, holds_test) && std::ranges::none_of(sketch.items, names_rows))
    return true;
  // "For gold and insured riders" may be two kinds of rider, or one.
  const auto is_plain = [](const Item& each) {
    return each.is("Cond") && !each.condition.negated &&
           (each.condition.kind == Condition::Kind::OneOf || each.condition.kind == Condition::Kind::Holds);
  };
  if (is_plain(item) && is_plain(next) && next.begin == item.end + 1 && sketch.context.tokens[item.end].text == "and" &&
      item.member != next.member && !item.after({"verb", "with", "have"}) && !item.verb && !next.verb &&
      std::ranges::contains(sketch.restrictions, at, &Restriction::at) &&
      std::ranges::contains(sketch.restrictions, at + 1, &Restriction::at) && item.end - item.begin < 3)
    return true;
  // "Bills over 500 in total" may be large only together.
  if (item.is("Cond") && item.condition.kind == Condition::Kind::Compare && next.is("Agg") && next.sense == "sum" &&
      next.links.empty() && !sketch.has({"HowMany", "HowMuch", "Measure"}))
    return true;
  // "500 m" is five hundred million only of money.
  const auto is_m = [](const Token& word) { return word.text == "m" || word.text == "mm"; };
  const auto is_money = [&](const Item& each) {
    return each.quantity.kind == "Money" || (each.member != kNone && sketch.profile.members[each.member].money);
  };
  if (!item.quantity.numbers.empty() && item.quantity.kind.empty() &&
      std::ranges::any_of(std::span(sketch.context.tokens).subspan(item.begin, item.end - item.begin), is_m) &&
      (item.is("Cond") ? !is_money(item) : std::ranges::none_of(sketch.items, is_money)))
    return true;
  // "Friday to Sunday" may be every week's.
  const English& english = English::get();
  if (item.is("Period") && item.end > item.begin + 2 && english.can_be(sketch.word(at).text, "Weekday") &&
      english.can_be(sketch.context.tokens[item.begin].text, "Weekday"))
    return true;
  // Those whom we "pitched but never won" were pitched.
  if (item.is_any({"Echo", "Verb"}) && next.is("Not") && next.after({"link"}) && sketch.clauses.size() == 1)
    return true;
  // The revenue of "orders that include a lamp" is more than that of their lamps.
  const Item& holder = sketch.item(at - 1);
  if (item.is("Cond") && item.after({"with", "relates"}) && item.after({"a"}) && holder.is_noun() && !holder.grouped &&
      !sketch.figures.empty() && !sketch.profile.tables[holder.table].lasting &&
      sketch.bases_reach(sketch.table_at(at)) && !sketch.profile.reaches(holder.table, sketch.table_at(at)) &&
      sketch.figure_at(at - 1) == nullptr)
    return true;
  // What they cost "to buy" does not say that they were bought, and a figure after "by" is no column.
  const auto is_its = [&](const Clause& each) { return each.at == at && !each.condition.negated; };
  if (item.is("Entity") && item.verb && item.begin > 0 && sketch.context.tokens[item.begin - 1].text == "to" &&
      std::ranges::any_of(sketch.clauses, is_its))
    return true;
  if (item.is("Fact") && item.shortened && item.after({"by"}) && sketch.figures.empty() &&
      !sketch.has({"Rank", "Ranked", "Direction"}))
    return true;
  // "Only remote jobs" narrows something.
  return item.is("Echo") && item.member == kNone && item.after({"only"});
}

// Whether a noun was given the slightest part that there is, though the sentence gives it a greater one.
bool slights_a_noun(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const Item& start = sketch.items[phrase_start(sketch, at)];
  if (!item.is_noun() || item.grouped || sketch.figure_at(at) != nullptr) return false;
  // The nouns of "permits, fines and requests" have like parts.
  const auto is_related = [&](const Clause& each) { return each.at == at && each.from == at; };
  const Item& before = sketch.item(phrase_start(sketch, at) - 1);
  if (item.plural && start.links == std::vector<std::string_view>{"link"} && before.is_noun() && before.grouped &&
      std::ranges::any_of(sketch.clauses, is_related))
    return true;
  const Item& next = sketch.item(at + 1);
  const auto starts_next = [&](const Figure& each) { return each.from == at + 1; };
  if (item.plural && &start == &item &&
      !item.after({"place", "source", "of", "by", "with", "verb", "have", "done", "all"}) && next.after({"link"}) &&
      (at == 0 || !item.links.empty()) && !next.is_any({"HowMany", "HowMuch"}) &&
      std::ranges::any_of(sketch.figures, starts_next) &&
      (sketch.context.tokens[item.end].text == "and" || sketch.figures.size() > 1))
    return true;
  if (sketch.figures.empty()) return false;
  // In "the centres lowest on stock" and "revenue by type" the noun does not just say that there is some.
  const auto only_exists = [&](const Clause& each) {
    return each.at == at && each.is_existence() && !each.condition.negated &&
           each.condition.measure[0].conditions.empty() && !each.condition.measure[0].period;
  };
  if (std::ranges::any_of(sketch.clauses, only_exists) && !start.after({"verb", "have", "with", "done", "a"}) &&
      !sketch.item(at - 1).verb && sketch.profile.counted_by(sketch.figures[0].measure) == kNone)
    return true;
  // "The stay with the highest fee" is one stay.
  const bool definite = start.begin > 0 && sketch.context.tokens[start.begin - 1].text == "the";
  return definite && !item.plural && sketch.described_by(at) == kNone && sketch.item(at + 1).is("Rank") &&
         !sketch.groups.empty();
}

// "Sales of cars made after 2020" dates the cars, not the sales.
bool dates_the_wrong_rows(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const Tokens& tokens = sketch.context.tokens;
  if (!item.is_noun() || !sketch.profile.tables[item.table].lasting || item.end == tokens.size()) return false;
  const bool made = tokens[item.end].past && English::get().listed("making", tokens[item.end].stem);
  const Item& period = sketch.item(at + (sketch.item(at + 1).is("Period") ? 1 : 2));
  return made && period.is("Period") && period.begin <= item.end + 2 &&
         !std::ranges::contains(sketch.bases(), item.table) &&
         sketch.items[phrase_start(sketch, at)].after({"of", "place", "source"});
}

// A citation has two papers, and the view joins it to one. "Citations by papers" may be about the other.
bool may_mean_other_role(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  if (!item.is_noun() || item.grouped || !sketch.items[phrase_start(sketch, at)].after({"by", "source"})) return false;
  const auto refers_to_it = [&](MemberId id) {
    return sketch.profile.named(id, "key") && !sketch.profile.identifies(id) &&
           std::ranges::includes(sketch.profile.members[id].name, sketch.profile.tables[item.table].name);
  };
  return std::ranges::any_of(sketch.bases(), [&](TableId base) {
    return base != item.table && std::ranges::count_if(sketch.profile.tables[base].members, refers_to_it) > 1;
  });
}

}  // namespace

bool has_odd_word(const Sketch& sketch) {
  return sketch.any_item({is_unlikely, has_wrong_owner, is_odd_test, is_odd_condition, slights_a_noun,
                          dates_the_wrong_rows, may_mean_other_role});
}

}  // namespace glossa::reader
