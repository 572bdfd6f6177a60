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

// The things that a filter's name speaks of: the customers of "active customers", though it tests orders.
TableId named_things(const Context& context, MemberId member, const Token& last) {
  const Profile& profile = context.profile();
  const TableId own = profile.table_of(member);
  if (own == kNone || profile.tables[own].nouns.contains(last.stem)) return own;
  for (const Lexicon::Naming& naming : look_up(context.lexicon.names, last.stem)) {
    if (naming.member == kNone && naming.fit == Fit::Whole && profile.reaches(own, naming.table)) return naming.table;
  }
  // By another name, such as "live accounts", it still speaks of what its own name does.
  const Tokens name = name_tokens(context.view().members[member].wording());
  if (last.plural && !name.empty() && name.back().plural && name.back().stem != last.stem)
    return named_things(context, member, name.back());
  return last.plural ? own : kNone;
}

}  // namespace

std::vector<Phrase> Tagger::run() {
  for (std::size_t begin = 0; begin < tokens_.size(); ++begin) {
    tag_token(begin);
    tag_spans(begin);
    tag_shared_head(begin);
  }
  drop_misleading_tags();
  drop_inner_tags();
  keep_operators_whole();
  for (std::size_t at = 0; at < tokens_.size(); ++at) {
    tag_loosely(at);
    tag_compounds(at);
  }
  std::erase_if(tags_, [&](const Phrase& tag) { return tag.is("Verb") && misleads(tag); });

  return std::move(tags_);
}

Phrase& Tagger::add(std::string_view category, std::size_t begin, std::size_t end, int cost) {
  return tags_.emplace_back(
      Phrase{.category = category, .begin = begin, .end = end, .cost = cost, .plural = tokens_[end - 1].plural});
}

bool Tagger::used_as_verb(std::size_t at) const {
  const Token& token = tokens_[at];
  // The "to" of "the ratio of revenue to cost" starts no verb.
  const bool ratio = at > 0 && tokens_[at - 1].text == "to" &&
                     std::ranges::contains(std::span(tokens_).first(at), "ratio", &Token::text);
  return token.past || (at > 0 && !token.plural && !ratio && english_.listed("subject", tokens_[at - 1].stem));
}

void Tagger::tag_token(std::size_t at) {
  const Token& token = tokens_[at];
  if (token.kind == Token::Kind::Date) {
    const Date day{static_cast<std::int32_t>(token.number)};
    add("Date", at, at + 1, kWord).stretch = {.period = {day, day}, .grain = Grain::Day};
  }
  if (token.kind == Token::Kind::Number) {
    Phrase& number = add("Number", at, at + 1, kWord);
    number.quantity.numbers = {token.number};
    // "80.000" is eighty thousand to many.
    number.doubtful = token.text.find('.') + 4 == token.text.size() && token.text.contains('.') &&
                      token.text.ends_with('0') && token.number >= 1;
  }
  if (token.kind == Token::Kind::Nth) add("Nth", at, at + 1, kWord).quantity.numbers = {token.number};
  if (token.year) add("Year", at, at + 1, kWord).quantity.numbers = {token.number};
  if (token.kind == Token::Kind::Word) add("Word", at, at + 1, kWord);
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

void Tagger::tag_spans(std::size_t begin) {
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
      const bool dash = last.text == "-" && end > 1 && tokens_[end - 2].end < last.begin;
      broken = broken || dash || (last.text != "'s" && last.text != "-" && last.text != "/");
      continue;
    }
    if (tokens_[begin].kind == Token::Kind::Mark) continue;
    extend(singulars, percent ? "percent" : last.singular);
    extend(stems, percent ? "percent" : last.stem);
    if (!broken) tag_names(look_up(lexicon_.names, stems), singulars, begin, end);
    tag_values(look_up(lexicon_.values, singulars), begin, end, 0);
    // "Top-up" is the value "topup".
    const bool hyphenated = last.begin == tokens_[begin].end + 1 && context_.question[tokens_[begin].end] == '-';
    if (hyphenated && !lexicon_.values.contains(singulars)) {
      tag_values(look_up(lexicon_.values, english_.singular(tokens_[begin].text + last.text)), begin, end, 0);
    }
  }
}

