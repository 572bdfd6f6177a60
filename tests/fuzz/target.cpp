// libFuzzer's entry. The build names the property in GLOSSA_PROPERTY.

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <random>
#include <vector>

#include "fuzz/properties.h"
#include "sql/functions.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace {

const std::vector<std::string> kAwkwardOperands = {"NULL",     "0",
                                                   "-1",       "9223372036854775807",
                                                   "1e308",    "0.00000000000000000000000000000000000001",
                                                   "''",       "'\\\\'",
                                                   "'%'",      "'2024-02-29'",
                                                   "'é\\n'",   "\"a b\"",
                                                   "\"\"\"\"", "\"select\"",
                                                   "(a)",      "(SELECT 1)",
                                                   "(a, b)",   "*",
                                                   "a + 1",    "NOT a",
                                                   "SUM(a)",   "a::DATE",
                                                   "j:x",      "INTERVAL '1 day'"};

bool in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

}  // namespace

// Most changes of bytes only make syntax errors, so half of the time one whole word is replaced: by another word of the
// input, a function's name or an awkward operand.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  static const std::vector<std::string> functions = glossa::sql::function_names();
  std::minstd_rand random(seed);
  std::string text(data, data + size);
  std::vector<std::pair<std::size_t, std::size_t>> words;
  for (std::size_t at = 0; at < size; ++at) {
    if (!in_word(text[at])) continue;
    if (at == 0 || !in_word(text[at - 1])) words.emplace_back(at, 0);
    ++words.back().second;
  }
  if (words.empty() || random() % 2 == 0) return LLVMFuzzerMutate(data, size, max_size);

  const auto any = [&](const auto& choices) { return choices[random() % choices.size()]; };
  const auto [at, length] = any(words);
  const auto [other, other_length] = any(words);
  const bool called = text[at + length] == '(';
  text.replace(at, length,
               random() % 2 == 0 ? text.substr(other, other_length) : any(called ? functions : kAwkwardOperands));
  text.resize(std::min(text.size(), max_size));
  std::ranges::copy(text, data);
  return text.size();
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  glossa::fuzz::GLOSSA_PROPERTY(std::string(data, data + size));
  return 0;
}
