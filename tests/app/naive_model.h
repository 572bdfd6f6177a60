#pragma once

// What a semantic query means, worked out one row at a time. It shares no code with the planner.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace glossa::naive {

using Cell = std::optional<std::int64_t>;
using Cells = std::vector<Cell>;

// Every table has these columns. Start and Stop bound ranges that do not overlap; nothing reads Junk.
enum Field { Id, Part, Start, Stop, RefA, RefB, A, B, Day, Junk, Fields };

struct Table {
  std::vector<Field> key;
  std::vector<Cells> rows;    // no two share a key
  std::vector<Cells> copies;  // stored beside the rows, breaking the key
};

struct Link {
  enum class Kind { Equal, OneToOne, Asof, Range };
  Kind kind = Kind::Equal;
  int from = 0;
  int to = 0;
  std::vector<std::pair<Field, Field>> equal;  // Asof and Range also compare Day with Start and Stop
};

// A step along a link, or back along it.
using Step = std::pair<int, bool>;
using Path = std::vector<Step>;

// Thrown for a query that breaks a rule.
struct Illegal {};

// A fact or a dimension, with its value in each row of its table.
struct Attribute {
  int table = 0;
  std::string sql;
  Cells values;
};

struct Test {
  std::string sql;
  Attribute subject;
  std::function<bool(Cell)> passes;
};

struct Question {
  std::vector<Attribute> groups;
  std::vector<Test> tests;
  std::vector<Attribute> time_axis;  // if there is one, by table. It is the last group
};

// A measure's value in each group where it has rows, and in any other.
struct Figures {
  std::map<Cells, Cell> values;
  Cell otherwise;

  Cell at(const Cells& group) const { return values.contains(group) ? values.at(group) : otherwise; }
};

struct Aggregate {
  std::string sql;  // with {} for its argument
  Cell (*of)(const Cells&);
};

const std::vector<Aggregate>& aggregates();

struct Snapshot {
  Attribute by;
  bool descending = false;
  bool nulls_first = false;
};

// An aggregate over the rows of one table.
struct Total {
  int table = 0;
  Aggregate aggregate;
  Attribute argument;
  int first_link = -1;  // USING
  std::vector<Snapshot> snapshot;
};

struct Data {
  std::vector<Table> tables;
  std::vector<Link> links;

  // Every way that visits no table twice.
  std::vector<Path> paths(int from, int to) const;
  // The value of `attribute` for a row of a table that leads to it.
  Cell value(int table, std::size_t row, const Attribute& attribute, int first_link = -1) const;
  // The aggregate of the rows that lead to each row of `table`.
  Cells roll_up(const Total& total, int table) const;
  Figures measure(const Total& total, const Question& question) const;
  // One row for each row of the first group's table. A test on a finer table asks for some row that passes it.
  std::vector<Cells> list(const Question& question) const;

 private:
  Path path(int from, int to, int first_link) const;
  std::optional<std::size_t> follow(std::size_t row, const Path& path) const;
};

Cell add(Cell a, Cell b);
// The order of ORDER BY, in which NULL is the largest value.
bool before(Cell a, Cell b);
Figures combine(const Figures& a, const Figures& b, Cell (*op)(Cell, Cell));
// Gives each group what `of` makes of the values up to it along group `axis`, the other groups being equal.
Figures along(const Figures& figures, std::size_t axis, Cell (*of)(const Cells&));

}  // namespace glossa::naive
