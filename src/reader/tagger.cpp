#include "reader/tagger.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "reader/english.h"

namespace glossa::reader {
namespace {

using semantic::Condition;
using semantic::Member;
using Fit = Lexicon::Naming::Fit;

// What any word that means something costs, and what is added for each step away from the plain name.
constexpr int kWord = 4;
constexpr int kOtherForm = 3;
constexpr int kLooseSynonym = 2;
constexpr int kEcho = 12;
constexpr std::size_t kReach = 5;        // how far apart the words of one name may stand
constexpr std::size_t kMaxNamings = 48;  // of one span

bool names_data(const Phrase& tag) { return tag.member != kNone || tag.table != kNone; }

// The things that a filter's name speaks of: the customers of "active customers", though it tests orders.
TableId named_things(const Context& context, MemberId member, const Token& last) {
  const Profile& profile = context.profile();
  const TableId own = profile.table_of(member);
  if (own == kNone || profile.tables[own].nouns.contains(last.stem)) return own;
  for (const Lexicon::Naming& naming : look_up(context.lexicon.names, last.stem)) {
    if (naming.member == kNone && naming.fit == Fit::Whole && profile.reaches(own, naming.table)) return naming.table;
  }
  return last.plural ? own : kNone;
}

class Tagger {
 public:
  explicit Tagger(const Context& context) : context_(context), lexicon_(context.lexicon), tokens_(context.tokens) {}

  std::vector<Phrase> run() {
    for (std::size_t begin = 0; begin < tokens_.size(); ++begin) {
      tag_token(begin);
      tag_spans(begin);
    }
    drop_inner_tags();
    keep_operators_whole();
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      tag_loosely(at);
      tag_compounds(at);
    }
    return std::move(tags_);
  }

 private:
  Phrase& add(std::string_view category, std::size_t begin, std::size_t end, int cost) {
    return tags_.emplace_back(
        Phrase{.category = category, .begin = begin, .end = end, .cost = cost, .plural = tokens_[end - 1].plural});
  }

  bool used_as_verb(std::size_t at) const {
    const Token& token = tokens_[at];
    return token.past || (at > 0 && !token.plural && english_.listed("subject", tokens_[at - 1].stem));
  }

  void tag_token(std::size_t at) {
    const Token& token = tokens_[at];
    if (token.kind == Token::Kind::Date) {
      const Date day{static_cast<std::int32_t>(token.number)};
      add("Date", at, at + 1, kWord).stretch = {.period = {day, day}, .grain = Grain::Day};
    }
    if (token.kind == Token::Kind::Number) add("Number", at, at + 1, kWord).quantity.numbers = {token.number};
    if (token.kind == Token::Kind::Nth) add("Nth", at, at + 1, kWord).quantity.numbers = {token.number};
    if (token.year) add("Year", at, at + 1, kWord).quantity.numbers = {token.number};
    const bool opens = token.text == "\"" || token.text == "'";
    const auto close =
        std::ranges::find(tokens_.begin() + std::ptrdiff_t(at) + 1, tokens_.end(), token.text, &Token::text);
    if (opens && close != tokens_.end() && close->begin > token.end) {
      add("Text", at, close - tokens_.begin() + 1, kWord).condition.values = {
          std::string(context_.question.substr(token.end, close->begin - token.end))};
    } else if (at > 0 && token.kind != Token::Kind::Mark && (token.capital || token.text.size() == 1)) {
      add("Text", at, at + 1, kWord).condition.values = {context_.typed(at, at + 1)};
    }
  }

