// Governed terms, by the rule given at Term in reader.h.

#include <algorithm>

#include "reader/tagger.h"

namespace glossa::reader {
namespace {

using semantic::Member;

// The members that have `name` as a whole name, in its nearest form.
std::vector<MemberId> called(const Lexicon& lexicon, const std::string& name, bool quantity, bool by_synonym) {
  const Tokens words = name_tokens(name);
  const std::string singulars = joined(words, &Token::singular);
  std::map<int, std::vector<MemberId>> by_cost;
  for (const Lexicon::Naming& naming : look_up(lexicon.names, joined(words, &Token::stem))) {
    if (naming.member == kNone || naming.fit != Lexicon::Naming::Fit::Whole || (naming.synonym && !by_synonym))
      continue;
    const Member::Kind kind = lexicon.view->members[naming.member].kind;
    if (quantity && kind != Member::Kind::Metric && kind != Member::Kind::Fact) continue;
    const bool inflected = naming.singular != singulars;
    if (inflected && words.size() == 1 && !quantity) continue;
    // A quantity is the metric rather than the fact under it; another term may be a filter and a count at once.
    const bool summed =
        kind == Member::Kind::Fact && std::ranges::any_of(lexicon.profile.members, [&](const MemberProfile& other) {
          return other.fact == naming.member &&
                 std::ranges::includes(other.names, lexicon.profile.members[naming.member].name);
        });
    std::vector<MemberId>& found = by_cost[(inflected ? 8 : 0) + (summed ? 4 : 0) + (quantity ? naming.cost : 0)];
    if (!std::ranges::contains(found, naming.member)) found.push_back(naming.member);
  }
  return by_cost.empty() ? std::vector<MemberId>() : by_cost.begin()->second;
}

}  // namespace

std::vector<MemberId> members_for(const Lexicon& lexicon, const std::vector<std::string>& names, bool quantity) {
  if (names.empty()) return {};
  std::vector<MemberId> members = called(lexicon, names[0], quantity, true);
  if (!members.empty()) return members;
  for (const std::string& synonym : std::span(names).subspan(1)) {
    for (const MemberId member : called(lexicon, synonym, quantity, false)) {
      if (!std::ranges::contains(members, member)) members.push_back(member);
    }
  }
  return members;
}

std::vector<Reading::TermUse> apply_terms(const Context& context, std::vector<Phrase>& tags) {
  std::vector<Reading::TermUse> uses;
  const Tokens& tokens = context.tokens;
  for (std::size_t at = 0; at < context.situation.terms.size(); ++at) {
    const Term& term = context.situation.terms[at];
    const std::size_t begin =
        std::ranges::count_if(tokens, [&](const Token& token) { return token.end <= term.begin; });
    const std::size_t end = std::ranges::count_if(tokens, [&](const Token& token) { return token.begin < term.end; });
    if (begin >= end) continue;
    std::size_t name = begin;  // after the domain
    for (std::size_t token = begin; token + 1 < end; ++token) {
      if (tokens[token].text == ".") name = token + 1;
    }
    const auto of_view = [](const Phrase& tag) { return (tag.member != kNone || tag.table != kNone) && !tag.doubtful; };
    const auto bound = term.represented.find(&context.view());
    const std::vector<MemberId> members =
        bound != term.represented.end() ? bound->second : members_for(context.lexicon, term.names, term.quantity);
    const auto covers = [&](const Phrase& tag) {
      return of_view(tag) && tag.begin <= name && tag.end >= end && tag.end - tag.begin > end - name && name == begin &&
             !std::ranges::contains(members, tag.member);
    };
    const bool covered = std::ranges::any_of(tags, covers);
    std::vector<Phrase> meanings;
    for (const MemberId member : members)
      std::ranges::move(tag_member(context, member, begin, end), std::back_inserter(meanings));
    // A term that is a test of rows, such as "active customer", is hardly ever meant as a column of true and false.
    for (Phrase& meaning : meanings) {
      if (meaning.is("Dim") && context.view().members[meaning.member].type.kind == Type::Kind::Boolean)
        meaning.cost += 4;
    }
    for (const Phrase& tag : tags) {
      const bool stands_in = !term.quantity && of_view(tag) && (members.empty() || tag.is("Entity"));
      if (stands_in && tag.begin == name && tag.end == end) meanings.emplace_back(tag).begin = begin;
    }
    if (const auto entity = term.entities.find(&context.view()); entity != term.entities.end() && meanings.empty()) {
      meanings.push_back(tag_table(context, entity->second, begin, end));
    }
    std::erase_if(tags, [&](const Phrase& tag) { return tag.begin < end && tag.end > begin && !covers(tag); });
    if (covered) continue;
    uses.push_back({at, meanings.empty()});
    std::ranges::move(meanings, std::back_inserter(tags));
  }
  return uses;
}

}  // namespace glossa::reader
