// Readings that place every word, and are still more often wrong than right.

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

bool is_negated(const Condition& condition) {
  return condition.negated || std::ranges::any_of(condition.parts, is_negated);
}

// "Leave the bar out of it": the words that negate stand apart, and each of them could be skipped.
bool drops_a_particle(const Sketch& sketch) {
  const Tokens& tokens = sketch.context.tokens;
  const English& english = English::get();
  const auto verb =
      std::ranges::find_if(tokens, [&](const Token& each) { return english.listed("removing", each.stem); });
  const auto particle =
      std::find_if(verb, tokens.end(), [&](const Token& each) { return english.listed("away", each.stem); });
  if (particle == tokens.end() || (verb->stem == english.stem("take") && particle == verb + 1)) return false;
  return !sketch.has({"Not"}) && std::ranges::none_of(sketch.items, [](const Item& item) {
    return item.is("Cond") && is_negated(item.condition);
  });
}

// "Each" and "per" promise rows, or a division.
bool drops_each(const Sketch& sketch) {
  const auto divides = [](const Figure& figure) { return figure.measure.kind == Measure::Kind::Ratio; };
  if (!sketch.groups.empty() || (!sketch.has({"Share"}) && std::ranges::any_of(sketch.figures, divides))) return false;
  return std::ranges::any_of(sketch.items, [&](const Item& item) {
    const std::string& before = sketch.context.tokens[item.begin > 0 ? item.begin - 1 : 0].text;
    return item.after({"each"}) && (before == "each" || (before == "every" && !item.is_noun()));
  });
}

bool is_unlikely(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const Item& next = sketch.item(at + 1);
  const Tokens& tokens = sketch.context.tokens;
  const std::string_view following = item.end < tokens.size() ? std::string_view(tokens[item.end].text) : "";
  // "Withdrawals included" keeps them beside the rest.
  if (item.is("Cond") && (following == "included" || following == "too") && sketch.previous == nullptr) return true;
  // In "average hosted fee" the verb says which fee.
  if (item.is_any({"Agg", "HowMany"}) && next.links == std::vector<std::string_view>{"relates", "done"}) return true;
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
  const bool arose = sketch.word(at).past && English::get().listed("origin", sketch.word(at).stem);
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

// No row has no orders and some orders.
bool contradicts_itself(const Sketch& sketch) {
  return std::ranges::any_of(sketch.clauses, [&](const Clause& none) {
    const Measure& rows = none.condition.measure[0];
    const auto some = [&](const Clause& other) {
      return !other.condition.negated && other.condition.table == none.condition.table &&
             other.condition.measure[0].table == rows.table;
    };
    return none.condition.negated && none.is_existence() && rows.conditions.empty() && !rows.period &&
           std::ranges::any_of(sketch.clauses, some);
  });
}

}  // namespace

void doubt_the_unlikely(Sketch& sketch) {
  if (drops_a_particle(sketch)) refuse("I can't tell what to leave out. Say \"excluding\" before it.");
  if (contradicts_itself(sketch)) refuse("I can't tell how far the negation reaches.");
  const bool sorts_one = sketch.groups.empty() && sketch.has({"Sort", "Direction", "Ranked"});
  if (sorts_one) refuse("That gives one row, so I can't tell what to sort. Say what to list.");
  sketch.doubtful = sketch.doubtful || drops_each(sketch);
  for (int at = 0; at < sketch.size(); ++at) sketch.doubtful = sketch.doubtful || is_unlikely(sketch, at);
}

}  // namespace glossa::reader
