#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace glossa::models {

// BERT's tokenizer for uncased models.
class WordPieces {
 public:
  // One piece on each line, numbered from 0.
  explicit WordPieces(std::string_view vocabulary);

  // The pieces of `text` between [CLS] and [SEP], at most `most` in all. It reads no further than it needs to.
  std::vector<std::int64_t> encode(std::string_view text, std::size_t most) const;

 private:
  void split(const std::string& word, std::vector<std::int64_t>& ids) const;

  std::unordered_map<std::string, std::int64_t> ids_;
};

}  // namespace glossa::models