// "First and last name", "gross and net revenue": the first word borrows the noun of the second.
void Tagger::tag_shared_head(std::size_t at) {
  if (at + 3 >= tokens_.size() || tokens_[at + 1].text != "and" || lexicon_.values.contains(tokens_[at].singular))
    return;
  const Token& head = tokens_[at + 3];
  const auto names = [&](const Token& word) {
    const auto found = look_up(lexicon_.names, word.stem + " " + head.stem);
    return std::ranges::any_of(found, [](const auto& each) { return each.fit <= Fit::Short; }) ? found : found.first(0);
  };
  const auto is_figure = [&](const Lexicon::Naming& each) {
    return each.member != kNone && lexicon_.view->members[each.member].kind == Member::Kind::Metric;
  };
  const bool alone =
      std::ranges::contains(look_up(lexicon_.names, tokens_[at].stem), Fit::Whole, &Lexicon::Naming::fit) &&
      !(names_table(tokens_[at]) && !tokens_[at].plural && std::ranges::any_of(names(tokens_[at]), is_figure));
  if (alone || names(tokens_[at + 2]).empty() || names(tokens_[at]).empty()) return;
  std::erase_if(tags_, [&](const Phrase& tag) { return tag.begin == at && tag.end == at + 1; });
  tag_names(names(tokens_[at]), tokens_[at].singular + " " + head.singular, at, at + 1);
}

void Tagger::tag_english(const std::string& text, std::size_t begin, std::size_t end) {
  for (const English::Sense& sense : english_.senses(text)) {
    if (sense.category == "Rank" && end < tokens_.size() && tokens_[end].singular == "name") continue;
    // "Ended in May" is about the end date, where there is one.
    const bool dated = end > begin + 1 && lexicon_.date_cues.contains(tokens_[begin].stem);
    if (dated && sense.category == "Skip" && tokens_[end - 1].text == "in") continue;
    if (sense.category == "HowMany" && counts_as(tokens_, end)) continue;
    Phrase& tag = add(sense.category, begin, end, sense.category == "Skip" || sense.category == "Soft" ? 0 : kWord);
    tag.sense = sense.sense;
    double number = 0;
    if (std::from_chars(sense.sense.begin(), sense.sense.end(), number).ec == std::errc())
      tag.quantity.numbers = {number};
  }
}

bool Tagger::names_table(const Token& word) const {
  return std::ranges::contains(look_up(lexicon_.names, word.stem), kNone, &Lexicon::Naming::member);
}

bool Tagger::speaks_of(TableId table) const {
  return table != kNone && std::ranges::any_of(tokens_, [&](const Token& token) {
           return lexicon_.profile.tables[table].nouns.contains(token.stem);
         });
}

// "Average score" is the average interview score only if no other table has a score, or the question speaks of
// interviews.
bool Tagger::has_namesake(MemberId metric, const Token& noun) const {
  const Profile& profile = lexicon_.profile;
  const MemberId fact = profile.members[metric].fact;
  if (fact == kNone || english_.listed("generic", noun.stem)) return false;

  const auto is_other = [&](const Lexicon::Naming& each) {
    return each.member != kNone && lexicon_.view->members[each.member].kind == Member::Kind::Fact &&
           profile.table_of(each.member) != profile.table_of(fact);
  };
  return std::ranges::any_of(look_up(lexicon_.names, noun.stem), is_other) && !speaks_of(profile.table_of(fact));
}

