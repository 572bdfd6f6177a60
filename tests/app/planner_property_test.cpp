// Random views, data and queries: the planner's SQL, printed, parsed again and run on DuckDB, against the naive model.
// With another engine (see other_engine.h), the SQL runs there.
// GLOSSA_PLANNER_CASES sets the number of queries, and GLOSSA_PLANNER_SEED the seed of the first view.

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "app/other_engine.h"
#include "app/random_view.h"
#include "engines/duckdb.h"
#include "semantic/definition.h"
#include "semantic/plan.h"
#include "sql/bind.h"
#include "sql/render.h"
#include "sql/tree.h"

namespace glossa::naive {
namespace {

constexpr int kQueriesPerView = 20;

struct Case {
  struct Measure {
    Metric metric;
    std::optional<Test> condition;
    int time_axis = 0;
  };

  Question question;
  std::vector<Measure> measures;
  bool timed = false;
  bool detail = false;
};

// Mostly one that every table leads to, so that most queries are legal.
Attribute random_attribute(Dice& dice, const RandomView& view, const std::vector<int>& tables) {
  for (;;) {
    Attribute attribute = dice.pick(view.attributes);
    const auto leads = [&](int table) { return !view.data.paths(table, attribute.table).empty(); };
    if (std::ranges::all_of(tables, leads) || dice.one_in(100)) return attribute;
  }
}

Test random_test(Dice& dice, const Attribute& subject) {
  const int limit = dice.below(4);
  return dice.pick<Test>({
      {fmt::format("{} >= {}", subject.sql, limit), subject, [=](Cell cell) { return cell >= limit; }},
      {fmt::format("{} <> {}", subject.sql, limit), subject, [=](Cell cell) { return cell && cell != limit; }},
      {fmt::format("({0} IS NULL OR {0} < {1})", subject.sql, limit), subject, [=](Cell cell) { return cell < limit; }},
  });
}

Case random_listing(Dice& dice, const RandomView& view) {
  const Attribute first = dice.pick(view.attributes);
  Case listing{.question = {{first}}, .detail = view.data.tables[first.table].copies.empty() && dice.one_in(2)};
  const Attribute second = random_attribute(dice, view, {first.table});
  if (!view.data.paths(first.table, second.table).empty()) listing.question.groups.push_back(second);
  if (!dice.one_in(3)) listing.question.tests.push_back(random_test(dice, dice.pick(view.attributes)));
  return listing;
}

Case random_case(Dice& dice, const RandomView& view) {
  if (!view.conflicting && dice.one_in(6)) return random_listing(dice, view);
  Case result{.timed = dice.one_in(5)};
  std::vector<Attribute>& groups = result.question.groups;
  const auto group_by = [&](const Attribute& group) {
    if (!std::ranges::contains(groups, group.sql, &Attribute::sql)) groups.push_back(group);
  };
  std::vector<int> tables;
  for (int count = dice.one_in(40) ? 14 : 1 + dice.below(3); count > 0; --count) {
    Metric metric = dice.pick(view.metrics);
    if (!result.measures.empty() && dice.one_in(4)) metric = result.measures.back().metric;
    if (const Attribute fact = dice.pick(view.attributes); dice.one_in(8)) {
      metric = plain_metric({fact.table, aggregates()[dice.below(aggregates().size() - 1)], fact});
    }
    if (metric.needs && !dice.one_in(20)) group_by(*metric.needs);
    tables.append_range(metric.tables);
    std::optional<Test> condition;
    if (dice.one_in(3)) condition = random_test(dice, random_attribute(dice, view, metric.tables));
    result.measures.push_back({metric, condition, dice.below(2)});
  }
  for (int count = dice.below(3); count > 0; --count) group_by(random_attribute(dice, view, tables));
  while (dice.one_in(3)) result.question.tests.push_back(random_test(dice, random_attribute(dice, view, tables)));
  return result;
}

// In any order. Nothing if the query is illegal.
std::optional<std::multiset<Cells>> expected_rows(const RandomView& view, const Case& asked) try {
  if (asked.measures.empty()) {
    const std::vector<Cells> rows = view.data.list(asked.question);
    if (asked.detail) return std::multiset(std::from_range, rows);
    return std::multiset(std::from_range, std::set(std::from_range, rows));
  }
  std::vector<Figures> columns;
  std::set<Cells> groups;
  for (const Case::Measure& measure : asked.measures) {
    Question question = asked.question;
    if (measure.condition) question.tests.push_back(*measure.condition);
    if (asked.timed) question.time_axis = view.time_axes[measure.time_axis];
    columns.push_back(measure.metric.figures(view.data, question));
    for (const auto& [group, cell] : columns.back().values) groups.insert(group);
  }
  std::multiset<Cells> rows;
  for (const Cells& group : groups) {
    Cells row = group;
    for (const Figures& column : columns) row.push_back(column.at(group));
    rows.insert(row);
  }
  return rows;
} catch (const Illegal&) {
  return std::nullopt;
}

// A random view and its data, as the product sees them.
class Product : sql::Resolver {
 public:
  Product(const RandomView& model, const engines::DuckDb& engine) : model_(model), engine_(engine) {
    for (const std::string& name : field_names()) columns_.push_back({name, {Type::Kind::Integer}});
    for (int table = 0; table < std::ssize(model.data.tables); ++table) engine.run(create_table(model.data, table));
    const Source source("view", model.ddl);
    sql::Parser parser(source);
    Warnings warnings;
    view_ = semantic::resolve(
        semantic::read_ddl(parser, {{"V"}}), [&](const semantic::Table&) { return columns_; }, warnings);
  }

