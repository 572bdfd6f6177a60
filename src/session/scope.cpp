#include "session/scope.h"

#include <fmt/format.h>

#include <utility>

#include "base/text.h"
#include "session/computed_functions.h"
#include "session/lending.h"
#include "session/local_view.h"
#include "session/protection.h"
#include "session/remote_queries.h"
#include "session/semantic_views.h"
#include "session/stored_functions.h"
#include "session/tables.h"
#include "sql/tree.h"

namespace glossa::session {

using catalog::Kind;
using catalog::Object;

namespace {

// Why a stored definition no longer works. The cause may name what only its owner sees.
Error broken_inside(const catalog::Access& access, const Object& object, const Error& cause) {
  if (cause.kind() == ErrorKind::Limit) return cause;
  const std::string subject =
      fmt::format("{} '{}' cannot be used", info(object.kind).noun, access.snapshot().name_of(object).show());
  if (access.owns(object)) return Error(cause.kind(), subject + ": " + cause.message()).hint(cause.hint());
  return invalid(subject + ": something that it reads has changed, or its owner may no longer read it")
      .hint("its owner is told the cause");
}

void note_connection(Context& context, const Object& database) {
  const std::string name = database_source(database).connection;
  note_lender(context, database);
  if (const Object* connection = context.snapshot().find(catalog::kAccount, Kind::Connection, name)) {
    note_use(context, database.owner, *connection);
  }
}

// Which of them CYPHER will use may be known only as it runs.
void note_graphs(Context& context, const catalog::Access& access) {
  for (const Object* connection : context.snapshot().all(Kind::Connection)) {
    if (connection_type(*connection) == "NEO4J" && access.has(*connection, "USAGE")) {
      note_use(context, access.role(), *connection);
    }
  }
}

}  // namespace

Scope::Scope(Context& context) : context_(context), access_(context.access()), current_(context.caller().current) {}

Scope::Scope(Context& context, catalog::Id role, Namespace current)
    : context_(context), access_(context.snapshot(), role), current_(std::move(current)), depth_(1) {}

const sql::Circumstances& Scope::circumstances() const {
  return policy_ ? policy_->circumstances : context_.circumstances();
}

Scope Scope::inside(const Object& object, catalog::Id role) const {
  if (depth_ >= kMaxViewDepth || ++*expansions_ > kMaxViewExpansions) {
    throw Error(ErrorKind::Limit,
                fmt::format("views or functions are nested more than {} deep, or used more than {} times",
                            kMaxViewDepth, kMaxViewExpansions))
        .hint("look for one that refers to itself");
  }
  if (role == object.owner) note_lender(context_, object);
  Scope inner(context_, role, namespace_of(context_.snapshot(), object));
  inner.depth_ = depth_ + 1;
  inner.expansions_ = expansions_;
  inner.policy_ = policy_;
  return inner;
}

Bound Scope::bind(const sql::QueryPtr& query) {
  Bound bound{sql::bind(query, *this), {}};
  bound.files = std::exchange(files_, {});
  bound.key_checks = std::exchange(key_checks_, {});
  // Not where a function with effects may have run.
  if (reads_remote(bound) && context_.mode() == Context::Mode::Read) {
    bound.again = [scope = *this, query, files = bound.files]() mutable {
      scope.files_ = files;  // for the parts of `query` that came bound
      return scope.bind(query);
    };
  }
  return bound;
}

sql::QueryPtr Scope::bind_in(Scope& inner, const sql::QueryPtr& query) {
  Bound bound = inner.bind(query);
  files_.merge(bound.files);
  key_checks_.append_range(bound.key_checks);
  return bound.query;
}

sql::Relation Scope::relation(const Name& name) {
  const Name qualified = qualify(current_, Kind::Table, name);
  const auto& system_views = context_.services().registry.information_schema;
  if (qualified.parts[1] == "INFORMATION_SCHEMA" && system_views.contains(qualified.last())) {
    if (depth_ > 0) throw unsupported("INFORMATION_SCHEMA inside a view", name.span).hint("query it directly");
    const Name holder{{qualified.parts[0]}, name.span};
    const Object& database = find(access_, current_, Kind::Database, holder);
    return {.view = sql::bind(constant_rows(system_views.at(qualified.last())(context_, database)), *this)};
  }
  if (const auto local = open_local_view(context_, access_, depth_ == 0, qualified)) {
    files_.insert(local->file);
    return {.view = select_all(*local).query};
  }
  const Object* object = lookup(context_.snapshot(), Kind::Table, qualified);
  if (object == nullptr || !access_.sees(*object)) throw not_found(access_, Kind::Table, qualified);
  require(access_, *object, "SELECT", name.span);
  if (depth_ > 0) note_use(context_, access_.role(), *object);

  if (object->kind == Kind::SemanticView) return {.semantic_view = true};
  if (object->kind == Kind::Table) return Protection::apply(*this, *object, stored_relation(*object));
  Scope inner = inside(*object, object->owner);
  sql::Relation view;
  try {
    view.view = bind_in(inner, view_query(*object));
  } catch (const Error& error) {
    throw broken_inside(access_, *object, error).at(name.span);
  }
  return Protection::apply(*this, *object, std::move(view));
}

sql::Relation Scope::stored_relation(const Object& table) {
  files_.insert(is_remote(table) ? remote_mark(table) : table.file);
  if (is_remote(table)) {
    note_connection(context_, database_of(context_.snapshot(), table));
    return remote_relation(context_, table);
  }
  const auto columns = context_.services().table_columns.get(context_.snapshot().version(), table.body, [&] {
    return std::make_shared<const Columns>(table_file(table).columns);
  });
  return {.stored = engines::Embedded::stored_name(table.file), .columns = *columns};
}

Columns Scope::columns_of(const semantic::Table& table) {
  const sql::QueryPtr query = table.definition ? table.definition : select_all(table.base);
  return *bind(query).query->bound_columns;
}

std::shared_ptr<const semantic::View> Scope::load(const Object& object) {
  const auto resolve = [&] {
    Scope owner = inside(object, object.owner);
    try {
      Warnings told_at_creation;
      return std::make_shared<const semantic::View>(semantic::resolve(
          stored_definition(context_.snapshot(), object),
          [&](const semantic::Table& table) { return owner.columns_of(table); }, told_at_creation));
    } catch (const Error& error) {
      throw broken_inside(access_, object, error);
    }
  };
  if (context_.mode() != Context::Mode::Read) return resolve();
  return context_.services().semantic_views.get(context_.snapshot().version(), object.id, resolve);
}

sql::QueryPtr Scope::semantic_view(const sql::SemanticClause& clause) {
  const Object& object = find(access_, current_, Kind::SemanticView, clause.view);
  require(access_, object, "SELECT", clause.view.span);
  if (depth_ > 0) note_use(context_, access_.role(), object);
  const auto view = load(object);
  const semantic::Request request = semantic::to_request(*view, clause);
  Scope inner = inside(object, view->execute_as_caller ? access_.role() : object.owner);
  const auto planner = [&](const semantic::PlanOptions& options) { return semantic::plan(*view, request, options); };
  // Nobody sees this SQL or runs it on later data, so it may count on today's foreign keys.
  const auto always_matches = [&](semantic::RelationshipId id) { return inner.always_matches(*view, id); };
  return bind_in(inner, inner.checked_plan(*view, planner, {.always_matches = always_matches}));
}

std::shared_ptr<const sql::Routine> Scope::routine(const Name& name) {
  if (auto references = depth_ == 0 ? policy_references_routine(context_, name) : nullptr) return references;
  const bool bare = name.parts.size() == 1;
  if (!bare && context_.services().registry.functions.contains(name.show())) return nullptr;
  if (auto computed = bare ? computed_routine(context_, access_, name.last()) : nullptr) {
    if (depth_ > 0) note_graphs(context_, access_);
    return computed;
  }
  if (bare && current_.schema.empty()) return nullptr;
  if (name.show().starts_with("SNOWFLAKE.CORTEX.") || name.show().starts_with("SNOWFLAKE.LOCAL.")) {
    throw unsupported("the function " + name.show(), name.span).hint("docs/from-snowflake.md lists what Glossa has");
  }
  const Object* object = lookup(context_.snapshot(), Kind::Function, qualify(current_, Kind::Function, name));
  if (bare && (object == nullptr || !access_.sees(*object))) return nullptr;
  object = &find(access_, current_, Kind::Function, name);
  require(access_, *object, "USAGE", name.span);
  if (depth_ > 0) note_use(context_, access_.role(), *object);

  sql::Routine routine = stored_routine(*object);
  routine.name = context_.snapshot().name_of(*object).show();
  routine.inside = [this, object, place = name.span](const std::function<void(sql::Resolver&)>& work) {
    Scope inner = inside(*object, object->owner);
    try {
      work(inner);
    } catch (const Error& error) {
      throw broken_inside(access_, *object, error).at(place);
    }
    files_.merge(inner.files_);
    key_checks_.append_range(inner.key_checks_);
  };
  return sql::share(std::move(routine));
}

std::optional<Value> Scope::session_function(const sql::Expr& call) {
  const auto& functions = context_.services().registry.functions;
  const auto found = functions.find(call.function);
  if (found == functions.end()) {
    if (!call.function.starts_with("SYSTEM$")) return std::nullopt;
    std::vector<std::string> names;
    names.reserve(functions.size());
    for (const auto& [name, function] : functions) names.push_back(name);
    throw unsupported(call.function, call.span).hint(did_you_mean(call.function, names));
  }
  const Function& function = found->second;
  if (depth_ > 0 && !call.function.starts_with("CURRENT_")) {
    throw invalid(call.function + " cannot be used inside a view or function", call.span);
  }
  if (call.args.size() < function.least_arguments || call.args.size() > function.most_arguments) {
    throw invalid(fmt::format("{} takes {} to {} arguments, not {}", call.function, function.least_arguments,
                              function.most_arguments, call.args.size()),
                  call.span);
  }
  std::vector<Value> arguments;
  for (const sql::ExprPtr& argument : call.args) {
    if (argument->kind == sql::Expr::Kind::Literal) {
      arguments.push_back(argument->value);
    } else {
      Bound constant = context_.bind(sql::share(sql::Query{.items = {{argument, "ARGUMENT"}}}));
      constant.files.insert(files_.begin(), files_.end());
      constant.key_checks.append_range(key_checks_);
      arguments.push_back(context_.run(constant).rows.at(0).at(0));
    }
  }
  return function.run(context_, arguments, call);
}

}  // namespace glossa::session
