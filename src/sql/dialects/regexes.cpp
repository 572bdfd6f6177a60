// Engines disagree on what a dot, an anchor or a class matches, so each is spelt out.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "sql/dialects/formats.h"

namespace glossa::sql {
namespace {

constexpr std::string_view kWordCharacters = "0-9A-Za-z_";
constexpr auto kClasses = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"\\d", "0-9"},
    {"\\w", kWordCharacters},
    {"\\s", " \\t\\n\\f\\r"},
    {"[:digit:]", "0-9"},
    {"[:alpha:]", "A-Za-z"},
    {"[:alnum:]", "0-9A-Za-z"},
    {"[:upper:]", "A-Z"},
    {"[:lower:]", "a-z"},
    {"[:xdigit:]", "0-9A-Fa-f"},
    {"[:blank:]", " \\t"},
    {"[:space:]", " \\t-\\r"},
    {"[:punct:]", "!-/:-@\\[-`{-~"},
});

bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

class RegexSpeller {
 public:
  RegexSpeller(std::string_view pattern, std::string_view flags, const RegexRules& rules)
      : rest_(pattern), flags_(flags), rules_(rules) {}

  std::optional<std::string> spelt() && {
    if (flags_.contains('i')) out_ = "(?i)";
    open_group();
    out_ += "(?:";
    while (!rest_.empty() && portable_) atom();
    return portable_ && groups_.size() == 1 ? std::optional(out_ + ")") : std::nullopt;
  }

 private:
  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  char next() {
    portable_ = portable_ && !rest_.empty();
    const char c = rest_.empty() ? ' ' : rest_[0];
    rest_.remove_prefix(rest_.empty() ? 0 : 1);
    return c;
  }

  // The letter that the coming branch has to start with, or a dot.
  char first_letter() const {
    const bool sure = !rest_.empty() && is_alphanumeric(rest_[0]) && rest_.find_first_of("*?{") != 1;
    return sure ? static_cast<char>(std::tolower(rest_[0])) : '.';
  }

  void open_group() { groups_.emplace_back(1, first_letter()); }

  // Branches that start with different letters cannot both match.
  void branch() {
    const char letter = first_letter();
    std::string& earlier = groups_.back();
    if (rules_.longest && (letter == '.' || earlier.contains('.') || earlier.contains(letter))) portable_ = false;
    earlier += letter;
    out_ += '|';
  }

  std::string_view take_class(bool bracketed) {
    const auto* found = std::ranges::find_if(
        kClasses, [&](const auto& known) { return (bracketed || known.first[0] == '\\') && take(known.first); });
    return found == kClasses.end() ? "" : found->second;
  }

  void escape() {
    const char c = next();
    if (is_alphanumeric(c) && !std::string_view("nrtf").contains(c)) portable_ = false;
    out_ += {'\\', c};
  }

  void bracket() {
    out_ += take("^") ? "[^" : "[";
    if (take("]")) out_ += "\\]";
    while (portable_ && !take("]")) {
      if (const std::string_view members = take_class(true); !members.empty()) {
        out_ += members;
      } else if (take("[:")) {
        portable_ = false;
      } else if (const char c = next(); c == '\\') {
        escape();
      } else {
        out_ += c == '[' || c == '&' ? std::string{'\\', c} : std::string{c};
      }
    }
    out_ += ']';
  }

  void quantifier(char c) {
    out_ += c;
    if (rest_.starts_with('+') || (rules_.longest && rest_.starts_with('?'))) portable_ = false;
  }

  void atom() {
    const bool lines = flags_.contains('m');
    if (const std::string_view members = take_class(false); !members.empty()) return put("[{}]", members);
    if (take("\\D")) return put("[^0-9]");
    if (take("\\W")) return put("[^{}]", kWordCharacters);
    if (take("\\S")) return put(R"([^ \t\n\f\r])");
    if (take("\\b")) return put("(?:(?<=[{0}])(?![{0}])|(?<![{0}])(?=[{0}]))", kWordCharacters);
    // clang-format off
    switch (const char c = next()) {
      case '\\': return escape();
      case '[': return bracket();
      case '|': return branch();
      case '.': return put("{}", flags_.contains('s') ? "(?:[^\\n]|\\n)" : "[^\\n]");
      case '^': return put("{}", lines ? "(?<![^\\n])" : "\\A");
      case '$': return put("{}", lines ? "(?![^\\n])" : rules_.end_of_text);
      case '*': case '+': case '?': case '}': return quantifier(c);
      case '{':
        portable_ = !rest_.starts_with(',');
        return put("{{");
      case '(':
        out_ += take("?:") ? "(?:" : "(";
        portable_ = !rest_.starts_with('?');
        return open_group();
      case ')':
        groups_.pop_back();
        portable_ = !groups_.empty();
        [[fallthrough]];
      default: out_ += c;
    }
    // clang-format on
  }

  template <class... Parts>
  void put(fmt::format_string<Parts...> format, Parts&&... parts) {
    out_ += fmt::format(format, std::forward<Parts>(parts)...);
  }

  std::string_view rest_;
  std::string_view flags_;
  RegexRules rules_;
  std::string out_;
  std::vector<std::string> groups_;  // of each open one, the first letters of its branches
  bool portable_ = true;
};

}  // namespace

std::optional<std::string> portable_regex(std::string_view pattern, std::string_view flags, const RegexRules& rules) {
  return RegexSpeller(pattern, flags, rules).spelt();
}

}  // namespace glossa::sql
