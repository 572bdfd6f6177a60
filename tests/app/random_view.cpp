#include "app/random_view.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace glossa::naive {
namespace {

// Few rows and few values, so that NULLs, ties, dangling keys, childless parents and empty tables are all common.
Table random_table(Dice& dice, bool keyed, bool conflicting) {
  const auto cell = [&](int values) { return dice.one_in(7) ? Cell() : dice.below(values); };
  const bool composite = dice.one_in(4);
  Table table;
  if (keyed) table.key = composite ? std::vector{Id, Part} : std::vector{Id};
  const int size = dice.one_in(12) ? 0 : 2 + dice.below(7);
  for (int i = 0; i < size; ++i) {
    const Cell id = dice.one_in(8) ? Cell() : (composite ? i / 2 : i);
    const Cell start = i == 0 && dice.one_in(2) ? Cell() : 2 * i;
    const Cell stop = i == size - 1 && dice.one_in(2) ? Cell() : 2 * i + 1 + dice.below(2);
    table.rows.push_back({id, i % 2, start, stop, cell(5), cell(4), cell(9), cell(2), cell(6), 0});
  }
  // Only if all of them match can a plan use an inner join.
  if (dice.one_in(4)) {
    for (Cells& row : table.rows) row[RefA] = row[B] = dice.below(2);
  }
  const bool repeats = keyed && (conflicting || dice.one_in(3));
  for (Cells copy : table.rows) {
    while (repeats && copy[Id] && dice.one_in(3)) {
      copy[Junk] = *copy[Junk] + 1;
      if (conflicting) copy[dice.pick<Field>({RefA, A, B})] = 3;
      table.copies.push_back(copy);
    }
  }
  return table;
}

Link random_link(Dice& dice, const Data& data, int from, Field reference) {
  Link link{.from = from, .to = dice.below(from)};
  const std::vector<Field>& key = data.tables[link.to].key;
  if (dice.one_in(5)) {
    link.kind = dice.one_in(2) ? Link::Kind::Asof : Link::Kind::Range;
    if (dice.one_in(2)) link.equal = {{B, Part}};
  } else if (key == data.tables[from].key && dice.one_in(5)) {
    link.kind = Link::Kind::OneToOne;
    for (Field field : key) link.equal.emplace_back(field, field);
  } else {
    for (Field field : key) link.equal.emplace_back(field == Id ? reference : B, field);
  }
  return link;
}

std::string define_link(const Link& link, std::size_t index) {
  std::vector<std::string> near;
  std::vector<std::string> far;
  for (const auto& [from, to] : link.equal) {
    near.push_back(field_names()[from]);
    far.push_back(field_names()[to]);
  }
  if (link.kind == Link::Kind::Asof || link.kind == Link::Kind::Range) {
    near.push_back(field_names()[Day]);
    far.emplace_back(link.kind == Link::Kind::Asof ? "ASOF OPENS" : "BETWEEN OPENS AND CLOSES EXCLUSIVE");
  }
  return fmt::format("L{} AS T{} ({}) REFERENCES T{} ({})", index, link.from, fmt::join(near, ", "), link.to,
                     fmt::join(far, ", "));
}

Cell minus_or_zero(Cell a, Cell b) { return add(a, -b.value_or(0)); }

class Generator {
 public:
  explicit Generator(Dice& dice) : dice_(dice) {}

  RandomView run() && {
    make_data();
    // A table's members use only tables that came before it, which keeps cycles out.
    std::vector<int> order(data_.tables.size());
    std::ranges::iota(order, 0);
    for (std::size_t i = 1; i < order.size(); ++i) std::swap(order[i], order[dice_.below(i + 1)]);
    view_.time_axes.assign(2, std::vector<Attribute>(order.size()));
    for (int table : order) {
      for (Field field : {A, B, Day}) view_.attributes.push_back(define(column(table, field)));
      for (int axis : {0, 1}) view_.time_axes[axis][table] = define(column(table, axis == 0 ? B : Part));
      for (int i = 0; i < 4; ++i) view_.attributes.push_back(define(random_attribute(table)));
      for (int i = 0; i < 3; ++i) add_table_metrics(table);
    }
    for (int i = 0; i < 4; ++i) add_derived_metric();
    view_.ddl += fmt::format("DIMENSIONS (\n  {})\nMETRICS (\n  {})", fmt::join(dimensions_, ",\n  "),
                             fmt::join(metrics_, ",\n  "));
    return std::move(view_);
  }