  void tag_spans(std::size_t begin) {
    std::string text;
    std::string singulars;
    std::string stems;
    bool broken = false;  // by a mark that no name holds
    for (std::size_t end = begin + 1; end <= std::min(tokens_.size(), begin + Lexicon::kLongestName); ++end) {
      const Token& last = tokens_[end - 1];
      const auto extend = [](std::string& key, const std::string& word) {
        key.append(key.empty() ? "" : " ").append(word);
      };
      extend(text, last.text);
      if (end - begin <= English::kLongestPhrase) tag_english(text, begin, end);
      const bool percent = last.text == "%" && end > begin + 1 && tokens_[end - 2].kind == Token::Kind::Word;
      if (last.kind == Token::Kind::Mark && !percent) {
        broken = broken || (last.text != "'s" && last.text != "-" && last.text != "/");
        continue;
      }
      if (tokens_[begin].kind == Token::Kind::Mark) continue;
      extend(singulars, percent ? "percent" : last.singular);
      extend(stems, percent ? "percent" : last.stem);
      if (!broken) tag_names(look_up(lexicon_.names, stems), singulars, begin, end);
      tag_values(look_up(lexicon_.values, singulars), begin, end, 0);
    }
  }

  void tag_english(const std::string& text, std::size_t begin, std::size_t end) {
    for (const English::Sense& sense : english_.senses(text)) {
      Phrase& tag = add(sense.category, begin, end, sense.category == "Skip" || sense.category == "Soft" ? 0 : kWord);
      tag.sense = sense.sense;
      double number = 0;
      if (std::from_chars(sense.sense.begin(), sense.sense.end(), number).ec == std::errc())
        tag.quantity.numbers = {number};
    }
  }

  bool names_table(const Token& word) const {
    return std::ranges::contains(look_up(lexicon_.names, word.stem), kNone, &Lexicon::Naming::member);
  }

  // "Value" is the order value only where the question speaks of orders.
  bool is_adrift(const Lexicon::Naming& naming, std::size_t begin, std::size_t end) const {
    if (naming.member == kNone || naming.cost == 0 || end > begin + 1 ||
        !english_.listed("generic", tokens_[begin].stem))
      return false;
    if (lexicon_.view->members[naming.member].kind != Member::Kind::Fact) return false;
    const Stems& nouns = lexicon_.profile.tables[lexicon_.profile.table_of(naming.member)].nouns;
    return std::ranges::none_of(tokens_, [&](const Token& token) { return nouns.contains(token.stem); });
  }

  void tag_names(std::span<const Lexicon::Naming> namings, const std::string& singulars, std::size_t begin,
                 std::size_t end) {
    const auto cost_of = [&](const Lexicon::Naming* naming) {
      const int loose = naming->singular == singulars ? 0 : kOtherForm;
      return naming->cost + loose + (naming->synonym && loose > 0 ? kLooseSynonym : 0);
    };
    std::vector<const Lexicon::Naming*> ranked;
    for (const Lexicon::Naming& naming : namings) ranked.push_back(&naming);
    std::ranges::stable_sort(ranked, {}, cost_of);
    const bool verb = end == begin + 1 && used_as_verb(begin);
    // Part of a name is nothing beside a whole one, except that "spa revenue" is the part of revenue that a spa has.
    const bool whole = std::ranges::any_of(namings, [&](const Lexicon::Naming& each) {
      return each.singular == singulars && (each.fit <= Fit::Described || each.member == kNone);
    });
    const auto is_part = [&](const Lexicon::Naming* part) {
      return std::ranges::any_of(namings, [&](const Lexicon::Naming& each) {
        return each.fit == Fit::Whole && each.member != kNone &&
               lexicon_.profile.is_built_on(each.member, part->member);
      });
    };
    if (whole)
      std::erase_if(ranked, [&](const Lexicon::Naming* each) { return each->fit >= Fit::Loose && !is_part(each); });
    // "Average orders" is no average order value, and "10 visits" are no visit minutes.
    const Token& last = tokens_[end - 1];
    std::erase_if(ranked, [&](const Lexicon::Naming* each) {
      const bool figure = each->member != kNone && lexicon_.view->members[each->member].kind != Member::Kind::Dimension;
      return figure && last.plural && each->fit == Fit::Short && (whole || (end - begin > 1 && names_table(last))) &&
             lexicon_.view->members[each->member].kind != Member::Kind::Filter;
    });
    if (whole && !verb) named_.emplace_back(begin, end);
    std::set<std::pair<MemberId, TableId>> seen;
    for (const Lexicon::Naming* naming : ranked) {
      if (seen.size() == kMaxNamings) break;
      // A table's name in another form is a verb, which tag_loosely() takes.
      if (naming->member == kNone &&
          (naming->singular != singulars || (verb && lexicon_.verbs.contains(tokens_[begin].stem))))
        continue;
      if (!seen.emplace(naming->member, naming->table).second) continue;
      const std::size_t first = tags_.size();
      if (naming->member == kNone) {
        add("Entity", begin, end, kWord).table = naming->table;
      } else {
        std::ranges::move(tag_member(context_, naming->member, begin, end), std::back_inserter(tags_));
      }
      for (Phrase& tag : std::span(tags_).subspan(first)) {
        tag.cost += cost_of(naming);
        tag.verb = verb && naming->member != kNone;
        tag.doubtful = naming->fit == Fit::Partial || is_adrift(*naming, begin, end) ||
                       (ranked.size() > kMaxNamings && cost_of(naming) >= cost_of(ranked[kMaxNamings]));
        if (naming->fit <= Fit::Described && naming->singular == singulars) whole_.emplace_back(begin, end);
      }
    }
  }

