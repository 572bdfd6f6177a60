#include "fuzz/properties.h"

#include <stdexcept>

#include "base/text.h"
#include "semantic/definition.h"
#include "semantic/plan.h"
#include "semantic/print.h"
#include "sql/bind.h"
#include "sql/render.h"
#include "sql/tree.h"

namespace glossa::fuzz {
namespace {

using sql::Dialect;

// Nothing if `work` refuses its input, with an error that can be shown.
template <class Work>
auto unless_refused(const Source& source, const Work& work) -> std::optional<decltype(work())> {
  try {
    return within(source, work);
  } catch (const Error& error) {
    if (error.report().empty()) throw;
    return std::nullopt;
  }
}

// Glossa printed `text` itself, so only a limit excuses a refusal.
template <class Read>
auto read_back(const std::string& text, const Read& read) {
  const Source source("printed", text);
  try {
    return within(source, [&] { return read(source); });
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Limit) throw;
    throw std::logic_error("cannot read back\n" + text + "\n" + error.report());
  }
}

semantic::View load(const Source& source) {
  const auto no_data = [](const semantic::Table&) { return std::nullopt; };
  Warnings warnings;
  if (!equals_ignoring_case(source.text().substr(0, 7), "create ")) {
    return semantic::resolve(semantic::read_yaml(parse_yaml(source), source), no_data, warnings);
  }
  sql::Parser parser(source);
  parser.expect("CREATE");
  parser.accept("OR REPLACE");
  parser.expect("SEMANTIC VIEW");
  Name name = parser.name();
  return semantic::resolve(semantic::read_ddl(parser, std::move(name)), no_data, warnings);
}

// V is a semantic view, and any other name a table with a column of each type.
class AnyTable final : public sql::Resolver {
 public:
  const sql::Circumstances& circumstances() const override { return circumstances_; }

  sql::Relation relation(const Name& name) override {
    using enum Type::Kind;
    if (name.last() == "V") return {.semantic_view = true};
    return {.stored = name,
            .columns = {{"A", {Integer}},
                        {"B", {Integer}},
                        {"N", {Decimal, 12, 2}},
                        {"F", {Float}},
                        {"S", {Text}},
                        {"D", {Date}},
                        {"TS", {Timestamp}},
                        {"OK", {Boolean}},
                        {"J", {Variant}}}};
  }

  sql::QueryPtr semantic_view(const sql::SemanticClause& clause) override {
    static const semantic::View view = load(Source("view", R"(CREATE SEMANTIC VIEW v
      TABLES (t, u PRIMARY KEY (a)) RELATIONSHIPS (t (b) REFERENCES u) VARIABLES (rate NUMBER DEFAULT 2)
      FACTS (t.n AS n * rate, u.sold AS SUM(t.n)) DIMENSIONS (t.d AS d, u.s AS s)
      METRICS (t.m AS SUM(n), u.c AS COUNT(*), t.late NON ADDITIVE BY (d) AS SUM(n), t.w AS SUM(m) OVER (ORDER BY d),
               r AS m / c))"));
    return sql::bind(semantic::plan(view, semantic::to_request(view, clause)).query, *this);
  }

  std::optional<Value> session_function(const sql::Expr&) override { return std::nullopt; }

 private:
  sql::Circumstances circumstances_;
};

}  // namespace

void check_query(const std::string& text) {
  const Source source("input", text);
  unless_refused(source, [&] {
    const sql::QueryPtr query = sql::parse_query(source);
    const std::string printed = sql::render(*query, Dialect::Snowflake);
    if (!sql::same(*query, *read_back(printed, sql::parse_query))) throw std::logic_error("another tree: " + printed);
    AnyTable tables;
    return sql::render(*sql::bind(query, tables), Dialect::DuckDb);
  });
}

void check_view(const std::string& text) {
  const Source source("input", text);
  const std::optional<semantic::View> view = unless_refused(source, [&] {
    semantic::View loaded = load(source);
    for (const std::string& printed : {semantic::print_ddl(loaded, loaded.name), semantic::print_yaml(loaded)}) {
      if (read_back(printed, load).members.size() != loaded.members.size()) {
        throw std::logic_error("other members: " + printed);
      }
    }
    return loaded;
  });
  for (semantic::MemberId id = 0; view && id < std::ssize(view->members); ++id) {
    using Role = semantic::Request::Output::Role;
    const Role role = view->members[id].kind == semantic::Member::Kind::Metric ? Role::Measure : Role::Group;
    unless_refused(source, [&] {
      const semantic::Plan plan = semantic::plan(*view, {{{role, "X", sql::slot(id)}}});
      return read_back(sql::render(*plan.query, Dialect::Snowflake), sql::parse_query);
    });
  }
}

}  // namespace glossa::fuzz
