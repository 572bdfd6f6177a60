#pragma once

// Tokens in, every span with all that it could be out.

#include "reader/phrase.h"

namespace glossa::reader {

// Respells the words that are plainly typos of words that the view or English has.
void correct_typos(Tokens& tokens, const Lexicon& lexicon);

std::vector<Phrase> tag(const Context& context);
// What a member stands for in a sentence: one phrase, or two for a boolean dimension.
std::vector<Phrase> tag_member(const Context& context, MemberId member, std::size_t begin, std::size_t end);
Phrase tag_table(const Context& context, TableId table, std::size_t begin, std::size_t end);

std::vector<MemberId> members_for(const Lexicon& lexicon, const std::vector<std::string>& names, bool quantity);
// Makes the words of each governed term mean that term and nothing else.
std::vector<Reading::TermUse> apply_terms(const Context& context, std::vector<Phrase>& tags);

}  // namespace glossa::reader