// "Value" is the order value only where the question speaks of orders.
bool Tagger::is_adrift(const Lexicon::Naming& naming, std::size_t begin, std::size_t end) const {
  // "Category" is no storage type, though it may be a type.
  if (tokens_[begin].reworded && naming.fit >= Fit::Short && end == begin + 1 && naming.member != kNone &&
      lexicon_.view->members[naming.member].kind == Member::Kind::Dimension &&
      !speaks_of(lexicon_.profile.table_of(naming.member)))
    return true;
  // "Units" are not the units returned, unless the question speaks of returns.
  const TableId table = naming.member == kNone ? kNone : lexicon_.profile.table_of(naming.member);
  const auto is_unsaid = [&](const std::string& stem) {
    return english_.listed("undoing", stem) && !std::ranges::contains(tokens_, stem, &Token::stem);
  };
  if (naming.fit >= Fit::Short && table != kNone &&
      lexicon_.view->members[naming.member].kind == Member::Kind::Metric &&
      std::ranges::any_of(lexicon_.profile.members[naming.member].name, is_unsaid) && !speaks_of(table))
    return true;
  // "Cost" is no one cost where there are several.
  const auto is_rival = [&](const Lexicon::Naming& each) {
    return each.member != kNone && lexicon_.view->members[each.member].kind == Member::Kind::Metric &&
           lexicon_.profile.table_of(each.member) != lexicon_.profile.table_of(naming.member) &&
           each.fit >= Fit::Loose && lexicon_.profile.members[each.member].fact != kNone &&
           semantic::is_additive(*lexicon_.view, {.member = each.member});
  };
  if (naming.member != kNone && naming.fit >= Fit::Short && end == begin + 1 &&
      (lexicon_.profile.members[naming.member].money || !lexicon_.profile.members[naming.member].lapse.empty()) &&

      std::ranges::any_of(look_up(lexicon_.names, tokens_[begin].stem), is_rival) &&
      !speaks_of(lexicon_.profile.table_of(naming.member)))
    return true;
  if (naming.member != kNone && naming.fit == Fit::Short && has_namesake(naming.member, tokens_[end - 1])) return true;
  if (naming.member == kNone || naming.cost == 0 || end > begin + 1 || !english_.listed("generic", tokens_[begin].stem))
    return false;
  const bool figures = tokens_[begin].text == "numbers";
  if (lexicon_.view->members[naming.member].kind != Member::Kind::Fact && !figures) return false;
  return !speaks_of(lexicon_.profile.table_of(naming.member));
}

void Tagger::tag_names(std::span<const Lexicon::Naming> namings, const std::string& singulars, std::size_t begin,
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
  const bool is_name = std::ranges::any_of(namings, [&](const Lexicon::Naming& each) {
    return each.singular == singulars && each.fit == Fit::Whole && each.member != kNone;
  });
  const bool is_table = std::ranges::any_of(namings, [&](const Lexicon::Naming& each) {
    return each.singular == singulars && each.fit == Fit::Whole && each.member == kNone;
  });
  const auto is_part = [&](const Lexicon::Naming* part) {
    return std::ranges::any_of(namings, [&](const Lexicon::Naming& each) {
      return each.fit == Fit::Whole && each.member != kNone && lexicon_.profile.is_built_on(each.member, part->member);
    });
  };
  if (whole)
    std::erase_if(ranked, [&](const Lexicon::Naming* each) {
      if (each->member == kNone) return each->fit == Fit::Short && is_table;
      // "Payments" are no one's pay where they are a table.
      const TableId table = lexicon_.profile.table_of(each->member);
      const auto is_own = [&](const Lexicon::Naming& other) { return other.member == kNone && other.table == table; };
      if (is_table && !verb && each->singular != singulars && table != kNone && std::ranges::none_of(namings, is_own))
        return true;
      return (each->fit >= Fit::Loose && !is_part(each)) || (each->fit == Fit::Described && is_name);
    });
  // "Average orders" is no average order value, and "10 visits" are no visit minutes.
  const Token& last = tokens_[end - 1];
  std::erase_if(ranked, [&](const Lexicon::Naming* each) {
    const bool figure = each->member != kNone && lexicon_.view->members[each->member].kind != Member::Kind::Dimension;
    return figure && last.plural && (each->fit == Fit::Short || (each->fit == Fit::Partial && end - begin > 1)) &&
           (whole || (end - begin > 1 && names_table(last))) &&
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
    // "Turnover" is an amount, though the table of sales has its rows.
    if (naming->member == kNone && last.reworded && english_.listed("money", last.stem) && !last.plural) continue;
    // "Repairs costing" and "drivers earned" begin a clause, though a name has those stems.
    if (naming->singular != singulars && end == begin + 2 && tokens_[begin].plural && names_table(tokens_[begin]) &&
        (last.past || last.text.ends_with("ing")))
      continue;
    // So does "cars cost", though there is a table of car costs.
    if (naming->member == kNone && end == begin + 2 && tokens_[begin].plural && !last.plural &&
        names_table(tokens_[begin]) && !last.past)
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
      tag.shortened = naming->member != kNone && naming->fit >= Fit::Short;
      tag.doubtful = naming->fit == Fit::Partial || is_adrift(*naming, begin, end) ||
                     (ranked.size() > kMaxNamings && cost_of(naming) >= cost_of(ranked[kMaxNamings]));
      // "Students admitted" and "enrolled on" may be names, or words of a sentence.
      const bool clause = end == begin + 2 && ((last.past && tokens_[begin].plural && names_table(tokens_[begin])) ||
                                               (tokens_[begin].past && english_.can_be(last.text, "Skip")));
      if (naming->fit <= Fit::Described && naming->singular == singulars && !clause) whole_.emplace_back(begin, end);
    }
  }
}

