#include "session/protection.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "base/uuid.h"
#include "session/remote_queries.h"
#include "session/sign_in.h"
#include "session/stored_functions.h"
#include "session/tables.h"
#include "sql/exposure.h"
#include "sql/render.h"
#include "sql/routine.h"
#include "sql/tree.h"

namespace glossa::session {
namespace {

using catalog::Kind;
using catalog::Object;
using sql::Expr;
using sql::ExprPtr;
using sql::Op;

sql::Routine policy_routine(const Columns& parameters, ExprPtr body, Type result) {
  sql::Routine routine{.name = "the policy", .result = result};
  for (const Column& parameter : parameters) routine.parameters.push_back({parameter.name, parameter.type});
  routine.body = sql::share(sql::Query{.items = {{std::move(body)}}});
  return routine;
}

// The binder wraps the body of a function that holds a subquery in a call without a name.
bool only_wraps(const Expr& expr) {
  return expr.kind == Expr::Kind::Call && expr.function.empty() && expr.args[0]->kind != Expr::Kind::Literal;
}

// A cast that changes no value that fits it.
bool only_widens(const Expr& expr) {
  if (expr.kind != Expr::Kind::Cast || expr.or_null) return false;
  const Type from = expr.args[0]->type;
  return from == expr.type ||
         (from.kind == Type::Kind::Decimal && expr.type.kind == from.kind && expr.type.scale == from.scale);
}

// Of text constants, as CURRENT_ROLE() IN ('A', 'B') is once it is bound.
std::optional<bool> compare_texts(const Expr& test) {
  const auto is_text = [](const ExprPtr& arg) { return std::holds_alternative<std::string>(arg->value); };
  const bool compares = test.op == Op::Equal || test.op == Op::NotEqual || test.op == Op::In;
  if (test.kind != Expr::Kind::Operator || !compares || !std::ranges::all_of(test.args, is_text)) return std::nullopt;
  const bool found = std::ranges::contains(test.args | std::views::drop(1), test.args[0]->value, &Expr::value);
  return found != (test.op == Op::NotEqual);
}

}  // namespace

Protection::Protection(Scope& reader, const Object& object, sql::Relation plain)
    : reader_(reader),
      context_(reader.context_),
      object_(object),
      plain_(std::move(plain)),
      columns_(plain_.view ? *plain_.view->bound_columns : plain_.columns),
      references_(references_on(context_.snapshot(), object)) {
  if (!reader.policy_) return;
  std::erase_if(references_,
                [&](const PolicyReference& one) { return reader.policy_->policies.contains(one.policy->id); });
}

sql::Relation Protection::apply(Scope& reader, const Object& object, sql::Relation plain) {
  PolicyFindings& findings = reader.context_.policies();
  if (reader.policy_ && object.kind == Kind::Table) plain = carried(reader, object, std::move(plain));
  if (!reader.policy_) findings.marks[object.id].clear();
  if (reader.context_.snapshot().children(object.id).empty()) return plain;

  Protection protection(reader, object, plain);
  Restriction restriction = protection.restrict();
  if (!restriction.query) return plain;
  const std::set<std::string>& files = protection.files_;
  reader.files_.insert_range(files);
  const sql::QueryPtr query = restriction.query;
  if (reader.policy_) return {.view = query};

  std::string effect = query->where ? sql::render(*query->where, sql::Dialect::DuckDb) : "";
  for (const Restriction::Mask& mask : restriction.masks) {
    effect += fmt::format(";{} {}", mask.column, sql::render(*query->items[mask.column].expr, sql::Dialect::DuckDb));
  }
  for (const auto& [file, checksum] : findings.checksums) {
    if (files.contains(file)) effect += ";" + checksum;
  }
  findings.unsettled |= effect.contains(sql::kCallback);
  findings.marks[object.id] = digest(effect);  // callers choose part of the text, and must find no collision
  findings.restrictions[query.get()] = std::move(restriction);
  return {.view = query};
}

// A query runs in one engine, and remote rows change unseen. As constants, a mapping table goes wherever the protected
// table is, and whatever is cached under the query's text is cached under today's entitlements.
sql::Relation Protection::carried(Scope& reader, const Object& table, sql::Relation plain) {
  if (!is_remote(table) && !reader.policy_->remote) return plain;
  Context& context = reader.context_;
  const std::string file = is_remote(table) ? remote_mark(table) : table.file;
  if (!context.policies().carried.contains(table.id)) {
    sql::Query all = Protection(reader, table, plain).select({}, nullptr);
    all.limit = kMaxCarriedRows + 1;
    ResultSet rows = context.run({sql::share(std::move(all)), {file}});
    std::ranges::sort(rows.rows, [](const Row& a, const Row& b) {
      return std::ranges::lexicographical_compare(a, b, {}, to_text, to_text);
    });
    rows.columns = plain.columns;
    const bool fits = std::ssize(rows.rows) <= kMaxCarriedRows;
    context.policies().carried[table.id] = fits ? sql::bind(constant_rows(rows), reader) : nullptr;
    if (!fits && is_remote(table)) context.policies().checksums[file] = Protection(reader, table, plain).checksum();
  }
  const sql::QueryPtr constants = context.policies().carried.at(table.id);
  context.policies().unsettled |= !constants;
  if (!constants) return plain;
  reader.files_.erase(file);
  return {.view = constants};
}

// The engines share no hash that can be summed, so this sums digits of each row's MD5.
std::string Protection::checksum() {
  constexpr int kDigits = 12;
  std::string row = "''";
  for (const Column& column : columns_) {
    row += fmt::format(", COALESCE(MD5({}::VARCHAR), '-')", quote_identifier(column.name));
  }
  std::string sums = "COUNT(*)";
  for (int digit = 1; digit <= kDigits; ++digit) sums += fmt::format(", SUM(ASCII(SUBSTR(h, {}, 1)))", digit);
  const Source text("checksum", fmt::format("SELECT {} FROM (SELECT MD5(CONCAT({})) AS h FROM protected LIMIT {})",
                                            sums, row, sql::kFence));
  try {
    const ResultSet result = context_.run({sql::bind(sql::parse_query(text), *this), {remote_mark(object_)}});
    std::string all;
    for (const Value& sum : result.rows.at(0)) all += to_text(sum) + " ";
    return all;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unsupported) throw;
    return new_uuid();  // a column that the engine cannot give as text: nothing that is kept is shown again
  }
}

