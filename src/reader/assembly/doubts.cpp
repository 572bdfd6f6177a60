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
  if (particle == tokens.end() ||
      (verb->stem == english.stem("take") && particle == verb + 1 && particle->text == "out" && verb->text != "taken"))
    return false;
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

// Whether the rows of a table are counted or listed on the strength of a word that more likely names their amount:
// "takings 2025", "waste last week".
bool counts_an_amount(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const Token& word = sketch.word(at);
  const Figure* figure = sketch.figure_at(at);
  const bool counted = figure != nullptr && sketch.profile.counted_by(*semantic::leaves(figure->measure)[0]) != kNone;
  if (!item.is_any({"Entity", "Cond", "Dim"}) ||
      (figure != nullptr && sketch.item(figure->from).is("HowMany") && !item.is("Dim")))
    return false;
  // "Rides" are no ride types.
  if (item.is("Dim"))
    return figure != nullptr && item.shortened && item.plural && !English::get().listed("classifier", word.stem) &&
           (sketch.profile.named(item.member, "kind") || English::get().can_be(word.text, "Unit"));
  const bool priced = item.is("Entity") || (item.condition.kind == Condition::Kind::OneOf && !sketch.has({"HowMany"}) &&
                                            sketch.profile.tables[sketch.table_at(at)].principal != kNone);
  const bool money = (priced && English::get().listed("money", word.stem)) || word.text.ends_with("ings");
  const bool own_noun =
      item.is("Entity") && sketch.profile.tables[item.table].nouns.contains(word.stem) && !word.reworded;
  if (counted && item.is("Entity") && sketch.profile.tables[item.table].snapshots) return true;
  if (counted && money && (!own_noun || English::get().listed("uncounted", word.stem))) return true;
  const bool bare =
      at == phrase_start(sketch, at) ? item.links.empty() : sketch.items[phrase_start(sketch, at)].links.empty();
  const bool alone = sketch.described_by(at) == kNone && !sketch.has({"Rank", "Number"});
  return item.is_noun() && !item.plural && alone && !sketch.profile.tables[item.table].lasting &&
         ((counted && !sketch.has({"HowMany"})) ||
          (item.grouped && bare && sketch.figures.empty() && sketch.groups.size() == 1));
}

// "Tickets with a score under 2, by channel" tests each ticket, not each channel's average.
bool tests_the_wrong_rows(const Sketch& sketch, const Figure& figure) {
  if (figure.tests.empty() || figure.at == kNone) return false;
  const Measure& measure = figure.measure;
  const bool counts = sketch.profile.counted_by(measure) != kNone ||
                      (measure.member != kNone &&
                       (measure.kind == Measure::Kind::Metric ? sketch.profile.members[measure.member].aggregation
                                                              : measure.aggregation) == Aggregation::CountDistinct);
  int test = 0;
  while (test < sketch.size() && !sketch.items[test].is("Comparison")) ++test;
  for (int at = std::min(test, figure.from) - 1; at >= 0 && !counts; --at) {
    const Item& item = sketch.items[at];
    const auto is_its = [&](const Grouping& each) { return sketch.table_of(each.group) == item.table; };
    if (item.grouped || item.is_any({"Agg", "Sort"}) || (item.is_noun() && std::ranges::any_of(sketch.groups, is_its)))
      return false;
    if (item.is_noun() ||
        (item.is("Measure") && sketch.profile.counted_by(item.measure) != kNone && sketch.item(at + 1).after({"with"})))
      return !sketch.totalled && sketch.described_by(at) != figure.at;
  }
  // "Doses for patients under 30".
  return test > figure.at + 1 && sketch.item(test - 1).is_noun() && !sketch.item(test - 1).grouped && !sketch.totalled;
}

