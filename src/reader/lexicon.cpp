#include "reader/lexicon.h"

#include <algorithm>
#include <utility>

#include "reader/english.h"

namespace glossa::reader {
namespace {

using semantic::Member;
using Fit = Lexicon::Naming::Fit;
using Words = std::span<const Token>;

constexpr std::size_t kMaxValuesPerWord = 6;
constexpr std::size_t kLongestDescription = 3;  // that is taken for a name
constexpr int kPart = 6;                        // the cost of naming a figure by part of its name

bool listed(std::string_view list, const Token& token) { return English::get().listed(list, token.stem); }
bool all_generic(Words words) {
  return std::ranges::all_of(words, [](const Token& word) { return listed("generic", word); });
}

// Indexes the ways to say one name of one member.
struct MemberNamer {
  Lexicon& lexicon;
  MemberId id;
  bool synonym;

  const Member& member() const { return lexicon.view->members[id]; }
  bool is(Member::Kind kind) const { return member().kind == kind; }
  bool is_test() const { return is(Member::Kind::Filter) || member().type.kind == Type::Kind::Boolean; }
  bool of_table(const Token& word) const {
    return member().table != kNone && lexicon.profile.tables[member().table].words.contains(word.stem);
  }

  // A "course" is no course hours where there is a course name.
  bool names_dimension(const Token& word) const {
    const auto is_named = [&](MemberId other) {
      return lexicon.profile.members[other].name.contains(word.stem) && lexicon.profile.named(other, "label");
    };
    return member().table != kNone && std::ranges::any_of(lexicon.profile.tables[member().table].members, is_named);
  }

  void add(Words words, Fit fit, int cost) const {
    const auto is_link = [](const Token& word) {
      return word.text.size() < 3 && English::get().can_be(word.text, "Skip");
    };
    if (words.empty() || (cost > 0 && std::ranges::all_of(words, is_link))) return;
    const std::string singular = joined(words, &Token::singular);
    std::vector<Lexicon::Naming>& namings = lexicon.names[joined(words, &Token::stem)];
    // What is left of a name must not pass for a table's. "Total sales" may, since "sales" is said for both.
    const bool names_table = !namings.empty() && namings[0].member == kNone && namings[0].singular == singular;
    const bool figure =
        is(Member::Kind::Metric) || (is(Member::Kind::Fact) && names_table && namings[0].fit != Fit::Whole);
    const bool amount = figure && fit == Fit::Whole && lexicon.profile.members[id].counts == kNone;
    if (names_table && cost > 0 && !amount) return;
    namings.push_back({.member = id, .singular = singular, .fit = fit, .cost = cost, .synonym = synonym});
  }

  // "Type of food" for "food type", and "amount refunded" for "refunded amount".
  void add_turned(Words words, Fit fit, int cost) const {
    add(words, fit, cost);
    if (words.size() < 2 || words.back().text == "number") return;
    Tokens turned{words.back()};
    turned.insert(turned.end(), words.begin(), words.end() - 1);
    if (words.size() == 2 && (words[0].past || words[1].past)) add(turned, fit, cost + 1);
    turned.insert(turned.begin() + 1, tokenize("of")[0]);
    if (!is_test()) add(turned, fit, cost + 1);
  }

  // How far a figure can be trusted to be meant when `dropped` is left unsaid.
  Fit fit_without(Words dropped) const {
    const auto alters = [&](const Token& word) {
      if (word.text == "average") return lexicon.profile.members[id].money;
      return word.past || word.text.ends_with("ing") || word.text.ends_with("able") || listed("altering", word);
    };
    return std::ranges::any_of(dropped, alters) ? Fit::Partial : Fit::Loose;
  }

  void add_tail(Words head, Words tail) const {
    const bool figure = is(Member::Kind::Metric) || is(Member::Kind::Fact);
    // "Kilos" are not the water per kilo.
    if (std::ranges::contains(head, "per", &Token::text)) return;
    // "Loaded miles" are not just the miles of loads.
    const bool implied = std::ranges::all_of(head, [&](const Token& word) { return of_table(word) && !word.past; });
    const bool vague = all_generic(tail) || (tail.size() == 1 && tail[0].past);
    if (implied && !(is(Member::Kind::Metric) && vague)) {
      add(tail, is(Member::Kind::Metric) ? Fit::Loose : Fit::Short, is(Member::Kind::Metric) ? kPart - 1 : 3);
    } else if (figure) {
      add(tail, vague ? Fit::Partial : fit_without(head), kPart);
    } else if (!is_test()) {
      add(tail, Fit::Short, 4);
    }
  }

