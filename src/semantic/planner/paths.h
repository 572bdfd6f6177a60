#pragma once

// How the tables of a view lead to one another.

#include <span>

#include "semantic/view.h"

namespace glossa::semantic::planner {

// One relationship, followed to the coarser table or, if it is one-to-one, back from it.
struct Hop {
  RelationshipId relationship = kNone;
  bool backward = false;

  bool operator==(const Hop&) const = default;
};

using Path = std::vector<Hop>;

TableId origin(const View& view, Hop hop);
TableId destination(const View& view, Hop hop);

// `view` must outlive it.
class Paths {
 public:
  // With `direct`, a path of one relationship has no rival in a longer one.
  explicit Paths(const View& view, bool direct = false);

  std::optional<Path> shortest(TableId from, TableId to) const;
  bool reaches(TableId from, TableId to) const { return from == to || shortest(from, to); }
  // The first of `tables` that reaches all the others, or kNone.
  TableId finest(std::span<const TableId> tables) const;

  // The one path that a query may take. Paths that start with one of `first_hops` are preferred, and paths that only
  // go forward. None, or more than one, is an Error at `span`.
  Path only(TableId from, TableId to, std::span<const RelationshipId> first_hops, Span span) const;

 private:
  struct Bounds {
    std::span<const RelationshipId> first_hops;  // empty: any
    bool backward = true;
    RelationshipId avoid = kNone;
  };
  struct Edge {
    Hop hop;
    int next = kNone;  // of the same table
  };

  std::optional<Path> search(TableId from, TableId to, const Bounds& bounds) const;
  Error unreachable(TableId from, TableId to) const;

  const View& view_;
  bool direct_;
  std::vector<int> first_edge_;  // by table
  std::vector<Edge> edges_;
};

}  // namespace glossa::semantic::planner
