#include "analyst/source.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/precedence.h"
#include "base/text.h"
#include "semantic/definition.h"
#include "semantic/verified.h"
#include "session/clearance.h"
#include "session/parameters.h"
#include "session/policies.h"
#include "session/remote_queries.h"
#include "session/stages.h"
#include "sql/render.h"
#include "sql/routine.h"
#include "sql/tree.h"

namespace glossa::analyst {
namespace {

using semantic::MemberId;

constexpr std::size_t kMaxProbedWords = 6;
constexpr std::size_t kKeptWrittenModels = 32;

bool has_values(const semantic::Member& member) {
  return member.kind == semantic::Member::Kind::Dimension && member.type.kind == Type::Kind::Text;
}

sql::QueryPtr aggregate(const std::string& function, sql::Query values) {
  return sql::share(sql::Query{.items = {{sql::call(function, {sql::column("V")}), "V"}},
                               .from = sql::derived_table(sql::share(std::move(values)), "T")});
}

std::size_t count_rows(session::Scope& caller, const semantic::View& view, semantic::TableId table,
                       session::Context& context) {
  const semantic::Analysis count{.measures = {{.kind = semantic::Measure::Kind::Count, .table = table}}};
  return std::stoull(context.remembered(caller.bind(semantic::plan(view, count).query)).at(0));
}

bool has_expired(const ValueIndexes::Index& index) {
  return index && index->expires && *index->expires <= std::chrono::steady_clock::now();
}

SemanticModel resolve_written(session::Context& context, const Source& source, const session::Namespace& home) {
  if (source.text().size() > session::kMaxStageFileBytes) {
    throw Error(ErrorKind::Limit,
                fmt::format("the semantic model is larger than {} MiB", session::kMaxStageFileBytes >> 20));
  }
  return within(source, [&] {
    semantic::Definition definition = semantic::read_yaml(parse_yaml(source), source);
    for (semantic::Table& table : definition.view.tables) {
      if (!table.definition) table.base = session::qualify(home, catalog::Kind::Table, table.base);
    }
    session::Scope caller(context, context.access().role(), home);
    SemanticModel model{.home = home};
    model.view = std::make_shared<const semantic::View>(semantic::resolve(
        definition, [&](const semantic::Table& table) { return caller.columns_of(table); }, model.warnings));
    model.view = without_hidden_samples(context, caller, model.view);
    return model;
  });
}

// What decides which of a model's values the caller sees, beside the role and the user: "" if nothing else does.
std::string sight_of(session::Context& context, const Tool& tool) {
  const session::Caller& caller = context.caller();
  const bool has_values_set = !caller.attributes.empty() || !caller.variables.empty();
  std::string values_set = has_values_set ? fmt::format("{}{}", caller.attributes, caller.variables) : "";
  if (!has_policies(context)) return values_set;
  const SemanticModel model = load_model(context, tool);
  session::Scope scope(context, context.access().role(), model.home);
  for (const semantic::Table& table : model.view->tables) scope.columns_of(table);
  const auto has_query = [](const sql::Expr& part) { return part.query != nullptr; };
  for (MemberId id = 0; id < std::ssize(model.view->members); ++id) {
    const semantic::Member& member = model.view->members[id];
    if (!member.is_row_level() || !sql::contains(*member.expr, has_query)) continue;
    try {
      scope.bind(semantic::plan(*model.view, {.outputs = {{.name = "V", .expr = sql::slot(id)}}}).query);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Invalid) throw;
    }
  }
  return values_set + cache_mark(context);
}

}  // namespace

SemanticModel load_model(session::Context& context, const Tool& tool) {
  if (!tool.model_text.empty()) {
    return resolve_written(context, {"semantic model", tool.model_text}, context.caller().current);
  }
  if (!tool.model_file.empty()) {
    const session::StagePath file = session::parse_stage_path(tool.model_file);
    const catalog::Object& stage = context.find(catalog::Kind::Stage, file.stage);
    return resolve_written(context, read_stage_file(context, file), session::namespace_of(context.snapshot(), stage));
  }
  const catalog::Object& object = context.find(catalog::Kind::SemanticView, tool.view, "SELECT");
  const session::Namespace home = session::namespace_of(context.snapshot(), object);
  session::Scope owner(context, object.owner, home);
  return {without_hidden_samples(context, owner, session::Scope(context).load(object)), home};
}

