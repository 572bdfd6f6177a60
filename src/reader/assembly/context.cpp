// What a question takes from the one before it, and the words that only repeat what it says anyway.

#include <algorithm>
#include <cmath>

#include "reader/assembly/sketch.h"

namespace glossa::reader {
namespace {

using semantic::Analysis;
using semantic::Period;

constexpr double kLongestRanking = 1000;

enum class Edit { Plain, Swap, Add };

// "Their revenue" and "the profit on that" point at something outside the question.
bool points_back(const Sketch& sketch) {
  const Tokens& tokens = sketch.context.tokens;
  const auto is_thing = [&](const Item& item) {
    return item.is_any({"Dim", "Cond", "Grain"}) ||
           (item.is_noun() &&
            (sketch.profile.tables[item.table].lasting || &item == sketch.items.data() || (&item - 1)->is("HowMany")));
  };
  const bool pronoun = sketch.says({"they", "their"}) && std::ranges::none_of(sketch.items, is_thing);
  const bool demonstrative = std::ranges::any_of(tokens, [&](const Token& token) {
    const std::size_t at = &token - tokens.data();
    return token.text == "that" && at >= sketch.items.back().end;
  });
  return pronoun || demonstrative;
}

// The first word that is not just polite.
const std::string& opener_of(const Sketch& sketch) {
  const Tokens& tokens = sketch.context.tokens;
  const auto is_idle = [](const Token& word) {
    return word.kind == Token::Kind::Mark || English::get().sense_as(word.text, "Skip") == "plain";
  };
  const auto first = std::ranges::find_if_not(tokens, is_idle);
  return (first == tokens.end() ? tokens[0] : *first).text;
}

// "How many sessions", with nothing to say whether it is about the same rows as the question before.
bool is_bare_count(const Sketch& sketch) {
  const auto is_stop = [](std::string_view sense) { return sense == "stop"; };
  const TableId counted = sketch.table_at(1);
  const auto is_related = [&](const Measure& measure) {
    const std::vector<TableId> rows = semantic::anchors(sketch.profile.view, *semantic::leaves(measure)[0]);
    return counted != kNone && !rows.empty() && sketch.profile.reaches(rows[0], counted) &&
           !sketch.profile.tables[counted].lasting;
  };
  return sketch.size() == 2 && sketch.item(0).is("HowMany") && sketch.item(0).links.empty() &&
         std::ranges::any_of(sketch.context.situation.previous->analysis.measures, is_related) &&
         sketch.item(1).links.empty() && std::ranges::all_of(sketch.closing, is_stop);
}

// "By units", "units", "comedies" and "how many are late" lean on the question before them, if there is one.
bool leans_back(const Sketch& sketch) {
  const Reading* previous = sketch.context.situation.previous;
  if (previous == nullptr || previous->outcome != Reading::Outcome::Answer) return false;
  const Item& first = sketch.item(0);
  const bool asks = sketch.says({"list", "show", "which", "who", "verb"});
  if (sketch.size() == 1 && first.is_any({"Measure", "Fact"})) return first.links.empty() || first.after({"by"});
  if (sketch.size() == 1 || (sketch.figures.empty() && sketch.items.back().after({"all"}))) return !asks;
  // "Did it have".
  const auto is_pronoun = [](const Token& before, const Token& word) {
    return word.text == "it" &&
           std::ranges::contains(Names{"did", "does", "has", "for", "at", "of", "in"}, before.text);
  };
  if (std::ranges::adjacent_find(sketch.context.tokens, is_pronoun) != sketch.context.tokens.end()) return true;
  // "What percent are late?"
  if (first.is("Share") && sketch.size() == 2 && sketch.item(1).is("Cond") && sketch.item(1).after({"verb"}))
    return true;
  // "From how many donors?"
  return first.is("HowMany") &&
         (is_bare_count(sketch) || (sketch.size() == 2 && first.after({"source", "place", "by", "each", "with"})) ||
          (sketch.item(1).is("Cond") && sketch.item(1).after({"verb"}) && !sketch.has({"Entity"})));
}

// "Drop the web orders" and "only 2025 orders" could stand alone, but hardly after another question.
bool amends(Sketch& sketch) {
  const std::string& opener = opener_of(sketch);
  const bool figure =
      sketch.has({"Measure", "HowMany", "HowMuch"}) || (sketch.has({"Fact"}) && sketch.subject() == nullptr);
  return sketch.context.situation.previous != nullptr && !figure &&
         (sketch.item(0).sense == "except" || opener == "only" || opener == "just" || sketch.says({"but"}) ||
          std::ranges::contains(sketch.closing, "only"));
}

Stretch stretch_of(const Period& period) {
  Stretch stretch{.period = period, .count = 0};
  for (const Grain grain : {Grain::Year, Grain::Quarter, Grain::Month, Grain::Week, Grain::Day}) {
    if (!period.first || period.first->start_of(grain) != period.first ||
        period.first->plus(1, grain).plus(-1, Grain::Day) != period.last)
      continue;
    return {.period = period, .grain = grain};
  }
  return stretch;
}

Figure figure_of(Measure measure) { return {.measure = std::move(measure)}; }

// A count that the view has a metric for is a count again, so that it can go through other tables.
void as_count(const Profile& profile, Measure& leaf) {
  if (leaf.kind != Measure::Kind::Metric || !profile.members[leaf.member].counts_all) return;
  leaf.kind = Measure::Kind::Count;
  leaf.table = profile.table_of(std::exchange(leaf.member, kNone));
}

void inherit_figures(Sketch& sketch, Edit edit) {
  const Analysis& previous = *sketch.previous;
  std::vector<Figure> before;
  std::set<std::optional<Period>> periods;
  for (const Measure& measure : previous.measures) {
    for (const Measure* leaf : semantic::leaves(measure)) periods.insert(leaf->period);
    before.push_back(figure_of(measure));
  }
  const bool plain = std::ranges::all_of(previous.measures, [](const Measure& each) { return each.operands.empty(); });
  const bool replaced = !sketch.figures.empty() && edit != Edit::Add;
  // An edit of a comparison's period or figure would have to guess which side is meant.
  if ((periods.size() > 1 && (sketch.has({"Period"}) || !sketch.figures.empty())) ||
      (replaced && !plain && !sketch.has({"Share", "Change"}))) {
    refuse("I can't apply that to the last question. Ask it again in full.");
  }
  if (periods.size() == 1 && *periods.begin() && !sketch.has({"AllTime"}))
    sketch.periods = {stretch_of(**periods.begin())};
  for (Figure& figure : before) {
    for (Measure* leaf : semantic::leaves(figure.measure)) {
      if (periods.size() == 1) leaf->period.reset();
      as_count(sketch.profile, *leaf);
      for (Figure& added : sketch.figures) {
        if (semantic::anchors(sketch.profile.view, added.measure) == semantic::anchors(sketch.profile.view, *leaf))
          added.measure.dates = leaf->dates;
      }
    }
  }
  const std::size_t shown = previous.summary ? previous.summary->kept : previous.groups.size();
  for (int place = 0; const Analysis::Order& order : previous.order) {
    if (order.column >= shown)
      (replaced ? sketch.figures[0] : before[order.column - shown]).sorting = {place++, order.descending};
  }
  for (const Analysis::Threshold& threshold : previous.thresholds) {
    if (replaced) refuse("I can't apply that to the last question. Ask it again in full.");
    if (sketch.find({"Comparison"}) != kNone) continue;
    Quantity& test = before[threshold.measure].tests.emplace_back(threshold.op);
    for (const Value& value : threshold.values) test.numbers.push_back(as_number(value).value_or(0));
  }
  if (const Item* test = before.size() == 1 ? sketch.take("Comparison") : nullptr) before[0].tests = {test->quantity};
  const bool counts = std::ranges::all_of(before, [&](const Figure& each) {
    return each.measure.member == kNone || !sketch.profile.members[each.measure.member].money;
  });
  if (sketch.figures.empty() && sketch.has({"HowMany"}) && (!counts || before.empty())) sketch.stray(kNone);
  if (!replaced) sketch.figures.insert_range(sketch.figures.begin(), before);
}

void inherit_groups(Sketch& sketch, Edit edit) {
  const Analysis& previous = *sketch.previous;
  std::vector<Grouping> before;
  for (const Group& group : previous.groups) {
    const bool within = before.size() < previous.limit_within;
    before.push_back({.group = group, .subject = previous.limit && !within, .each = within});
  }
  for (int place = 0; const Analysis::Order& order : previous.order) {
    if (order.column < (previous.summary ? previous.summary->kept : before.size()))
      before[order.column].sorting = {place++, order.descending};
  }
  const bool regrouped = !sketch.groups.empty();
  const auto rivals = [&](const Grouping& old) {
    return std::ranges::any_of(
        sketch.groups, [&](const Grouping& added) { return added.group.is_temporal() == old.group.is_temporal(); });
  };
  const bool plain_rival =
      std::ranges::any_of(before, [&](const Grouping& old) { return rivals(old) && !old.group.is_temporal(); });
  if (regrouped && edit == Edit::Plain && plain_rival && sketch.subject() == nullptr && sketch.forks.choose(2) == 1)
    edit = Edit::Add;
  const bool any_rival = std::ranges::any_of(before, rivals);
  std::erase_if(before, [&](const Grouping& old) {
    if (std::ranges::contains(sketch.groups, old.group, &Grouping::group)) return true;
    if (old.group.kind == Group::Kind::Periods) return sketch.has({"Period"});
    if (old.group.is_temporal() && rivals(old)) return true;
    return (regrouped && edit != Edit::Add && (rivals(old) || (edit == Edit::Swap && !any_rival))) ||
           (sketch.totalled && sketch.figures.empty() && !regrouped);
  });
  const bool kept_subject = std::ranges::any_of(before, &Grouping::subject);
  if (previous.summary && (regrouped || sketch.has({"Rank"})))
    refuse("I can't apply that to the last question. Ask it again in full.");
  // "The top 3, by month" may be the same three or three for each month.
  if (previous.limit && regrouped && kept_subject) sketch.doubtful = true;
  sketch.groups.insert_range(sketch.groups.begin(), before);
  if (sketch.groups.empty()) return;
  sketch.summary = previous.summary;
  sketch.empty_groups = previous.empty_groups;
  if (sketch.has({"Rank"})) return;
  sketch.limit = previous.limit;
  sketch.skip = previous.skip;
  // "Make it 3".
  if (const Item* number = previous.limit ? sketch.take("Number") : nullptr) {
    const double count = number->quantity.numbers[0];
    if (sketch.find({"Again"}) == kNone || count < 1 || count > kLongestRanking || count != std::floor(count))
      sketch.stray(kNone);
    sketch.limit = static_cast<std::int64_t>(count);
  }
  if (previous.limit && kept_subject) {
    const auto ranked =
        std::ranges::stable_partition(sketch.groups, [](const Grouping& each) { return !each.subject; });
    sketch.limit_within = ranked.begin() - sketch.groups.begin();
  }
}

void inherit_conditions(Sketch& sketch, Edit edit) {
  const std::vector<Restriction> added = sketch.restrictions;
  for (const Condition& old : sketch.previous->conditions) {
    if (old.kind == Condition::Kind::Related) {
      sketch.clauses.push_back({old});
      continue;
    }
    const auto same = std::ranges::find(sketch.restrictions, old.member,
                                        [](const Restriction& each) { return each.condition.member; });
    const bool values = old.kind == Condition::Kind::OneOf && !old.negated;
    if (old.member != kNone && same != sketch.restrictions.end() && same->at != kNone &&
        same->condition.negated == old.negated && (!old.negated || edit == Edit::Swap)) {
      const bool compared = sketch.says({"versus", "compare"});
      if (values && same->condition.kind == old.kind && (edit == Edit::Add || compared))
        same->condition.values.insert_range(same->condition.values.begin(), old.values);
      if (values && compared) sketch.groups.push_back({sketch.group_of_member(old.member)});
      continue;
    }
    // After "excluding Germany", "and France" may leave that out too.
    if (old.negated && old.kind == Condition::Kind::OneOf && same != sketch.restrictions.end() && same->at != kNone &&
        !same->condition.negated && !sketch.says({"only"}))
      sketch.doubtful = true;
    if (old.kind == Condition::Kind::Within && sketch.previous->measures.empty() && sketch.has({"Period"})) {
      sketch.axis = old.member;
      continue;
    }
    // "Out of Atlanta", then "into Atlanta".
    if (values && edit != Edit::Add && std::ranges::any_of(added, [&](const Restriction& each) {
          return each.condition.values == old.values && each.condition.member != old.member;
        }))
      continue;
    // After Germany, "what about Europe?" does not mean both, though "what about VIPs?" does.
    const bool akin = std::ranges::any_of(added, [&](const Restriction& each) {
      return !each.condition.negated && sketch.table_of(each.condition) == sketch.table_of(old);
    });
    if (values && akin && edit != Edit::Add && !sketch.says({"only"}) && !sketch.has({"HowMany"}) &&
        sketch.item(sketch.find({"Again"})).sense != "it" && sketch.forks.choose(2) == 1)
      continue;
    const bool regrouped = std::ranges::any_of(
        sketch.groups, [&](const Grouping& each) { return each.at != kNone && each.group.member == old.member; });
    if (!(values && regrouped && old.values.size() == 1)) sketch.restrictions.push_back({old});
  }
}

void add_words(const Profile& profile, MemberId member, Stems& words) {
  if (member == kNone) return;
  const MemberProfile& known = profile.members[member];
  words.insert_range(known.names);
  words.insert_range(known.said);
  if (known.fact != kNone) words.insert_range(profile.members[known.fact].names);
}

// "In minutes" holds if that is what something in the answer is measured in.
void excuse_units(Sketch& sketch, const Analysis& used) {
  std::vector<MemberId> members = semantic::measured_members(used);
  members.append_range(semantic::other_members(used));
  for (const int at : sketch.find_all("InUnit")) {
    const std::string_view unit = sketch.items[at].sense;
    sketch.items[at].used = std::ranges::any_of(members, [&](MemberId id) {
      return sketch.profile.members[id].lapse == unit || sketch.profile.members[id].units.contains(unit);
    });
  }
}

// What we "paid out" on claims is not the amount claimed, if claims have a figure with that verb in its name.
void doubt_light_verbs(Sketch& sketch, const Stems& used) {
  for (const std::string& verb : sketch.light_verbs) {
    const auto has_verb = [&](MemberId id) { return sketch.profile.members[id].name.contains(verb); };
    const std::vector<TableId> bases = sketch.bases();
    // Nor did everyone "make" the recipe, if a truth value says who did.
    const auto says_whether = [&](MemberId id) {
      return sketch.profile.view.members[id].type.kind == Type::Kind::Boolean && has_verb(id);
    };
    const auto has_truth = [&](TableId base) {
      return std::ranges::any_of(sketch.profile.tables[base].members, says_whether);
    };
    sketch.doubtful = sketch.doubtful || (!used.contains(verb) && std::ranges::any_of(bases, has_truth));
    for (TableId table = 0; !used.contains(verb) && table < std::ssize(sketch.profile.tables); ++table) {
      // Where an amount is tested without being named, it may be that of the rows that refer to these.
      const auto is_near = [&](TableId base) {
        return base == table || (sketch.profile.reaches(table, base) && English::get().listed("paying", verb));
      };
      if (std::ranges::any_of(bases, is_near) && !metrics_of(sketch.profile, table, has_verb).empty())
        sketch.doubtful = true;
    }
  }
}

}  // namespace

void inherit(Sketch& sketch) {
  const std::string& opener = opener_of(sketch);
  const bool continues = opener == "and" || opener == "but" ||
                         (sketch.item(0).after({"only"}) && sketch.figures.empty()) ||
                         (sketch.context.tokens.back().text == "only" && sketch.figures.empty()) ||
                         points_back(sketch) || sketch.has({"Again"}) || amends(sketch) || leans_back(sketch);
  const bool unfinished = sketch.figures.empty() && sketch.subject() == nullptr && !sketch.has({"When", "Rank"}) &&
                          (opener != "who" || sketch.previous != nullptr);
  if (sketch.previous == nullptr) {
    // With nothing before it, "and what was revenue in May" is a whole question all the same.
    const bool whole = !unfinished && sketch.context.situation.previous == nullptr && !points_back(sketch);
    if (unfinished || (continues && !whole)) throw Misfit{Misfit::Kind::Fragment, ""};
    if (sketch.item(0).is("Again") && sketch.item(0).sense == "swap" && sketch.size() > 2) sketch.use(0);
    return;
  }
  const bool by_figure = !sketch.figures.empty() && sketch.groups.empty() && sketch.item(0).after({"by"});
  const bool only_ranks = sketch.has({"Rank", "Sort", "Ranked", "Comparison"}) && sketch.groups.empty();
  if (!continues && !unfinished && !by_figure && !only_ranks && !(sketch.figures.empty() && sketch.has({"Rank"})))
    sketch.stray(kNone);
  const auto marked = [&](std::string_view sense) {
    return std::ranges::any_of(sketch.items, [&](const Item& item) { return item.is("Again") && item.sense == sense; });
  };
  const bool adds = marked("add") || sketch.says({"they", "their"}) ||
                    (sketch.previous->limit && sketch.says({"have"}) && sketch.has({"HowMany"})) ||
                    (sketch.has({"Sort"}) && !sketch.figures.empty());
  const Edit edit = adds ? Edit::Add : marked("swap") || opener == "and" || opener == "now" ? Edit::Swap : Edit::Plain;
  // These may as well be new questions.
  const bool lists = sketch.size() == 1 && sketch.subject() != nullptr && !sketch.says({"by", "each", "per", "which"});
  sketch.doubtful = sketch.doubtful || is_bare_count(sketch) || lists;
  inherit_groups(sketch, edit);
  inherit_figures(sketch, edit);
  inherit_conditions(sketch, edit);
  while (sketch.take("Again") != nullptr) {
  }
  // "Just the top 3" keeps the plural and the number of what was ranked.
  if (const int word = sketch.find({"Rank"}); word != kNone && sketch.previous->limit &&
                                              sketch.items[word].quantity.numbers.empty() &&
                                              sketch.items[word].sense.ends_with("top")) {
    sketch.items[word].quantity.numbers = {static_cast<double>(*sketch.previous->limit)};
  }
}

// "Orders paid by card": the word is in the name or the description of something that the question uses.
void excuse_echoes(Sketch& sketch) {
  if (sketch.find({"Echo", "Verb", "InUnit"}) == kNone && sketch.light_verbs.empty()) return;
  const Profile& profile = sketch.profile;
  Analysis used;
  for (const Figure& figure : sketch.figures) used.measures.push_back(figure.measure);
  for (const Restriction& each : sketch.restrictions) used.conditions.push_back(each.condition);
  for (const Clause& each : sketch.clauses) used.conditions.push_back(each.condition);
  Stems words;
  for (const MemberId member : semantic::measured_members(used)) add_words(profile, member, words);
  for (const MemberId member : semantic::other_members(used)) add_words(profile, member, words);
  Stems described;
  for (const TableId table : sketch.bases()) {
    words.insert_range(profile.tables[table].words);
    described.insert_range(profile.tables[table].said);
  }
  for (const Clause& clause : sketch.clauses) {
    for (const TableId table : semantic::anchors(profile.view, clause.condition.measure[0]))
      described.insert_range(profile.tables[table].said);
  }
  for (const Grouping& each : sketch.groups) used.groups.push_back(each.group);
  excuse_units(sketch, used);
  doubt_light_verbs(sketch, words);
  Stems grouped = sketch.context.lexicon.topic;
  for (const Grouping& each : sketch.groups) add_words(profile, each.group.member, grouped);
  for (int at = sketch.find({"Echo", "Verb"}); at != kNone; at = sketch.find({"Echo", "Verb"}, at + 1)) {
    const std::string& stem = sketch.word(at).stem;
    // "Subscription revenue" is a kind of revenue, though a plan is called a subscription plan.
    if (const Item& next = sketch.item(at + 1); sketch.items[at].is("Echo") && !sketch.items[at].verb &&
                                                next.links.empty() && next.is("Measure") && next.member != kNone &&
                                                profile.members[next.member].money) {
      Stems own = sketch.context.lexicon.topic;
      add_words(profile, next.member, own);
      for (const TableId table : sketch.bases()) own.insert_range(profile.tables[table].words);
      const auto names_value = [&](const Restriction& each) {
        return each.at == at - 1 && sketch.items[at].links.empty();
      };
      if (!own.contains(stem) && !described.contains(stem) && std::ranges::none_of(sketch.restrictions, names_value))
        continue;
    }
    // "Paid orders by payment method" is not all orders.
    if (words.contains(stem) ||
        (described.contains(stem) && !sketch.word(at).plural &&
         (sketch.clauses.empty() || !sketch.item(sketch.described_by(at)).is_noun())) ||
        (grouped.contains(stem) && !sketch.item(sketch.described_by(at)).is_noun()))
      sketch.use(at);
  }
}

}  // namespace glossa::reader
