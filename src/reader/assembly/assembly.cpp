// Runs the passes, and turns what they leave into an Analysis.

#include <fmt/format.h>

#include <algorithm>

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

using semantic::Analysis;

constexpr int kPlainWord = 5;  // a word that costs more is not in the form that the view has it in

// "Sculptures" are the artworks of that kind.
void name_things_by_kind(Sketch& sketch) {
  for (int at = 0; at < sketch.size(); ++at) {
    Item& item = sketch.items[at];
    if (!item.is("Cond") || item.table != kNone || !item.plural || item.end != item.begin + 1 ||
        item.condition.kind != Condition::Kind::OneOf || sketch.described_by(at) != kNone)
      continue;
    const TableId table = sketch.profile.table_of(item.member);
    const Tokens value = name_tokens(to_text(item.condition.values[0]));
    const MemberId label = sketch.profile.tables[table].label;
    const auto names_them = [&](const Item& other) { return other.is_noun() && other.table == table; };
    // A value that is itself a plural, such as "Hotels", is a noun only where it is ranked or has something.
    const Item& next = sketch.item(at + 1);
    const bool is_noun =
        !value.empty() && (!value.back().plural || (sketch.item(at - 1).is("Rank") && item.adjoins()) ||
                           (at == 0 && next.is_any({"Comparison", "Not"}) && next.after({"with", "have"})));
    if ((label != kNone || sketch.profile.tables[table].lasting) && label != item.member && is_noun &&
        std::ranges::none_of(sketch.items, names_them))
      item.table = table;
  }
}

constexpr std::array kPasses{name_things_by_kind,
                             pair_extremes,
                             compare_rows_with_average,
                             attach_comparisons,
                             find_figures,
                             count_both_kinds,
                             find_negations,
                             join_alternatives,
                             find_tests,
                             find_groups,
                             find_conditions,
                             inherit,
                             settle_subject,
                             rank,
                             settle_facts,
                             name_dates,
                             relate,
                             place_periods,
                             sort,
                             combine_figures,
                             summarize,
                             take_shares,
                             compare_groups_with_average,
                             compare,
                             keep_empty_groups,
                             assign_dates,
                             excuse_echoes};

void read_items(Sketch& sketch, const Cover& cover) {
  std::vector<std::string_view> links;
  sketch.items.reserve(cover.phrases.size());
  for (const Phrase* phrase : cover.phrases) {
    if (phrase->is("Skip") || phrase->is("Soft")) {
      links.push_back(phrase->sense);
      if (phrase->sense == "relates" || phrase->sense == "stands") links.emplace_back("done");
      if (phrase->sense == "regardless") links.back() = "plain";
      if (phrase->sense == "amounts") links.emplace_back("verb");
      sketch.senses.push_back(phrase->sense);
      // "What dose" is no slip for "what does".
      const Token& word = sketch.context.tokens[phrase->begin];
      const bool guessed =
          word.corrected && phrase->begin > 0 && phrase->end == phrase->begin + 1 && word.text.size() > 3;
      sketch.doubtful = sketch.doubtful || guessed || phrase->doubtful;
      if (phrase->sense == "done" || phrase->sense == "relates")
        sketch.light_verbs.insert(sketch.context.tokens[phrase->begin].stem);
      continue;
    }
    // "All regions but Europe" leaves Europe out; "but only Europe" and "same but Europe" do not.
    const bool contrasts = std::erase(links, "but") > 0;
    if (contrasts && phrase->is("Cond") && !phrase->condition.negated && !std::ranges::contains(links, "only") &&
        !sketch.items.empty() && !sketch.items.back().is("Again")) {
      refuse("I can't tell what \"but\" leaves out.");
    }
    // "2025 over 2024".
    const std::string& opener = sketch.context.tokens[phrase->begin - (links.empty() ? 0 : 1)].text;
    if (phrase->is("Period") && (opener == "over" || opener == "on") && links.size() < 2 && !sketch.items.empty() &&
        sketch.items.back().is("Period"))
      links.emplace_back("versus");
    if (contrasts) links.emplace_back("link");
    sketch.items.push_back({*phrase, std::exchange(links, {})});
    // One of four letters is as often another word as a slip: "pets" and "pest".
    const Token& last = sketch.context.tokens[phrase->end - 1];
    const bool named = phrase->member != kNone || phrase->table != kNone;
    sketch.doubtful =
        sketch.doubtful || (named && last.corrected && last.end - last.begin <= 4 && phrase->end == phrase->begin + 1);
    // "And the rate" is the one that was named in full.
    const auto is_named = [&](const Item& earlier) { return earlier.member == phrase->member && !earlier.doubtful; };
    const bool repeats =
        phrase->is("Measure") && phrase->member != kNone && std::ranges::any_of(sketch.items, is_named);
    sketch.doubtful = sketch.doubtful || (phrase->doubtful && !repeats);
  }
  // "Revenue by" was cut short.
  const bool dangles = std::ranges::contains(links, "per") || std::ranges::contains(links, "versus") ||
                       std::ranges::contains(links, "by");
  if (sketch.items.empty() || dangles) sketch.stray(kNone);
  sketch.closing = std::move(links);
}

