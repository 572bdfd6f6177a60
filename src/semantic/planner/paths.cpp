#include "semantic/planner/paths.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace glossa::semantic::planner {
namespace {

std::string show(const View& view, TableId table) { return show_identifier(view.tables[table].name); }

std::string show(const View& view, const Path& path) {
  std::string text;
  for (Hop hop : path) {
    const std::string& name = view.relationships[hop.relationship].name;
    if (!text.empty()) text += " then ";
    text += name.empty() ? show(view, origin(view, hop)) + " to " + show(view, destination(view, hop))
                         : show_identifier(name);
  }
  return text;
}

Error ambiguous(const View& view, const Path& one, const Path& other) {
  const std::string from = show(view, origin(view, one.front()));
  const std::string to = show(view, destination(view, one.back()));
  return invalid("Invalid dimension specified: more than one path leads from table " + from + " to table " + to + " (" +
                 show(view, one) + "; " + show(view, other) + ")")
      .code("010246")
      .hint(one.front() == other.front() ? "list " + to + " in the view once for each of its roles"
                                         : "use a metric that picks its relationship with USING, or list " + to +
                                               " in the view once for each of its roles");
}

// Whether `other` only takes a longer way between two tables that one relationship of `path` joins.
bool is_detour(const View& view, const Path& other, const Path& path) {
  const auto passes = [&](Hop hop) {
    return std::ranges::contains(other, destination(view, hop), [&](Hop each) { return destination(view, each); });
  };
  return other.size() > path.size() && std::ranges::all_of(path, passes);
}

}  // namespace

TableId origin(const View& view, Hop hop) { return destination(view, {hop.relationship, !hop.backward}); }

TableId destination(const View& view, Hop hop) {
  const Relationship& relationship = view.relationships[hop.relationship];
  return hop.backward ? relationship.from : relationship.to;
}

Paths::Paths(const View& view, bool direct) : view_(view), direct_(direct), first_edge_(view.tables.size(), kNone) {
  edges_.reserve(view.relationships.size());
  const auto add = [&](Hop hop) {
    int& first = first_edge_[origin(view, hop)];
    edges_.push_back({hop, first});
    first = static_cast<int>(edges_.size()) - 1;
  };
  for (RelationshipId id = static_cast<int>(view.relationships.size()) - 1; id >= 0; --id) {
    add({id, false});
    if (view.relationships[id].one_to_one && view.relationships[id].by_equality()) add({id, true});
  }
}

std::optional<Path> Paths::search(TableId from, TableId to, const Bounds& bounds) const {
  std::vector<Hop> arrival(first_edge_.size());
  std::vector<TableId> queue{from};
  for (std::size_t i = 0; i < queue.size() && arrival[to].relationship == kNone; ++i) {
    for (int edge = first_edge_[queue[i]]; edge != kNone; edge = edges_[edge].next) {
      const Hop hop = edges_[edge].hop;
      const TableId next = destination(view_, hop);
      if (next == from || arrival[next].relationship != kNone) continue;
      if (hop.relationship == bounds.avoid || (hop.backward && !bounds.backward)) continue;
      if (i == 0 && !bounds.first_hops.empty() && !std::ranges::contains(bounds.first_hops, hop.relationship)) continue;
      arrival[next] = hop;
      queue.push_back(next);
    }
  }
  if (from != to && arrival[to].relationship == kNone) return std::nullopt;
  Path path;
  for (TableId at = to; at != from; at = origin(view_, arrival[at])) path.push_back(arrival[at]);
  std::ranges::reverse(path);
  return path;
}

std::optional<Path> Paths::shortest(TableId from, TableId to) const { return search(from, to, {}); }

TableId Paths::finest(std::span<const TableId> tables) const {
  TableId best = tables.empty() ? kNone : tables.front();
  for (TableId table : tables) {
    if (!reaches(best, table)) best = table;
  }
  return std::ranges::all_of(tables, [&](TableId table) { return reaches(best, table); }) ? best : kNone;
}

Path Paths::only(TableId from, TableId to, std::span<const RelationshipId> first_hops, Span span) const {
  for (Bounds bounds : {Bounds{first_hops, false}, Bounds{{}, false}, Bounds{first_hops, true}, Bounds{{}, true}}) {
    std::optional<Path> path = search(from, to, bounds);
    if (!path) continue;
    // Any second path leaves out some relationship of the first.
    for (Hop hop : *path) {
      bounds.avoid = hop.relationship;
      const std::optional<Path> other = search(from, to, bounds);
      if (other && !(direct_ && is_detour(view_, *other, *path))) throw ambiguous(view_, *path, *other).at(span);
    }
    return std::move(*path);
  }
  throw unreachable(from, to).at(span);
}

Error Paths::unreachable(TableId from, TableId to) const {
  constexpr std::size_t kTablesNamed = 8;
  std::vector<std::string> legal{show(view_, from)};
  for (TableId table = 0; std::cmp_less(table, view_.tables.size()) && legal.size() < kTablesNamed; ++table) {
    if (table != from && reaches(from, table)) legal.push_back(show(view_, table));
  }
  const std::string fault = reaches(to, from) ? " has many rows for each row of table " : " is not related to table ";
  return invalid("Invalid dimension specified: table " + show(view_, to) + fault + show(view_, from))
      .code("010234")
      .hint("rows of " + show(view_, from) + " can be grouped and filtered by members of " + enumerate(legal, "or"));
}

}  // namespace glossa::semantic::planner