 private:
  void make_data() {
    view_.conflicting = dice_.one_in(10);
    const int count = 2 + dice_.below(4);
    std::vector<std::string> tables;
    std::vector<std::string> links;
    for (int i = 0; i < count; ++i) {
      const Table& table =
          data_.tables.emplace_back(random_table(dice_, i < count - 1 || dice_.one_in(2), view_.conflicting));
      const char* key = table.key.size() == 1 ? " PRIMARY KEY (ID)" : " PRIMARY KEY (ID, PART)";
      tables.push_back(fmt::format("T{}{}", i, table.key.empty() ? "" : key));
      for (Field reference : {RefA, RefB}) {
        if (i == 0 || (reference == RefB && !dice_.one_in(3))) continue;
        links.push_back(define_link(data_.links.emplace_back(random_link(dice_, data_, i, reference)), links.size()));
      }
    }
    view_.ddl =
        fmt::format("TABLES ({})\nRELATIONSHIPS (\n  {})\n", fmt::join(tables, ", "), fmt::join(links, ",\n  "));
  }

  Attribute compute(int table, std::string sql, const std::function<Cell(std::size_t)>& value) const {
    Attribute attribute{table, std::move(sql)};
    for (std::size_t row = 0; row < data_.tables[table].rows.size(); ++row) attribute.values.push_back(value(row));
    return attribute;
  }

  Attribute column(int table, Field field) const {
    return compute(table, field_names()[field], [&](std::size_t row) { return data_.tables[table].rows[row][field]; });
  }

  Attribute define(Attribute attribute) {
    const std::string name = fmt::format("T{}.D{}", attribute.table, dimensions_.size());
    dimensions_.push_back(name + " AS " + std::exchange(attribute.sql, name));
    return attribute;
  }

  bool sees(int from, int to) const { return data_.paths(from, to).size() == 1; }
  bool is_finer(int child, int parent) const { return sees(child, parent) && data_.paths(parent, child).empty(); }

  Attribute seen_from(int table) {
    for (;;) {
      Attribute attribute = dice_.pick(view_.attributes);
      if (sees(table, attribute.table)) return attribute;
    }
  }

  // An aggregate, or a metric, of a finer table for each row of `table`.
  std::optional<Attribute> random_roll_up(int table) {
    for (int tries = 0; tries < 6; ++tries) {
      const Attribute child = dice_.pick(view_.attributes);
      Total total{child.table, aggregates()[dice_.below(aggregates().size() - 1)], child};
      std::string sql = plain_metric(total).sql;
      if (!plain_.empty() && dice_.one_in(3)) std::tie(sql, total) = dice_.pick(plain_);
      if (is_finer(total.table, table)) return Attribute{table, sql, data_.roll_up(total, table)};
    }
    return std::nullopt;
  }

  Attribute random_attribute(int table) {
    if (const auto rolled = dice_.one_in(2) ? random_roll_up(table) : std::nullopt) return *rolled;
    const Attribute x = seen_from(table);
    const Attribute y = seen_from(table);
    const Cells xs = compute(table, "", [&](std::size_t row) { return data_.value(table, row, x); }).values;
    const Cells ys = compute(table, "", [&](std::size_t row) { return data_.value(table, row, y); }).values;
    const auto partition_sum = [&](std::size_t row) {
      Cells cells;
      for (std::size_t other = 0; other < xs.size(); ++other)
        cells.push_back(ys[other] == ys[row] ? xs[other] : Cell());
      return aggregates()[0].of(cells);
    };
    const auto rank = [&](std::size_t row) {
      return 1 + std::ranges::count_if(xs, [&](Cell cell) { return before(cell, xs[row]); });
    };
    const auto [sql, value] = dice_.pick<std::pair<std::string, std::function<Cell(std::size_t)>>>({
        {"{0} + {1}", [&](std::size_t row) { return add(xs[row], ys[row]); }},
        {"COALESCE({0}, 1)", [&](std::size_t row) { return xs[row].value_or(1); }},
        {"CASE WHEN {0} > 1 THEN {1} ELSE 2 END", [&](std::size_t row) { return xs[row] > 1 ? ys[row] : 2; }},
        {"CASE WHEN {0} > 1 THEN 3 END", [&](std::size_t row) { return xs[row] > 1 ? 3 : Cell(); }},
        {"2", [](std::size_t) { return 2; }},
        {"SUM({0}) OVER (PARTITION BY {1})", partition_sum},
        {"RANK() OVER (ORDER BY {0})", rank},
    });
    return compute(table, fmt::format(fmt::runtime(sql), x.sql, y.sql), value);
  }

  Metric define(int table, const std::string& options, Metric metric) {
    const std::string name = fmt::format("{}M{}", table < 0 ? "" : fmt::format("T{}.", table), metrics_.size());
    metrics_.push_back(name + options + " AS " + std::exchange(metric.sql, name));
    return view_.metrics.emplace_back(std::move(metric));
  }

  // Gives `total` a USING and a NON ADDITIVE BY, by chance.
  std::string random_options(Total& total) {
    std::string text;
    if (const int link = dice_.below(data_.links.size()); data_.links[link].from == total.table) {
      total.first_link = link;
      text = fmt::format(" USING (L{})", link);
    }
    std::vector<std::string> keys;
    while (keys.size() < 2 && dice_.one_in(4)) {
      Snapshot key{seen_from(total.table), dice_.one_in(2)};
      const int nulls = dice_.below(3);
      key.nulls_first = nulls == 0 ? key.descending : nulls == 1;
      keys.push_back(key.by.sql + (key.descending ? " DESC" : "") +
                     std::array{"", " NULLS FIRST", " NULLS LAST"}[nulls]);
      total.snapshot.push_back(key);
    }
    return keys.empty() ? text : fmt::format("{} NON ADDITIVE BY ({})", text, fmt::join(keys, ", "));
  }

