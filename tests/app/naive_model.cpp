#include "app/naive_model.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace glossa::naive {
namespace {

std::multiset<std::int64_t> known(const Cells& cells) {
  std::multiset<std::int64_t> values;
  for (const Cell& cell : cells) {
    if (cell) values.insert(*cell);
  }
  return values;
}

Cell sum(const Cells& cells) {
  const auto values = known(cells);
  return values.empty() ? Cell() : std::accumulate(values.begin(), values.end(), std::int64_t{0});
}

bool matches(const Link& link, const Cells& from, const Cells& to) {
  for (const auto& [near, far] : link.equal) {
    if (!from[near] || from[near] != to[far]) return false;
  }
  if (link.kind == Link::Kind::Asof) return from[Day] && to[Start] && to[Start] <= from[Day];
  if (link.kind != Link::Kind::Range) return true;
  return from[Day] && (!to[Start] || to[Start] <= from[Day]) && (!to[Stop] || from[Day] < to[Stop]);
}

}  // namespace

const std::vector<Aggregate>& aggregates() {
  static const std::vector<Aggregate> all{
      {"SUM({})", sum},
      {"COUNT({})", [](const Cells& cells) -> Cell { return std::ssize(known(cells)); }},
      {"MIN({})", [](const Cells& cells) { return known(cells).empty() ? Cell() : *known(cells).begin(); }},
      {"MAX({})", [](const Cells& cells) { return known(cells).empty() ? Cell() : *known(cells).rbegin(); }},
      {"COUNT(DISTINCT {})",
       [](const Cells& cells) -> Cell { return std::ssize(std::set(std::from_range, known(cells))); }},
      {"COUNT(*)", [](const Cells& cells) -> Cell { return std::ssize(cells); }},
  };
  return all;
}

std::vector<Path> Data::paths(int from, int to) const {
  std::vector<Path> found;
  const std::function<void(int, std::set<int>, const Path&)> walk = [&](int at, std::set<int> seen,
                                                                        const Path& so_far) {
    if (!seen.insert(at).second) return;
    if (at == to) return found.push_back(so_far);
    for (int i = 0; i < std::ssize(links); ++i) {
      const bool back = links[i].to == at && links[i].kind == Link::Kind::OneToOne;
      if (links[i].from != at && !back) continue;
      Path longer = so_far;
      longer.emplace_back(i, back);
      walk(back ? links[i].from : links[i].to, seen, longer);
    }
  };
  walk(from, {}, {});
  return found;
}

Path Data::path(int from, int to, int first_link) const {
  std::map<std::pair<bool, bool>, std::vector<Path>> by_rank;
  for (const Path& way : paths(from, to)) {
    const bool goes_back = std::ranges::contains(way, true, &Step::second);
    by_rank[{goes_back, way.empty() || way[0].first != first_link}].push_back(way);
  }
  if (by_rank.empty() || by_rank.begin()->second.size() > 1) throw Illegal();
  return by_rank.begin()->second[0];
}

std::optional<std::size_t> Data::follow(std::size_t row, const Path& path) const {
  for (const auto& [index, back] : path) {
    const Link& link = links[index];
    const Cells& here = tables[back ? link.to : link.from].rows[row];
    const std::vector<Cells>& there = tables[back ? link.from : link.to].rows;
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < there.size(); ++i) {
      const bool found = back ? matches(link, there[i], here) : matches(link, here, there[i]);
      if (found && (!best || there[i][Start] > there[*best][Start])) best = i;
    }
    if (!best) return std::nullopt;
    row = *best;
  }
  return row;
}

Cell Data::value(int table, std::size_t row, const Attribute& attribute, int first_link) const {
  const std::optional<std::size_t> found = follow(row, path(table, attribute.table, first_link));
  return found ? attribute.values[*found] : Cell();
}

