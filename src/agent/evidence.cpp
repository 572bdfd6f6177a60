#include "agent/evidence.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/json.h"
#include "base/text.h"
#include "reader/english.h"
#include "reader/tokens.h"

namespace glossa::agent {
namespace {

using reader::Token;
using reader::Tokens;

constexpr double kMostRounding = 0.05;  // of the figure: 1.4 million is not "1 million"

// Spelt out, and as signs between spaces. A bare hyphen, star or slash is punctuation.
constexpr auto kOperators = std::to_array<std::pair<std::string_view, char>>({{" divided by ", '/'},
                                                                              {" multiplied by ", '*'},
                                                                              {" minus ", '-'},
                                                                              {" plus ", '+'},
                                                                              {" / ", '/'},
                                                                              {" ÷ ", '/'},
                                                                              {" * ", '*'},
                                                                              {" × ", '*'},
                                                                              {" - ", '-'},
                                                                              {" − ", '-'},
                                                                              {" + ", '+'}});

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool in_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// The T of a timestamp would glue the day to the hour.
Tokens tokens_of(std::string text) {
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] == 'T' && is_digit(text[at - 1]) && is_digit(text[at + 1])) text[at] = ' ';
  }
  return reader::tokenize(text);
}

// The number that English gives a word in that category, or 0.
double value_as(const Tokens& tokens, std::size_t at, std::string_view category) {
  if (at >= tokens.size()) return 0;
  for (const reader::English::Sense& sense : reader::English::get().senses(tokens[at].text)) {
    if (sense.category == category) return std::stod(std::string(sense.sense));
  }
  return 0;
}

std::string neighbour(const Tokens& tokens, std::size_t at) {
  return at < tokens.size() && tokens[at].kind != Token::Kind::Mark ? tokens[at].stem : "";
}

std::string name_before(std::string_view text, std::size_t at) {
  while (at > 0 && std::string_view(" )`\"'").contains(text[at - 1])) --at;
  std::size_t begin = at;
  while (begin > 0 && in_name(text[begin - 1])) --begin;
  return std::string(text.substr(begin, at - begin));
}

std::string name_after(std::string_view text, std::size_t at) {
  while (at < text.size() && std::string_view(" (`\"'").contains(text[at])) ++at;
  std::size_t end = at;
  while (end < text.size() && (in_name(text[end]) || (text[end] == '*' && end == at))) ++end;
  return std::string(text.substr(at, end - at));
}

// Each operator with the names beside it, and each function with its first argument: "gross - discount", "sum(gross".
// In a source, an operator needs no spaces.
std::vector<std::string> formula_parts(const std::string& original, bool source) {
  const std::string text = lower(original);
  std::vector<std::string> parts;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = std::string_view(text).substr(at);
    const auto spaced = std::ranges::find_if(kOperators, [&](const auto& row) { return rest.starts_with(row.first); });
    const bool is_call = text[at] == '(' && at > 0 && in_name(text[at - 1]) && !rest.starts_with("(s)");
    if (spaced == kOperators.end() && !is_call && !std::string_view("+-*/").contains(text[at])) continue;
    const std::string left = name_before(text, at);
    const std::string right = name_after(text, at + (spaced != kOperators.end() ? spaced->first.size() : 1));
    if (left.empty() || right.empty() ||
        (is_digit(right[0]) && !is_call && spaced != kOperators.end() && spaced->second == '-'))
      continue;
    if (is_call) {
      parts.push_back(left + "(" + right);
    } else if (spaced != kOperators.end()) {
      parts.push_back(left + " " + spaced->second + " " + right);
    } else if (right[0] != '*' &&
               (source || (left + right).contains('_') || (text[at - 1] == ')' && text[at] != '*'))) {
      parts.push_back(left + " " + text[at] + " " + right);
    }
  }
  return parts;
}

// "1." or "2)" at the start of a line.
bool numbers_a_list(const std::string& prose, const Token& token) {
  const std::size_t line = token.begin == 0 ? 0 : prose.rfind('\n', token.begin - 1) + 1;
  const std::string_view rest = std::string_view(prose).substr(token.end);
  return token.text.size() <= 2 && trim(std::string_view(prose).substr(line, token.begin - line)).empty() &&
         (rest.starts_with(". ") || rest.starts_with(") "));
}

bool names_period(const std::string& word) {
  const reader::English& english = reader::English::get();
  return english.can_be(word, "Quarter") || english.can_be(word, "Half");
}

void for_each_text(const Json& json, const std::function<void(const Json&)>& visit) {
  if (!json.is_structured()) return visit(json);
  if (json.is_array()) visit(json.size());
  for (const Json& child : json) for_each_text(child, visit);
}

}  // namespace

