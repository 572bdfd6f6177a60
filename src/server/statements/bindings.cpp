#include "server/statements/bindings.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "session/printing.h"

namespace glossa::server {
namespace {

using session::spell_text;
using sql::Token;

// The years 1 to 9999.
constexpr std::int64_t kFirstMicros = -62'135'596'800'000'000;
constexpr std::int64_t kEndMicros = 253'402'300'800'000'000;

// From a count of units since 1970, of which `per_second` make a second.
std::optional<Timestamp> from_epoch(std::string_view count, int per_second) {
  const bool negative = count.starts_with('-');
  count.remove_prefix(negative ? 1 : 0);
  if (count.empty() || count.size() > 24 || count.find_first_not_of("0123456789") != count.npos) return std::nullopt;
  __int128 micros = 0;
  for (const char digit : count) micros = micros * 10 + (digit - '0');
  micros = (negative ? -micros : micros) * 1'000'000 / per_second;
  if (micros < kFirstMicros || micros >= kEndMicros) return std::nullopt;
  return Timestamp{static_cast<std::int64_t>(micros)};
}

bool is_number(std::string_view text) {
  double number = 0;
  return !text.empty() && std::from_chars(text.begin(), text.end(), number).ptr == text.end();
}

std::optional<std::string> moment_literal(const std::string& type, const std::string& text) {
  const auto moment = from_epoch(text.substr(0, text.find(' ')), type == "DATE" ? 1'000 : 1'000'000'000);
  if (!moment) return std::nullopt;
  if (type == "DATE") return "DATE " + spell_text(moment->date().iso());
  if (type == "TIME") return "TIME " + spell_text(moment->iso().substr(std::size("YYYY-MM-DD")));
  if (type == "TIMESTAMP_NTZ") return "TIMESTAMP_NTZ " + spell_text(moment->iso());
  if (type == "TIMESTAMP_LTZ" || type == "TIMESTAMP_TZ") return "TIMESTAMP_TZ " + spell_text(moment->iso() + "+00:00");
  return std::nullopt;
}

// Nothing if the text is no value of the type.
std::optional<std::string> literal(const std::string& type, const std::string& text) {
  if (type == "TEXT") return spell_text(text);
  if (type == "VARIANT" || type == "OBJECT" || type == "ARRAY") return "PARSE_JSON(" + spell_text(text) + ")";
  if (type == "REAL" && is_number(text)) return "CAST(" + spell_text(text) + " AS FLOAT)";
  if (type == "FIXED" && is_number(text) && text.find_first_not_of("0123456789.eE+-") == text.npos) {
    return text.starts_with('-') ? "(" + text + ")" : text;
  }
  if (type == "BOOLEAN" && (upper(text) == "TRUE" || text == "1")) return "TRUE";
  if (type == "BOOLEAN" && (upper(text) == "FALSE" || text == "0")) return "FALSE";
  if (type == "BINARY" && text.size() % 2 == 0 && text.find_first_not_of("0123456789abcdefABCDEF") == text.npos) {
    return "CAST(" + spell_text(text) + " AS BINARY)";
  }
  return moment_literal(type, text);
}

bool is_symbol(const Token& token, std::string_view text) {
  return token.kind == Token::Kind::Symbol && token.text == text;
}

// Whether the token is the colon of :1 or :name, and not of a path or an object's key.
bool starts_placeholder(const sql::Parser& statement, std::size_t at) {
  const Token& colon = statement.peek(at);
  if (at == 0 || !is_symbol(colon, ":")) return false;
  const Token& before = statement.peek(at - 1);
  const Token& name = statement.peek(at + 1);
  const bool follows_operand = before.kind == Token::Kind::Symbol ? before.text == ")" || before.text == "]"
                               : before.kind == Token::Kind::Word ? before.end == colon.begin
                                                                  : true;
  return !follows_operand && name.begin == colon.end &&
         (name.kind == Token::Kind::Word || name.kind == Token::Kind::Number);
}

void require_room(const std::string& text) {
  if (text.size() <= sql::kMaxStatementBytes) return;
  throw Error(ErrorKind::Limit, "with its bindings, the statement is too long").hint("send fewer rows at a time");
}

std::size_t count_tokens(const sql::Parser& statement) {
  std::size_t count = 0;
  while (statement.peek(count).kind != Token::Kind::End) ++count;
  return count;
}

// The first token after VALUES, if the statement is an INSERT whose rows are the rest of it; else 0.
std::size_t inserted_rows(const sql::Parser& statement) {
  if (!statement.at("INSERT")) return 0;
  for (sql::Parser rest = statement; !rest.at_end() && !rest.at("SELECT") && !rest.at("?"); rest.next()) {
    if (rest.accept("VALUES")) return rest.position() - statement.position();
  }
  return 0;
}

// Whether the literals are NULLs and quoted counts, some of each. A zone's offset may follow a count.
bool are_counts_with_nulls(const std::vector<std::string>& literals) {
  const auto is_count = [](const std::string& text) {
    return text.size() > 2 && text[0] == '\'' &&
           from_epoch(text.substr(1, text.find_first_of(" '", 1) - 1), 1'000'000'000);
  };
  const auto counts = std::ranges::count_if(literals, is_count);
  const auto nulls = std::ranges::count(literals, "NULL");
  return counts > 0 && nulls > 0 && counts + nulls == std::ssize(literals);
}

// Dates come in milliseconds and the rest in nanoseconds, whatever the column's type.
std::string type_of_counts(const std::vector<std::string>& literals, Type::Kind column) {
  constexpr double kDayMillis = 86'400'000;
  const double furthest = column == Type::Kind::Date ? kEndMicros / 1000.0 : 1e13;
  const auto is_day = [&](const std::string& text) {
    const double count = std::strtod(text.c_str() + 1, nullptr);
    return std::fmod(count, kDayMillis) == 0 && std::abs(count) < furthest;
  };
  if (column == Type::Kind::Time) return "TIME";
  if (std::ranges::any_of(literals, [](const std::string& text) { return text.contains(' '); })) return "TIMESTAMP_TZ";
  return std::ranges::all_of(literals, is_day) ? "DATE" : "TIMESTAMP_NTZ";
}

}  // namespace

bool Bindings::may_hide_moments(const sql::Parser& statement) const {
  return std::ranges::any_of(literals_, [](const auto& one) { return are_counts_with_nulls(one.second); }) &&
         inserted_rows(statement) > 0;
}

Bindings Bindings::for_columns(const sql::Parser& insert, const Columns& columns) const {
  Bindings typed = *this;
  std::size_t column = 0;
  std::size_t marks = 0;
  int depth = 0;
  for (std::size_t at = inserted_rows(insert); insert.peek(at).kind != Token::Kind::End; ++at) {
    const Token& token = insert.peek(at);
    if (is_symbol(token, "(") && ++depth == 1) column = 0;
    if (is_symbol(token, ")")) --depth;
    if (is_symbol(token, ",") && depth == 1) ++column;
    const bool is_mark = is_symbol(token, "?");
    if (!is_mark && !starts_placeholder(insert, at)) continue;
    const auto found = typed.literals_.find(is_mark ? std::to_string(++marks) : insert.peek(at + 1).text);
    if (depth != 1 || column >= columns.size() || found == typed.literals_.end()) continue;
    const Type& target = columns[column].type;
    if ((!target.has_date() && target.kind != Type::Kind::Time) || !are_counts_with_nulls(found->second)) continue;
    const std::string type = type_of_counts(found->second, target.kind);
    for (std::string& text : found->second) {
      if (text != "NULL") text = moment_literal(type, text.substr(1, text.size() - 2)).value_or(text);
    }
  }
  return typed;
}

Bindings::Bindings(const Json& given) {
  if (!given.is_null() && !given.is_object()) throw invalid("`bindings` must be an object");
  for (const auto& [name, binding] : given.items()) {
    if (!binding.is_object() || !binding.value("type", Json()).is_string()) {
      throw invalid(fmt::format("binding {} must have a `type` and a `value`", name));
    }
    const std::string type = upper(binding["type"].get<std::string>());
    Json values = binding.value("value", Json());
    if (!values.is_array()) values = Json::array({std::move(values)});
    if (values.empty() || (!literals_.empty() && values.size() != rows_)) {
      throw invalid("every binding must have the same number of values, and at least one");
    }
    rows_ = values.size();
    std::vector<std::string> literals;
    for (const Json& value : values) {
      auto written =
          value.is_null() ? "NULL" : literal(type, value.is_string() ? value.get<std::string>() : dump(value));
      if (!written)
        throw invalid(fmt::format("the value of binding {} is not recognized as {}", name, type)).code("100037");
      literals.push_back(std::move(*written));
    }
    literals_[upper(name)] = std::move(literals);
  }
}

std::size_t Bindings::runs(const sql::Parser& statement) const { return inserted_rows(statement) > 0 ? 1 : rows_; }

std::string Bindings::fill_row(const sql::Parser& statement, std::size_t first, std::size_t end, std::size_t row,
                               bool describing) const {
  const std::string& source = statement.source().text();
  std::string text;
  std::size_t copied = statement.peek(first).begin;
  std::size_t marks = 0;
  for (std::size_t at = first; at < end; ++at) {
    const Token& token = statement.peek(at);
    const bool is_mark = is_symbol(token, "?");
    if (!is_mark && !starts_placeholder(statement, at)) continue;
    const std::string name = is_mark ? std::to_string(++marks) : statement.peek(++at).text;
    const auto found = literals_.find(name);
    if (found == literals_.end() && !is_mark && statement.peek(at).kind == Token::Kind::Word) continue;  // a path
    if (found == literals_.end() && !describing) {
      throw invalid(fmt::format("Bind variable {} not set.", name), statement.source().span(token.begin, token.end))
          .code("002049");
    }
    text.append(source, copied, token.begin - copied);
    text += " " + (found == literals_.end() ? "NULL" : found->second[row]) + " ";
    copied = statement.peek(at).end;
    require_room(text);
  }
  return text.append(source, copied, statement.peek(end - 1).end - copied);
}

std::string Bindings::fill(const sql::Parser& statement, std::size_t run, bool describing) const {
  const std::size_t end = count_tokens(statement);
  const std::size_t first = inserted_rows(statement);
  if (first == 0 || first == end) return fill_row(statement, 0, end, run, describing);
  std::string text = fill_row(statement, 0, first, 0, describing);
  for (std::size_t row = 0; row < rows_; ++row) {
    text += (row == 0 ? " " : ",\n") + fill_row(statement, first, end, row, describing);
    require_room(text);
  }
  return text;
}

}  // namespace glossa::server