// "Auctions held in May" are all of May's, and what we "hold" in a balance is the balance.
bool only_happens(const Sketch& sketch) {
  const int at = sketch.find({"Entity", "Measure", "Fact", "Cond"});
  const TableId table = sketch.table_at(at);
  if (table == kNone || sketch.profile.tables[table].lasting) return false;
  // What "we handled" is all that there is.
  const auto is_ours = [](const std::string& verb) { return English::get().listed("managing", verb); };
  if (sketch.says({"we"}) && sketch.items[at].is_any({"Measure", "Fact"}) &&
      std::ranges::all_of(sketch.light_verbs, is_ours))
    return true;
  const bool kept = sketch.profile.tables[table].snapshots;
  const auto is_plain = [&](const std::string& verb) {
    return English::get().listed(kept ? "keeping" : "doing", verb);
  };
  return std::ranges::all_of(sketch.light_verbs, is_plain) &&
         (kept ? sketch.items[at].is("Measure") : sketch.has({"Period", "Grain", "Days"}));
}

// A name whose words stand apart needs them all. A verb such as "used" only relates things, so it needs two.
void require_companions(Sketch& sketch) {
  for (int at = 0; at < sketch.size(); ++at) {
    for (const std::size_t token : sketch.items[at].echoes) {
      const auto echo = std::ranges::find(sketch.items, token, &Item::begin);
      if (echo == sketch.items.end() || !echo->is("Echo") || echo->member == kNone) sketch.stray(at);
      echo->used = true;
    }
  }
  const auto is_thing = [](const Item& item) {
    return item.is_any({"Cond", "Dim", "Entity", "Measure", "Fact", "Comparison"});
  };
  if (sketch.says({"relates"}) && sketch.previous == nullptr && std::ranges::count_if(sketch.items, is_thing) < 2 &&
      !only_happens(sketch)) {
    refuse("I can't tell which rows the question's verb is about.");
  }
  for (int at = 0; at < sketch.size(); ++at) {
    if (sketch.items[at].is("Echo") && sketch.items[at].member != kNone && !sketch.items[at].used) sketch.stray(at);
  }
}

// "Cancel the order" gives an order, though each of its words names something.
void refuse_commands(const Sketch& sketch) {
  const Item& first = sketch.items[0];
  const Token& word = sketch.context.tokens[first.begin];
  const bool opens = first.links.empty() ||
                     (first.links.size() == 1 && first.after({"plain"}) && sketch.context.tokens[0].text != "what");
  if (first.is("Not") && sketch.context.situation.previous != nullptr) return;
  if (!opens || first.is("Again") || word.plural || word.past || word.text.ends_with("ing") ||
      first.end != first.begin + 1)
    return;
  // "Suspend" is the verb of the value "suspended".
  const bool verb = English::get().listed("command", word.stem) ||
                    (first.is_any({"Cond", "Entity", "Verb", "Echo"}) && first.cost > kPlainWord &&
                     sketch.item(1).after({"article", "a", "each"}));
  if (!verb || word.text.ends_with("ion") || word.text.ends_with("ment")) return;
  const Item& next = sketch.item(1);
  const bool takes_object =
      next.links == std::vector<std::string_view>{"each"}
          ? sketch.context.tokens[first.end].text == "every"
          : next.adjoins() && (next.after({"article", "a"}) || (next.is("Period") && first.cost > kPlainWord) ||
                               (next.is("Cond") && next.table != kNone) ||
                               (next.is_any({"Cond", "Entity"}) && (first.cost > kPlainWord || !first.is("Cond"))));
  if (takes_object) refuse("I only read data: I can't change it.");
}

// "What drove revenue" asks why.
void refuse_causes(const Sketch& sketch) {
  const Tokens& tokens = sketch.context.tokens;
  const auto asks_why = [](const Token& a, const Token& b) {
    return a.text == "what" && English::get().listed("causing", b.stem);
  };
  const bool progressive = tokens.size() > 2 && tokens[0].text == "what" && tokens[2].text.ends_with("ing") &&
                           English::get().listed("causing", tokens[2].stem);
  const auto why = std::ranges::adjacent_find(tokens, asks_why);
  if (progressive || (why != tokens.end() && !sketch.context.lexicon.name_words.contains(why[1].singular)))
    refuse("I can give figures, but not their causes.");
}

