// Declared keys are checked against the data, once for each version of it, or for remote data in each statement.

#include <fmt/format.h>

#include <span>
#include <utility>

#include "session/broken_key.h"
#include "session/clearance.h"
#include "session/remote_queries.h"
#include "session/scope.h"

namespace glossa::session {
namespace {

std::string show_columns(const std::vector<std::string>& columns) {
  std::string text;
  for (const std::string& column : columns) text += (text.empty() ? "" : ", ") + show_identifier(column);
  return text;
}

std::string show_key(const semantic::View& view, const semantic::KeyRef& key) {
  return fmt::format("{} ({})", show_identifier(view.tables[key.table].name), show_columns(key.columns));
}

Error broken_key(const semantic::View& view, const semantic::KeyRef& key, const std::string& fault) {
  return invalid(fmt::format("the key {} {}, so any result would count some rows twice", show_key(view, key), fault))
      .code(kBrokenKeyCode);
}

// Each name with its length, so that no two lists make the same text.
std::string spell_out(std::string subject, std::initializer_list<std::span<const std::string>> lists) {
  subject.reserve(128);
  for (const auto& names : lists) {
    for (const std::string& name : names) subject.append(std::to_string(name.size())).append(":").append(name);
    subject += ';';
  }
  return subject;
}

// The view with its tables' columns as they are now, if this request has found a remote column of another type.
std::optional<semantic::View> with_current_types(Scope& scope, const semantic::View& view,
                                                 const RemoteFindings& findings) {
  if (!findings.retyped) return std::nullopt;
  semantic::View current = view;
  for (semantic::Table& table : current.tables) table.columns = scope.columns_of(table);
  return current;
}

}  // namespace

std::int64_t Scope::count(const sql::QueryPtr& query) {
  std::vector<sql::QueryPtr> earlier = std::exchange(key_checks_, {});
  const Bound bound = bind(query);
  key_checks_ = std::move(earlier);
  if (!reads_remote(bound)) return std::stoll(context_.remembered(bound).at(0));
  const std::int64_t found =
      context_.remote().keys_doubted ? std::stoll(to_text(read_now(context_, bound).rows.at(0).at(0))) : 0;
  if (found == 0) key_checks_.push_back(bound.query);
  return found;
}

std::int64_t Scope::count(const std::string& subject, const std::function<sql::QueryPtr()>& query) {
  if (context_.mode() != Context::Mode::Read) return count(query());
  return *context_.services().key_counts.get(context_.snapshot().version(), subject,
                                             [&] { return std::make_shared<const std::int64_t>(count(query())); });
}

const std::vector<std::string>& Scope::stored_as(const semantic::Table& table) {
  if (const auto known = stored_names_.find(table.base.parts); known != stored_names_.end()) return known->second;
  sql::Relation found = table.definition ? sql::Relation() : relation(table.base);
  Name stored = found.stored_columns.empty() ? std::move(found.stored) : Name();
  return stored_names_[table.base.parts] = std::move(stored.parts);
}

bool Scope::is_enforced(const semantic::View& view, const semantic::KeyRef& key) {
  const semantic::Table& table = view.tables[key.table];
  if (table.definition || !key.range_end.empty() || relation(table.base).stored_columns.empty()) return false;
  return engine_enforces(context_, find(access_, current_, catalog::Kind::Table, table.base), key.columns);
}

std::int64_t Scope::count_repeated(const semantic::View& view, const semantic::KeyRef& key) {
  const auto query = [&] { return semantic::count_repeated(view, key); };
  const std::vector<std::string>& stored = stored_as(view.tables[key.table]);
  if (stored.empty()) return is_enforced(view, key) ? 0 : count(query());
  return count(spell_out("repeated", {stored, key.columns, {&key.range_end, 1}}), query);
}

bool Scope::always_matches(const semantic::View& view, semantic::RelationshipId id) {
  const semantic::Relationship& relationship = view.relationships[id];
  const std::vector<std::string>& from = stored_as(view.tables[relationship.from]);
  const std::vector<std::string>& to = stored_as(view.tables[relationship.to]);
  if (from.empty() || to.empty()) return false;
  std::vector<std::string> columns;
  for (const auto& pair : relationship.columns) columns.insert(columns.end(), {pair.from, pair.to});
  return count(spell_out("unmatched", {from, to, columns}), [&] { return semantic::count_unmatched(view, id); }) == 0;
}

bool Scope::repeats(const semantic::View& view, const semantic::KeyRef& key) {
  const std::int64_t repeated = count_repeated(view, key);
  if (repeated > 0) {
    context_.warn("duplicate_key",
                  fmt::format("The key {} is not unique: the data repeats {} of its values. Rows that share a value "
                              "are counted once.",
                              show_key(view, key), repeated));
  }
  return repeated > 0;
}

sql::QueryPtr Scope::checked_plan(const semantic::View& view, const Planner& planner, semantic::PlanOptions options) {
  if (context_.mode() != Context::Mode::Read) context_.remote().keys_doubted = true;  // there is no second attempt
  const std::optional<semantic::View> retyped = with_current_types(*this, view, context_.remote());
  std::vector<sql::QueryPtr> checks;  // held apart, so that no bind() on the way takes them
  std::set<semantic::KeyRef> asked;
  std::set<semantic::KeyRef> repeated;
  options.repeats = [&](const semantic::KeyRef& key) {
    if (asked.insert(key).second && count_repeated(view, key) > 0) repeated.insert(key);
    checks.append_range(std::exchange(key_checks_, {}));
    return repeated.contains(key);
  };
  const semantic::Plan plan = planner(options);
  refuse_masked_keys(context_, *this, view, plan);
  for (const semantic::Plan::KeyUse& use : plan.keys) {
    const sql::QueryPtr confused = semantic::count_confused(retyped ? *retyped : view, use.key);
    if (confused && count(confused) > 0) {
      throw broken_key(view, use.key, "is text, and some of its values are the same number or date, like '1' and '01'")
          .hint("give the columns of the relationship one type");
    }
    if (!repeated.contains(use.key) || count(semantic::count_conflicting(view, use)) == 0) continue;
    if (!use.key.range_end.empty()) {
      throw broken_key(view, use.key, "starts ranges that overlap").hint("end each range where the next one starts");
    }
    throw broken_key(view, use.key,
                     "is not unique, and rows that share a value of it differ in " + show_columns(use.columns))
        .hint("remove the repeated rows, or declare the key that the table really has");
  }
  for (const semantic::KeyRef& key : repeated) repeats(view, key);
  key_checks_.append_range(checks);
  return plan.query;
}

}  // namespace glossa::session