  void tag_values(std::span<const Lexicon::Datum> data, std::size_t begin, std::size_t end, int cost) {
    if (data.empty()) return;
    const auto words = std::span(tokens_).subspan(begin, end - begin);
    const std::string text = joined(words, &Token::text);
    const bool skipped = english_.can_be(text, "Skip") || text == "or" || text == "no" || text == "not";
    const std::string typed = context_.typed(begin, end);
    const bool shouted =
        (begin > 0 && ((words[0].capital && text != "i") || tokens_[begin - 1].text == "the" || text.size() > 4)) ||
        (text.size() > 1 && typed == upper(typed));
    const bool bare = words.size() == 1 && (words[0].kind == Token::Kind::Number || text.size() == 1);
    const std::size_t first = tags_.size();
    // Values that differ in more than case and accents are not one value, unless none is spelt as it was typed.
    const auto as_typed = [&](const Lexicon::Datum& datum) {
      return joined(tokenize(datum.text), &Token::text) == text;
    };
    for (const Lexicon::Datum& datum : data) {
      const auto rival = [&](const auto& other) { return other.dimension == datum.dimension && as_typed(other); };
      if (data.size() > 1 && !as_typed(datum) && std::ranges::any_of(data, rival)) continue;
      if (std::ranges::contains(named_, std::pair(begin, end)) && !as_typed(datum)) continue;
      const auto same =
          std::ranges::find(tags_.begin() + std::ptrdiff_t(first), tags_.end(), datum.dimension, &Phrase::member);
      if (same != tags_.end()) {
        same->condition.values.emplace_back(datum.text);
        continue;
      }
      Phrase& tag =
          add("Value", begin, end, kWord + cost + (cost == 0 && words.back().plural && !as_typed(datum) ? 1 : 0));
      tag.member = datum.dimension;
      tag.condition = {.kind = Condition::Kind::OneOf, .member = datum.dimension, .values = {datum.text}};
      tag.cost += lexicon_.profile.members[datum.dimension].mirrored ? 2 : 0;
      tag.needs_name = bare || (skipped && !shouted);
      tag.weak = !english_.senses(text).empty() && !english_.can_be(text, "Month") && !skipped &&
                 !english_.can_be(text, "Soft");
      tag.doubtful = std::ranges::any_of(words, &Token::doubtful);
    }
    if (cost > 0 || bare || (skipped && !shouted)) return;
    whole_.emplace_back(begin, end);
    if (skipped) unskipped_.emplace_back(begin, end);
  }

