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
constexpr double kMostPercent = 1000;   // that a figure is taken to be in itself

// Spelt out, and as signs between spaces. A bare hyphen, star or slash is punctuation.
constexpr auto kOperators = std::to_array<std::pair<std::string_view, char>>({{" divided by ", '/'},
                                                                              {" multiplied by ", '*'},
                                                                              {" minus ", '-'},
                                                                              {" plus ", '+'},
                                                                              {" less ", '-'},
                                                                              {" – ", '-'},
                                                                              {" times ", '*'},
                                                                              {" x ", '*'},
                                                                              {" / ", '/'},
                                                                              {" ÷ ", '/'},
                                                                              {" * ", '*'},
                                                                              {" × ", '*'},
                                                                              {" - ", '-'},
                                                                              {" − ", '-'},
                                                                              {" + ", '+'}});

// Figures without digits. A fraction is one only after an article or a number: "a third", not "the third".
constexpr auto kFigureWords =
    std::to_array<std::string_view>({"zero", "doubled", "tripled", "quadrupled", "halved", "double", "triple"});
constexpr auto kScaleStems =
    std::to_array<std::string_view>({"hundred", "thousand", "million", "milliard", "billion", "trillion"});
constexpr auto kFractions = std::to_array<std::string_view>({"third", "fourth", "fifth", "tenth"});
// Arabic, Persian and Devanagari digits, and Han numerals from two up.
constexpr auto kOtherNumerals =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"٠", "٩"}, {"۰", "۹"}, {"०", "९"}});
constexpr std::string_view kHanNumerals = "二 三 四 五 六 七 八 九 十 百 千 万 萬 亿 億";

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
    if (left.empty() || right.empty()) continue;
    const bool before_figure = spaced != kOperators.end() && spaced->second == '-' && is_digit(right[0]);
    const bool compares = right == "than" || (rest.starts_with(" times ") && is_digit(left[0]));
    if (!is_call && (before_figure || compares)) continue;
    const bool multiplies = text[at] == '*' && at + 1 < text.size() && in_name(text[at - 1]) && in_name(text[at + 1]);
    if (is_call) {
      parts.push_back(left + "(" + right);
    } else if (spaced != kOperators.end()) {
      parts.push_back(left + " " + spaced->second + " " + right);
    } else if (right[0] != '*' &&
               (source || multiplies || (left + right).contains('_') || (text[at - 1] == ')' && text[at] != '*'))) {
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

// A word that says how much, or holds a digit.
bool is_figure_word(const Tokens& tokens, std::size_t at) {
  const reader::English& english = reader::English::get();
  const std::string& word = tokens[at].text;
  const std::string before = at > 0 ? tokens[at - 1].text : "";
  const bool counted = at > 0 && (tokens[at - 1].kind == Token::Kind::Number || value_as(tokens, at - 1, "Number") > 0);
  if (std::ranges::any_of(word, is_digit)) return !english.can_be(word, "Quarter") && !english.can_be(word, "Half");
  if (word == "half") return before != "first" && before != "second";
  if (std::ranges::contains(kFractions, tokens[at].singular)) return counted || before == "a";
  if (std::ranges::any_of(kScaleStems, [&](std::string_view stem) { return word.starts_with(stem); })) {
    return !counted || value_as(tokens, at, "Scale") == 0;
  }
  const auto in_range = [&](const auto& range) {
    const std::string_view first = std::string_view(word).substr(0, range.first.size());
    return first >= range.first && first <= range.second;
  };
  return std::ranges::contains(kFigureWords, word) || std::ranges::any_of(kOtherNumerals, in_range) ||
         (word.size() == 3 && kHanNumerals.contains(word));
}

// In lower case, without spaces or the marks of emphasis and code.
std::string squeezed(std::string_view text) {
  std::string rest = lower(text);
  std::erase_if(rest, [](char c) { return std::string_view(" `*\"'").contains(c); });
  return rest;
}

// What stands after each "=", unless it is a figure, to the end of its sentence; and each address.
std::vector<std::string> verbatim_parts(const std::string& prose) {
  std::vector<std::string> parts;
  const auto add = [&](std::size_t from, std::size_t to) {
    std::string_view part = trim(std::string_view(prose).substr(from, to - from));
    while (!part.empty() && std::string_view(".,;`").contains(part.back())) part.remove_suffix(1);
    parts.emplace_back(part);
  };
  for (std::size_t at = 0; at < prose.size(); ++at) {
    const std::string_view rest = std::string_view(prose).substr(at);
    if (rest.starts_with("//")) add(at, prose.find_first_of(" \n)>\"", at));
    const std::string right = prose[at] == '=' ? name_after(prose, at + 1) : "";
    if (!right.empty() && !is_digit(right[0])) add(at + 1, std::min(prose.find('\n', at), prose.find(". ", at)));
  }
  return parts;
}

void for_each_part(const Json& json, const std::function<void(const Json&)>& visit) {
  visit(json);
  if (!json.is_structured()) return;
  for (const Json& child : json) for_each_part(child, visit);
}

}  // namespace