Cells Data::roll_up(const Total& total, int table) const {
  Cells result;
  for (std::size_t parent = 0; parent < tables[table].rows.size(); ++parent) {
    Cells cells;
    for (std::size_t row = 0; row < tables[total.table].rows.size(); ++row) {
      if (follow(row, path(total.table, table, total.first_link)) != parent) continue;
      cells.push_back(value(total.table, row, total.argument, total.first_link));
    }
    result.push_back(total.aggregate.of(cells));
  }
  return result;
}

Figures Data::measure(const Total& total, const Question& question) const {
  std::vector<Attribute> groups = question.groups;
  if (!question.time_axis.empty()) groups.push_back(question.time_axis[total.table]);
  for (const Attribute& group : groups) path(total.table, group.table, total.first_link);
  for (const Test& test : question.tests) path(total.table, test.subject.table, total.first_link);

  using Moment = std::vector<std::pair<int, std::int64_t>>;
  std::map<Cells, std::map<Moment, Cells>> buckets;
  if (groups.empty()) buckets[{}][{}];
  for (std::size_t row = 0; row < tables[total.table].rows.size(); ++row) {
    const auto of = [&](const Attribute& attribute) { return value(total.table, row, attribute, total.first_link); };
    if (!std::ranges::all_of(question.tests, [&](const Test& test) { return test.passes(of(test.subject)); })) continue;
    Cells group;
    for (const Attribute& attribute : groups) group.push_back(of(attribute));
    Moment moment;
    for (const Snapshot& key : total.snapshot) {
      const Cell cell = of(key.by);
      moment.emplace_back(cell ? 0 : (key.nulls_first ? -1 : 1), cell.value_or(0) * (key.descending ? -1 : 1));
    }
    buckets[group][moment].push_back(of(total.argument));
  }
  Figures figures;
  for (const auto& [group, moments] : buckets) figures.values[group] = total.aggregate.of(moments.rbegin()->second);
  return figures;
}

std::vector<Cells> Data::list(const Question& question) const {
  const int base = question.groups[0].table;
  for (const Attribute& group : question.groups) path(base, group.table, -1);
  std::vector<bool> kept(tables[base].rows.size(), true);
  for (const Test& test : question.tests) {
    const bool finer = paths(base, test.subject.table).empty();
    const Path way = finer ? path(test.subject.table, base, -1) : path(base, test.subject.table, -1);
    for (std::size_t row = 0; row < kept.size(); ++row) {
      bool passes = !finer && test.passes(value(base, row, test.subject));
      for (std::size_t child = 0; finer && child < test.subject.values.size(); ++child) {
        passes = passes || (follow(child, way) == row && test.passes(test.subject.values[child]));
      }
      kept[row] = kept[row] && passes;
    }
  }
  std::vector<Cells> rows;
  for (std::size_t row = 0; row < kept.size(); ++row) {
    if (!kept[row]) continue;
    rows.emplace_back();
    for (const Attribute& group : question.groups) rows.back().push_back(value(base, row, group));
  }
  return rows;
}

Cell add(Cell a, Cell b) { return a && b ? *a + *b : Cell(); }

bool before(Cell a, Cell b) { return a && (!b || a < b); }

Figures combine(const Figures& a, const Figures& b, Cell (*op)(Cell, Cell)) {
  Figures result{.otherwise = op(a.otherwise, b.otherwise)};
  for (const Figures* side : {&a, &b}) {
    for (const auto& [group, cell] : side->values) result.values[group] = op(a.at(group), b.at(group));
  }
  return result;
}

Figures along(const Figures& figures, std::size_t axis, Cell (*of)(const Cells&)) {
  Figures result;
  for (const auto& [group, cell] : figures.values) {
    std::map<Cell, Cell, decltype(&before)> so_far(before);
    for (const auto& [other, value] : figures.values) {
      Cells moved = other;
      moved[axis] = group[axis];
      if (moved == group && !before(group[axis], other[axis])) so_far[other[axis]] = value;
    }
    Cells cells;
    for (const auto& [position, value] : so_far) cells.push_back(value);
    result.values[group] = of(cells);
  }
  return result;
}

}  // namespace glossa::naive