void Evidence::add_text(const std::string& text, bool free) {
  const Tokens tokens = tokens_of(text);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    const double number = token.kind == Token::Kind::Word ? value_as(tokens, at, "Number") : std::abs(token.number);
    if (token.kind == Token::Kind::Date) {
      const Date day{static_cast<std::int32_t>(token.number)};
      days_.insert(day);
      years_.insert(day.parts().year);
    } else if (token.kind == Token::Kind::Mark || (token.kind == Token::Kind::Word && number == 0)) {
      if (std::ranges::any_of(token.text, is_digit)) words_.insert(token.text);
    } else if (free) {
      figures_.insert({number, number * std::max(1.0, value_as(tokens, at + 1, "Scale"))});
    } else {
      quotes_.push_back({number, neighbour(tokens, at - 1), neighbour(tokens, at + 1)});
      if (token.year) years_.insert(number);
    }
  }
  formulas_.insert_range(formula_parts(text, true));
}

void Evidence::add_rows(const ResultSet& result) {
  figures_.insert(static_cast<double>(result.rows.size()));
  for (const Row& row : result.rows) {
    for (const Value& cell : row) {
      if (const auto number = as_number(cell)) {
        figures_.insert(std::abs(*number));
      } else {
        add_result(to_text(cell));
      }
    }
  }
}

void Evidence::add_result(const std::string& content, const std::string& arguments) {
  if (!arguments.empty()) {
    Evidence echo;
    echo.add_result(arguments);
    std::erase_if(echo.figures_, [&](double number) { return figures_.contains(number) || number < 10; });
    add_result(content);
    for (const double number : echo.figures_) figures_.erase(number);
    return;
  }
  const Json json = content.starts_with('{') || content.starts_with('[') ? parse_json(content) : Json();
  if (!json.is_structured()) return add_text(content, true);
  for_each_text(json, [&](const Json& value) {
    if (value.is_number()) figures_.insert(std::abs(value.get<double>()));
    if (value.is_string()) add_text(value.get<std::string>(), true);
  });
}

void Evidence::add_quotable(const std::string& text) { add_text(text, false); }

std::string Evidence::unsourced(const std::string& prose) const {
  const Tokens tokens = tokens_of(prose);
  const auto is_rounded = [&](double shown, double step) {
    const double slack = std::min(step / 2, shown * kMostRounding) + shown * 1e-12;
    return figures_.lower_bound(shown - slack) != figures_.upper_bound(shown + slack);
  };
  const auto has_source = [&](std::size_t at, double number) {
    const Token& token = tokens[at];
    const std::size_t point = token.text.find('.');
    const double step =
        point == std::string::npos ? 1 : std::pow(10.0, -static_cast<double>(token.text.size() - point - 1));
    const bool percent = at + 1 < tokens.size() && reader::English::get().can_be(tokens[at + 1].text, "Percent");
    const double scale = std::max(1.0, value_as(tokens, at + 1, "Scale"));
    const double month = std::max(value_as(tokens, at - 1, "Month"), value_as(tokens, at + 1, "Month"));
    const auto is_day = [&](Date day) { return day.parts().month == month && day.parts().day == number; };
    const auto is_quoted = [&](const Quote& quote) {
      return quote.number == number && !(quote.before.empty() && quote.after.empty()) &&
             (quote.before.empty() || quote.before == neighbour(tokens, at - 1)) &&
             (quote.after.empty() || quote.after == neighbour(tokens, at + 1));
    };
    return is_rounded(number * scale, step * scale) || (percent && is_rounded(number / 100, step / 100)) ||
           (token.year && years_.contains(number)) || std::ranges::any_of(days_, is_day) ||
           std::ranges::any_of(quotes_, is_quoted) || numbers_a_list(prose, token);
  };
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    bool sourced = true;
    if (token.kind == Token::Kind::Date) {
      sourced = days_.contains(Date{static_cast<std::int32_t>(token.number)});
    } else if (token.kind == Token::Kind::Number || token.kind == Token::Kind::Nth) {
      sourced = has_source(at, std::abs(token.number));
    } else if (const double number = value_as(tokens, at, "Number");
               number > 1 || (number == 1 && value_as(tokens, at + 1, "Scale") > 0)) {
      sourced = has_source(at, number);
    } else if (std::ranges::any_of(token.text, is_digit)) {
      sourced = words_.contains(token.text) || names_period(token.text);
    }
    if (!sourced) return prose.substr(token.begin, token.end - token.begin);
  }
  for (const std::string& part : formula_parts(prose, false)) {
    if (!formulas_.contains(part)) return part;
  }
  return "";
}

}  // namespace glossa::agent
