#pragma once

// Text as the reader sees it. Questions, names and values are all cut up the same way.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/calendar.h"

namespace glossa::reader {

struct Token {
  enum class Kind { Word, Number, Nth, Date, Mark };

  Kind kind = Kind::Word;
  std::string text;  // folded, in its usual spelling
  std::string singular;
  std::string stem;
  std::size_t begin = 0;  // bytes of the original
  std::size_t end = 0;
  double number = 0;  // of a Number or Nth; of a Date, its days
  bool capital = false;
  bool plural = false;
  bool past = false;       // in the form of a past tense
  bool year = false;       // a Number written as years are: 2025 or '25
  bool reworded = false;   // `text` is the view's word for the one that was typed
  bool corrected = false;  // taken for a typo of `text`
  bool doubtful = false;   // and it might as well be another thing altogether

  // Sets text and the forms that follow from it.
  void spell(std::string_view word);
};

using Tokens = std::vector<Token>;

Tokens tokenize(std::string_view text);
// Without the marks.
Tokens name_tokens(std::string_view name);
// Whether the token before `end` is the verb of "which customers count as active".
bool counts_as(const Tokens& tokens, std::size_t end);
// One form of each token, with spaces between. Marks are left out, unless the form is the text.
std::string joined(std::span<const Token> tokens, std::string Token::* form);

}  // namespace glossa::reader
