// What is to be computed: metrics, counts and aggregates of facts.

#include <fmt/format.h>

#include <algorithm>

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

// The words before a noun that say how to measure it.
struct Opening {
  int from = kNone;
  std::vector<Aggregation> aggregations;
  bool how_many = false;
  bool how_much = false;
};

Aggregation aggregation_named(std::string_view sense) {
  static const std::map<std::string_view, Aggregation> kNamed{
      {"sum", Aggregation::Sum},       {"overall", Aggregation::Sum}, {"average", Aggregation::Average},
      {"median", Aggregation::Median}, {"max", Aggregation::Maximum}, {"min", Aggregation::Minimum}};
  return kNamed.at(sense);
}

// The additive metrics of `table` whose names have the word at `at`: "units sold" and "sales" for "sell".
std::vector<MemberId> metrics_named_by(const Sketch& sketch, int at, TableId table, bool money) {
  return metrics_of(sketch.profile, table, [&](MemberId id) {
    const MemberProfile& known = sketch.profile.members[id];
    return known.names.contains(sketch.word(at).stem) && known.money == money && known.counts == kNone &&
           (money || sketch.profile.named(id, "quantity")) &&
           semantic::is_additive(sketch.profile.view, {.member = id});
  });
}

// How much the rows named at `at` come to.
Measure amount_of(Sketch& sketch, int at, Aggregation aggregation) {
  const TableId table = sketch.table_at(at);
  const MemberId principal = sketch.profile.tables[table].principal;
  if (aggregation == Aggregation::Sum) {
    const std::vector<MemberId> named = metrics_named_by(sketch, at, table, true);
    if (named.size() == 1) return {.member = named[0]};
  }
  if (principal == kNone || sketch.profile.tables[table].lasting) sketch.stray(at);
  const Measure amount = aggregate(sketch, aggregation, principal);
  // What we "billed" is the view's billings, sooner than a sum that it does not define.
  if (sketch.items[at].verb && amount.kind == Measure::Kind::Aggregate) {
    const auto is_governed = [&](MemberId id) {
      return sketch.profile.members[id].money && sketch.profile.members[id].conditional;
    };
    sketch.cost += 2;
    sketch.doubtful = sketch.doubtful || !metrics_of(sketch.profile, table, is_governed).empty();
  }
  return amount;
}

// "Average" of a metric that is an average or a ratio already is that metric.
void aggregate_metric(Sketch& sketch, Figure& figure, Aggregation aggregation) {
  const Measure& measure = figure.measure;
  const bool additive = semantic::is_additive(sketch.profile.view, measure);
  const MemberProfile* known =
      measure.kind == Measure::Kind::Metric ? &sketch.profile.members[measure.member] : nullptr;
  if (aggregation == Aggregation::Sum) {
    const bool counts = known == nullptr || known->counts != kNone || known->aggregation == Aggregation::CountDistinct;
    const bool mean = !additive && !counts && known->fact != kNone;
    if (mean && !std::ranges::contains(sketch.items, "overall", &Item::sense)) sketch.stray(figure.from);
  } else if (aggregation != Aggregation::Average || additive || known == nullptr || known->counts != kNone ||
             (known->fact != kNone && known->aggregation != aggregation) ||
             (known->fact == kNone && known->percent_scale == 0 && !known->name.contains("averag"))) {
    figure.over = aggregation;
  }
}

bool is_per_something(const Sketch& sketch, int noun) {
  for (int at = 0; at < sketch.size(); ++at) {
    const Item& item = sketch.items[at];
    if (item.is("Grain") && item.sense == "every" && at == noun - 1) return true;
    if (at > noun && item.after({"per"}) &&
        (item.is("Grain") || (item.is_noun() && item.table != sketch.table_at(noun))))
      return true;
  }
  return false;
}

