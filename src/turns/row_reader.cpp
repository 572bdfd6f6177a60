// Rows of turns/v1 from elsewhere, checked and made into entries.

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "turns/contract.h"

namespace glossa::turns {
namespace {

namespace dom = simdjson::dom;

// In the order of contract_columns().
enum Field : std::size_t {
  TurnId,
  AskedAt,
  QuestionText,
  AnswerText,
  UpdatedAt,
  CompletedAt,
  OutcomeWord,
  ErrorType,
  ErrorMessage,
  ConversationId,
  Position,
  UserId,
  UserName,
  UserEmail,
  UserRole,
  ClientInterface,
  SessionId,
  ModelName,
  InputTokens,
  OutputTokens,
  SemanticModelRef,
  Statements,
  Reasoning,
  Messages,
  ToolCalls,
  Extra,
};

// Absent for a column that was never recorded; "" for NULL.
using Cells = std::array<std::optional<std::string>, kContractColumns>;

constexpr std::size_t kMaxLabelBytes = 1000;

std::string_view text_at(dom::object object, std::string_view key) {
  std::string_view text;
  return object[key].get(text) == simdjson::SUCCESS ? text : std::string_view();
}

std::optional<bool> flag_at(dom::object object, std::string_view key) {
  bool flag = false;
  return object[key].get(flag) == simdjson::SUCCESS ? std::optional(flag) : std::nullopt;
}

// extra.feedback is a list of the bodies of feedback requests, or one of them.
std::vector<Feedback> feedback_in(dom::object extra) {
  std::vector<Feedback> found;
  const auto add = [&](dom::element item) {
    dom::object body;
    if (item.get(body) != simdjson::SUCCESS || !flag_at(body, "positive")) return;
    found.push_back({.positive = *flag_at(body, "positive"),
                     .message = std::string(text_at(body, "feedback_message")),
                     .given = parse_utc(text_at(body, "timestamp")).value_or(Timestamp())});
  };
  dom::element feedback;
  dom::array list;
  if (extra["feedback"].get(feedback) != simdjson::SUCCESS) return found;
  if (feedback.get(list) != simdjson::SUCCESS) {
    add(feedback);
    return found;
  }
  for (const dom::element item : list) add(item);
  return found;
}

// One row on its way to an entry. The first fault is kept, and what is read after it does not matter.
class RowCheck {
 public:
  RowCheck(Cells& cells, dom::parser& parser) : cells_(cells), parser_(parser) {}

  RowReader::Reading read() {
    for (const Field required : {TurnId, AskedAt, QuestionText}) {
      if (trim(view(required)).empty()) refuse(required, "is blank");
    }
    entry_.key = label(TurnId);
    if (first_invalid_utf8(entry_.key)) refuse(TurnId, "is not UTF-8 text");
    entry_.asked = entry_.now = moment(AskedAt).value_or(Timestamp());
    entry_.updated = moment(UpdatedAt).value_or(entry_.asked);
    if (const auto completed = moment(CompletedAt); completed && *completed >= entry_.asked) {
      entry_.latency = completed->micros - entry_.asked.micros;
    }
    entry_.position = count(Position).value_or(0);
    entry_.follows_up = entry_.position > 1;
    entry_.input_tokens = count(InputTokens);
    entry_.output_tokens = count(OutputTokens);
    entry_.origin = {.respondent = Origin::Respondent::External,
                     .user_id = label(UserId),
                     .user = label(UserName),
                     .email = label(UserEmail),
                     .role_name = label(UserRole),
                     .surface = surface(),
                     .model = label(ModelName),
                     .view = label(SemanticModelRef)};
    entry_.conversation = label(ConversationId);
    entry_.session = label(SessionId);
    entry_.question = text(QuestionText);
    entry_.answer = text(AnswerText);
    entry_.error_type = text(ErrorType);
    entry_.error_message = text(ErrorMessage);
    read_arrays();
    read_extra();
    read_outcome();
    if (!fault_.empty()) return std::unexpected(std::move(fault_));
    return std::move(entry_);
  }

