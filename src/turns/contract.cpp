#include "turns/contract.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"

namespace glossa::turns {
namespace {

Value recorded(const std::string& text) { return text.empty() ? Value() : Value(text); }
Value recorded(const std::optional<std::int64_t>& number) { return number ? Value(*number) : Value(); }

template <std::string Entry::* Member>
Value entry_text(const Entry& entry) {
  return recorded(entry.*Member);
}

template <std::string Origin::* Member>
Value origin_text(const Entry& entry) {
  return recorded(entry.origin.*Member);
}

template <std::string Entry::* Member>
Value entry_json(const Entry& entry) {
  return (entry.*Member).empty() ? Value() : Value(JsonText{entry.*Member});
}

// Two external agents may use the same ids.
Value turn_id_of(const Entry& entry) {
  const bool external = entry.origin.respondent == Origin::Respondent::External;
  return external ? entry.origin.target_name + "/" + entry.key : std::to_string(entry.id);
}

Value outcome_of(const Entry& entry) {
  return std::string(entry.running ? "running" : entry.outcome == Outcome::Error ? "error" : "success");
}

constexpr std::array<ContractColumn, kContractColumns> kContract = {{
    {"turn_id", Type::Kind::Text, false, turn_id_of},
    {"asked_at", Type::Kind::Timestamp, false, [](const Entry& e) { return Value(e.asked); }},
    {"question_text", Type::Kind::Text, false,
     [](const Entry& e) { return Value(trim(e.question).empty() ? "(no question)" : e.question); }},
    {"answer_text", Type::Kind::Text, true, entry_text<&Entry::answer>},
    {"updated_at", Type::Kind::Timestamp, false, [](const Entry& e) { return Value(e.updated); }},
    {"completed_at", Type::Kind::Timestamp, false,
     [](const Entry& e) { return e.latency ? Value(Timestamp{e.asked.micros + *e.latency}) : Value(); }},
    {"outcome", Type::Kind::Text, false, outcome_of},
    {"error_type", Type::Kind::Text, true, entry_text<&Entry::error_type>},
    {"error_message", Type::Kind::Text, true, entry_text<&Entry::error_message>},
    {"conversation_id", Type::Kind::Text, false, entry_text<&Entry::conversation>},
    {"position", Type::Kind::Integer, false,
     [](const Entry& e) { return e.position > 0 ? Value(e.position) : Value(); }},
    {"user_id", Type::Kind::Text, false, origin_text<&Origin::user_id>},
    {"user_name", Type::Kind::Text, false, origin_text<&Origin::user>},
    {"user_email", Type::Kind::Text, false, origin_text<&Origin::email>},
    {"user_role", Type::Kind::Text, false, origin_text<&Origin::role_name>},
    {"client_interface", Type::Kind::Text, false, origin_text<&Origin::surface>},
    {"session_id", Type::Kind::Text, true, entry_text<&Entry::session>},
    {"model_name", Type::Kind::Text, false, origin_text<&Origin::model>},
    {"input_tokens", Type::Kind::Integer, false, [](const Entry& e) { return recorded(e.input_tokens); }},
    {"output_tokens", Type::Kind::Integer, false, [](const Entry& e) { return recorded(e.output_tokens); }},
    {"semantic_model_ref", Type::Kind::Text, false, origin_text<&Origin::view>},
    {"statements", Type::Kind::Array, true, entry_json<&Entry::statements>},
    {"reasoning", Type::Kind::Array, true, entry_json<&Entry::reasoning>},
    {"messages", Type::Kind::Array, true, entry_json<&Entry::messages>},
    {"tool_calls", Type::Kind::Array, true, entry_json<&Entry::tool_calls>},
    {"extra", Type::Kind::Object, true, entry_json<&Entry::extra>},
}};

// Reads a time from left to right. Timestamp::parse() takes no offset, and longer than a sync has for a whole row.
class TimeText {
 public:
  explicit TimeText(std::string_view text) : rest_(text) {}

  bool accept(std::string_view start) {
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }
  bool at_digit() const { return !rest_.empty() && is_digit(rest_.front()); }
  // Exactly so many digits, after `mark`.
  int number(std::string_view mark, int digits, int most) {
    valid_ = valid_ && accept(mark);
    int value = 0;
    for (; digits > 0 && at_digit(); --digits, rest_.remove_prefix(1)) value = value * 10 + (rest_.front() - '0');
    valid_ = valid_ && digits == 0 && value <= most;
    return value;
  }
  bool is_whole() const { return valid_ && rest_.empty(); }

 private:
  std::string_view rest_;
  bool valid_ = true;
};

std::int64_t read_time_of_day(TimeText& text) {
  const int hour = text.number("", 2, 23);
  const int minute = text.number(":", 2, 59);
  const int second = text.accept(":") ? text.number("", 2, 60) : 0;
  std::int64_t micros = ((hour * 60 + minute) * 60 + second) * std::int64_t{1'000'000};
  if (text.accept(".")) {
    for (std::int64_t unit = 100'000; text.at_digit(); unit /= 10) micros += unit * text.number("", 1, 9);
  }
  text.accept(" ");
  if (text.accept("Z") || text.accept("UTC")) return micros;
  const int sign = text.accept("+") ? 1 : text.accept("-") ? -1 : 0;
  if (sign == 0) return micros;
  int offset = text.number("", 2, 23) * 60;
  if (text.accept(":") || text.at_digit()) offset += text.number("", 2, 59);
  return micros - (std::int64_t{60'000'000} * sign * offset);
}

}  // namespace

std::span<const ContractColumn, kContractColumns> contract_columns() { return kContract; }

std::optional<std::size_t> contract_column(std::string_view name) {
  const auto found = std::ranges::find_if(kContract, [&](const ContractColumn& column) {
    return column.name.size() == name.size() && (column.name == name || equals_ignoring_case(column.name, name));
  });
  return found == kContract.end() ? std::nullopt : std::optional<std::size_t>(found - kContract.begin());
}

std::string contract_line(const Entry& entry) {
  std::string line;
  for (const ContractColumn& column : kContract) {
    const Value value = column.of(entry);
    // An array that was never recorded is left out, since null would say that it was empty.
    if (is_null(value) && column.type == Type::Kind::Array) continue;
    line += fmt::format("{}\"{}\":", line.empty() ? "{" : ",", column.name);
    if (const auto* moment = std::get_if<Timestamp>(&value)) {
      line += '"' + utc_text(*moment) + '"';
    } else if (const auto* text = std::get_if<std::string>(&value)) {
      line += dump(*text);
    } else {
      line += is_null(value) ? "null" : to_text(value);
    }
  }
  return line + "}";
}

std::string utc_text(Timestamp moment) { return moment.iso() + "Z"; }

std::optional<Timestamp> parse_utc(std::string_view text) {
  TimeText reader(trim(text));
  const int year = reader.number("", 4, 9999);
  const int month = reader.number("-", 2, 12);
  const std::optional<Date> date = Date::of(year, month, reader.number("-", 2, 31));
  const std::int64_t time = reader.accept("T") || reader.accept(" ") ? read_time_of_day(reader) : 0;
  if (!date || !reader.is_whole()) return std::nullopt;
  const Timestamp moment{(date->days * std::int64_t{86'400'000'000}) + time};
  return moment.micros >= 0 ? std::optional(moment) : std::nullopt;
}

}  // namespace glossa::turns