void add_figure(Sketch& sketch, int noun, const Opening& opening, std::optional<Aggregation> aggregation) {
  const Item& head = sketch.items[noun];
  Figure figure{.measure = head.measure, .from = opening.from == kNone ? noun : opening.from, .at = noun};
  bool distinct = false;
  for (int at = opening.how_many ? std::min(figure.from, phrase_start(sketch, noun)) : figure.from; at < noun; ++at) {
    if (sketch.items[at].is("Distinct")) distinct = sketch.items[at].used = true;
  }
  const bool extreme = aggregation == Aggregation::Minimum || aggregation == Aggregation::Maximum;
  if (head.is("Measure")) {
    const bool money =
        head.member != kNone && head.measure.kind == Measure::Kind::Metric && sketch.profile.members[head.member].money;
    const bool rows = head.measure.kind == Measure::Kind::Count;
    if ((opening.how_many && (money || head.verb)) ||
        (opening.how_much && rows && sketch.item(figure.from).sense != "size"))
      sketch.stray(figure.from);
    // "How many claims" counts them, though "claims" may be short for their amount.
    const bool things = std::ranges::contains(look_up(sketch.context.lexicon.names, sketch.word(noun).stem), kNone,
                                              &Lexicon::Naming::member);
    if (opening.how_many && things && !rows && head.end == head.begin + 1 &&
        !sketch.profile.members[head.member].tally && !sketch.profile.named(head.member, "quantity"))
      sketch.stray(figure.from);
    if (distinct && semantic::is_additive(sketch.profile.view, head.measure) && !rows) sketch.stray(figure.from);
  } else if (head.is("Fact") && distinct) {
    figure.measure = sketch.profile.aggregate(Aggregation::CountDistinct, head.member);
  } else if (head.is("Fact")) {
    const MemberProfile& known = sketch.profile.members[head.member];
    if (opening.how_many &&
        (known.money || !(head.plural || English::get().can_be(sketch.word(noun).text, "Measurement")) ||
         (!known.summable && known.lapse.empty() && sketch.profile.named(head.member, "level"))))
      sketch.stray(figure.from);
    const bool two_steps =
        aggregation && aggregation != Aggregation::Sum && known.summable && is_per_something(sketch, noun);
    figure.measure =
        aggregate(sketch, two_steps ? Aggregation::Sum : aggregation.value_or(Aggregation::Sum), head.member);
    if (!aggregation) figure.bare_fact = head.member;
    if (!two_steps) aggregation.reset();
  } else if (head.is("DateField") ||
             (head.is("Dim") && aggregation && sketch.profile.view.members[head.member].type.is_number() &&
              !opening.how_many && !head.plural)) {
    if (!aggregation || (head.is("DateField") && !extreme) || sketch.profile.named(head.member, "key"))
      sketch.stray(noun);
    figure.measure = sketch.profile.aggregate(*std::exchange(aggregation, std::nullopt), head.member);
  } else if (opening.how_many || distinct) {
    figure.measure = count_named(sketch, noun, distinct);
  } else if (head.is("Dim") || head.is("Verb") || (head.is("Cond") && head.table == kNone && !opening.how_much)) {
    if (aggregation != Aggregation::Sum || !head.plural) sketch.stray(figure.from);
    figure.measure = count_named(sketch, noun, false);
  } else if (opening.how_much || head.verb ||
             (aggregation && aggregation != Aggregation::Sum && !(head.plural && is_per_something(sketch, noun)))) {
    figure.measure = amount_of(sketch, noun, std::exchange(aggregation, std::nullopt).value_or(Aggregation::Sum));
  } else {
    figure.measure = figure_of_things(sketch, noun);
  }
  if (aggregation) aggregate_metric(sketch, figure, *aggregation);
  if (!head.is_any({"Cond", "Verb"})) sketch.use(noun);
  sketch.figures.push_back(std::move(figure));
}