 private:
  void refuse(Field field, std::string_view fault) {
    if (fault_.empty()) fault_ = fmt::format("{} {}", contract_columns()[field].name, fault);
  }

  std::string_view view(Field field) const { return cells_[field] ? *cells_[field] : std::string_view(); }

  std::string text(Field field) { return trim(view(field)).empty() ? "" : std::move(*cells_[field]); }

  std::string label(Field field) {
    if (view(field).size() > kMaxLabelBytes) refuse(field, fmt::format("is longer than {} bytes", kMaxLabelBytes));
    return text(field);
  }

  // From Cortex Analyst's log it is JSON that names a request, and so would be different for every turn.
  std::string surface() {
    if (!view(ClientInterface).starts_with('{')) return label(ClientInterface);
    return view(ClientInterface).contains("agent_request_id") ? "agents" : "api";
  }

  std::optional<Timestamp> moment(Field field) {
    if (trim(view(field)).empty()) return std::nullopt;
    const std::optional<Timestamp> found = parse_utc(view(field));
    if (!found) refuse(field, "is not an ISO 8601 time");
    return found;
  }

  std::optional<std::int64_t> count(Field field) {
    const std::string_view digits = trim(view(field));
    if (digits.empty()) return std::nullopt;
    std::int32_t number = 0;
    const auto [end, fault] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    const std::string_view rest = digits.substr(end - digits.data());
    const bool whole = rest.empty() || (rest.front() == '.' && rest.find_first_not_of('0', 1) == rest.npos);
    if (fault != std::errc() || !whole || number < 0) refuse(field, "is not a count");
    return number;
  }

  // False if it is NULL.
  template <class Container>
  bool parse(Field field, Container& container, std::string_view fault) {
    const std::string_view json = trim(view(field));
    if (json.empty() || json == "null") return false;
    if (parser_.parse(json.data(), json.size()).get(container) == simdjson::SUCCESS) return true;
    refuse(field, fault);
    return false;
  }

  // The elements whose `required` key is not blank, each without its `results` key.
  template <class Visit>
  std::string elements(Field field, std::string_view required, std::string_view results, const Visit& visit) {
    dom::array array;
    if (!parse(field, array, "is not a JSON array")) return cells_[field] ? "[]" : "";
    std::string json = "[";
    for (const dom::element element : array) {
      dom::object object;
      if (element.get(object) != simdjson::SUCCESS || trim(text_at(object, required)).empty()) continue;
      visit(object);
      json += json.size() > 1 ? ",{" : "{";
      for (const dom::key_value_pair& member : object) {
        if (member.key != results) json.append(simdjson::minify(member)).append(",");
      }
      json.back() = '}';
    }
    return json + "]";
  }

  void read_arrays() {
    bool settled = false;  // on the statement that gave the answer
    entry_.statements = elements(Statements, "sql", "result", [&](dom::object statement) {
      const bool is_answer = flag_at(statement, "is_answer").value_or(false);
      if (is_answer || !settled) entry_.sql = text_at(statement, "sql");
      settled = settled || is_answer;
    });
    entry_.messages = elements(Messages, "text", "result", [&](dom::object message) {
      if (text_at(message, "kind") == "restatement") entry_.interpretation = text_at(message, "text");
      asks_ = asks_ || text_at(message, "kind") == "clarifying_question";
    });
    entry_.reasoning = elements(Reasoning, "text", "result", [](dom::object) {});
    entry_.tool_calls = elements(ToolCalls, "name", "output", [](dom::object) {});
  }

  void read_extra() {
    dom::object extra;
    if (!parse(Extra, extra, "is not a JSON object") || extra.size() == 0) return;
    entry_.extra = simdjson::minify(extra);
    declined_ = flag_at(extra, "declined");
    asks_ = asks_ || text_at(extra, "outcome") == show(Outcome::Clarify);
    defines_ = text_at(extra, "outcome") == show(Outcome::Definition);
    if (const auto missing = trim(text_at(extra, "missing_concept")); !missing.empty()) {
      entry_.missing.emplace_back(missing);
    }
    if (const auto given = feedback_in(extra); !given.empty()) {
      entry_.rating = given.back().positive ? Rating::Up : Rating::Down;
    }
  }