ExprPtr Protection::call(const PolicyReference& reference) const {
  const std::string number = std::to_string(&reference - references_.data());
  Expr call{.kind = Expr::Kind::Call, .function = number};
  for (const std::string& column : reference.columns) call.args.push_back(sql::column(column));
  return sql::share(std::move(call));
}

// Each policy is a function, named by its place among the references.
std::shared_ptr<const sql::Routine> Protection::routine(const Name& name) {
  const PolicyReference& reference = references_.at(std::stoul(name.last()));
  const Object& stored = *reference.policy;
  Policy policy = read_policy(stored);
  for (auto [parameter, column] : std::views::zip(policy.parameters, reference.columns)) {
    parameter.type = std::ranges::find(columns_, column, &Column::name)->type;
  }
  const Type result = reference.masks() ? policy.parameters.front().type : Type{Type::Kind::Boolean};
  sql::Routine routine = policy_routine(policy.parameters, sql::parse_expression({stored.name, policy.body}), result);

  PolicySetting setting = reader_.policy_ ? *reader_.policy_ : PolicySetting{context_.circumstances()};
  std::optional<Timestamp>& now = context_.policies().now;
  if (!now) now = Timestamp::now().in_zone(account_settings(context_.snapshot()).time_zone);
  setting.circumstances.now = now.value_or(Timestamp());
  const Namespace home = namespace_of(context_.snapshot(), object_);
  setting.circumstances.database = home.database;
  setting.circumstances.schema = home.schema;
  setting.policies.insert(stored.id);
  setting.remote |= reads_remote({.files = reader_.files_});
  routine.inside = [this, &stored, inside = sql::share(std::move(setting))](const auto& work) {
    Scope owner = reader_.inside(stored, stored.owner);
    owner.policy_ = inside;
    try {
      work(owner);
    } catch (const Error& error) {
      throw broken(stored, error);
    }
    files_.merge(owner.files_);
    reader_.key_checks_.append_range(owner.key_checks_);
  };
  return sql::share(std::move(routine));
}