// The noun of an opening that stands apart from it: "orders last month, how many?", "how much did we refund".
int distant_noun(const Sketch& sketch, const Opening& opening) {
  for (int at = 0; at < sketch.size(); ++at) {
    const Item& item = sketch.items[at];
    const bool tested = sketch.item(at - 1).is("Comparison") || sketch.item(at + 1).is("Comparison");
    if (item.is_any({"Measure", "Fact"}) && (!opening.how_many || (at < opening.from && !tested))) return at;
  }
  // In "sites with over 20 incidents, and the count" it is the count that was tested.
  for (int at = 1; at < opening.from && opening.how_many; ++at) {
    const int noun =
        sketch.items[at].is("Comparison") && sketch.item(at + 1).links.empty() ? sketch.noun_from(at + 1) : kNone;
    const Item& start = sketch.items[phrase_start(sketch, opening.from)];
    const bool also = start.after({"link", "with", "their"}) && start.after({"article", "their"});
    const bool joined = sketch.context.tokens[sketch.items[opening.from].begin - 1].text == "and";
    if ((also || joined) && sketch.item(noun).is_things()) return noun;
  }
  for (int at = 0; at < sketch.size(); ++at) {
    const Item& item = sketch.items[at];
    const bool things =
        item.is_noun() || (item.is("Cond") && (item.table != kNone || item.plural)) || (item.is("Verb") && item.plural);
    if (item.is("Cond") && sketch.item(sketch.described_by(at)).is_noun()) continue;
    const bool each = things && item.plural && opening.aggregations == std::vector{Aggregation::Average} &&
                      is_per_something(sketch, at);
    if (each) return at;
    if (opening.how_many ? things && at < opening.from : opening.how_much && item.is("Entity") && item.verb) return at;
  }
  // "How much did the spa take": the amount of the rows that are picked out.
  for (int at = opening.from; at < sketch.size() && opening.how_much && sketch.says({"done", "lasted"}); ++at) {
    if (sketch.items[at].is("Cond") && sketch.table_at(at) != kNone) return at;
  }
  return kNone;
}

// "What did we pay them" names one amount by its verb alone, though an amount of another table has that verb too.
bool has_rival_amount(const Sketch& sketch, const Figure& figure) {
  const Profile& profile = sketch.profile;
  const TableId own = figure.measure.member == kNone ? kNone : profile.table_of(figure.measure.member);
  const auto names_rows = [&](const Item& item) { return item.is_noun() && item.table == own; };
  if (figure.measure.member == kNone || std::ranges::any_of(sketch.items, names_rows) ||
      !sketch.items[figure.at].echoes.empty())
    return false;
  const auto rival = [&](MemberId id) {
    const MemberProfile& known = profile.members[id];
    const std::string& stem = sketch.word(figure.at).stem;
    return known.money &&
           (known.names.contains(stem) || (known.fact != kNone && profile.members[known.fact].names.contains(stem)));
  };
  for (TableId table = 0; own != kNone && table < std::ssize(profile.tables); ++table) {
    if (table != own && !metrics_of(profile, table, rival).empty()) return true;
  }
  return false;
}

// What was paid to us need not be the view's "paid".
bool is_paid_to_us(const Sketch& sketch, int at) {
  const std::size_t next = sketch.items[at].end;
  return next < sketch.context.tokens.size() && sketch.context.tokens[next].text == "us" &&
         sketch.word(at).stem == "pay" && sketch.context.lexicon.names.contains("revenu");
}