  // Nothing if a repeated key forbids an answer.
  std::optional<std::multiset<Cells>> answer(const Case& asked) {
    log.clear();
    const semantic::Request request = to_request(asked);
    const auto repeats = [&](const semantic::KeyRef& key) { return any(semantic::count_repeated(view_, key)); };
    const auto always_matches = [&](int id) { return !any(semantic::count_unmatched(view_, id)); };
    const semantic::Plan plan = semantic::plan(view_, request, {repeats, always_matches});
    for (const semantic::Plan::KeyUse& use : plan.keys) {
      if (repeats(use.key) && any(semantic::count_conflicting(view_, use))) return std::nullopt;
    }
    return run(plan.query);
  }

  std::string log;  // of the last answer

 private:
  semantic::Request parse(const std::string& lists) {
    log += lists + "\n";
    const Source source("query", "SELECT * FROM SEMANTIC_VIEW(V " + lists + ")");
    return semantic::to_request(view_, *sql::parse_query(source)->from->semantic);
  }

  semantic::Request to_request(const Case& asked) {
    std::string text;
    const auto add = [&](const char* start, const char* separator, const auto& items, const auto& sql_of) {
      for (const auto& item : items) text += (&item == items.data() ? start : separator) + std::invoke(sql_of, item);
    };
    add(asked.detail ? "FACTS " : "DIMENSIONS ", ", ", asked.question.groups, &Attribute::sql);
    add(" METRICS ", ", ", asked.measures, [](const Case::Measure& measure) { return measure.metric.sql; });
    add(" WHERE ", " AND ", asked.question.tests, &Test::sql);
    semantic::Request request = parse(text);

    const auto first_measure = request.outputs.end() - std::ssize(asked.measures);
    auto output = first_measure;
    for (const Case::Measure& measure : asked.measures) {
      if (measure.condition)
        output->where = parse("METRICS " + measure.metric.sql + " WHERE " + measure.condition->sql).where;
      for (const Attribute& date : asked.timed ? model_.time_axes[measure.time_axis] : std::vector<Attribute>()) {
        output->time_axis[date.table] = view_.find_member(date.table, date.sql.substr(date.sql.find('.') + 1));
      }
      ++output;
    }
    if (asked.timed) request.outputs.insert(first_measure, {.name = "AXIS", .expr = sql::slot(semantic::kTimeAxis)});
    return request;
  }