// The cause may name what only the policy's owner sees.
Error Protection::broken(const Object& policy, const Error& cause) const {
  if (cause.kind() == ErrorKind::Limit) return cause;
  const catalog::Access& access = context_.access();
  const std::string subject = access.sees(object_) ? context_.snapshot().name_of(object_).show() : "the data";
  if (!access.owns(policy)) {
    return invalid(subject + " cannot be read: a policy on it cannot be evaluated")
        .hint("the policy's owner is told the cause");
  }
  return invalid(fmt::format("{} cannot be read: the policy {} cannot be evaluated: {}", subject,
                             context_.snapshot().name_of(policy).show(), cause.message()))
      .hint(cause.hint());
}

sql::Query Protection::select(std::vector<sql::SelectItem> more, ExprPtr where) {
  more.insert(more.begin(), {sql::star()});
  sql::Query query{.items = std::move(more), .from = sql::named_table({{"PROTECTED"}}), .where = std::move(where)};
  return *sql::bind(sql::share(std::move(query)), *this);
}

Restriction Protection::restrict() {
  require_fit(context_, object_, columns_);
  std::vector<sql::SelectItem> masks;
  ExprPtr condition;
  for (const PolicyReference& reference : references_) {
    if (reference.masks()) masks.push_back({call(reference), "MASK"});
    if (!reference.masks()) condition = call(reference);
  }
  sql::Query query = select(std::move(masks), condition);
  Restriction restriction{.relation = object_.id, .filters = query.where && verdict(query.where) != true};
  if (restriction.filters) query.limit = sql::kFence;
  if (!restriction.filters) query.where = nullptr;
  // A view's own expressions may be computed for rows and values that its policy then hides.
  bool may_quote = object_.kind == Kind::View || (query.where && sql::may_quote_values(*query.where));

  std::size_t next = columns_.size();
  for (const PolicyReference& reference : references_ | std::views::filter(&PolicyReference::masks)) {
    const std::size_t column = std::ranges::find(columns_, reference.columns[0], &Column::name) - columns_.begin();
    const ExprPtr mask = query.items[next++].expr;
    const ExprPtr taken = branch_taken(mask);
    if (sql::same(*taken, *query.items[column].expr)) continue;
    query.items[column].expr = mask;
    restriction.masks.push_back({column, reference.policy->id, reference.columns.size() > 1, sql::is_closed(*taken)});
    may_quote = may_quote || sql::may_quote_values(*mask);
  }
  if (!restriction.filters && restriction.masks.empty()) return restriction;
  context_.policies().discreet |= may_quote;
  query.items.resize(columns_.size());
  query.bound_columns = columns_;
  restriction.query = sql::share(std::move(query));
  return restriction;
}

std::optional<bool> Protection::verdict(const ExprPtr& condition) {
  const Expr& test = *condition;
  if (test.kind == Expr::Kind::Literal) return test.value == Value(true);
  if (const std::optional<bool> compared = compare_texts(test)) return compared;
  if (const ExprPtr taken = branch_taken(condition); taken != condition) return verdict(taken);
  if (test.kind != Expr::Kind::Operator || (test.op != Op::And && test.op != Op::Or)) return ask_engine(condition);
  const bool decisive = test.op == Op::Or;
  bool all_known = true;
  for (const ExprPtr& operand : test.args) {
    const std::optional<bool> known = verdict(operand);
    if (known == decisive) return decisive;
    all_known = all_known && known;
  }
  return all_known ? std::optional(!decisive) : std::nullopt;
}