// Reads the run of opening words at `at`, and moves past it.
Opening read_opening(Sketch& sketch, int& at) {
  Opening opening{.from = at};
  for (; sketch.item(at).is_any({"Agg", "HowMany", "HowMuch"}); ++at) {
    const Item& item = sketch.items[at];
    const bool listed = item.after({"link"});
    if (at > opening.from && (listed ? !item.is("Agg") || opening.how_many : item.after({"verb", "stop", "plain"})))
      break;
    sketch.use(at);
    opening.how_many = opening.how_many || item.is("HowMany");
    opening.how_much = opening.how_much || item.is("HowMuch");
    if (!item.is("Agg")) continue;
    const Aggregation aggregation = aggregation_named(item.sense);
    sketch.totalled = sketch.totalled || aggregation == Aggregation::Sum;
    // The "total" of "average total revenue" adds nothing.
    if (listed || opening.aggregations.empty()) {
      opening.aggregations.push_back(aggregation);
    } else if (aggregation != Aggregation::Sum) {
      sketch.stray(at);
    }
  }
  return opening;
}

// "How much have we lent": the one amount whose name or description has the verb.
bool measure_verb(Sketch& sketch, int from) {
  const int verb = sketch.find({"Echo", "Verb"}, from);
  if (verb == kNone || !sketch.items[verb].verb) return false;
  std::vector<MemberId> amounts;
  for (TableId table = 0; table < std::ssize(sketch.profile.tables); ++table) {
    amounts.append_range(metrics_of(sketch.profile, table, [&](MemberId id) {
      const MemberProfile& known = sketch.profile.members[id];
      const std::string& stem = sketch.word(verb).stem;
      return known.money && (known.names.contains(stem) || known.verbs.contains(stem)) &&
             semantic::is_additive(sketch.profile.view, {.member = id});
    }));
  }
  if (amounts.empty()) return false;
  sketch.figures.push_back({{.member = sketch.one_of(amounts)}, from, verb});
  sketch.doubtful = sketch.doubtful || has_rival_amount(sketch, sketch.figures.back()) || is_paid_to_us(sketch, verb);
  sketch.items[verb].used = sketch.items[verb].is("Echo") || !sketch.has({"Period"});
  return true;
}

std::map<int, Opening> find_openings(Sketch& sketch) {
  std::map<int, Opening> openings;  // by noun
  std::vector<Opening> apart;
  for (int at = sketch.find({"Agg", "HowMany", "HowMuch"}); at != kNone;
       at = sketch.find({"Agg", "HowMany", "HowMuch"})) {
    const Opening opening = read_opening(sketch, at);
    if (sketch.item(at).is("Grain") && sketch.item(at).sense == "every" && !opening.how_many) ++at;
    const Item& next = sketch.item(at);
    const bool parted = next.after({"link", "stop", "by", "each", "per", "place", "source", "with", "we"});
    const int noun = parted || (next.after({"verb", "have"}) && !opening.how_many) ? kNone : sketch.noun_from(at);
    if (noun == kNone || (opening.how_many && next.after({"verb"}) &&
                          (sketch.previous != nullptr || distant_noun(sketch, opening) != kNone))) {
      apart.push_back(opening);
    } else {
      openings[noun] = opening;
    }
  }
  for (const Opening& opening : apart) {
    // "Compared to the total" asks for a second figure.
    if (sketch.items[opening.from].after({"versus"})) sketch.stray(opening.from);
    const bool only_total =
        !opening.how_many && !opening.how_much && opening.aggregations == std::vector{Aggregation::Sum};
    int noun = distant_noun(sketch, opening);
    if (!openings.empty() && !opening.how_many) noun = openings.begin()->first;
    if (noun == kNone) {
      if (opening.how_much && measure_verb(sketch, opening.from)) continue;
      // "And how many?" and "by how much?" are about a figure that is found later.
      const bool later =
          (opening.aggregations.empty() && (sketch.previous != nullptr || sketch.has({"Change", "Rank"}))) ||
          (opening.aggregations == std::vector{Aggregation::Average} &&
           std::ranges::any_of(sketch.items, [](const Item& item) {
             return item.sense.ends_with("good") || item.sense.ends_with("lapse");
           }));
      if (!only_total && !later) sketch.stray(opening.from);
      continue;
    }
    // "Jobs rated 2 or lower, count" is no average rating.
    if (opening.how_many && sketch.items[noun].verb && sketch.items[noun].is_any({"Measure", "Fact"}) &&
        !sketch.has({"Rank"}))
      sketch.stray(opening.from);
    // Nor is "claims by cause, count" their amount.
    const MemberId amount = sketch.items[noun].is_any({"Measure", "Fact"}) ? sketch.items[noun].member : kNone;
    if (opening.how_many && amount != kNone && sketch.profile.members[amount].money && !sketch.has({"Change", "Rank"}))
      sketch.stray(opening.from);
    Opening& known = openings[noun];
    known.how_many = known.how_many || (opening.how_many && !sketch.items[noun].is_any({"Measure", "Fact"}));
    known.how_much = known.how_much || opening.how_much;
    if (known.aggregations.empty()) {
      known.aggregations = opening.aggregations;
    } else if (!only_total && !opening.aggregations.empty() && known.aggregations != opening.aggregations) {
      sketch.stray(opening.from);
    }
  }
  return openings;
}