  // Words that make up a whole name or value mean nothing else in the view, and are not skipped.
  void drop_inner_tags() {
    std::erase_if(tags_, [&](const Phrase& tag) {
      return std::ranges::any_of(whole_, [&](const auto& span) {
        const auto [begin, end] = span;
        if (tag.begin < begin || tag.end > end) return false;
        const bool all = tag.begin == begin && tag.end == end;
        if (tag.is("Soft")) return all;
        if (tag.is("Skip")) return all && std::ranges::contains(unskipped_, span);
        // "The highest rating" may be the view's metric or a superlative.
        return names_data(tag) && !all && !english_.can_be(tokens_[begin].text, "Rank") &&
               !english_.can_be(tokens_[end - 1].text, "Change");
      });
    });
  }

  // Nothing of "everything but" or "running total" is skipped, nor the "under" of "under 500".
  void keep_operators_whole() {
    std::vector<std::pair<std::size_t, std::size_t>> operators;
    for (const Phrase& tag : tags_) {
      const bool amount =
          tag.end < tokens_.size() &&
          ((tokens_[tag.end].kind == Token::Kind::Number && !tokens_[tag.end].year) ||
           english_.can_be(tokens_[tag.end].text, "Money") || english_.can_be(tokens_[tag.end].text, "Number"));
      const bool phrase = tag.end - tag.begin > 1 && (tag.is("AsOf") || tag.is("Not") || tag.is("Running") ||
                                                      tag.is("Lag") || tag.is("Direction"));
      if (phrase || (tag.is("Compare") && amount && tag.sense != "=")) operators.emplace_back(tag.begin, tag.end);
    }
    std::erase_if(tags_, [&](const Phrase& tag) {
      const auto holds = [&](const auto& span) { return span.first <= tag.begin && tag.end <= span.second; };
      return (tag.is("Skip") || tag.is("Soft")) && std::ranges::any_of(operators, holds);
    });
  }

  // A name whose words stand apart, in one clause: one word is the member, and the others echo it.
  void tag_compounds(std::size_t at) {
    const auto free = [&](std::size_t token) {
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
    }
  }

