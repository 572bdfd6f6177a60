#pragma once

#include <map>

#include "ontology/node.h"

namespace glossa::ontology {

// Words of a text that are the name or a synonym of one or more nodes.
struct Mention {
  std::size_t begin = 0;  // bytes of the text, with any `domain.` in front
  std::size_t end = 0;
  std::vector<const Node*> nodes;  // empty for a `domain.node` that does not exist
};

// The approved nodes that one role can read. It holds nothing else, so nothing else can affect a result or a rank.
class Glossary {
 public:
  explicit Glossary(const catalog::Access& access);
  Glossary(const Glossary&) = delete;
  Glossary& operator=(const Glossary&) = delete;

  // Best first: a match in the name counts for more than one in a synonym, and that for more than the definition.
  std::vector<const Node*> search(std::string_view query, std::size_t limit) const;

  // The nodes that have this very name or synonym, case, accents and plurals aside. Within one domain a name hides
  // other nodes' synonyms.
  std::vector<const Node*> named(std::string_view phrase) const;
  // Every such phrase in `text`, in order. Of two that overlap, the longer is kept.
  std::vector<Mention> mentions(std::string_view text) const;
  // The nodes whose name or synonym is `phrase` but for a typo.
  std::vector<const Node*> misspelt_as(std::string_view phrase) const;

 private:
  struct Entry {
    const Node* node;
    bool is_name;
  };

  std::vector<const Node*> with_key(const std::string& key) const;

  std::vector<Node> nodes_;
  std::map<std::string, std::vector<Entry>> phrases_;
  std::size_t longest_phrase_ = 0;  // in words
};

}  // namespace glossa::ontology