bool names_things(const Item& item) { return item.plural && item.is_things(); }

// "Refunds as a share of revenue" and "web orders as a share of orders" divide two figures. "Web orders as a share of
// revenue" has only one.
bool is_numerator(const Sketch& sketch, int from, int noun) {
  if (!sketch.item(noun + 1).is("Share") || !sketch.item(noun + 1).after({"source"})) return false;
  return (from == noun && sketch.items[noun].is_noun()) || names_things(sketch.item(sketch.noun_from(noun + 2)));
}

// Whether the item at `at` is the first of the things that are asked for: "for May I need orders and refunds".
bool opens_a_list(const Sketch& sketch, int at) {
  const Item& first = sketch.items[0];
  return at == 0 || (at == 1 && (first.is("Period") || first.after({"each", "place"})) &&
                     !sketch.items[1].after({"their"}) && !sketch.items[1].links.empty() &&
                     !sketch.items[1].after({"place", "source", "of", "by", "with", "verb", "have"}));
}

// A plural noun is a count where only a figure can stand: "most orders", "top 5 by orders", "revenue and orders".
void count_plain_nouns(Sketch& sketch, std::map<int, Opening>& openings) {
  for (int at = 0; at < sketch.size(); ++at) {
    const Item& item = sketch.items[at];
    const Item& before = sketch.item(at - 1);
    const int noun = sketch.noun_from(at);
    if (noun == kNone || openings.contains(noun) || (at > 0 && item.links.empty() && sketch.noun_from(at - 1) == noun))
      continue;
    const Item& head = sketch.items[noun];
    const bool most = before.is("Rank") && before.sense.ends_with("most") && item.adjoins() &&
                      !(item.verb && item.is("Entity") && noun > at);
    const bool ranked = (item.after({"by"}) &&
                         (sketch.has({"Rank", "Ranked"}) || (sketch.previous != nullptr && sketch.previous->limit))) ||
                        before.is("Sort");
    const bool unique =
        item.is("Distinct") && !item.after({"which", "list", "by", "each", "place", "source", "show"}) && head.plural &&
        (head.is_noun() || sketch.has({"Period", "Grain"}) || sketch.item(noun + 1).after({"per", "by"}));
    const auto is_figure = [&](int other) {
      return openings.contains(other) || sketch.item(other).is_any({"Measure", "Fact"}) ||
             (other > noun && sketch.item(other).is_any({"Agg", "HowMany"}) && sketch.noun_from(other + 1) != kNone &&
              sketch.context.tokens[head.end].text == "and" && item.links.empty());
    };
    // After a comma, "gold customers only" narrows the figure before it.
    const bool narrows = sketch.says({"only"}) ||
                         (noun > at && item.begin > 0 && sketch.context.tokens[item.begin - 1].text == ",") ||
                         (head.is("Cond") && item.begin > 0 && sketch.context.tokens[item.begin - 1].text == ",");
    const bool beside = (!narrows && item.after({"link", "versus"}) &&
                         !item.after({"place", "source", "by", "each", "per", "which", "with"}) && is_figure(at - 1)) ||
                        (opens_a_list(sketch, at) && sketch.item(noun + 1).after({"link", "versus"}) &&
                         !sketch.item(noun + 1).after({"their"}) && !item.after({"list", "which"}) &&
                         (is_figure(noun + 1) || names_things(sketch.item(noun + 1))) && names_things(head) &&
                         !sketch.profile.tables[head.table].lasting);
    const bool operand =
        before.is_any({"Operator", "Ratio", "Share", "Change", "Running"}) || sketch.item(noun + 1).is("Operator") ||
        (sketch.item(noun + 1).is("Measure") && sketch.item(noun + 1).after({"per"})) ||
        is_numerator(sketch, at, noun) ||
        (item.after({"source"}) && sketch.has({"Ratio"}) && sketch.context.tokens[item.begin - 1].text != "from" &&
         (is_figure(at - 1) || (!openings.empty() && sketch.table_at(openings.begin()->first) == head.table)));
    const bool plural_value = head.plural && head.is_any({"Dim", "Cond", "Verb"});
    if ((most && (plural_value || head.is_noun())) || unique) {
      openings[noun] = {.from = at, .how_many = !names_things(head) || unique};
    } else if (names_things(head) && (ranked || beside || operand)) {
      openings[noun] = {.from = at, .how_many = beside && openings.contains(at - 1) && openings[at - 1].how_many};
    }
  }
}

}  // namespace

