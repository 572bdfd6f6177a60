#include "reader/tokens.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"
#include "reader/english.h"

namespace glossa::reader {
namespace {

constexpr std::size_t kMaxDigits = 15;  // what a double holds exactly

bool all_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }
bool is_apostrophe(std::string_view text) { return text == "'" || text == "’"; }

class Tokenizer {
 public:
  explicit Tokenizer(std::string_view text) : text_(text), words_(words(text)) {}

  Tokens run() {
    for (; at_ < words_.size(); ++at_) {
      if (contraction()) continue;
      marks(words_[at_].begin);
      if (!date() && !number()) word();
    }
    marks(text_.size());
    return std::move(tokens_);
  }

 private:
  std::string_view gap_before(std::size_t word) const {
    const std::size_t from = word == 0 ? 0 : words_[word - 1].end;
    return word < words_.size() ? text_.substr(from, words_[word].begin - from) : "";
  }

  Token& add(Token::Kind kind, std::string_view text, std::size_t begin, std::size_t end) {
    Token& token = tokens_.emplace_back(Token{.kind = kind, .begin = begin, .end = end});
    if (kind == Token::Kind::Word) {
      token.spell(text);
    } else {
      token.text = token.singular = token.stem = text;
    }
    done_ = end;
    return token;
  }

  // What stands between words.
  void marks(std::size_t until) {
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 14> kForms{{{"<=", "<="},
                                                                                           {">=", ">="},
                                                                                           {"!=", "!="},
                                                                                           {"<>", "!="},
                                                                                           {"≥", ">="},
                                                                                           {"≤", "<="},
                                                                                           {"’", "'"},
                                                                                           {"‘", "'"},
                                                                                           {"“", "\""},
                                                                                           {"”", "\""},
                                                                                           {"`", "\""},
                                                                                           {"–", "-"},
                                                                                           {"—", "-"},
                                                                                           {"\u00a0", " "}}};
    while (done_ < until) {
      const std::size_t begin = done_;
      const std::string_view rest = text_.substr(begin, until - begin);
      const auto form = std::ranges::find_if(kForms, [&](const auto& each) { return rest.starts_with(each.first); });
      std::size_t size = form == kForms.end() ? 1 : form->first.size();
      while (size < rest.size() && (rest[size] & 0xC0) == 0x80) ++size;
      const std::string_view mark = form == kForms.end() ? rest.substr(0, size) : form->second;
      done_ += size;
      const bool inside = !tokens_.empty() && tokens_.back().end == begin && done_ == until && until < text_.size();
      const bool joins = mark == "-" && inside && !(is_digit(text_[begin - 1]) && is_digit(text_[until])) &&
                         !(names_time(tokens_.back().text) && names_time(words_[at_].text));
      if (trim(mark).empty() || mark == "_" || joins) continue;
      add(mark == "&" ? Token::Kind::Word : Token::Kind::Mark, mark, begin, done_);
    }
  }

  static bool names_time(std::string_view word) {
    return English::get().can_be(word, "Month") || English::get().can_be(word, "Quarter");
  }

  bool contraction() {
    const Word& word = words_[at_];
    if (tokens_.empty() || !is_apostrophe(gap_before(at_))) return false;
    if (word.text == "t" && tokens_.back().text.ends_with('n')) {
      const std::string verb = tokens_.back().text;
      tokens_.back().spell(verb == "can" ? verb : verb == "won" ? "will" : verb.substr(0, verb.size() - 1));
      add(Token::Kind::Word, "not", done_, word.end);
      return true;
    }
    constexpr std::array<std::string_view, 5> kEndings{"s", "d", "m", "re", "ve"};
    if (!std::ranges::contains(kEndings, word.text)) return false;
    add(Token::Kind::Mark, "'" + word.text, done_, word.end);
    return true;
  }

  // Year first; or year last, if only one of the others can be the month. With dots the day comes first.
  std::optional<Date> day_at(std::size_t at) const {
    const std::string_view mark = gap_before(at + 1);
    if ((mark != "-" && mark != "/" && mark != ".") || gap_before(at + 2) != mark) return std::nullopt;
    std::array<int, 3> parts{};
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const std::string& digits = words_[at + part].text;
      if (!all_digits(digits) || digits.size() > 4) return std::nullopt;
      parts[part] = std::stoi(digits);
    }
    if (words_[at].text.size() == 4) return Date::of(parts[0], parts[1], parts[2]);
    if (words_[at + 2].text.size() != 4) return std::nullopt;
    const std::optional<Date> day_first = Date::of(parts[2], parts[1], parts[0]);
    const std::optional<Date> month_first = mark == "." ? std::nullopt : Date::of(parts[2], parts[0], parts[1]);
    if (day_first && month_first && day_first != month_first) return std::nullopt;
    return day_first ? day_first : month_first;
  }

  bool date() {
    const std::optional<Date> day = day_at(at_);
    if (!day) return false;
    const std::string_view typed = text_.substr(words_[at_].begin, words_[at_ + 2].end - words_[at_].begin);
    add(Token::Kind::Date, typed, words_[at_].begin, words_[at_ + 2].end).number = day->days;
    at_ += 2;
    return true;
  }

