#include "sql/functions.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace glossa::sql {
namespace {

const auto& by_name() {
  static const auto index = [] {
    std::unordered_map<std::string_view, std::vector<const Function*>> forms;
    for (const Function& function : all_functions()) {
      for (const auto name : std::views::split(function.names, ' ')) forms[std::string_view(name)].push_back(&function);
    }
    return forms;
  }();
  return index;
}

}  // namespace

std::span<const Function* const> find_function(std::string_view name) {
  const auto found = by_name().find(name);
  if (found == by_name().end()) return {};
  return found->second;
}

std::vector<std::string> function_names() {
  auto names = std::ranges::to<std::vector<std::string>>(
      by_name() | std::views::transform([](const auto& entry) { return std::string(entry.first); }));
  std::ranges::sort(names);
  return names;
}

bool is_aggregate(const Expr& expr) {
  if (expr.kind != Expr::Kind::Call || expr.window) return false;
  const auto forms = find_function(expr.function);
  return !forms.empty() && forms.front()->allows("{A}");
}

}  // namespace glossa::sql