void Tagger::tag_values(std::span<const Lexicon::Datum> data, std::size_t begin, std::size_t end, int cost) {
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
  const auto as_typed = [&](const Lexicon::Datum& datum) { return joined(tokenize(datum.text), &Token::text) == text; };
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
    // "Conversions" are the table's rows sooner than a value that is spelt so.
    if (words.size() == 1 && words[0].plural && !words[0].capital && names_table(words[0])) tag.cost += kOtherForm;
    tag.needs_name = bare || (skipped && !shouted) || (words.size() == 1 && !words[0].capital && text == "value");
    tag.weak = !english_.senses(text).empty() && !english_.can_be(text, "Measurement") &&
               !english_.can_be(text, "Month") && !english_.can_be(text, "Days") && !skipped &&
               !english_.can_be(text, "Soft");
    // "Top Ten" may be a title, or a ranking.
    const bool ranks = words.size() == 2 && english_.can_be(words[0].text, "Rank") &&
                       (english_.can_be(words[1].text, "Number") || words[1].kind == Token::Kind::Number);
    // "Prod" may be short for other words than the one that the value has.
    const bool cut_short = words.size() == 1 && typed.size() > 2 && text.size() > typed.size() + 1 &&
                           text.starts_with(lower(typed)) && !words[0].corrected;
    // "Payments" need not be what has the status "paid".
    const bool amounts = cost > 0 && words[0].plural && english_.listed("money", words[0].stem);
    tag.doubtful = ranks || cut_short || amounts || std::ranges::any_of(words, &Token::doubtful);
  }
  if (cost > 0 || bare || (skipped && !shouted)) return;
  whole_.emplace_back(begin, end);
  if (skipped) unskipped_.emplace_back(begin, end);
  const auto is_lower = [](const Token& each) {
    return each.kind == Token::Kind::Word && !each.capital && each.text.size() > 3;
  };
  const bool proper = begin > 0 && words[0].capital && tokens_[begin - 1].kind == Token::Kind::Word &&
                      std::ranges::any_of(tokens_, is_lower);
  if (typed.size() > 1 && (proper || typed == upper(typed)) && context_.question != upper(context_.question) &&
      (skipped || std::ranges::contains(data, typed, &Lexicon::Datum::text)) && words[0].kind == Token::Kind::Word)
    shouted_.emplace_back(begin, end);
}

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
