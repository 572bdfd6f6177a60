// Engines disagree on what a dot, an anchor or a class matches, so each is spelt out.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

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
    const bool anchored = rest_.starts_with('^') && !rest_.contains('|') && !flags_.contains('m');
    out_ = flags_.contains('i') ? "(?i)(?:" : "(?:";
    open_group();
    while (!rest_.empty() && portable_) atom();
    if (!portable_ || groups_.size() != 1) return std::nullopt;
    if (rules_.replaces_all && !anchored && groups_[0].may_be_empty()) return std::nullopt;
    return out_ + ")";
  }

 private:
  struct Group {
    std::string first_letters;  // of its branches
    bool has_empty_branch = false;
    int required = 0;  // parts of this branch that match at least one character
    bool last_is_required = false;

    bool may_be_empty() const { return has_empty_branch || required == 0; }
  };

  void add(std::string_view part, bool required = true) {
    out_ += part;
    groups_.back().required += required ? 1 : 0;
    groups_.back().last_is_required = required;
  }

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

  void open_group() { groups_.push_back({.first_letters = {first_letter()}}); }

  void close_group() {
    portable_ = groups_.size() > 1;
    if (!portable_) return;
    const bool required = !groups_.back().may_be_empty();
    groups_.pop_back();
    add(")", required);
  }

  // Branches that start with different letters cannot both match.
  void branch() {
    const char letter = first_letter();
    const std::string earlier = groups_.back().first_letters;
    if (rules_.longest && (letter == '.' || earlier.contains('.') || earlier.contains(letter))) portable_ = false;
    groups_.back() = {.first_letters = earlier + letter, .has_empty_branch = groups_.back().may_be_empty()};
    out_ += '|';
  }

  std::string_view take_class(bool bracketed) {
    const auto* found = std::ranges::find_if(
        kClasses, [&](const auto& known) { return (bracketed || known.first[0] == '\\') && take(known.first); });
    return found == kClasses.end() ? "" : found->second;
  }

  std::string escaped() {
    const char c = next();
    if (is_alphanumeric(c) && !std::string_view("nrtf").contains(c)) portable_ = false;
    return {'\\', c};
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
        out_ += escaped();
      } else {
        out_ += c == '[' || c == '&' ? std::string{'\\', c} : std::string{c};
      }
    }
    add("]");
  }

  void quantifier(char c) {
    Group& group = groups_.back();
    const bool optional = c == '*' || c == '?' || (c == '{' && rest_.starts_with('0'));
    if (optional && std::exchange(group.last_is_required, false)) --group.required;
    if (c == '{' && rest_.starts_with(',')) portable_ = false;
    out_ += c;
    while (c == '{' && portable_ && !out_.ends_with('}')) out_ += next();
    if (rest_.starts_with('+') || (rules_.longest && rest_.starts_with('?'))) portable_ = false;
    if (take("?")) out_ += '?';
  }

  void atom() {
    const bool lines = flags_.contains('m');
    if (const std::string_view members = take_class(false); !members.empty()) return add(fmt::format("[{}]", members));
    if (take("\\D")) return add("[^0-9]");
    if (take("\\W")) return add(fmt::format("[^{}]", kWordCharacters));
    if (take("\\S")) return add(R"([^ \t\n\f\r])");
    if (take("\\b")) return add(fmt::format("(?:(?<=[{0}])(?![{0}])|(?<![{0}])(?=[{0}]))", kWordCharacters), false);
    // clang-format off
    switch (const char c = next()) {
      case '\\': return add(escaped());
      case '[': return bracket();
      case '|': return branch();
      case '.': return add(flags_.contains('s') ? "(?:[^\\n]|\\n)" : "[^\\n]");
      case '^': return add(lines ? "(?<![^\\n])" : "\\A", false);
      case '$': return add(lines ? "(?![^\\n])" : rules_.end_of_text, false);
      case '*': case '+': case '?': case '{': return quantifier(c);
      case '(':
        out_ += take("?:") ? "(?:" : "(";
        portable_ = !rest_.starts_with('?');
        return open_group();
      case ')': return close_group();
      // The later bytes of a character belong to its first.
      default: return (c & 0xC0) == 0x80 ? out_.push_back(c) : add({&c, 1});
    }
    // clang-format on
  }

  std::string_view rest_;
  std::string_view flags_;
  RegexRules rules_;
  std::string out_;
  std::vector<Group> groups_;  // those that are open
  bool portable_ = true;
};

}  // namespace

std::optional<std::string> portable_regex(std::string_view pattern, std::string_view flags, const RegexRules& rules) {
  return RegexSpeller(pattern, flags, rules).spelt();
}

}  // namespace glossa::sql