  void add_head(Words head, Words tail) const {
    const bool figure = is(Member::Kind::Metric) || is(Member::Kind::Fact);
    const bool one = tail.size() == 1;
    if (is_test() && std::ranges::all_of(tail, [&](const Token& word) { return of_table(word); })) {
      add(head, Fit::Short, 2);
    } else if (head.size() == 1 && (all_generic(head) || (figure && names_dimension(head[0])))) {
      return;
    } else if (one && ((!is(Member::Kind::Metric) && listed("loose_suffix", tail[0])) ||
                       (figure && listed("lapse", tail[0]) && head.size() > 1))) {
      add(head, Fit::Short, 3);
    } else if (figure) {
      add(head, one && listed("idle_suffix", tail[0]) ? Fit::Loose : Fit::Partial, kPart);
    }
  }

  void add_parts(Words core) const {
    for (std::size_t cut = 1; cut < core.size(); ++cut) {
      add_tail(core.first(cut), core.subspan(cut));
      add_head(core.first(cut), core.subspan(cut));
      if (cut + 1 == core.size() || fit_without(core.subspan(cut, 1)) == Fit::Partial) continue;
      Tokens shorter(core.begin(), core.end());
      shorter.erase(shorter.begin() + static_cast<std::ptrdiff_t>(cut));
      add(shorter, Fit::Short, 3);
    }
    // "On-time rate" for "on-time percent", and the other way about.
    if (core.size() > 1 && is(Member::Kind::Metric) && lexicon.profile.members[id].percent_scale > 0 &&
        (core.back().text == "rate" || core.back().text == "percent" || core.back().text == "ratio")) {
      for (const char* word : {"rate", "percent", "ratio"}) {
        Tokens renamed(core.begin(), core.end());
        renamed.back().spell(word);
        add(renamed, Fit::Described, 2);
      }
    }
    // "Wait time" for "wait minutes".
    if (core.size() > 1 && !lexicon.profile.members[id].lapse.empty() && listed("lapse", core.back())) {
      Tokens timed(core.begin(), core.end());
      timed.back().spell("time");
      add(timed, Fit::Short, 2);
    }
  }

  void add_compound(Words core) const {
    Lexicon::Compound compound{id};
    for (const Token& word : core) {
      if (English::get().can_be(word.text, "Skip") || listed("suffix", word)) continue;
      const bool stands = compound.stems.empty() || word.past == is_test();
      compound.stems.insert(stands ? compound.stems.begin() : compound.stems.end(), word.stem);
    }
    if (compound.stems.size() > 1) lexicon.compounds[compound.stems[0]].push_back(std::move(compound));
  }

  // "Interest income", for a member called INT_INC.
  void add_description() const {
    Tokens words = tokenize(member().description);
    const auto mark = std::ranges::find(words, Token::Kind::Mark, &Token::kind);
    // A description that goes on after a bracket has not said all.
    const auto close = std::find_if(mark, words.end(), [](const Token& word) { return word.text == ")"; });
    if (mark != words.end() && mark->text == "(" && words.end() - close > 2 && close[1].kind != Token::Kind::Mark)
      return;
    words.erase(mark, words.end());
    const auto is_link = [](const Token& word) {
      return English::get().can_be(word.text, "Skip") || listed("caveat", word) || word.kind != Token::Kind::Word;
    };
    if (words.size() < 2 || words.size() > kLongestDescription || std::ranges::any_of(words, is_link) || is_test())
      return;
    for (const Token& word : words) lexicon.name_words.insert(word.singular);
    add_turned(words, Fit::Described, 2);
    if (words.size() > 2 && listed("prefix", words[0])) add_turned(Words(words).subspan(1), Fit::Described, 3);
    if (is(Member::Kind::Metric) && (words.back().past || listed("earned", words.back()))) {
      add(Words(words).first(words.size() - 1), words.back().past ? Fit::Partial : Fit::Loose, kPart);
    }
    add_compound(words);
  }

