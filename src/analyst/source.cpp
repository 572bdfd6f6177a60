#include "analyst/source.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "semantic/verified.h"
#include "sql/render.h"
#include "sql/routine.h"
#include "sql/tree.h"

namespace glossa::analyst {
namespace {

using semantic::MemberId;

constexpr std::size_t kMaxProbedWords = 6;

sql::QueryPtr aggregate(const std::string& function, sql::Query values) {
  return sql::share(sql::Query{.items = {{sql::call(function, {sql::column("V")}), "V"}},
                               .from = sql::derived_table(sql::share(std::move(values)), "T")});
}

std::size_t count_rows(session::Scope& caller, const semantic::View& view, semantic::TableId table,
                       session::Context& context) {
  const semantic::Analysis count{.measures = {{.kind = semantic::Measure::Kind::Count, .table = table}}};
  return std::stoull(context.remembered(caller.bind(semantic::plan(view, count).query)).at(0));
}

// Whether the dimension is, whatever the case, a run of the question's words.
sql::ExprPtr named_in(std::string_view question, MemberId dimension) {
  const std::vector<Word> all = words(question);
  std::vector<sql::ExprPtr> operands = {sql::call("LOWER", {sql::slot(dimension)}), sql::literal(std::string())};
  for (std::size_t first = 0; first < all.size(); ++first) {
    for (std::size_t last = first; last < std::min(all.size(), first + kMaxProbedWords); ++last) {
      const std::string phrase(question.substr(all[first].begin, all[last].end - all[first].begin));
      operands.push_back(sql::call("LOWER", {sql::literal(phrase)}));
    }
  }
  return sql::operation(sql::Op::In, std::move(operands));
}

}  // namespace

ViewSource::ViewSource(session::Context& context, Tool tool, ValueIndexes& indexes)
    : context_(&context), tool_(std::move(tool)) {
  const catalog::Object& object = context.find(catalog::Kind::SemanticView, tool_.view, "SELECT");
  if (tool_.warehouse.empty()) tool_.warehouse = context.caller().warehouse;
  home_ = session::namespace_of(context.snapshot(), object);
  session::Scope caller = scope();
  view_ = caller.load(object);
  index_ = indexes.get(context.snapshot().version(), {context.access().role(), object.id}, [&] {
    for (const semantic::Table& table : view_->tables) caller.columns_of(table);
    return std::make_shared<const ValueIndex>(build_index());
  });
}

session::Scope ViewSource::scope() const {
  context_->use_warehouse(tool_.warehouse, tool_.timeout);
  return {*context_, context_->access().role(), home_};
}

sql::Query ViewSource::values_of(MemberId dimension, sql::ExprPtr where) const {
  const semantic::Request request{.outputs = {{.name = "V", .expr = sql::slot(dimension)}}, .where = std::move(where)};
  return *semantic::plan(*view_, request).query;
}

ValueIndex ViewSource::build_index() const {
  ValueIndex index;
  std::map<semantic::TableId, std::size_t> rows;
  session::Scope caller = scope();
  for (MemberId id = 0; id < std::ssize(view_->members); ++id) {
    const semantic::Member& member = view_->members[id];
    if (member.kind != semantic::Member::Kind::Dimension || member.type.kind != Type::Kind::Text) continue;
    try {
      sql::Query values = values_of(id, sql::operation(sql::Op::LessEqual, {sql::call("LENGTH", {sql::slot(id)}),
                                                                            sql::literal(kMaxValueLength)}));
      values.limit = kMaxIndexedValues + 1;
      const session::Bound count = caller.bind(aggregate("COUNT", values));
      if (sql::calls_back(*count.query) || std::stoll(context_->remembered(count).at(0)) > kMaxIndexedValues) {
        index.unindexed.push_back(id);
        continue;
      }
      values.order_by = {{sql::column("V")}};
      const auto [known, is_new] = rows.try_emplace(member.table);
      if (is_new && member.table != semantic::kNone)
        known->second = count_rows(caller, *view_, member.table, *context_);
      index.values.push_back({id, context_->remembered(caller.bind(sql::share(std::move(values)))), known->second});
    } catch (const Error& error) {
      // A dimension that no query can use, as when its variable has no default, has no values to name.
      if (error.kind() != ErrorKind::Invalid) throw;
    }
  }
  index.vocabulary = std::make_shared<const reader::Vocabulary>(view_, index.values);
  if (index.unindexed.empty()) index.values.clear();
  return index;
}

std::shared_ptr<const reader::Vocabulary> ViewSource::vocabulary_for(std::string_view question) const {
  std::vector<reader::DimensionValues> found;
  for (const MemberId dimension : index_->unindexed) {
    auto values = context_->remembered(scope().bind(sql::share(values_of(dimension, named_in(question, dimension)))));
    if (!values.empty()) found.push_back({dimension, std::move(values)});
  }
  if (found.empty()) return index_->vocabulary;
  found.append_range(index_->values);
  return std::make_shared<const reader::Vocabulary>(view_, found);
}

turns::Table ViewSource::run(const semantic::Analysis& analysis, const semantic::Substitutes& substitutes) const {
  session::Scope caller = scope();
  const sql::QueryPtr query = caller.checked_plan(*view_, [&](const semantic::PlanOptions& options) {
    return semantic::plan(*view_, analysis, options, substitutes);
  });
  turns::Table table = table_of(caller, query);
  table.analysis = analysis;
  return table;
}

turns::Table ViewSource::table_of(session::Scope& caller, const sql::QueryPtr& query) const {
  const session::Bound bound = caller.bind(query);
  return {.sql = sql::render(*query, sql::Dialect::Snowflake),
          .result = tool_.sql_only ? ResultSet{} : context_->run(bound),
          .view = view_};
}

const semantic::VerifiedQuery* ViewSource::verified_for(std::string_view question, const reader::Vocabulary& vocabulary,
                                                        const reader::Situation& situation) const {
  for (const semantic::VerifiedQuery& verified : view_->verified_queries) {
    if (!reader::same_meaning(question, verified.question, vocabulary, situation)) continue;
    // A name that only looks like a table's errs on the safe side.
    const std::string text = upper(sql::render(*semantic::verified_sql(*view_, verified), sql::Dialect::Snowflake));
    const auto inflates = [&](const semantic::KeyRef& key) {
      const semantic::Table& table = view_->tables[key.table];
      return (table.definition || text.contains(upper(table.base.last()))) && scope().repeats(*view_, key);
    };
    if (std::ranges::none_of(semantic::declared_keys(*view_), inflates)) return &verified;
    context_->warn(
        "verified_query_not_used",
        fmt::format("The verified query {} was not used: it could count repeated rows twice.", verified.name));
  }
  return nullptr;
}

turns::Table ViewSource::run(const semantic::VerifiedQuery& verified) const {
  session::Scope caller = scope();
  turns::Table table = table_of(caller, semantic::verified_sql(*view_, verified));
  table.verified = &verified;
  return table;
}

std::vector<std::string> ViewSource::values(MemberId member, const sql::ExprPtr& where, std::int64_t limit) const {
  sql::Query query = values_of(member, where);
  query.order_by = {{sql::column("V")}};
  query.limit = limit;
  return context_->remembered(scope().bind(sql::share(std::move(query))));
}

std::optional<Date> ViewSource::last_day(MemberId date) const {
  const auto latest = context_->remembered(scope().bind(aggregate("MAX", values_of(date, nullptr))));
  return Timestamp::parse(latest.at(0)).transform(&Timestamp::date);
}

}  // namespace glossa::analyst