void Evidence::add_text(const std::string& text, bool free) {
  const Tokens tokens = tokens_of(text);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    const double number = token.kind == Token::Kind::Word ? value_as(tokens, at, "Number") : token.number;
    if (token.kind == Token::Kind::Date) {
      const Date day{static_cast<std::int32_t>(token.number)};
      days_.insert(day);
      years_.insert(day.parts().year);
    } else if (token.kind == Token::Kind::Mark || (token.kind == Token::Kind::Word && number == 0)) {
      if (is_figure_word(tokens, at)) words_.insert(token.text);
    } else if (free) {
      figures_.insert({number, number * std::max(1.0, value_as(tokens, at + 1, "Scale"))});
    } else {
      quotes_.push_back({number, neighbour(tokens, at - 1), neighbour(tokens, at + 1)});
      if (token.year) years_.insert(number);
    }
  }
  formulas_.insert_range(formula_parts(text, true));
  squeezed_ += squeezed(text) + "\n";
}

void Evidence::add_rows(const ResultSet& result) {
  counts_.insert(static_cast<double>(result.rows.size()));
  for (const Row& row : result.rows) {
    for (const Value& cell : row) {
      if (const auto number = as_number(cell)) {
        figures_.insert(*number);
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
  for_each_part(json, [&](const Json& value) {
    if (value.is_array()) counts_.insert(static_cast<double>(value.size()));
    if (value.is_number()) figures_.insert(value.get<double>());
    if (value.is_string()) add_text(value.get<std::string>(), true);
  });
}

void Evidence::add_quotable(const std::string& text) { add_text(text, false); }

// A fall may be told without its sign, but a minus has to be the source's.
bool Evidence::has_figure(double shown, double step) const {
  const double slack = std::min(step / 2, std::abs(shown) * kMostRounding) + std::abs(shown) * 1e-12;
  const auto is_near = [&](double to) { return figures_.lower_bound(to - slack) != figures_.upper_bound(to + slack); };
  return is_near(shown) || is_near(-std::abs(shown));
}

bool Evidence::has_source(const std::string& prose, const Tokens& tokens, std::size_t at, double number) const {
  const Token& token = tokens[at];
  const auto is_a = [&](std::size_t place, std::string_view category) {
    return place < tokens.size() && reader::English::get().can_be(tokens[place].text, category);
  };
  const auto is_quoted = [&](const Quote& quote) {
    return quote.number == number && !(quote.before.empty() && quote.after.empty()) &&
           (quote.before.empty() || quote.before == neighbour(tokens, at - 1)) &&
           (quote.after.empty() || quote.after == neighbour(tokens, at + 1));
  };
  if (std::ranges::any_of(quotes_, is_quoted)) return true;

  const std::size_t point = token.text.find('.');
  const double step =
      point == std::string::npos ? 1 : std::pow(10.0, -static_cast<double>(token.text.size() - point - 1));
  if (is_a(at + 1, "Percent"))
    return has_figure(number / 100, step / 100) || (std::abs(number) <= kMostPercent && has_figure(number, step));
  const double scale = std::max(1.0, value_as(tokens, at + 1, "Scale"));
  if (has_figure(number * scale, step * scale)) return true;
  if (scale > 1 || is_a(at - 1, "Money") || is_a(at + 1, "Money")) return false;

  const double month = std::max(value_as(tokens, at - 1, "Month"), value_as(tokens, at + 1, "Month"));
  const auto is_day = [&](Date day) { return day.parts().month == month && day.parts().day == number; };
  return counts_.contains(number) || (token.year && years_.contains(number)) || std::ranges::any_of(days_, is_day) ||
         numbers_a_list(prose, token);
}

std::string Evidence::unsourced_figure(const std::string& prose) const {
  const Tokens tokens = tokens_of(prose);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    const double spelt = value_as(tokens, at, "Number");
    bool sourced = true;
    if (token.kind == Token::Kind::Date) {
      sourced = days_.contains(Date{static_cast<std::int32_t>(token.number)});
    } else if (token.kind == Token::Kind::Number || token.kind == Token::Kind::Nth) {
      sourced = has_source(prose, tokens, at, token.number);
    } else if (spelt > 1 || (spelt == 1 && value_as(tokens, at + 1, "Scale") > 0)) {
      sourced = has_source(prose, tokens, at, spelt);
    } else if (is_figure_word(tokens, at)) {
      sourced = words_.contains(token.text) || (token.text == "zero" && figures_.contains(0));
    }
    if (!sourced) return prose.substr(token.begin, token.end - token.begin);
  }
  return "";
}

std::string Evidence::unsourced(const std::string& prose) const {
  // A client that shows an image fetches it, and its address could carry rows away.
  for (const char* image : {"![", "<img"}) {
    if (lower(prose).contains(image)) return image;
  }
  if (std::string figure = unsourced_figure(prose); !figure.empty()) return figure;
  for (const std::string& part : formula_parts(prose, false)) {
    if (!formulas_.contains(part)) return part;
  }
  for (const std::string& part : verbatim_parts(prose)) {
    if (!squeezed_.contains(squeezed(part))) return part;
  }
  return "";
}

}  // namespace glossa::agent