// Whether a figure is seldom the one meant, given the words around it.
bool is_odd_figure(const Sketch& sketch, int at) {
  const Item& item = sketch.items[at];
  const Item& next = sketch.item(at + 1);
  const Figure* figure = sketch.figure_at(at);
  // "Billable hours" are one figure.
  if (figure != nullptr && next.links.empty() && sketch.figure_at(at + 1) != nullptr && !item.verb && !next.verb &&
      figure->measure != sketch.figure_at(at + 1)->measure)
    return true;
  // Percentages and ages do not add up.
  if (figure != nullptr && figure->measure.kind == Measure::Kind::Aggregate &&
      figure->measure.aggregation == Aggregation::Sum && sketch.profile.named(figure->measure.member, "mean") &&
      !sketch.profile.members[figure->measure.member].summable && !sketch.item(at - 1).is("Agg"))
    return true;
  // "How many" things come in whole numbers, or in a unit.
  if (figure != nullptr && item.is("Measure") && sketch.item(figure->from).is("HowMany") && item.member != kNone) {
    const MemberProfile& known = sketch.profile.members[item.member];
    const bool whole = known.fact == kNone || known.aggregation == Aggregation::CountDistinct ||
                       sketch.profile.view.members[known.fact].type.kind == Type::Kind::Integer;
    if (!whole && known.units.empty() && known.lapse.empty() && !sketch.profile.named(item.member, "quantity") &&
        !sketch.profile.members[known.fact].name.contains(sketch.word(at).stem))
      return true;
  }
  // "New orders last week" are those placed then, though some customers are called new.
  if (item.is("Cond") && sketch.word(at).text == "new" && item.end == item.begin + 1 && !sketch.word(at).capital &&
      item.condition.kind == Condition::Kind::OneOf && sketch.has({"Period"}))
    return true;
  // "Billing issues" and "email signups" are things, and the noun does not just name a date.
  if (item.is("Verb") && item.plural && !item.verb && sketch.item(at - 1).is_any({"Measure", "Cond"}) &&
      item.links.empty() && (figure == nullptr || figure->measure.through != kNone))
    return true;
  if (item.is("Measure") && figure != nullptr && figure->measure.through != kNone && sketch.has({"Period"}) &&
      sketch.context.lexicon.date_cues.contains(sketch.word(at).stem))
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
  // An amount is no share of a number.
  if (figure != nullptr && figure->measure.kind == Measure::Kind::Ratio && sketch.has({"Share"})) {
    const auto is_count = [&](const Measure& each) { return sketch.profile.counted_by(each) != kNone; };
    const Measure& part = figure->measure.operands[0];
    if (part.member != kNone && sketch.profile.members[part.member].money && is_count(figure->measure.operands[1]))
      return true;
  }
  // In "spend per cover" the spend is that of the covers, though the view has some other.
  if (figure != nullptr && figure->measure.operands.size() == 2 && sketch.items[figure->from].shortened &&
      sketch.items[figure->from].end == sketch.items[figure->from].begin + 1) {
    const TableId first = sketch.table_at(figure->from);
    const TableId second = sketch.table_at(at);
    if (first != kNone && second != kNone && !sketch.profile.reaches(first, second) &&
        !sketch.profile.reaches(second, first))
      return true;
  }
  // "The average bill per customer" is one figure, or a row for each.
  const auto is_many = [&](const Grouping& each) {
    return each.at == at + 1 && next.is_noun() && next.after({"per"}) && sketch.groups.size() == 1 &&
           sketch.context.lexicon.value_counts[each.group.member] > kReadableRows;
  };
  if (figure != nullptr && !sketch.summary &&
      sketch.context.tokens[sketch.items[figure->from].begin].text == "average" && !sketch.limit &&
      std::ranges::any_of(sketch.groups, is_many))
    return true;
  // What fines "add up to" is no number of them, and "the largest single prize" no total of prizes.
  if (figure != nullptr && sketch.says({"amounts"}) && sketch.profile.counted_by(figure->measure) != kNone &&
      !sketch.has({"HowMany"}))
    return true;
  const bool single = item.begin > 0 && sketch.context.tokens[item.begin - 1].text == "single";
  if (figure != nullptr && single && figure->sorting && semantic::is_additive(sketch.profile.view, figure->measure))
    return true;
  // The latest date is no figure to have for each day.
  if (figure != nullptr && figure->measure.kind == Measure::Kind::Aggregate &&
      sketch.profile.view.members[figure->measure.member].type.has_date() &&
      std::ranges::any_of(sketch.groups, [](const Grouping& each) {
        return each.group.kind == Group::Kind::Time && each.group.grain == Grain::Day;
      }))
    return true;
  // "Find the customers who bought" asks who they are, though a metric counts buying customers.
  if (figure != nullptr && !item.echoes.empty() && figure->from == at && item.after({"show", "list", "which"}) &&
      sketch.profile.counted_by(figure->measure) != kNone)
    return true;
  // "Faults fixed" is no time to fix.
  if (figure != nullptr && item.is("Measure") && item.verb && sketch.item(at - 1).is_things() && item.links.empty() &&
      !semantic::is_additive(sketch.profile.view, item.measure) &&
      !sketch.has({"HowMuch", "Rank", "Comparison", "Agg"}))
    return true;
  // "The weekly average" is an average of weeks sooner than one for each week.
  if (item.is("Grain") && item.sense == "every" && item.end == item.begin + 1 && next.is("Agg") && next.links.empty() &&
      next.sense == "average" && sketch.item(at + 2).after({"of"}) && !sketch.summary)
    return true;
  // "Earnings per hour" is a rate sooner than a row for each hour of the day.
  if (item.is("Grain") && item.group.kind == Group::Kind::Hour && item.after({"per"}) && item.end == item.begin + 1)
    return true;
  // "How much glass" is a quantity of it.
  if (item.is("HowMuch") && next.is("Cond") && next.links.empty() && !next.plural && !sketch.figures.empty()) {
    const MemberId member = sketch.figures[0].measure.member;
    const auto is_quantity = [&](MemberId id) {
      return sketch.profile.members[id].summable && !sketch.profile.members[id].money;
    };
    if (member != kNone && sketch.profile.members[member].money &&
        (!sketch.has({"Measure", "Fact"}) || sketch.item(sketch.figures[0].at).verb) &&
        std::ranges::any_of(sketch.profile.tables[sketch.bases()[0]].members, is_quantity))
      return true;
  }
  return false;
}

