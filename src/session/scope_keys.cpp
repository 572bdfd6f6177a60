// Declared keys are checked against the data, once for each version of it.

#include <fmt/format.h>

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

}  // namespace

std::int64_t Scope::count(const sql::QueryPtr& query) { return std::stoll(context_.remembered(bind(query)).at(0)); }

bool Scope::repeats(const semantic::View& view, const semantic::KeyRef& key) {
  const std::int64_t repeated = count(semantic::count_repeated(view, key));
  if (repeated > 0) {
    context_.warn("duplicate_key",
                  fmt::format("The key {} is not unique: the data repeats {} of its values. Rows that share a value "
                              "are counted once.",
                              show_key(view, key), repeated));
  }
  return repeated > 0;
}

sql::QueryPtr Scope::checked_plan(const semantic::View& view, const Planner& planner) {
  const semantic::Plan hopeful = planner({});
  semantic::PlanOptions options;
  for (const semantic::Plan::KeyUse& use : hopeful.keys) {
    if (count(semantic::count_repeated(view, use.key)) == 0) continue;
    if (count(semantic::count_conflicting(view, use)) > 0) {
      throw invalid(fmt::format("the key {} is not unique, and rows that share a value of it differ in {}, so any "
                                "result would count some rows twice",
                                show_key(view, use.key), show_columns(use.columns)))
          .hint("remove the repeated rows, or declare the key that the table really has");
    }
    options.repeated_keys.insert(use.key);
  }
  for (const semantic::KeyRef& key : options.repeated_keys) repeats(view, key);
  return options.repeated_keys.empty() ? hopeful.query : planner(options).query;
}

}  // namespace glossa::session
