// The costlier senses of a word, which are tried when its plain ones do not fit.

#include <algorithm>

#include "reader/tagger.h"

namespace glossa::reader {

using semantic::Member;
using Fit = Lexicon::Naming::Fit;

// A name whose words stand apart, in one clause: one word is the member, and the others echo it.
void Tagger::tag_compounds(std::size_t at) {
  const auto free = [&](std::size_t token) {
    // "Which carrier did we pay" asks for a carrier, whatever "carrier pay" may be.
    if (token > 0 && tokens_[token - 1].text == "which" && names_table(tokens_[token])) return false;
    return std::ranges::none_of(whole_, [&](const auto& span) {
      return span.first <= token && token < span.second && span.second - span.first > 1;
    });
  };
  const auto parts = [&](std::size_t token) {
    return english_.listed("parting", tokens_[token].stem) || tokens_[token].text == ",";
  };
  if (!free(at) || lexicon_.values.contains(tokens_[at].singular)) return;
  std::size_t begin = at;
  std::size_t end = at + 1;
  while (begin > 0 && at - begin < kReach && !parts(begin - 1)) --begin;
  while (end < tokens_.size() && end - at <= kReach && !parts(end)) ++end;
  for (const Lexicon::Compound& compound : look_up(lexicon_.compounds, tokens_[at].stem)) {
    std::vector<std::size_t> others;
    for (const std::string& stem : std::span(compound.stems).subspan(1)) {
      std::size_t token = begin;
      while (token < end && (tokens_[token].stem != stem || token == at || !free(token) ||
                             lexicon_.values.contains(tokens_[token].singular)))
        ++token;
      if (token < end) others.push_back(token);
    }
    if (others.size() + 1 < compound.stems.size()) continue;
    for (Phrase& tag : tag_member(context_, compound.member, at, at + 1)) {
      tag.cost += 2;
      tag.echoes = others;
      tags_.push_back(std::move(tag));
    }
    for (const std::size_t token : others) add("Echo", token, token + 1, kWord + 1).member = compound.member;
    // In "units we produced" the verb is what tells which units.
    for (Phrase& tag : tags_) {
      const bool part = tag.begin == at || std::ranges::contains(others, tag.begin);
      if (tag.is("Soft") && tag.end == tag.begin + 1 && part) tag.cost = std::max(tag.cost, kEcho + 2);
    }
  }
}

// A verb may speak of rows that the question does not name: "guests who arrived", "carriers we used". And a verb
// that is otherwise skipped may be the one that a date is described by: "bookings made in May".
void Tagger::tag_implied_rows(std::size_t at, bool light) {
  const std::string& stem = tokens_[at].stem;
  const Profile& profile = lexicon_.profile;
  const bool cue = lexicon_.date_cues.contains(stem);
  for (TableId table = 0; (cue || english_.listed("engage", stem)) && table < std::ssize(profile.tables); ++table) {
    const auto cued = [&](MemberId date) { return cues_of(profile, date).contains(stem); };
    if (profile.tables[table].lasting || profile.tables[table].snapshots ||
        (cue && (light || std::ranges::none_of(profile.tables[table].dates, cued))))
      continue;
    Phrase& tag = add("Entity", at, at + 1, kEcho);
    tag.table = table;
    tag.verb = tag.weak = true;
    // What is "paid" on a date of one table is paid in another too, if that is called payments.
    const auto is_called_so = [&](const TableProfile& other) {
      return &other != &profile.tables[table] && !other.lasting && other.words.contains(stem);
    };
    tag.doubtful = std::ranges::any_of(profile.tables, is_called_so);
  }
  for (Phrase& tag : tags_) {
    if (tag.is("Soft") && tag.begin == at && tag.end == at + 1 && (cue || stem == "see"))
      tag.cost = kEcho + (cue ? 4 : 12);
  }
  if (!light || !cue) return;
  Phrase& tag = add("Verb", at, at + 1, kWord + kOtherForm);
  tag.verb = tag.weak = true;
}

// What a firm makes, and what its customers spend, is its revenue.
void Tagger::tag_revenue(std::size_t at) {
  const auto ends_before = [&](const Phrase& tag) {
    return (tag.is("Entity") || tag.is("Value")) && tag.end <= at && tag.end + 2 >= at;
  };
  const bool spent = tokens_[at].stem == "spend" && at > 0 && tokens_[at - 1].text != "we" &&
                     tokens_[at - 1].text != "was" && std::ranges::any_of(tags_, ends_before);
  if (!spent && !english_.listed("earning", tokens_[at].stem)) return;
  for (const Lexicon::Naming& naming : look_up(lexicon_.names, english_.stem("revenue"))) {
    if (naming.member == kNone || naming.fit != Fit::Whole ||
        lexicon_.view->members[naming.member].kind != Member::Kind::Metric)
      continue;
    Phrase& tag = tags_.emplace_back(tag_member(context_, naming.member, at, at + 1)[0]);
    tag.cost = kEcho;
    tag.verb = tag.weak = true;
  }
}

// "Uninsured", where the view has a test for insured.
void Tagger::tag_opposite(std::size_t at) {
  const std::string& text = tokens_[at].text;
  const std::size_t prefix = text.starts_with("non") ? 3 : text.starts_with("un") || text == "inactive" ? 2 : 0;
  if (prefix == 0 || lexicon_.stems.contains(tokens_[at].stem) || lexicon_.values.contains(tokens_[at].singular))
    return;
  for (const Lexicon::Naming& naming : look_up(lexicon_.names, english_.stem(text.substr(prefix)))) {
    if (naming.member == kNone || naming.fit > Fit::Short) continue;
    Phrase tag = tag_member(context_, naming.member, at, at + 1)[0];
    tag.condition.negated = true;
    tag.table = kNone;
    if (tag.is("Cond")) tags_.push_back(std::move(tag));
  }
}

// After a value, any noun for such rows will do: "gold members", "retired people".
void Tagger::tag_kind(std::size_t at) {
  const auto has_people = [&](TableId table) {
    const TableProfile& known = lexicon_.profile.tables[table];
    return known.lasting &&
           std::ranges::any_of(known.nouns, [&](const std::string& noun) { return english_.listed("person", noun); });
  };
  std::set<TableId> tables;
  for (const Phrase& tag : tags_) {
    if (!tag.is("Value") || tag.end != at) continue;
    tables.insert_range(look_up(lexicon_.kinds, tokens_[at].stem));
    const TableId table = lexicon_.profile.table_of(tag.member);
    const bool people = has_people(table);
    if (tokens_[at].singular == "person" || (people && tokens_[at].singular == "member")) tables.insert(table);
  }
  // "People" are the view's people, if it has only one kind.
  const Profile& profile = lexicon_.profile;
  std::vector<TableId> people;
  for (TableId table = 0; tables.empty() && tokens_[at].singular == "person" && table < std::ssize(profile.tables);
       ++table) {
    if (has_people(table)) people.push_back(table);
  }
  // Not where it adds up "passengers" too.
  const auto counts_others = [&](const MemberProfile& known) {
    const auto is_other = [&](const std::string& stem) {
      return english_.listed("person", stem) && !profile.tables[people[0]].words.contains(stem);
    };
    return known.fact != kNone && !known.money && known.aggregation == semantic::Aggregation::Sum &&
           std::ranges::any_of(known.name, is_other);
  };
  if (people.size() == 1 && std::ranges::none_of(profile.members, counts_others)) tables.insert(people[0]);
  for (const TableId table : tables) add("Entity", at, at + 1, kWord + kOtherForm).table = table;
}

// What a word may be besides: a verb, part of a value, or an echo of what the question names anyway.
void Tagger::tag_loosely(std::size_t at) {
  const Token& token = tokens_[at];
  const auto inside = [&](const auto& span) {
    return span.first <= at && at < span.second && span.second - span.first > 1;
  };
  if (token.kind != Token::Kind::Word || std::ranges::any_of(whole_, inside)) return;
  const bool verb = used_as_verb(at) || token.text.ends_with("ing");
  const auto here = [&](const Phrase& tag) { return tag.begin == at && tag.end == at + 1; };
  const auto has = [&](auto test) {
    return std::ranges::any_of(tags_, [&](const Phrase& tag) { return here(tag) && test(tag); });
  };
  const bool noun = has([](const Phrase& tag) { return tag.is("Entity"); });
  // "In order" buys nothing.
  const bool idiom = at > 0 && !english_.senses(tokens_[at - 1].text + " " + token.text).empty() && !verb;
  // "By make" is no verb.
  if (at > 0 && !verb && english_.listed("grouping", tokens_[at - 1].stem) &&
      has([](const Phrase& tag) { return tag.is("Dim") && !tag.shortened; }))
    return;
  if (!noun && !idiom && (verb || !token.plural || !lexicon_.name_words.contains(token.singular))) {
    for (const TableId table : look_up(lexicon_.verbs, token.stem)) {
      Phrase& tag = add("Entity", at, at + 1, kWord + kOtherForm);
      tag.table = table;
      tag.verb = verb || !token.plural;
      // What we buy is not what our customers order.
      const Stems& called = lexicon_.profile.tables[table].words;
      tag.doubtful =
          at > 0 && tokens_[at - 1].text == "we" && english_.listed("buying", token.stem) &&
          std::ranges::none_of(called, [&](const std::string& stem) { return english_.listed("buying", stem); });
    }
  }
  const bool arose = token.past && english_.listed("origin", token.stem);
  if (!has([](const Phrase& tag) { return tag.is("Value"); }) && !token.text.ends_with("ing") && !arose) {
    tag_values(look_up(lexicon_.value_stems, token.stem), at, at + 1, kOtherForm + 1);
  }
  if (!noun) tag_kind(at);
  // "Level" says nothing in "stock level", but it is no idle word where the view has a job level.
  if (!english_.listed("generic", token.stem) && has([](const Phrase& tag) { return tag.is("Dim"); })) {
    for (Phrase& tag : tags_) {
      if (here(tag) && tag.is("Soft") && tag.sense == "plain") tag.cost = std::max(tag.cost, kEcho + 2);
    }
  }
  // Nor is "data" where the view measures data usage.
  const auto measures_it = [&](const MemberProfile& known) {
    return known.fact != kNone && known.name.contains(token.stem);
  };
  for (Phrase& tag : tags_) {
    if (here(tag) && tag.is("Soft") && tag.sense == "plain" && !english_.listed("generic", token.stem) && !token.past)
      tag.doubtful = std::ranges::any_of(lexicon_.profile.members, measures_it);
  }
  for (const MemberId year : look_up(lexicon_.years, token.stem)) add("YearField", at, at + 1, kWord).member = year;
  tag_revenue(at);
  tag_opposite(at);
  const bool tests = has([](const Phrase& tag) { return tag.is("Value") || tag.is("Cond"); });
  const bool light = has([](const Phrase& tag) { return tag.is("Skip") || tag.is("Soft"); });
  if (verb && !noun) tag_implied_rows(at, light);
  if (!light && !(noun && token.plural) &&
      (lexicon_.date_cues.contains(token.stem) || english_.listed("origin", token.stem))) {
    add("Verb", at, at + 1, kWord + (token.text == "new" ? 0 : tests ? 7 : kOtherForm)).verb = verb;
  }
  const auto is_noun_too = [](const English::Sense& sense) {
    return sense.category == "Measurement" || sense.category == "Audience" || sense.category == "Occasion";
  };
  const bool named =
      has([](const Phrase& tag) { return tag.member != kNone && !tag.verb && !tag.doubtful && tag.cost <= kWord + 1; });
  if (!light && !tests && !named && !noun && lexicon_.stems.contains(token.stem) &&
      !english_.listed("generic", token.stem) && std::ranges::all_of(english_.senses(token.text), is_noun_too)) {
    add("Echo", at, at + 1, kEcho).verb = verb;
  }
  if (tests || named || noun || english_.knows(token.text) || lexicon_.topic.contains(token.stem)) return;
  for (const Lexicon::Datum& datum : look_up(lexicon_.value_words, token.singular)) {
    tag_values({&datum, 1}, at, at + 1, kEcho + 2);
    tags_.back().doubtful = true;
  }
}

}  // namespace glossa::reader
