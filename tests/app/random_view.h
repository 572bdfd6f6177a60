#pragma once

// Random tables and a random semantic view over them, both as text and as the naive model's values.

#include <random>

#include "app/naive_model.h"

namespace glossa::naive {

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  int below(std::size_t limit) { return static_cast<int>(engine_() % limit); }
  bool one_in(int chances) { return below(chances) == 0; }
  template <class Item>
  Item pick(const std::vector<Item>& items) {
    return items[below(items.size())];
  }

 private:
  std::mt19937 engine_;
};

struct Metric {
  std::string sql;
  std::vector<int> tables;  // at whose grains it is aggregated
  std::function<Figures(const Data&, const Question&)> figures;
  std::optional<Attribute> needs;  // the dimension that a window runs along
};

struct RandomView {
  Data data;
  bool conflicting = false;  // some copy differs from its row in a column that members use
  std::vector<Attribute> attributes;
  std::vector<std::vector<Attribute>> time_axes;  // two, each with a dimension for each table
  std::vector<Metric> metrics;
  std::string ddl;  // what follows the name in CREATE SEMANTIC VIEW. The tables are T0, T1 and so on
};

RandomView random_view(Dice& dice);
// The statement that makes a table in DuckDB.
std::string create_table(const Data& data, int table);
const std::vector<std::string>& field_names();
// The metric that is only this aggregate.
Metric plain_metric(const Total& total);

}  // namespace glossa::naive