Measure aggregate(const Sketch& sketch, Aggregation aggregation, MemberId fact) {
  const Measure measure = sketch.profile.aggregate(aggregation, fact);
  if (measure.kind == Measure::Kind::Aggregate && sketch.profile.members[fact].in_snapshot) {
    refuse(fmt::format("The view reads {} at one date, and has no metric for that aggregate of it.",
                       semantic::spoken(sketch.profile.view.members[fact].wording())));
  }
  return measure;
}

Measure figure_of_things(Sketch& sketch, int at) {
  const TableId table = sketch.table_at(at);
  if (sketch.items[at].is("Entity") && !sketch.items[at].plural) sketch.cost += 3;
  if (!sketch.items[at].is("Entity") || sketch.profile.tables[table].lasting) return count_of(table);
  const Token& word = sketch.word(at);
  for (const Lexicon::Naming& naming : look_up(sketch.context.lexicon.names, word.stem)) {
    if (naming.member == kNone || naming.fit != Lexicon::Naming::Fit::Whole) continue;
    if (sketch.profile.view.members[naming.member].kind != semantic::Member::Kind::Metric) continue;
    const MemberProfile& known = sketch.profile.members[naming.member];
    if (!known.money || known.counts != kNone) continue;
    const bool among_money = std::ranges::any_of(sketch.items, [&](const Item& item) {
      return item.is("Measure") && item.member != kNone && sketch.profile.members[item.member].money;
    });
    const bool exact = naming.singular == word.singular && (naming.cost == 0 || word.stem == "sal");
    const bool uncounted = English::get().listed("uncounted", word.stem);
    if (exact || (among_money && English::get().listed("undoing", word.stem)) ||
        (English::get().listed("money", word.stem) && (among_money || uncounted || sketch.forks.choose(2) == 0)))
      return {.member = naming.member};
    break;
  }
  // "Revenue" is never a number of rows, even if a table is called so, and "payments" may not be.
  const bool total_of =
      sketch.totalled && sketch.items[at].after({"of"}) && sketch.profile.tables[table].principal != kNone;
  if (!English::get().listed("money", word.stem) && !total_of) return count_of(table);
  if (!word.plural || English::get().listed("uncounted", word.stem)) return amount_of(sketch, at, Aggregation::Sum);
  if (sketch.items[at].end > sketch.items[at].begin + 1) sketch.cost += 3;
  const bool counted = sketch.has({"Share", "Comparison", "Change"}) || sketch.item(at - 1).sense.ends_with("most");
  const bool summed =
      sketch.totalled || sketch.has({"Running"}) || (English::get().listed("sums", word.stem) && !counted);
  if (sketch.profile.tables[table].principal != kNone && summed && sketch.forks.choose(2) == 1)
    return amount_of(sketch, at, Aggregation::Sum);
  return count_of(table);
}