  void read_outcome() {
    const std::string word = lower(trim(view(OutcomeWord)));
    const bool tells_of_error = !entry_.error_type.empty() || !entry_.error_message.empty();
    entry_.running = word == "running";
    if (entry_.running || word == "failed" || word == "error" || (word.empty() && tells_of_error)) return;
    if (!word.empty() && word != "completed" && word != "success" && word != "ok") {
      refuse(OutcomeWord, "is none of completed, success, ok, failed, error and running");
    }
    // Prose with no SQL is how Cortex Analyst declines.
    const bool only_prose = entry_.statements == "[]" && !asks_ && !entry_.tool_calls.contains('{');
    entry_.outcome = declined_.value_or(only_prose) ? Outcome::Decline
                     : asks_                        ? Outcome::Clarify
                     : defines_                     ? Outcome::Definition
                                                    : Outcome::Answer;
  }

  Cells& cells_;
  dom::parser& parser_;
  Entry entry_;
  std::string fault_;
  std::optional<bool> declined_;
  bool asks_ = false;
  bool defines_ = false;
};

}  // namespace

class RowReader::Parsers {
 public:
  dom::parser line;
  dom::parser cell;
};

RowReader::RowReader() : parsers_(std::make_unique<Parsers>()) {}

RowReader::~RowReader() = default;

RowReader::Reading RowReader::read(const Row& row, const std::vector<std::optional<std::size_t>>& places) {
  Cells cells;
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (!places[i]) continue;
    std::string& cell = cells[*places[i]].emplace(is_null(row[i]) ? "" : to_text(row[i]));
    // A VARIANT may hold a text, or JSON's null.
    if (std::string_view text; std::holds_alternative<JsonText>(row[i]) && (cell.starts_with('"') || cell == "null")) {
      cell = parsers_->cell.parse(cell).get(text) == simdjson::SUCCESS ? text : "";
    }
    bytes += cell.size();
  }
  if (bytes > kMaxRowBytes) return std::unexpected(fmt::format("the row is larger than {} MiB", kMaxRowBytes >> 20));
  return RowCheck(cells, parsers_->cell).read();
}

RowReader::Reading RowReader::read(std::string_view line) {
  dom::object row;
  if (parsers_->line.parse(line.data(), line.size()).get(row) != simdjson::SUCCESS) {
    return std::unexpected("the line is not a JSON object");
  }
  for (const char* wrapper : {"payload", "row"}) {
    const std::string_view contract = text_at(row, "contract");
    if (!contract.empty() && contract != "turns/v1") return std::unexpected("the contract is not turns/v1");
    if (dom::object inner; row[wrapper].get(inner) == simdjson::SUCCESS) row = inner;
  }
  Cells cells;
  for (const auto [key, value] : row) {
    const std::optional<std::size_t> column = contract_column(key);
    if (!column) continue;
    if (std::string_view text; value.is_null() || value.get(text) == simdjson::SUCCESS) {
      cells[*column] = text;
    } else {
      cells[*column] = simdjson::minify(value);
    }
  }
  return RowCheck(cells, parsers_->cell).read();
}

std::vector<Feedback> feedback_in_extra(const Entry& entry) {
  dom::parser parser;
  dom::object extra;
  if (parser.parse(entry.extra).get(extra) != simdjson::SUCCESS) return {};
  std::vector<Feedback> found = feedback_in(extra);
  for (Feedback& one : found) {
    one.turn = entry.id;
    one.target = entry.origin.target;
    one.user = entry.origin.user;
    if (one.given == Timestamp()) one.given = entry.updated;
  }
  return found;
}

}  // namespace glossa::turns