std::optional<bool> Protection::ask_engine(const ExprPtr& condition) {
  if (!sql::is_closed(*condition)) return std::nullopt;
  const std::string text = sql::render(*condition, sql::Dialect::DuckDb);
  PolicyFindings& findings = context_.policies();
  if (findings.unsettled || text.contains(sql::kCallback) || text.contains("random(")) return std::nullopt;
  if (const auto known = findings.verdicts.find(text); known != findings.verdicts.end()) return known->second;
  try {
    const Bound question{sql::bind(sql::share(sql::Query{.items = {{condition, "VERDICT"}}}), *this), files_};
    return findings.verdicts[text] = context_.remembered(question).at(0) == to_text(true);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Limit) throw;
    return findings.verdicts[text] = std::nullopt;  // it stays in the query, and fails there if it must
  }
}

ExprPtr Protection::branch_taken(const ExprPtr& mask) {
  if (only_wraps(*mask) || only_widens(*mask)) return branch_taken(mask->args[0]);
  if (mask->kind != Expr::Kind::Case && (mask->kind != Expr::Kind::Call || mask->function != "IFF")) return mask;
  const std::vector<ExprPtr>& parts = mask->args;
  for (std::size_t i = 0; i + 1 < parts.size(); i += 2) {
    const std::optional<bool> holds = verdict(parts[i]);
    if (!holds) return mask;
    if (*holds) return branch_taken(parts[i + 1]);
  }
  return parts.size() % 2 == 1 ? branch_taken(parts.back()) : sql::literal({});
}

std::optional<ChangeableRows> Protection::changeable(Context& context, const Object& table) {
  if (is_remote(table) || context.snapshot().children(table.id).empty()) return std::nullopt;
  Scope caller(context);
  Protection protection(caller, table, caller.stored_relation(table));
  const Restriction restriction = protection.restrict();
  if (!restriction.query) return std::nullopt;

  // Every binding here calls the table by one name, so parts of them can be put together.
  sql::Query visible = protection.select({{sql::star()}}, nullptr);
  for (const Restriction::Mask& mask : restriction.masks) {
    visible.items[mask.column].expr = restriction.query->items[mask.column].expr;
  }
  visible.where = restriction.query->where;
  visible.limit = restriction.query->limit;
  ChangeableRows rows;
  protection.files_.insert(table.file);
  rows.visible = {sql::share(std::move(visible)), protection.files_};
  if (!restriction.filters) return rows;
  const ExprPtr hidden = sql::call("IFF", {restriction.query->where, sql::literal(false), sql::literal(true)});
  rows.hidden = {sql::share(protection.select({}, hidden)), protection.files_};
  return rows;
}

void Protection::assess(Context& context, const Object& object) {
  Scope owner(context, object.owner, namespace_of(context.snapshot(), object));
  if (object.kind == Kind::View) {
    const Bound inside = owner.bind(view_query(object));
    owner.files_ = inside.files;
    apply(owner, object, {.view = inside.query});
    return;
  }
  apply(owner, object, owner.stored_relation(object));
}

void check_policy_body(Scope& owner, const Columns& parameters, const ExprPtr& body, Type result) {
  sql::Routine routine = policy_routine(parameters, body, result);
  routine.inside = [&](const auto& work) { work(owner); };
  Expr call{.kind = Expr::Kind::Call, .function = "NEW POLICY"};
  for (const Column& parameter : parameters) call.args.push_back(sql::cast(sql::literal({}), parameter.type));
  bind_call(std::move(routine), {.items = {{sql::share(std::move(call)), "RESULT"}}});
}

Error discreet_error(Context& context, const Error& error) {
  if (error.kind() != ErrorKind::Failed || error.code() == engines::kUnreachable || !context.policies().discreet) {
    return error;
  }
  return Error(ErrorKind::Failed, "the query failed, and the cause is withheld: it could quote what a policy hides")
      .hint("look for a cast or a division that some value fails, or run it with a role that sees all the data");
}

}  // namespace glossa::session