  // A verb may speak of rows that the question does not name: "guests who arrived", "carriers we used". And a verb
  // that is otherwise skipped may be the one that a date is described by: "bookings made in May".
  void tag_implied_rows(std::size_t at, bool light) {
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
  void tag_revenue(std::size_t at) {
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
  void tag_opposite(std::size_t at) {
    const std::string& text = tokens_[at].text;
    const std::size_t prefix = text.starts_with("non") ? 3 : text.starts_with("un") ? 2 : 0;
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
  void tag_kind(std::size_t at) {
    std::set<TableId> tables;
    for (const Phrase& tag : tags_) {
      if (!tag.is("Value") || tag.end != at) continue;
      tables.insert_range(look_up(lexicon_.kinds, tokens_[at].stem));
      if (tokens_[at].singular == "person") tables.insert(lexicon_.profile.table_of(tag.member));
    }
    for (const TableId table : tables) add("Entity", at, at + 1, kWord + kOtherForm).table = table;
  }

  // What a word may be besides: a verb, part of a value, or an echo of what the question names anyway.
  void tag_loosely(std::size_t at) {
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
    if (!noun && (verb || !token.plural || !lexicon_.name_words.contains(token.singular))) {
      for (const TableId table : look_up(lexicon_.verbs, token.stem)) {
        Phrase& tag = add("Entity", at, at + 1, kWord + kOtherForm);
        tag.table = table;
        tag.verb = verb || !token.plural;
      }
    }
    if (!has([](const Phrase& tag) { return tag.is("Value"); }) && !token.text.ends_with("ing")) {
      tag_values(look_up(lexicon_.value_stems, token.stem), at, at + 1, kOtherForm + 1);
    }
    if (!noun) tag_kind(at);
    tag_revenue(at);
    tag_opposite(at);
    const bool tests = has([](const Phrase& tag) { return tag.is("Value") || tag.is("Cond"); });
    const bool light = has([](const Phrase& tag) { return tag.is("Skip") || tag.is("Soft"); });
    if (verb && !noun) tag_implied_rows(at, light);
    if (!light && !(noun && token.plural) &&
        (lexicon_.date_cues.contains(token.stem) || english_.listed("origin", token.stem))) {
      add("Verb", at, at + 1, kWord + (token.text == "new" ? 0 : tests ? 7 : kOtherForm)).verb = verb;
    }
    const bool named = has(
        [](const Phrase& tag) { return tag.member != kNone && !tag.verb && !tag.doubtful && tag.cost <= kWord + 1; });
    if (!light && !tests && !named && !noun && lexicon_.stems.contains(token.stem) &&
        !english_.listed("generic", token.stem) && english_.senses(token.text).empty()) {
      add("Echo", at, at + 1, kEcho).verb = verb;
    }
    if (tests || named || noun || english_.knows(token.text) || lexicon_.topic.contains(token.stem)) return;
    for (const Lexicon::Datum& datum : look_up(lexicon_.value_words, token.singular)) {
      tag_values({&datum, 1}, at, at + 1, kEcho + 2);
      tags_.back().doubtful = true;
    }
  }

  const English& english_ = English::get();
  const Context& context_;
  const Lexicon& lexicon_;
  const Tokens& tokens_;
  std::vector<Phrase> tags_;
  std::vector<std::pair<std::size_t, std::size_t>> named_;      // spans that are a whole name
  std::vector<std::pair<std::size_t, std::size_t>> unskipped_;  // values that are spelt like a word to skip
  std::vector<std::pair<std::size_t, std::size_t>> whole_;      // spans that are a whole name or value
};

}  // namespace

std::vector<Phrase> tag_member(const Context& context, MemberId id, std::size_t begin, std::size_t end) {
  const Member& member = context.view().members[id];
  const MemberProfile& known = context.profile().members[id];
  const Token& last = context.tokens[end - 1];
  Phrase tag{.category = "Dim", .begin = begin, .end = end, .cost = kWord, .member = id, .plural = last.plural};
  if (member.kind == Member::Kind::Metric) {
    tag.category = "Measure";
    tag.measure = known.counts_all ? semantic::Measure{.kind = semantic::Measure::Kind::Count, .table = member.table}
                                   : semantic::Measure{.member = id};
  } else if (member.kind == Member::Kind::Filter || member.type.kind == Type::Kind::Boolean) {
    Phrase test = tag;
    test.category = "Cond";
    test.condition.member = known.same_as == kNone ? id : known.same_as;
    test.table = named_things(context, id, last);
    if (member.kind == Member::Kind::Filter) return {test};
    // A filter that says the same is what the view's author meant to be used.
    test.cost += 2;
    tag.cost += 2;
    return {test, tag};
  } else if (member.type.has_date() || (member.is_time && member.type.kind == Type::Kind::Unknown)) {
    tag.category = "DateField";
  } else if (member.kind == Member::Kind::Fact && member.type.kind != Type::Kind::Text) {
    tag.category = "Fact";
    tag.cost += known.in_snapshot ? 2 : 0;
  } else if (known.foreign_key || known.mirrored) {
    tag.cost += 4;
  }
  return {tag};
}

Phrase tag_table(const Context& context, TableId table, std::size_t begin, std::size_t end) {
  return {.category = "Entity",
          .begin = begin,
          .end = end,
          .cost = kWord,
          .table = table,
          .plural = context.tokens[end - 1].plural};
}

std::vector<Phrase> tag(const Context& context) { return Tagger(context).run(); }

}  // namespace glossa::reader