ValueIndexes::Index ValueIndexes::get(const session::Context& context, const Tool& tool,
                                      const std::function<Index()>& build) {
  const std::int64_t version = context.snapshot().version();
  const catalog::Id role = context.access().role();
  if (!tool.view.parts.empty()) {
    const std::pair key(role, context.find(catalog::Kind::SemanticView, tool.view, "SELECT").id);
    const auto build_once = [&] {
      const Precedence first(fmt::format("{} {} {} {}", fmt::ptr(this), version, role, key.second),
                             context.caller().cancelled);
      return stored_.get(version, key, std::cref(build));
    };
    if (Index index = stored_.get(version, key, build_once); !has_expired(index)) return index;
    stored_.forget(key);
    return stored_.get(version, key, build_once);
  }
  const std::string key = fmt::format("{} {} {:?} {} {:?} {}", version, role, context.caller().user,
                                      context.caller().current.name().show(), tool.model_file, tool.model_text);
  std::unique_lock lock(mutex_);
  for (const auto& [known, index] : written_) {
    if (known == key && !has_expired(index)) return index;
  }
  lock.unlock();
  Index index = build();
  lock.lock();
  written_.emplace_front(key, index);
  if (written_.size() > kKeptWrittenModels) written_.pop_back();
  return index;
}

ViewSource::ViewSource(session::Context& context, Tool tool, ValueIndexes& indexes)
    : context_(&context), tool_(std::move(tool)) {
  if (tool_.warehouse.empty()) tool_.warehouse = context.caller().warehouse;
  context.become(for_run(context.caller(), {}));  // whoever opens a view here is an agent, or stands in for one
  const auto take = [&](const SemanticModel& model) {
    view_ = model.view;
    home_ = model.home;
  };
  // Binding writes CURRENT_USER out, wherever in the views and functions below it stands.
  const auto values_depend_on_user = [&] {
    const std::string user = sql::quote_string(context.circumstances().user, sql::Dialect::DuckDb);
    for (MemberId id = 0; id < std::ssize(view_->members); ++id) {
      if (!has_values(view_->members[id])) continue;
      try {
        const session::Bound bound = scope().bind(sql::share(values_of(id, nullptr)));
        if (sql::render(*bound.query, sql::Dialect::DuckDb).contains(user)) return true;
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::Invalid) throw;
      }
    }
    return false;
  };
  const auto build = [&](bool for_whole_role) -> ValueIndexes::Index {
    SemanticModel model = load_model(context, tool_);
    take(model);
    session::Scope caller = scope();
    for (const semantic::Table& table : view_->tables) caller.columns_of(table);
    if (for_whole_role && values_depend_on_user()) return nullptr;
    ValueIndex index = build_index();
    index.model = std::move(model);
    index.read = relations_read(context);
    return std::make_shared<const ValueIndex>(std::move(index));
  };
  const std::string sight = sight_of(context, tool_);
  if (sight.empty()) index_ = indexes.get(context, tool_, [&] { return build(!tool_.view.parts.empty()); });
  if (!index_) {
    // A stored view that shows each user other rows is kept as YAML is: for one user.
    const std::string model = fmt::format("{:?} {:?} {}", tool_.view.show(), tool_.model_file, sight);
    index_ = indexes.get(context, {.model_file = model, .model_text = tool_.model_text}, [&] { return build(false); });
  }
  take(index_->model);
  count_as_read(context, index_->read);
  context.use_warehouse(tool_.warehouse, tool_.timeout);
  for (const Warning& warning : index_->model.warnings) context.warn(warning.code, warning.message);
}

session::Scope ViewSource::scope() const {
  context_->use_warehouse(tool_.warehouse, tool_.timeout);
  return {*context_, context_->access().role(), home_};
}

sql::Query ViewSource::values_of(MemberId dimension, sql::ExprPtr where) const {
  const semantic::Request request{.outputs = {{.name = "V", .expr = sql::slot(dimension)}}, .where = std::move(where)};
  return *semantic::plan(*view_, request).query;
}

sql::ExprPtr ViewSource::named_in(std::string_view question, MemberId dimension, const std::set<std::string>& others) {
  const std::vector<Word> all = words(question);
  std::vector<sql::ExprPtr> operands = {sql::call("LOWER", {sql::slot(dimension)}), sql::literal(std::string())};
  for (std::size_t first = 0; first < all.size(); ++first) {
    for (std::size_t last = first; last < std::min(all.size(), first + kMaxProbedWords); ++last) {
      const std::string phrase(question.substr(all[first].begin, all[last].end - all[first].begin));
      operands.push_back(sql::call("LOWER", {sql::literal(phrase)}));
    }
  }
  for (const std::string& other : others) operands.push_back(sql::call("LOWER", {sql::literal(other)}));
  return sql::operation(sql::Op::In, std::move(operands));
}