  // 1,200.5 or -3 or '25, perhaps with an ending: 40k, 1st.
  bool number() {
    const auto leading = [&](std::size_t word) {
      const std::string& text = words_[word].text;
      return text.substr(0, std::ranges::find_if_not(text, is_digit) - text.begin());
    };
    std::size_t last = at_;
    std::string digits = leading(last);
    if (digits.empty()) return false;
    const bool groups = digits.size() <= 3;
    while (groups && all_digits(words_[last].text) && gap_before(last + 1) == "," && leading(last + 1).size() == 3) {
      digits += leading(++last);
    }
    if (all_digits(words_[last].text) && gap_before(last + 1) == "." && !leading(last + 1).empty()) {
      digits += "." + leading(++last);
    }
    const std::string ending = words_[last].text.substr(leading(last).size());
    const English& english = English::get();
    const bool nth = ending == "st" || ending == "nd" || ending == "rd" || ending == "th";
    const bool unit = english.can_be(ending, "Scale") || english.can_be(ending, "Lapse");
    if (digits.size() > kMaxDigits || !(ending.empty() || nth || unit)) return false;

    std::size_t begin = words_[at_].begin;
    const auto take = [&](std::string_view mark, bool after_space) {
      if (tokens_.empty() || tokens_.back().text != mark || tokens_.back().end != begin) return false;
      if (after_space && tokens_.back().begin > 0 && text_[tokens_.back().begin - 1] != ' ') return false;
      begin = tokens_.back().begin;
      tokens_.pop_back();
      return true;
    };
    const bool plain = last == at_ && ending.empty();
    if (plain && digits.size() == 2 && !gap_before(at_ + 1).starts_with('\'') && take("'", false))
      digits = "20" + digits;
    if (!digits.contains('.') && take(".", true)) digits = "0." + digits;
    if (take("-", true)) digits = "-" + digits;
    const std::size_t end = words_[last].end - (unit ? std::min(ending.size(), words_[last].end - begin) : 0);
    Token& token = add(nth ? Token::Kind::Nth : Token::Kind::Number, nth ? digits + ending : digits, begin, end);
    std::from_chars(digits.data(), digits.data() + digits.size(), token.number);
    token.year = plain && digits.size() == 4 && token.number >= 1800 && token.number < 2100;
    if (unit) add(Token::Kind::Word, ending, end, words_[last].end);
    at_ = last;
    return true;
  }

  void word() {
    const Word& word = words_[at_];
    const English& english = English::get();
    if (word.text.starts_with("fy") && all_digits(word.text.substr(2)) && word.text.size() <= 6) {
      add(Token::Kind::Word, "fy", word.begin, word.begin + 2);
      add(Token::Kind::Number, word.text.substr(2), word.begin + 2, word.end).number = std::stoi(word.text.substr(2));
      return;
    }
    // "4Q25".
    if (word.text.size() == 4 && word.text[0] >= '1' && word.text[0] <= '4' && word.text[1] == 'q' &&
        all_digits(word.text.substr(2))) {
      add(Token::Kind::Word, std::string{'q', word.text[0]}, word.begin, word.begin + 2);
      Token& year = add(Token::Kind::Number, "20" + word.text.substr(2), word.begin + 2, word.end);
      year.number = std::stoi(year.text);
      year.year = true;
      return;
    }
    // "Checks in May" and "logged in 2025" are neither check-ins nor logins.
    const bool dates = word.text == "in" && !tokens_.empty() &&
                       (tokens_.back().plural || text_.substr(word.end).starts_with(" 20") ||
                        text_.substr(word.end).starts_with(" the "));
    if (!tokens_.empty() && word.text.size() <= 4 && !dates) {
      Token& before = tokens_.back();
      const std::string second = english.singular(word.text);
      if (const std::string_view whole = english.compound(before.stem, second); !whole.empty()) {
        const bool past = before.past;
        before.spell(std::string(whole) + (second == word.text ? "" : "s"));
        before.past = past;
        done_ = before.end = word.end;
        return;
      }
    }
    add(Token::Kind::Word, word.text, word.begin, word.end).capital =
        text_[word.begin] >= 'A' && text_[word.begin] <= 'Z';
  }

  std::string_view text_;
  std::vector<Word> words_;
  std::size_t at_ = 0;    // in words_
  std::size_t done_ = 0;  // bytes
  Tokens tokens_;
};

}  // namespace

void Token::spell(std::string_view word) {
  const English& english = English::get();
  text = std::string(english.spelling(word));
  singular = english.singular(text);
  stem = english.stem(text);
  const bool regular = text.ends_with('s') && !text.ends_with("ss") && !text.ends_with("us") && !text.ends_with("sis");
  plural = singular != text && (regular || singular != glossa::singular(text));
  past = english.is_past(text);
}

Tokens tokenize(std::string_view text) { return Tokenizer(text).run(); }

Tokens name_tokens(std::string_view name) {
  Tokens tokens = tokenize(name);
  // "Margin %" is another name than "margin".
  if (tokens.size() > 1 && tokens.back().text == "%" && tokens[tokens.size() - 2].kind == Token::Kind::Word) {
    tokens.back().kind = Token::Kind::Word;
    tokens.back().spell("percent");
  }
  std::erase_if(tokens, [](const Token& token) { return token.kind == Token::Kind::Mark; });
  return tokens;
}

bool counts_as(const Tokens& tokens, std::size_t end) {
  return end + 1 < tokens.size() && tokens[end - 1].singular == "count" && tokens[end].text == "as" &&
         std::ranges::contains(std::span(tokens).first(end), "which", &Token::text);
}

std::string joined(std::span<const Token> tokens, std::string Token::* form) {
  std::string text;
  for (const Token& token : tokens) {
    if (token.kind == Token::Kind::Mark && form != &Token::text) continue;
    if (!text.empty()) text += ' ';
    text += token.*form;
  }
  return text;
}

}  // namespace glossa::reader
