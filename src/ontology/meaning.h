#pragma once

// Nodes by what their words mean. This orders and suggests; it never tells which node a word stands for.

#include <functional>
#include <unordered_map>

#include "ontology/glossary.h"

namespace glossa::ontology {

// Gives a vector of length 1. Thread-safe.
using Embed = std::function<std::vector<float>(std::string_view text)>;

// A search embeds this many nodes itself. If more lack a vector, it goes by words alone.
inline constexpr std::size_t kMaxEmbeddedBySearch = 500;

// Each node's vector, computed once for each version of its text and kept in a file that can be deleted. Thread-safe.
class Meanings {
 public:
  explicit Meanings(const std::string& folder) : path_(folder + "/vectors.db") {}

  // Computes the vectors that the nodes lack, and gives their number. `progress` may throw; what is done stays.
  std::size_t complete(const std::vector<const Node*>& nodes, const Embed& embed,
                       const std::function<void(std::size_t done, std::size_t of)>& progress = {});

  // The nodes that hold all the words come first, as Glossary::search() has them. After them, meaning decides.
  std::vector<const Node*> search(const Glossary& glossary, std::string_view query, std::size_t limit,
                                  const Embed& embed);
  // The few nodes that mean nearly the same as `phrase`, nearest first.
  std::vector<const Node*> suggest(const Glossary& glossary, std::string_view phrase, const Embed& embed);

 private:
  struct Entry {
    std::int64_t modified = 0;  // of the node
    std::string vector;         // a byte for each coordinate
  };

  catalog::Sqlite& database();
  std::vector<const Node*> lacking(const std::vector<const Node*>& nodes);
  // Each node with its cosine to the text. None if too many lack a vector.
  std::vector<Glossary::Hit> compare(const Glossary& glossary, std::string_view text, const Embed& embed);

  std::string path_;
  std::mutex mutex_;
  std::optional<catalog::Sqlite> database_;
  std::int64_t last_row_ = 0;  // of the file, that `entries_` has
  std::unordered_map<catalog::Id, Entry> entries_;
};

}  // namespace glossa::ontology
