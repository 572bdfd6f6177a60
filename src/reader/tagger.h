#pragma once

// Tokens in, every span with all that it could be out.

#include "reader/english.h"
#include "reader/phrase.h"

namespace glossa::reader {

// Respells the words that are plainly typos of words that the view or English has.
void correct_typos(Tokens& tokens, const Lexicon& lexicon);

// What any word that means something costs, and what is added for each step away from the plain name.
constexpr int kWord = 4;
constexpr int kOtherForm = 3;
constexpr int kLooseSynonym = 2;
constexpr int kEcho = 12;
constexpr std::size_t kReach = 5;        // how far apart the words of one name may stand
constexpr std::size_t kMaxNamings = 48;  // of one span

class Tagger {
 public:
  explicit Tagger(const Context& context) : context_(context), lexicon_(context.lexicon), tokens_(context.tokens) {}

  std::vector<Phrase> run();

 private:
  // What spans are by English and by the view's names and values.
  Phrase& add(std::string_view category, std::size_t begin, std::size_t end, int cost);
  bool used_as_verb(std::size_t at) const;
  void tag_token(std::size_t at);
  void tag_spans(std::size_t begin);
  void tag_shared_head(std::size_t at);
  void tag_english(const std::string& text, std::size_t begin, std::size_t end);
  bool names_table(const Token& word) const;
  bool speaks_of(TableId table) const;
  bool has_namesake(MemberId metric, const Token& noun) const;
  bool is_adrift(const Lexicon::Naming& naming, std::size_t begin, std::size_t end) const;
  void tag_names(std::span<const Lexicon::Naming> namings, const std::string& singulars, std::size_t begin,
                 std::size_t end);
  void tag_values(std::span<const Lexicon::Datum> data, std::size_t begin, std::size_t end, int cost);

  // What they cannot be where they stand: misleading_tags.cpp.
  bool is_no_verb(std::size_t at) const;
  bool stands_before_name(std::size_t at) const;
  bool is_out_of_place(const Phrase& tag) const;
  bool misleads(const Phrase& tag) const;
  void drop_inner_tags();
  void drop_misleading_tags();
  void keep_operators_whole();

  // What single words may be besides: loose_tags.cpp.
  void tag_compounds(std::size_t at);
  void tag_implied_rows(std::size_t at, bool light);
  void tag_revenue(std::size_t at);
  void tag_opposite(std::size_t at);
  void tag_kind(std::size_t at);
  void tag_loosely(std::size_t at);

  const English& english_ = English::get();
  const Context& context_;
  const Lexicon& lexicon_;
  const Tokens& tokens_;
  std::vector<Phrase> tags_;
  std::vector<std::pair<std::size_t, std::size_t>> named_;      // spans that are a whole name
  std::vector<std::pair<std::size_t, std::size_t>> unskipped_;  // values that are spelt like a word to skip
  std::vector<std::pair<std::size_t, std::size_t>> shouted_;    // values whose capitals show that they are
  std::vector<std::pair<std::size_t, std::size_t>> whole_;      // spans that are a whole name or value
};

std::vector<Phrase> tag(const Context& context);
// What a member stands for in a sentence: one phrase, or two for a boolean dimension.
std::vector<Phrase> tag_member(const Context& context, MemberId member, std::size_t begin, std::size_t end);
Phrase tag_table(const Context& context, TableId table, std::size_t begin, std::size_t end);

std::vector<MemberId> members_for(const Lexicon& lexicon, const std::vector<std::string>& names, bool quantity);
// Makes the words of each governed term mean that term and nothing else.
std::vector<Reading::TermUse> apply_terms(const Context& context, std::vector<Phrase>& tags);

}  // namespace glossa::reader