  void add_table_metrics(int table) {
    const std::optional<Attribute> rolled = dice_.one_in(3) ? random_roll_up(table) : std::nullopt;
    Total total{table, dice_.pick(aggregates()), rolled ? *rolled : seen_from(table)};
    const std::string options = random_options(total);
    if (dice_.one_in(4)) return void(define(table, options, or_minus_one(plain_metric(total))));
    if (dice_.one_in(8)) return void(define(table, options, windowed(table, plain_metric(total))));
    Metric metric = define(table, options, plain_metric(total));
    if (!total.snapshot.empty()) return;
    plain_.emplace_back(metric.sql, total);
    if (const auto& [name, other] = dice_.pick(plain_); other.table != table && sees(table, other.table)) {
      Metric coarser = plain_metric(other);
      coarser.sql = name;
      metric = define(table, "", difference(metric, coarser));
    }
    if (dice_.one_in(3)) define(table, "", windowed(table, metric));
  }

  // Within a table's metric, COALESCE does not fill in the groups where the table has no rows.
  static Metric or_minus_one(const Metric& metric) {
    return {"COALESCE(" + metric.sql + ", -1)", metric.tables, [metric](const Data& data, const Question& question) {
              Figures figures = metric.figures(data, question);
              for (auto& [group, cell] : figures.values) cell = cell.value_or(-1);
              return figures;
            }};
  }

  static Metric difference(const Metric& a, const Metric& b) {
    std::vector<int> tables = a.tables;
    tables.append_range(b.tables);
    return {fmt::format("{} - COALESCE({}, 0)", a.sql, b.sql), tables,
            [a, b](const Data& data, const Question& question) {
              return combine(a.figures(data, question), b.figures(data, question), minus_or_zero);
            }};
  }

  Metric windowed(int table, const Metric& metric) {
    const Attribute axis = seen_from(table);
    const Aggregate lag{"LAG({})", [](const Cells& cells) { return cells.size() < 2 ? Cell() : cells.end()[-2]; }};
    const Aggregate function = dice_.one_in(2) ? lag : aggregates()[0];
    const std::string call = fmt::format(fmt::runtime(function.sql), metric.sql);
    return {fmt::format("{0} OVER (PARTITION BY EXCLUDING {1} ORDER BY {1})", call, axis.sql), metric.tables,
            [=](const Data& data, const Question& question) {
              const auto found = std::ranges::find(question.groups, axis.sql, &Attribute::sql);
              if (found == question.groups.end()) throw Illegal();
              return along(metric.figures(data, question), found - question.groups.begin(), function.of);
            },
            axis};
  }

  void add_derived_metric() {
    const Metric a = dice_.pick(view_.metrics);
    const Metric b = dice_.pick(view_.metrics);
    if (!a.needs && !b.needs) define(-1, "", difference(a, b));
  }

  Dice& dice_;
  RandomView view_;
  Data& data_ = view_.data;
  std::vector<std::pair<std::string, Total>> plain_;  // the metrics that others of a table may use, by name
  std::vector<std::string> dimensions_;
  std::vector<std::string> metrics_;
};

}  // namespace

RandomView random_view(Dice& dice) { return Generator(dice).run(); }

const std::vector<std::string>& field_names() {
  static const std::vector<std::string> names{"ID", "PART", "OPENS", "CLOSES", "REF_A", "REF_B", "A", "B", "D", "JUNK"};
  return names;
}

std::string create_table(const Data& data, int table) {
  std::vector<Cells> stored = data.tables[table].rows;
  stored.append_range(data.tables[table].copies);
  const bool empty = stored.empty();
  if (empty) stored.emplace_back(Fields);
  std::vector<std::string> rows;
  for (const Cells& row : stored) {
    std::vector<std::string> cells;
    for (const Cell& cell : row) cells.push_back(cell ? std::to_string(*cell) : "NULL");
    rows.push_back(fmt::format("({})", fmt::join(cells, ", ")));
  }
  return fmt::format("CREATE OR REPLACE TABLE T{} AS SELECT COLUMNS(*)::BIGINT FROM (VALUES {}) AS V ({}){}", table,
                     fmt::join(rows, ", "), fmt::join(field_names(), ", "), empty ? " LIMIT 0" : "");
}

Metric plain_metric(const Total& total) {
  return {fmt::format(fmt::runtime(total.aggregate.sql), total.argument.sql),
          {total.table},
          [total](const Data& data, const Question& question) { return data.measure(total, question); }};
}

}  // namespace glossa::naive
