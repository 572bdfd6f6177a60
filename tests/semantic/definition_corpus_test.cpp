// Views that other people wrote.

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "semantic/definitions.h"
#include "semantic/groupings.h"
#include "semantic/plan.h"
#include "semantic/verified.h"
#include "sql/bind.h"
#include "sql/render.h"
#include "sql/tree.h"

namespace glossa::semantic::definitions {

void for_each_corpus_view(const std::function<void(const View&)>& check) {
  const std::filesystem::path corpus = "../shared/corpus";
  if (!std::filesystem::exists(corpus)) GTEST_SKIP() << corpus << " is absent";
  int views = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(corpus)) {
    const std::filesystem::path& path = entry.path();
    const bool is_ddl = path.extension() == ".sql" && path.parent_path().filename() == "semantic-views";
    if (!is_ddl && path.extension() != ".yaml") continue;
    SCOPED_TRACE(path.string());
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    try {
      check(load(text.str()));
      ++views;
    } catch (const Error& error) {
      ADD_FAILURE() << error.report();
    }
  }
  EXPECT_GE(views, 61);
}

namespace {

// The corpus has no data, so a base table is given the columns that the view reads from it, typed where the view says.
class ImpliedTables final : public sql::Resolver {
 public:
  explicit ImpliedTables(const View& view) {
    const auto add = [&](TableId table, const std::string& column, Type type) {
      Type& known = tables_[view.tables[table].base.parts][column];
      if (type.kind != Type::Kind::Unknown) known = type;
    };
    for (const Member& one : view.members) {
      sql::contains(*one.expr, [&](const sql::Expr& part) {
        if (part.kind != sql::Expr::Kind::Column) return false;
        add(view.find_table(part.name.parts[0]), part.name.last(), &part == one.expr.get() ? one.type : Type());
        return false;
      });
    }
    for (const Relationship& relationship : view.relationships) {
      for (const Relationship::Pair& pair : relationship.columns) {
        add(relationship.from, pair.from, {});
        add(relationship.to, pair.to, {});
      }
    }
  }

  const sql::Circumstances& circumstances() const override { return circumstances_; }
  sql::Relation relation(const Name& name) override {
    sql::Relation relation{.stored = name};
    for (const auto& [column, type] : tables_[name.parts]) relation.columns.push_back({column, type});
    return relation;
  }
  sql::QueryPtr semantic_view(const sql::SemanticClause& clause) override { throw unsupported("a view", clause.span); }
  std::optional<Value> session_function(const sql::Expr&) override { return std::nullopt; }

 private:
  sql::Circumstances circumstances_;
  std::map<std::vector<std::string>, std::map<std::string, Type>> tables_;
};

TEST(DefinitionCorpus, EveryMemberCompiles) {
  using Role = Request::Output::Role;
  int queries = 0;
  for_each_corpus_view([&](const View& view) {
    ImpliedTables tables(view);
    const auto compile = [&](const Request& request) {
      const sql::QueryPtr bound = sql::bind(plan(view, request).query, tables);
      EXPECT_EQ(bound->bound_columns->size(), request.outputs.size());
      EXPECT_TRUE(sql::render(*bound, sql::Dialect::DuckDb).contains(" FROM "));
      ++queries;
    };
    for (MemberId id = 0; id < static_cast<MemberId>(view.members.size()); ++id) {
      const Member& one = view.members[id];
      if (one.is_private) continue;
      SCOPED_TRACE(view.show(id));
      const Request::Output output{one.kind == Member::Kind::Metric ? Role::Measure : Role::Detail, "RESULT",
                                   sql::slot(id)};
      compile({{output}});
      if (one.kind != Member::Kind::Metric) continue;
      for (const auto& [dimension, required] : groupings(view, sql::parse_name(Source("metric", view.show(id))))) {
        compile({{{Role::Group, "BY", sql::slot(dimension)}, output}});
      }
    }
  });
  EXPECT_TRUE(IsSkipped() || queries > 2000) << queries;
}

TEST(DefinitionCorpus, EveryVerifiedQueryIsTranslated) {
  for_each_corpus_view([](const View& view) {
    for (const VerifiedQuery& query : view.verified_queries) {
      const sql::QueryPtr translated = verified_sql(view, query);
      const Source text(query.name, sql::render(*translated, sql::Dialect::Snowflake));
      EXPECT_EQ(sql::render(*sql::parse_query(text), sql::Dialect::Snowflake), text.text());
    }
  });
}

}  // namespace
}  // namespace glossa::semantic::definitions