void find_figures(Sketch& sketch) {
  std::map<int, Opening> openings = find_openings(sketch);
  count_plain_nouns(sketch, openings);
  // "What did we bill" asks how much.
  const Item& deed = sketch.item(0);
  if (openings.empty() && deed.is("Entity") && deed.verb && deed.after({"which"}) && deed.after({"we"}) &&
      English::get().listed("paying", sketch.word(0).stem) && !sketch.has({"Rank", "Measure", "Fact"}))
    openings[0] = {.from = 0, .how_much = true};
  for (int at = 0; at < sketch.size(); ++at) {
    const Item& item = sketch.items[at];
    if (!openings.contains(at) && (!item.is_any({"Measure", "Fact"}) || sketch.item(at - 1).is("Not"))) continue;
    const Opening& opening = openings[at];
    if (opening.aggregations.empty()) add_figure(sketch, at, opening, std::nullopt);
    for (const Aggregation aggregation : opening.aggregations) add_figure(sketch, at, opening, aggregation);
  }
  // "Over 50 overtime hours, with the hours" are the same hours.
  for (const Figure& figure : sketch.figures) {
    const Item& item = sketch.items[figure.at];
    const auto is_same = [&](const Figure& other) { return other.at < figure.at && other.measure == figure.measure; };
    if (&figure != sketch.figures.data() && item.shortened && item.end == item.begin + 1 &&
        item.after({"article", "their"}) && figure.at + 1 == sketch.size() &&
        std::ranges::none_of(sketch.figures, is_same))
      sketch.cost += 3;
  }
  for (Figure& figure : sketch.figures) {
    sketch.doubtful = sketch.doubtful || is_paid_to_us(sketch, figure.at);
    if (!sketch.items[figure.at].verb || !sketch.items[figure.at].is_any({"Measure", "Fact"})) continue;
    const bool asked = sketch.has({"HowMuch", "Rank", "Comparison"}) || sketch.context.tokens[0].text == "what";
    if (sketch.items[figure.at].weak && (!asked || sketch.figures.size() > 1 || sketch.has({"HowMany"})))
      sketch.stray(figure.at);
    // Beside another figure, "sold" only says what happened. Alone, "sold the most" may be money or units.
    const auto other = [&](const Figure& each) { return each.measure != figure.measure; };
    if (std::ranges::any_of(sketch.figures, other) && !sketch.items[figure.from].after({"link"}) &&
        !sketch.item(figure.at + 1).after({"link"}))
      sketch.stray(figure.at);

    const Item& object = sketch.item(figure.at + 1);
    if (object.is_noun() && object.links.empty() && object.table != sketch.table_at(figure.at)) sketch.doubtful = true;
    if (has_rival_amount(sketch, figure)) sketch.doubtful = true;
    if (sketch.table_at(figure.at) == kNone || !sketch.has({"Rank"})) continue;
    // "Fined the most" may be most often or most heavily.
    if (figure.measure.kind == Measure::Kind::Count && sketch.profile.tables[figure.measure.table].principal != kNone)
      sketch.doubtful = true;
    const auto units = metrics_named_by(sketch, figure.at, sketch.table_at(figure.at), false);
    if (!units.empty() && sketch.forks.choose(2) == 1) figure.measure = {.member = units[0]};
  }
}

}  // namespace glossa::reader