// The same for a condition or a group.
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

// What "was paid last month" goes by the day that it was paid, if the view has one.
bool passes_over_a_date(const Sketch& sketch, const Figure& figure) {
  if (figure.at == kNone || !sketch.word(figure.at).past || !sketch.item(figure.at + 1).is("Period")) return false;
  const Measure& leaf = *semantic::leaves(figure.measure)[0];
  return std::ranges::any_of(leaf.dates, [&](const auto& used) {
    const auto is_cued = [&](MemberId date) {
      return sketch.profile.members[date].name.contains(sketch.word(figure.at).stem);
    };
    return !is_cued(used.second) && std::ranges::any_of(sketch.profile.tables[used.first].dates, is_cued);
  });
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

// A status tells how things stand now, not in March, and a snapshot how they stood on its own days.
bool mistakes_the_moment(const Sketch& sketch) {
  const auto is_day = [](const semantic::Period& each) {
    return each.first && each.first == each.last && each.last->plus(1, Grain::Day).parts().day != 1;
  };
  const auto compares_days = [&](const Grouping& each) { return std::ranges::any_of(each.group.periods, is_day); };
  const auto arises = [&](const Item& item) {
    return item.is("Verb") && English::get().listed("arising", sketch.context.tokens[item.begin].stem) && item.verb &&
           sketch.figure_at(int(&item - sketch.items.data()) - 1) != nullptr;
  };
  if (is_snapshot(sketch))
    return std::ranges::any_of(sketch.groups, compares_days) || std::ranges::any_of(sketch.items, arises);
  const auto is_state = [&](const Item& item) {
    return item.is("Cond") && English::get().listed("state", sketch.context.tokens[item.begin].stem);
  };
  const auto starts = [&](const Figure& figure) {
    const Measure& leaf = *semantic::leaves(figure.measure)[0];
    return std::ranges::any_of(leaf.dates,
                               [&](const auto& each) { return sketch.profile.named(each.second, "outset"); });
  };
  return std::ranges::any_of(sketch.items, is_state) && !sketch.has({"Verb", "DateField"}) &&
         std::ranges::any_of(sketch.figures, starts);
}

// In "no meter readings" the second word belongs with the third.
bool parts_a_phrase(const Sketch& sketch) {
  return std::ranges::any_of(sketch.clauses, [&](const Clause& outer) {
    return std::ranges::any_of(sketch.clauses,
                               [&](const Clause& inner) { return outer.from < inner.at && inner.at < outer.at; });
  });
}

// Things that are counted through snapshots were so at some time in the period, which is seldom what is asked. And "the
// leased units, for leases of 2026" speaks of one set of leases, not of two.
bool strains_related_rows(const Sketch& sketch) {
  const auto holds_states = [&](TableId table) {
    return sketch.profile.tables[table].snapshots || sketch.profile.tables[table].name.contains("snapshot");
  };
  const auto through_snapshots = [&](const Figure& each) {
    const Measure& leaf = *semantic::leaves(each.measure)[0];
    return leaf.through != kNone && holds_states(leaf.through) &&
           (!leaf.period || !leaf.period->first || leaf.period->last > leaf.period->first->plus(1, Grain::Month));
  };
  const auto is_idle = [&](const Clause& clause) {
    const Measure& rows = clause.condition.measure[0];
    const auto lacks_key = [&](const Condition& test) {
      return test.kind == Condition::Kind::Missing && !test.negated && test.member != kNone &&
             sketch.profile.members[test.member].foreign_key;
    };
    const auto twins = std::ranges::count(sketch.clauses, rows.table,
                                          [](const Clause& other) { return other.condition.measure[0].table; });
    if (rows.kind == Measure::Kind::Count && holds_states(rows.table) && !rows.period) return true;
    return clause.is_existence() && !clause.condition.negated &&
           (std::ranges::any_of(rows.conditions, lacks_key) ||
            (twins > 1 && rows.conditions.empty() && !rows.period && !sketch.has({"Not"})));
  };
  return (!is_timed(sketch) && std::ranges::any_of(sketch.figures, through_snapshots)) ||
         std::ranges::any_of(sketch.clauses, is_idle);
}

// A list opens with what it lists, or points at it. "Near misses on Kim's projects" is no list of projects.
bool lists_an_aside(const Sketch& sketch) {
  const auto subject = std::ranges::find(sketch.groups, true, &Grouping::subject);
  if (!sketch.figures.empty() || subject == sketch.groups.end() || subject->at == kNone || sketch.previous != nullptr ||
      sketch.has({"Rank", "When"}))
    return false;
  const auto before = std::span(sketch.items).first(subject->at + 1);
  const auto points = [](const Item& item) { return item.after({"which", "list", "show", "who"}); };
  const auto parts = [](const Item& item) { return item.after({"place", "source", "by"}); };
  return std::ranges::none_of(before.subspan(1), points) && std::ranges::any_of(before.subspan(1), parts) &&
         sketch.item(0).is("Cond") && !sketch.item(0).after({"list", "place"});
}

// Two periods narrow one date, and only what they share is left.
bool overlays_periods(const Sketch& sketch) {
  return std::ranges::any_of(sketch.restrictions, [&](const Restriction& each) {
    const auto goes_by_it = [&](const Figure& figure) {
      const Measure& leaf = *semantic::leaves(figure.measure)[0];
      return leaf.period && std::ranges::contains(leaf.dates | std::views::values, each.condition.member);
    };
    return each.condition.kind == Condition::Kind::Within && !each.condition.negated &&
           std::ranges::any_of(sketch.figures, goes_by_it);
  });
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
  sketch.doubtful = sketch.doubtful || drops_each(sketch) || parts_a_phrase(sketch) || mistakes_the_moment(sketch) ||
                    strains_related_rows(sketch) || lists_an_aside(sketch) || overlays_periods(sketch);
  for (int at = 0; at < sketch.size(); ++at) {
    for (const auto test : {is_unlikely, has_wrong_owner, counts_an_amount, is_odd_figure, is_odd_condition,
                            slights_a_noun, dates_the_wrong_rows})
      sketch.doubtful = sketch.doubtful || test(sketch, at);
  }
  // A test may be for one of the periods, or for all.
  const bool compares_periods =
      std::ranges::contains(sketch.groups, Group::Kind::Periods, [](const Grouping& each) { return each.group.kind; });
  for (const Figure& figure : sketch.figures)
    sketch.doubtful = sketch.doubtful || tests_the_wrong_rows(sketch, figure) || passes_over_a_date(sketch, figure) ||
                      (!figure.tests.empty() && compares_periods);
}

}  // namespace glossa::reader