  // "Collateral" for "Whether the loan has collateral", and "residents" for "Residents of the city".
  void add_gloss() const {
    Tokens words = tokenize(member().description);
    words.erase(std::ranges::find(words, ".", &Token::text), words.end());
    const auto is_plain = [](const Token& word) { return word.kind == Token::Kind::Word && !listed("caveat", word); };
    if (words.size() < 4 || !std::ranges::all_of(words, is_plain)) return;
    Words gloss;
    if (is_test() && words[0].text == "whether" && words[1].text == "the" && of_table(words[2])) {
      gloss = Words(words).subspan(3);
      while (!gloss.empty() && English::get().can_be(gloss[0].text, "Skip")) gloss = gloss.subspan(1);
    } else if (is(Member::Kind::Fact) && words.size() == 4 && words[0].plural && words[1].text == "of" &&
               of_table(words[3]) && !English::get().knows(words[0].text)) {
      gloss = Words(words).first(1);
    }
    if (gloss.size() > kLongestDescription || lexicon.names.contains(joined(gloss, &Token::stem))) return;
    for (const Token& word : gloss) lexicon.name_words.insert(word.singular);
    add(gloss, Fit::Short, 4);
  }

  void add_name(const Tokens& name) const {
    Words core = name;
    add_turned(core, Fit::Whole, 0);
    const auto cadence = [&] { return listed("cadence", core[0]) && (is(Member::Kind::Fact) || of_table(core[0])); };
    while (core.size() > 1 && (listed("prefix", core[0]) || cadence())) {
      core = core.subspan(1);
      add_turned(core, Fit::Whole, 1);
    }
    if (core.size() > 2 && core[0].text == "number" && core[1].text == "of" &&
        !lexicon.profile.members[id].counts_all) {
      core = core.subspan(2);
      add(core, Fit::Whole, 1);
    }
    if (core.size() > 1 && listed("suffix", core.back()) && !all_generic(core.first(core.size() - 1))) {
      const bool value = core.back().text == "value";  // "lifetime value" is not "lifetime"
      add(core.first(core.size() - 1), value ? Fit::Short : Fit::Whole, value ? 4 : 1);
    }
    if (core.size() <= Lexicon::kLongestName && !lexicon.profile.members[id].counts_all) {
      add_parts(core);
      if (core.size() > 3 && listed("lapse", core.back())) add_parts(core.first(core.size() - 1));
      add_compound(core);
    }
    if (core.size() == 2 && listed("suffix", core[0]) && core[1].past) add(core.subspan(1), Fit::Whole, 2);
    if (is(Member::Kind::Filter) && core.size() > 1 && core.back().plural && member().table != kNone) {
      lexicon.kinds[core.back().stem].push_back(member().table);
    }
    if (is_test() && member().table != kNone && !core.empty() && !of_table(core.back())) {
      Tokens with_noun(core.begin(), core.end());
      std::ranges::move(name_tokens(lexicon.view->tables[member().table].wording()), std::back_inserter(with_noun));
      add(with_noun, Fit::Whole, 2);
    }
  }
};

void add_words(Lexicon& lexicon, const Tokens& name) {
  for (const Token& word : name) {
    lexicon.name_words.insert(word.singular);
    lexicon.stems.insert(word.stem);
  }
}

void add_verb(Lexicon& lexicon, const std::string& stem, TableId table) {
  if (!std::ranges::contains(lexicon.verbs[stem], table)) lexicon.verbs[stem].push_back(table);
}

void add_tables(Lexicon& lexicon) {
  for (TableId id = 0; std::cmp_less(id, lexicon.view->tables.size()); ++id) {
    const semantic::Table& table = lexicon.view->tables[id];
    if (lexicon.profile.tables[id].members.empty()) continue;
    const auto add = [&](const std::string& text, bool synonym) {
      Tokens name = name_tokens(text);
      if (name.size() > 1 && listed("table_prefix", name[0])) name.erase(name.begin());
      if (name.empty()) return;
      add_words(lexicon, name);
      const auto index = [&](Words words, Fit fit, int cost) {
        lexicon.names[joined(words, &Token::stem)].push_back(
            {.table = id, .singular = joined(words, &Token::singular), .fit = fit, .cost = cost, .synonym = synonym});
      };
      index(name, Fit::Whole, 0);
      const bool suffixed = name.size() > 1 && (listed("table_suffix", name.back()) || name.back().year);
      if (suffixed) index(Words(name).first(name.size() - 1), Fit::Whole, 1);
      if (name.size() > 1 && !name.back().past) index(Words(name).last(1), Fit::Short, 2);
      if (name.size() == 2 && name.back().past) index(Words(name).first(1), Fit::Short, 4);
      if (!suffixed && !lexicon.profile.tables[id].lasting) add_verb(lexicon, name.back().stem, id);
      // Production runs are what is produced.
      const bool deed = name.size() == 2 && name[0].text.ends_with("ion") && !lexicon.profile.tables[id].lasting;
      if (deed) add_verb(lexicon, name[0].stem, id);
    };
    add(table.wording(), false);
    for (const std::string& synonym : table.synonyms) add(synonym, true);
    // What its count counts is a name for its rows.
    const MemberId count = lexicon.profile.tables[id].count;
    if (count == kNone) continue;
    std::vector<std::string> names = lexicon.view->members[count].synonyms;
    names.push_back(lexicon.view->members[count].wording());
    for (const std::string& name : names) {
      const std::string said = joined(name_tokens(name), &Token::text);
      if (said.starts_with("number of ")) add(said.substr(said.find("of ") + 3), true);
      if (said.ends_with(" count")) add(said.substr(0, said.rfind(' ')), true);
    }
  }
}

// A verb that names no table may name one of its metrics ("sold"), or be kin to a word that does ("bought").
void add_verbs(Lexicon& lexicon) {
  const English& english = English::get();
  for (const English::Group& kin : english.kin()) {
    std::vector<TableId> tables;
    for (const std::string_view word : kin) {
      std::ranges::copy(look_up(lexicon.verbs, english.stem(word)), std::back_inserter(tables));
    }
    for (std::size_t at = 0; tables.empty() && at < kin.size(); ++at) {
      for (const Lexicon::Naming& naming : look_up(lexicon.names, english.stem(kin[at]))) {
        const bool measured = naming.member != kNone && naming.fit == Fit::Whole;
        if (measured && lexicon.profile.table_of(naming.member) != kNone)
          tables.push_back(lexicon.profile.table_of(naming.member));
      }
    }
    for (const std::string_view word : kin) {
      if (lexicon.verbs.contains(english.stem(word))) continue;
      for (const TableId table : tables) add_verb(lexicon, english.stem(word), table);
    }
  }
}

void add_value(Lexicon& lexicon, MemberId dimension, const std::string& text) {
  const Tokens words = name_tokens(text);
  if (words.empty() || words.size() > Lexicon::kLongestName) return;
  std::vector<Lexicon::Datum>& same = lexicon.values[joined(words, &Token::singular)];
  if (std::ranges::any_of(same, [&](const auto& datum) { return datum.dimension == dimension && datum.text == text; }))
    return;
  same.push_back({dimension, text});
  ++lexicon.value_counts[dimension];
  // "The Savoy" is also "Savoy".
  if (words.size() > 1 && words[0].text == "the" && !English::get().knows(words[1].text) &&
      !lexicon.name_words.contains(words[1].singular))
    lexicon.values[joined(Words(words).subspan(1), &Token::singular)].push_back({dimension, text});
  if (words.size() == 1 && (words[0].past || lexicon.profile.named(dimension, "standing") ||
                            lexicon.profile.members[dimension].names.contains("statu"))) {
    lexicon.value_stems[words[0].stem].push_back({dimension, text});
  }
  for (std::size_t at = 0; words.size() > 1 && at < words.size(); ++at) {
    std::vector<Lexicon::Datum>& holders = lexicon.value_words[words[at].singular];
    if (holders.size() < kMaxValuesPerWord) holders.push_back({dimension, text});
  }
}

void add_other_names_of_values(Lexicon& lexicon) {
  for (const auto& [dimension, pairs] : English::get().codes()) {
    for (const std::string_view pair : pairs) {
      const std::size_t space = pair.rfind(' ');
      std::vector<Lexicon::Datum> coded;
      std::ranges::copy_if(
          look_up(lexicon.values, std::string(English::get().spelling(pair.substr(space + 1)))),
          std::back_inserter(coded), [&](const Lexicon::Datum& datum) {
            return lexicon.profile.members[datum.dimension].names.contains(English::get().stem(dimension));
          });
      if (!coded.empty())
        lexicon.values[joined(name_tokens(pair.substr(0, space)), &Token::singular)].append_range(coded);
    }
  }
  for (const English::Group& group : English::get().same()) {
    std::vector<std::string> keys;
    std::vector<Lexicon::Datum> found;
    for (const std::string_view name : group) {
      keys.push_back(joined(name_tokens(name), &Token::singular));
      std::ranges::copy(look_up(lexicon.values, keys.back()), std::back_inserter(found));
    }
    for (const std::string& key : keys) {
      // "French" may be a language, and say the country too.
      for (const Lexicon::Datum& datum : found) {
        const auto own = look_up(lexicon.values, key);
        if (!std::ranges::contains(own, datum.dimension, &Lexicon::Datum::dimension))
          lexicon.values[key].push_back(datum);
      }
    }
  }
}

Profile profile_of(const semantic::View& view, const std::vector<DimensionValues>& known) {
  constexpr std::size_t kRowsPerValue = 3;
  constexpr std::size_t kFewRows = 6;  // so few may differ by chance
  std::set<MemberId> shared;
  std::set<MemberId> unique;
  for (const DimensionValues& each : known) {
    if (!each.values.empty() && each.values.size() * kRowsPerValue <= each.rows) shared.insert(each.dimension);
    if (each.values.size() == each.rows && each.rows > kFewRows) unique.insert(each.dimension);
  }
  return {view, shared, unique};
}

}  // namespace

Stems cues_of(const Profile& profile, MemberId date) {
  Stems cues = profile.members[date].verbs;
  for (const std::string& stem : profile.members[date].names) {
    const bool plain = English::get().listed("generic", stem) || English::get().listed("lapse", stem);
    if (!plain && !profile.tables[profile.table_of(date)].words.contains(stem)) cues.insert(stem);
  }
  return cues;
}

Lexicon::Lexicon(std::shared_ptr<const semantic::View> of, const std::vector<DimensionValues>& known)
    : view(std::move(of)), profile(profile_of(*view, known)), value_counts(view->members.size()) {
  add_tables(*this);
  for (MemberId id = 0; std::cmp_less(id, view->members.size()); ++id) {
    const Member& member = view->members[id];
    if (member.is_private || member.kind == Member::Kind::Variable) continue;
    const auto add = [&](const std::string& text, bool synonym) {
      const Tokens name = name_tokens(text);
      add_words(*this, name);
      MemberNamer{*this, id, synonym}.add_name(name);
    };
    add(member.wording(), false);
    if (member.wording() != member.name) add(member.name, true);
    for (const std::string& synonym : member.synonyms) add(synonym, true);
    stems.insert_range(profile.members[id].said);
    if (profile.members[id].name.contains("year") && profile.holds_years(id)) {
      Stems cues = cues_of(profile, id);
      for (const Token& word : name_tokens(member.wording())) {
        if (word.past) cues.insert(word.stem);
      }
      for (const std::string& cue : cues) years[cue].push_back(id);
    }
    MemberNamer{*this, id, true}.add_description();
    const bool column = member.is_row_level() && member.expr->kind == sql::Expr::Kind::Column;
    if (const Tokens name = column ? name_tokens(member.expr->name.last()) : Tokens(); !all_generic(name)) {
      add_words(*this, name);
      MemberNamer{*this, id, false}.add(name, Fit::Short, 4);
    }
  }
  for (const TableProfile& table : profile.tables) {
    for (const MemberId id : table.members) MemberNamer{*this, id, true}.add_gloss();
  }
  add_verbs(*this);
  for (const Token& word : name_tokens(view->name.parts.empty() ? "" : view->name.last())) topic.insert(word.stem);
  stems.insert_range(topic);
  for (const TableProfile& table : profile.tables) {
    stems.insert_range(table.said);
    for (const MemberId date : table.dates) date_cues.merge(cues_of(profile, date));
  }

  std::vector<bool> supplied(view->members.size());
  for (const DimensionValues& dimension : known) {
    if (dimension.dimension < 0 || std::cmp_greater_equal(dimension.dimension, supplied.size())) continue;
    if (view->members[dimension.dimension].is_private) continue;
    supplied[dimension.dimension] = true;
    values.reserve(values.size() + dimension.values.size());
    for (const std::string& text : dimension.values) add_value(*this, dimension.dimension, text);
  }
  for (MemberId id = 0; std::cmp_less(id, supplied.size()); ++id) {
    const Member& member = view->members[id];
    const bool text = member.type.kind == Type::Kind::Text || member.type.kind == Type::Kind::Unknown;
    if (member.is_private || !text || member.is_time || member.kind != Member::Kind::Dimension) continue;
    for (const std::string& sample : member.sample_values) {
      // The data's own spelling of a sample wins, and only an enumeration vouches for a value that the data lacks.
      const auto same = look_up(values, joined(name_tokens(sample), &Token::singular));
      if ((!supplied[id] || member.is_enum) && !std::ranges::contains(same, id, &Datum::dimension))
        add_value(*this, id, sample);
    }
  }
  add_other_names_of_values(*this);
}

}  // namespace glossa::reader
