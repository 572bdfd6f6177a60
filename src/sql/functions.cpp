#include "sql/functions.h"

#include <algorithm>
#include <array>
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

std::string_view spoken(char letter) {
  constexpr auto kWords = std::to_array<std::pair<std::string_view, std::string_view>>({{"as", "value"},
                                                                                        {"b", "condition"},
                                                                                        {"iI", "integer"},
                                                                                        {"nNE", "number"},
                                                                                        {"tT", "text"},
                                                                                        {"dDM", "date"},
                                                                                        {"H", "time"},
                                                                                        {"vV", "variant"},
                                                                                        {"Y", "binary"},
                                                                                        {"*", "*"},
                                                                                        {"C", "integer constant"},
                                                                                        {"0", "0"},
                                                                                        {"1", "1"},
                                                                                        {"F", "text constant"},
                                                                                        {"UKW", "unit"}});
  return std::ranges::find_if(kWords, [&](const auto& word) { return word.first.contains(letter); })->second;
}

std::string signature(std::string_view name, const Function& function) {
  std::string list;
  std::string closers;
  bool optional = false;
  for (const char letter : function.parameters) {
    if (letter == '?') {
      optional = true;
    } else if (letter == ')') {
      list += ", ...";
    } else if (letter != '(') {
      list += std::string(!optional      ? ""
                          : list.empty() ? "["
                                         : " [") +
              (list.empty() ? "" : ", ") + std::string(spoken(letter));
      closers += optional ? "]" : "";
    }
  }
  return std::string(name) + "(" + list + closers + ")";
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
  std::erase(names, "/");
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> signatures(std::string_view name) {
  std::vector<std::string> forms;
  for (const Function* function : find_function(name)) {
    std::string form = signature(name, *function);
    if (!std::ranges::contains(forms, form)) forms.push_back(std::move(form));
  }
  return forms;
}

bool is_aggregate(const Expr& expr) {
  if (expr.kind != Expr::Kind::Call || expr.window) return false;
  const auto forms = find_function(expr.function);
  return !forms.empty() && forms.front()->allows("{A}");
}

}  // namespace glossa::sql