ValueIndex ViewSource::build_index() const {
  ValueIndex index;
  std::map<semantic::TableId, std::size_t> rows;
  session::Scope caller = scope();
  std::optional<Timestamp>& expiry = context_->remote().expiry;
  expiry.reset();
  for (MemberId id = 0; id < std::ssize(view_->members); ++id) {
    const semantic::Member& member = view_->members[id];
    if (!has_values(member)) continue;
    try {
      sql::Query values = values_of(id, sql::operation(sql::Op::LessEqual, {sql::call("LENGTH", {sql::slot(id)}),
                                                                            sql::literal(kMaxValueLength)}));
      values.limit = kMaxIndexedValues + 1;
      const session::Bound count = caller.bind(aggregate("COUNT", values));
      if (session::reads_remote(count)) {
        index.values.push_back(sample_values(id, session::scan_budget(*context_, count)));
        index.unindexed.push_back(id);
        index.expires = std::chrono::steady_clock::time_point::max();
        continue;
      }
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
  if (expiry) {
    index.expires =
        std::chrono::steady_clock::now() + std::chrono::microseconds(expiry->micros - Timestamp::now().micros);
  }
  index.vocabulary = std::make_shared<const reader::Vocabulary>(view_, index.values);
  if (index.unindexed.empty()) index.values.clear();
  return index;
}

std::shared_ptr<const reader::Vocabulary> ViewSource::vocabulary_for(std::string_view question) const {
  if (is_remote()) {
    ValueSets all;
    for (const MemberId dimension : index_->unindexed) all.try_emplace(dimension);
    return probed_vocabulary(question, all);
  }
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
  if (tool_.sql_only) context_->remote().keys_doubted = true;  // no run of ours will check them
  turns::Table table = table_of([&](session::Scope& caller) {
    return caller.checked_plan(*view_, [&](const semantic::PlanOptions& options) {
      return semantic::plan(*view_, analysis, options, substitutes);
    });
  });
  table.analysis = analysis;
  return table;
}

turns::Table ViewSource::table_of(const std::function<sql::QueryPtr(session::Scope&)>& plan) const {
  sql::QueryPtr query;
  const auto bind = [&] {
    session::Scope caller = scope();
    query = plan(caller);
    return caller.bind(query);
  };
  session::Bound bound = bind();
  refuse_blank_figures(*context_, bound);
  warn_of_policies(*context_, bound);
  bound.again = bind;
  const auto text = [&] {
    return sql::render(*semantic::with_full_names(query, home_.name()), sql::Dialect::Snowflake);
  };
  try {
    ResultSet result = tool_.sql_only ? ResultSet{} : context_->run(bound);
    return {.sql = text(), .result = std::move(result), .view = view_};
  } catch (const Error& error) {
    throw turns::FailedQuery(error, text());
  }
}

std::vector<std::string> ViewSource::current_texts(const session::Bound& bound) const {
  if (!session::reads_remote(bound)) return context_->remembered(bound);
  std::vector<std::string> texts;
  for (const Row& row : session::read_now(*context_, bound).rows) texts.push_back(to_text(row.front()));
  return texts;
}

std::span<const semantic::VerifiedQuery> ViewSource::verified_queries() const {
  if (tool_.hides_verified) return {};
  return view_->verified_queries;
}

const semantic::VerifiedQuery* ViewSource::verified_for(std::string_view question, const reader::Vocabulary& vocabulary,
                                                        const reader::Situation& situation) const {
  for (const semantic::VerifiedQuery& verified : verified_queries()) {
    if (!reader::same_meaning(question, verified.question, vocabulary, situation)) continue;
    context_->remote().keys_doubted = true;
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
  turns::Table table = table_of([&](session::Scope&) { return semantic::verified_sql(*view_, verified); });
  table.verified = &verified;
  return table;
}

std::vector<std::string> ViewSource::values(MemberId member, const sql::ExprPtr& where, std::int64_t limit) const {
  sql::Query query = values_of(member, where);
  query.order_by = {{sql::column("V")}};
  query.limit = limit;
  return current_texts(scope().bind(sql::share(std::move(query))));
}

turns::Table ViewSource::run_written(const sql::QueryPtr& query) const {
  turns::Table table = table_of([&](session::Scope&) { return query; });
  table.model_written = true;
  return table;
}

std::optional<Date> ViewSource::outermost_day(MemberId date, End end, std::optional<Date> enough) const {
  const session::Bound day = scope().bind(aggregate(end == End::Last ? "MAX" : "MIN", values_of(date, nullptr)));
  const auto day_in = [](const std::vector<std::string>& texts) {
    return Timestamp::parse(texts.at(0)).transform(&Timestamp::date);
  };
  if (enough && session::reads_remote(day)) {
    const std::optional<Date> known = day_in(context_->remembered(day));
    if (known && (end == End::Last ? known >= enough : known <= enough)) return known;
  }
  return day_in(current_texts(day));
}

}  // namespace glossa::analyst
