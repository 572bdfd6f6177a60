#pragma once

#include <mutex>
#include <set>

#include "catalog/catalog.h"
#include "ontology/node.h"

namespace glossa::ontology {

// Words of a text that are the name or a synonym of one or more nodes.
struct Mention {
  std::size_t begin = 0;  // bytes of the text, with any `domain.` in front
  std::size_t end = 0;
  std::vector<const Node*> nodes;  // empty for a `domain.node` that does not exist
};

// Every approved node at one version of the catalog, indexed.
struct Edition;

// Keeps the latest edition, and makes the next from it and what changed. Thread-safe.
class Library {
 public:
  explicit Library(catalog::Catalog& catalog) : catalog_(catalog) {}

  // `snapshot` is a committed one.
  std::shared_ptr<const Edition> edition(const catalog::Snapshot& snapshot);

 private:
  catalog::Catalog& catalog_;
  std::mutex mutex_;
  std::shared_ptr<const Edition> latest_;
};

// The approved nodes that one role can read. No other node affects a result or a rank.
class Glossary {
 public:
  // `access` must outlive it. With `domains`, only those of them that the role can read.
  Glossary(const catalog::Access& access, Library& library, const std::optional<std::set<catalog::Id>>& domains = {});

  std::vector<const Node*> all() const;
  // Null unless it is one of them.
  const Node* find(catalog::Id id) const;
  // The approved links from and to a node, as far as the role sees them and their other ends are in this glossary.
  std::vector<Link> links(const Node& node) const;
  Node with_links(const Node& node) const;
  // Every approved representation in a semantic view.
  std::vector<Link> represented_in(const Name& view) const;

  // Best first: a match in the name counts for more than one in a synonym, and that for more than the definition.
  std::vector<const Node*> search(std::string_view query, std::size_t limit) const;
  struct Hit {
    const Node* node = nullptr;
    double score = 0;
    bool whole = false;  // it holds every word of the query
  };
  std::vector<Hit> hits(std::string_view query, std::size_t limit) const;

  // The nodes that have this very name or synonym, case, accents and plurals aside. Within one domain a name hides
  // other nodes' synonyms.
  std::vector<const Node*> named(std::string_view phrase) const;
  // Every such phrase in `text`, in order. Of two that overlap, the longer is kept.
  std::vector<Mention> mentions(std::string_view text) const;
  // The nodes whose name or synonym is `phrase` but for a typo.
  std::vector<const Node*> misspelt_as(std::string_view phrase) const;

 private:
  std::vector<const Node*> with_key(const std::string& key) const;

  const catalog::Access& access_;
  std::shared_ptr<const Edition> edition_;
  std::vector<std::uint8_t> shown_;  // for each node of the edition
};

}  // namespace glossa::ontology