// Amounts are in the view's currency, if it says which that is.
void refuse_other_currencies(const Sketch& sketch) {
  const Stems& own = sketch.profile.currencies;
  for (const Token& word : sketch.context.tokens) {
    const std::string_view currency = English::get().sense_as(word.text, "Money");
    if (!currency.empty() && !own.empty() && !own.contains(currency) &&
        !sketch.context.lexicon.values.contains(word.singular))
      refuse(fmt::format("The view's amounts are in {}s, and I don't convert them.", *own.begin()));
  }
}

bool can_all_hold(const Sketch& sketch) {
  const auto differs = [](const Restriction& a, const Restriction& b) {
    const auto picks = [](const Condition& c) { return c.kind == Condition::Kind::OneOf && !c.negated; };
    Condition opposite = a.condition;
    opposite.negated = !opposite.negated;
    return opposite == b.condition ||
           (picks(a.condition) && picks(b.condition) && a.condition.member == b.condition.member &&
            a.condition.values != b.condition.values);
  };
  return std::ranges::none_of(sketch.restrictions, [&](const Restriction& a) {
    return std::ranges::any_of(sketch.restrictions, [&](const Restriction& b) { return differs(a, b); });
  });
}

// "In dollars" and "with the amounts" promise a figure that the rest of the question has to name.
void require_amounts(const Sketch& sketch) {
  const auto is_amount = [&](const Figure& figure) {
    const Measure& leaf = *semantic::leaves(figure.measure)[0];
    return leaf.kind != Measure::Kind::Count && sketch.profile.members[leaf.member].counts == kNone &&
           !sketch.profile.named(leaf.member, "quantity");
  };
  const bool column = std::ranges::any_of(sketch.groups, [&](const Grouping& each) {
    return each.group.member != kNone &&
           sketch.profile.view.members[each.group.member].kind == semantic::Member::Kind::Fact;
  });
  if (column) return;
  const bool money = sketch.says({"money"}) || std::ranges::contains(sketch.items, "money", &Item::sense);
  if ((money && std::ranges::none_of(sketch.figures, is_amount)) ||
      (sketch.says({"figure", "amounts"}) && sketch.figures.empty() && sketch.clauses.empty())) {
    refuse("I can't tell which amount you mean.");
  }
  // What brings in "the most money" is not ranked by a count.
  const auto ranks_money = [](const Item& rank, const Item& next) {
    return rank.is("Rank") && !next.links.empty() && next.links[0] == "money";
  };
  const auto is_key = [&](const Figure& each) { return each.sorting && is_amount(each); };
  if (std::ranges::adjacent_find(sketch.items, ranks_money) != sketch.items.end() &&
      std::ranges::none_of(sketch.figures, is_key))
    refuse("I can't tell which amount you mean.");
  const auto is_money = [&](MemberId id) { return id != kNone && sketch.profile.members[id].money; };
  const auto is_in_money = [&](const Figure& each) { return is_money(semantic::leaves(each.measure)[0]->member); };
  const auto has_money = [&](TableId table) { return !metrics_of(sketch.profile, table, is_money).empty(); };
  if (money && is_snapshot(sketch) && std::ranges::none_of(sketch.figures, is_in_money) &&
      std::ranges::any_of(sketch.bases(), has_money))
    refuse("I can't tell which amount you mean.");
}

// A plain count is the view's own metric where it has one, since that is the governed figure.
void prefer_metrics(const Profile& profile, Measure& measure) {
  for (Measure* leaf : semantic::leaves(measure)) {
    if (leaf->kind != Measure::Kind::Count) continue;
    const auto counts = [&](MemberId id) {
      const semantic::Member& metric = profile.view.members[id];
      return profile.members[id].counts == leaf->table && !profile.members[id].conditional &&
             metric.non_additive_by.empty() && metric.using_relationships.empty();
    };
    const auto metrics = metrics_of(profile, leaf->through == kNone ? leaf->table : leaf->through, counts);
    if (metrics.empty()) continue;
    *leaf = {.member = metrics[0], .conditions = leaf->conditions, .period = leaf->period, .dates = leaf->dates};
  }
}

std::size_t add_measure(const Profile& profile, Analysis& analysis, Measure measure) {
  prefer_metrics(profile, measure);
  const std::size_t at = std::ranges::find(analysis.measures, measure) - analysis.measures.begin();
  if (at == analysis.measures.size()) analysis.measures.push_back(std::move(measure));
  return at;
}