  std::multiset<Cells> run(const sql::QueryPtr& query) {
    const Source shown("plan", sql::render(*query, sql::Dialect::Snowflake));
    log += shown.text() + ";\n";
    const sql::QueryPtr bound = sql::bind(sql::parse_query(shown), *this);
    std::multiset<Cells> rows;
    const ResultSet result =
        has_other_engine() ? run_on_other_engine(*bound) : engine_.run(sql::render(*bound, sql::Dialect::DuckDb));
    for (const Row& row : result.rows) {
      Cells cells;
      for (const Value& value : row) cells.push_back(is_null(value) ? Cell() : std::stoll(to_text(value)));
      rows.insert(cells);
    }
    return rows;
  }

  bool any(const sql::QueryPtr& count) {
    const auto [known, is_new] = counts_.try_emplace(sql::render(*count, sql::Dialect::Snowflake));
    if (is_new) known->second = run(count).begin()->at(0) > 0;
    return known->second;
  }

  const sql::Circumstances& circumstances() const override { return circumstances_; }
  sql::Relation relation(const Name& name) override {
    if (has_other_engine()) return {.view = bound_rows({columns_, engine_.run("FROM " + name.show()).rows})};
    return {.stored = name, .columns = columns_};
  }
  sql::QueryPtr semantic_view(const sql::SemanticClause&) override { throw invalid("a plan names a semantic view"); }
  std::optional<Value> session_function(const sql::Expr&) override { return std::nullopt; }

  const RandomView& model_;
  const engines::DuckDb& engine_;
  sql::Circumstances circumstances_;
  Columns columns_;
  semantic::View view_;
  std::map<std::string, bool> counts_;
};

// Gives what kind of case it was.
std::string check(const RandomView& view, Product& product, const Case& asked) {
  const auto expected = expected_rows(view, asked);
  try {
    const auto rows = product.answer(asked);
    if (!rows && expected && view.conflicting) return "refused for a key";
    EXPECT_TRUE(rows && rows == expected)
        << "got      " << testing::PrintToString(rows) << "\nexpected " << testing::PrintToString(expected) << "\n"
        << product.log;
    return rows && rows->empty() ? "empty" : "answered";
  } catch (const Error& error) {
    EXPECT_TRUE(!expected && error.code().starts_with("0102")) << error.report() << "\n" << product.log;
    return "illegal";
  }
}

int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text ? std::stoi(text) : otherwise;
}

TEST(PlannerProperty, AgreesWithTheNaiveModel) {
  const int cases = setting("GLOSSA_PLANNER_CASES", 300);
  const engines::DuckDb engine(testing::TempDir() + "glossa-planner-property");
  std::map<std::string, int> kinds;
  for (int done = 0, seed = setting("GLOSSA_PLANNER_SEED", 1); done < cases && !HasFailure(); ++seed) {
    Dice dice(seed);
    const RandomView view = random_view(dice);
    std::string trace = fmt::format("seed {}\n{}\n", seed, view.ddl);
    for (int table = 0; table < std::ssize(view.data.tables); ++table) trace += create_table(view.data, table) + ";\n";
    SCOPED_TRACE(trace);
    std::optional<Product> product;
    ASSERT_NO_THROW(product.emplace(view, engine));
    for (int i = 0; i < kQueriesPerView && !HasFailure(); ++i, ++done) {
      ++kinds[check(view, *product, random_case(dice, view))];
    }
  }
  fmt::println("Cases: {}", kinds);
  EXPECT_TRUE(HasFailure() || kinds["answered"] > cases / 3);
}

}  // namespace
}  // namespace glossa::naive
