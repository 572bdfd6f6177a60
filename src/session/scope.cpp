#include "session/scope.h"

#include <fmt/format.h>

#include <utility>

#include "base/text.h"
#include "session/semantic_views.h"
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

}  // namespace

Scope::Scope(Context& context) : context_(context), access_(context.access()), current_(context.caller().current) {}

Scope::Scope(Context& context, catalog::Id role, Namespace current)
    : context_(context), access_(context.snapshot(), role), current_(std::move(current)), depth_(1) {}

Scope Scope::inside(const Object& object, catalog::Id role) const {
  if (depth_ >= kMaxViewDepth || ++*expansions_ > kMaxViewExpansions) {
    throw Error(ErrorKind::Limit, fmt::format("views are nested more than {} deep, or used more than {} times",
                                              kMaxViewDepth, kMaxViewExpansions))
        .hint("look for a view that refers to itself");
  }
  Scope inner(context_, role, namespace_of(context_.snapshot(), object));
  inner.depth_ = depth_ + 1;
  inner.expansions_ = expansions_;
  return inner;
}

Bound Scope::bind(const sql::QueryPtr& query) {
  Bound bound{sql::bind(query, *this), {}};
  bound.files = std::exchange(files_, {});
  return bound;
}

sql::QueryPtr Scope::bind_in(Scope& inner, const sql::QueryPtr& query) {
  Bound bound = inner.bind(query);
  files_.merge(bound.files);
  return bound.query;
}

sql::Relation Scope::relation(const Name& name) {
  const Name qualified = qualify(current_, Kind::Table, name);
  const Object* object = lookup(context_.snapshot(), Kind::Table, qualified);
  if (object == nullptr || !access_.sees(*object)) throw not_found(access_, Kind::Table, qualified);
  require(access_, *object, "SELECT", name.span);

  if (object->kind == Kind::SemanticView) return {.semantic_view = true};
  if (object->kind == Kind::Table) {
    files_.insert(object->file);
    const auto columns = context_.services().table_columns.get(context_.snapshot().version(), object->body, [&] {
      return std::make_shared<const Columns>(table_file(*object).columns);
    });
    return {.stored = engines::Embedded::stored_name(object->file), .columns = *columns};
  }
  Scope inner = inside(*object, object->owner);
  try {
    return {.view = bind_in(inner, view_query(*object))};
  } catch (const Error& error) {
    throw broken_inside(access_, *object, error).at(name.span);
  }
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
  const auto view = load(object);
  const semantic::Request request = semantic::to_request(*view, clause);
  Scope inner = inside(object, view->execute_as_caller ? access_.role() : object.owner);
  const auto planner = [&](const semantic::PlanOptions& options) { return semantic::plan(*view, request, options); };
  // Nobody sees this SQL or runs it on later data, so it may count on today's foreign keys.
  const auto always_matches = [&](semantic::RelationshipId id) { return inner.always_matches(*view, id); };
  return bind_in(inner, inner.checked_plan(*view, planner, {.always_matches = always_matches}));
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
  if (depth_ > 0) throw invalid(call.function + " cannot be used inside a view", call.span);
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
      arguments.push_back(context_.run(constant).rows.at(0).at(0));
    }
  }
  return function.run(context_, arguments, call);
}

}  // namespace glossa::session