void add_conditions(const Sketch& sketch, Analysis& analysis) {
  const auto add = [&](const Condition& condition) {
    if (!std::ranges::contains(analysis.conditions, condition)) analysis.conditions.push_back(condition);
  };
  for (const Restriction& restriction : sketch.restrictions) add(restriction.condition);
  for (const Clause& clause : sketch.clauses) add(clause.condition);
  // The order in which they were said means nothing.
  std::ranges::stable_sort(analysis.conditions, {}, [](const Condition& c) { return std::pair(c.member, c.kind); });
}

// Things that have no one name are shown by their key, and by what else people know them as.
void add_names(const Sketch& sketch, Analysis& analysis) {
  for (const Grouping& grouping : sketch.groups) {
    const TableId table = sketch.table_of(grouping.group);
    if (sketch.summary || table == kNone || grouping.group.member != sketch.profile.tables[table].key ||
        sketch.item(grouping.at).is("Dim"))
      continue;
    for (const MemberId name : sketch.profile.tables[table].known_as) {
      if (!std::ranges::contains(analysis.groups, name, &Group::member)) analysis.groups.push_back({.member = name});
    }
  }
}

Analysis finish(const Sketch& sketch) {
  Analysis analysis{.summary = sketch.summary,
                    .limit = sketch.limit,
                    .limit_within = sketch.limit_within,
                    .skip = sketch.skip,
                    .empty_groups = sketch.empty_groups};
  std::multimap<int, Analysis::Order> order;
  for (const Grouping& grouping : sketch.groups) {
    if (grouping.sorting)
      order.insert({grouping.sorting->place, {analysis.groups.size(), grouping.sorting->descending}});
    analysis.groups.push_back(grouping.group);
  }
  add_names(sketch, analysis);
  const std::size_t shown = sketch.summary ? sketch.summary->kept : analysis.groups.size();
  for (const Figure& figure : sketch.figures) {
    for (const Measure& measure : figure.beside) add_measure(sketch.profile, analysis, measure);
    const std::size_t at = add_measure(sketch.profile, analysis, figure.measure);
    if (figure.sorting) order.insert({figure.sorting->place, {shown + at, figure.sorting->descending}});
    for (const Quantity& test : figure.tests) {
      if (sketch.groups.empty()) sketch.stray(figure.at);
      const auto values = values_for(test, figure.measure, sketch.profile);
      if (!values)
        refuse(fmt::format("I can't tell whether that figure is measured in {}.",
                           test.unit.empty() ? "percent" : std::string(test.unit) + "s"));
      analysis.thresholds.push_back({at, test.op, *values});
    }
  }
  for (const auto& [place, key] : order) analysis.order.push_back(key);
  add_conditions(sketch, analysis);
  return analysis;
}

}  // namespace

std::size_t Forks::choose(std::size_t count) {
  if (count < 2) return 0;
  if (next_ == taken_.size()) taken_.emplace_back(0, count);
  return taken_[next_++].first;
}

bool Forks::advance() {
  next_ = 0;
  while (!taken_.empty() && ++taken_.back().first == taken_.back().second) taken_.pop_back();
  return !taken_.empty();
}

bool has_role(std::string_view category) {
  static const std::unordered_set<std::string_view> kRoles{
      "Measure", "Fact",    "Dim",        "DateField", "Entity",  "Cond",    "Period",   "Grain",   "Days",   "Rank",
      "Agg",     "HowMany", "HowMuch",    "Distinct",  "When",    "Current", "AllTime",  "Not",     "Number", "Verb",
      "Echo",    "Sort",    "Ranked",     "Direction", "Share",   "Ratio",   "Operator", "Running", "Change", "Lag",
      "Trend",   "Again",   "Comparison", "Or",        "Average", "Empty",   "InUnit"};
  return kRoles.contains(category);
}

Candidate assemble(const Context& context, const Cover& cover, const Analysis* previous, Forks& forks) {
  Sketch sketch{context, context.profile(), previous, forks};
  read_items(sketch, cover);
  read_idioms(sketch);
  require_companions(sketch);
  refuse_commands(sketch);
  refuse_causes(sketch);
  refuse_other_currencies(sketch);
  for (const auto pass : kPasses) pass(sketch);
  for (int at = 0; at < sketch.size(); ++at) {
    if (!sketch.items[at].used) sketch.stray(at);
  }
  require_amounts(sketch);
  keep_promises(sketch);
  heed_joints(sketch);
  refuse_misplaced_words(sketch);
  doubt_the_unlikely(sketch);
  if (!can_all_hold(sketch)) refuse("No row can have two values of one dimension. Join them with \"or\".");
  return {finish(sketch), cover.cost + sketch.cost, sketch.doubtful};
}

}  // namespace glossa::reader
