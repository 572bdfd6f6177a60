// A turn of this home, in the shapes of turns/v1. Nothing that was made from result rows is kept.

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "engines/remote.h"
#include "turns/contract.h"
#include "turns/json.h"
#include "turns/store.h"

namespace glossa::turns {
namespace {

std::string_view error_type_of(const Reply& reply) {
  static constexpr std::array kFaults = {"invalid", "unsupported", "not_found", "denied", "limit", "failed"};
  if (reply.ending == Reply::Ending::Cancelled) return "cancelled";
  if (reply.ending == Reply::Ending::OverBudget) return "over_budget";
  return kFaults.at(static_cast<std::size_t>(reply.fault));
}

// An engine's message may quote the cell that it failed on. Numbers stay only in the names of types, like NUMBER(38,0).
std::string without_values(std::string_view message) {
  std::string text(message);
  if (const std::size_t first = text.find_first_of("'\""); first != std::string::npos) {
    const std::size_t last = text.find_last_of("'\"");
    const bool closed = last > first && text.find('\n', first) == std::string::npos;
    text.replace(first, closed ? last - first + 1 : std::string::npos, "'***'");
  }
  text.resize(std::min(text.find('\n'), text.size()));
  const auto in_word = [&](std::size_t at) { return std::isalpha(static_cast<unsigned char>(text[at])) != 0; };
  for (std::size_t at = 0; (at = text.find_first_of("0123456789", at)) != std::string::npos;) {
    const std::size_t size = std::min(text.find_first_not_of("0123456789.,:-", at), text.size()) - at;
    const bool of_type = at > 1 && (in_word(at - 1) || (text[at - 1] == '(' && in_word(at - 2)));
    if (!of_type) text.replace(at, size, "***");
    at += of_type ? size : 0;
  }
  return text;
}

std::string error_message_of(const Turn& turn) {
  const Reply& reply = turn.reply;
  const bool met_data = reply.fault == ErrorKind::Failed && reply.ending == Reply::Ending::Completed &&
                        reply.code != engines::kUnreachable && !turn.tools.empty();
  return met_data ? without_values(reply.text) : reply.text;
}

// With `quotes`, only the names of the arguments.
Json input_of(const ToolCall& call, bool quotes) {
  Json input = Json::parse(call.input, nullptr, false);
  if (!input.is_object()) return quotes ? "***" : call.input;
  if (!quotes) return input;
  for (Json& value : input) value = "***";
  return input;
}

Json timed(Json part, const Step& step) {
  part["started_at"] = utc_text(step.started);
  if (step.ended != Timestamp()) part["ended_at"] = utc_text(step.ended);
  return part;
}

Json tool_call_of(const ToolCall& call, const Step& step, bool quotes) {
  const char* status = step.failed ? "failed" : call.client_side ? "not_executed" : "succeeded";
  return timed({{"name", call.name}, {"type", call.type}, {"input", input_of(call, quotes)}, {"status", status}}, step);
}

Json statement_of(const Step& step, bool is_answer) {
  const char* status = step.failed ? "failed" : step.rows >= 0 ? "succeeded" : "not_executed";
  Json statement = {{"sql", step.sql}, {"status", status}, {"is_answer", is_answer && !step.failed}};
  if (step.rows >= 0) statement["rows"] = step.rows;
  return timed(std::move(statement), step);
}

Json model_call_of(const Usage& usage, const Step& step) {
  return timed({{"model", usage.model},
                {"input_tokens", usage.input_tokens},
                {"cached_tokens", usage.cached_tokens},
                {"output_tokens", usage.output_tokens}},
               step);
}

Json messages_of(const Turn& turn) {
  Json messages = Json::array();
  if (!turn.interpretation.empty()) messages.push_back({{"kind", "restatement"}, {"text", turn.interpretation}});
  if (!turn.suggestions.empty()) {
    messages.push_back({{"kind", "suggested_questions"}, {"text", fmt::to_string(fmt::join(turn.suggestions, "\n"))}});
  }
  return messages;
}

Json extra_of(const Turn& turn, const Provenance& provenance) {
  const Reply& reply = turn.reply;
  Json extra = {{"agent", provenance.origin.target_name},
                {"outcome", show(reply.outcome)},
                {"declined", reply.outcome == Outcome::Decline}};
  if (!provenance.request_id.empty()) extra["request_id"] = provenance.request_id;
  if (!reply.missing.empty()) extra["missing_concept"] = reply.missing.front();
  for (const ontology::Node& node : turn.definitions) extra["definitions"].push_back(node.qualified());
  if (!turn.warnings.empty()) extra["warnings"] = to_json(turn.warnings);
  if (!provenance.tables.empty()) extra["tables_referenced"] = provenance.tables;
  if (turn.table.verified != nullptr) extra["verified_query"] = turn.table.verified->name;
  if (turn.table.model_written || reply.model_written) extra["model_written"] = true;
  if (reply.outcome == Outcome::Error) {
    const ErrorStatus status = status_of(Error(reply.fault, "").code(reply.code));
    extra["status_code"] = status.http;
    extra["error_code"] = status.code;
  }
  return extra;
}

void add_steps(const Turn& turn, const Provenance& provenance, Entry& entry, Json& extra) {
  Json calls = Json::array();
  Json statements = Json::array();
  auto call = turn.tools.begin();
  auto usage = turn.usage.begin();
  for (const Step& step : turn.steps) {
    if (!step.sql.empty()) statements.push_back(statement_of(step, step.sql == entry.sql));
    if (!step.call.empty()) {
      calls.push_back(tool_call_of(*call++, step, std::ranges::contains(provenance.quoting, step.call)));
    } else if (step.sql.empty()) {
      extra["model_calls"].push_back(model_call_of(*usage++, step));
    }
  }
  entry.tool_calls = dump(calls);
  entry.statements = dump(statements);
}

}  // namespace

Entry summarize(const Turn& turn, const Provenance& provenance) {
  const Reply& reply = turn.reply;
  const Timestamp ended = std::max(Timestamp::now(), provenance.asked);
  Entry entry{.id = turn.id,
              .key = provenance.request_id,
              .origin = provenance.origin,
              .asked = provenance.asked,
              .updated = ended,
              .latency = ended.micros - provenance.asked.micros,
              .outcome = reply.outcome,
              .question = turn.question,
              .conversation = turn.thread != 0 ? std::to_string(turn.thread) : "",
              .position = provenance.position,
              .follows_up = reply.follows_up,
              .missing = reply.missing,
              .verified_query = turn.table.verified != nullptr ? turn.table.verified->name : "",
              .now = turn.now,
              .interpretation = turn.interpretation,
              .sql = reply.failed_sql.empty() ? turn.table.sql : reply.failed_sql,
              .analysis = provenance.analysis,
              .definitions = dump(to_json(turn.definitions)),
              .messages = dump(messages_of(turn)),
              .domains = provenance.domains,
              .clearance = provenance.clearance};
  for (const Usage& call : turn.usage) {
    if (entry.origin.model.empty()) entry.origin.model = call.model;
    entry.input_tokens = entry.input_tokens.value_or(0) + call.input_tokens;
    entry.output_tokens = entry.output_tokens.value_or(0) + call.output_tokens;
    entry.cost += call.cost;
    entry.unpriced = entry.unpriced || call.unpriced;
  }
  // A model may quote any result that it has seen, in this turn or an earlier one.
  const bool has_results = reply.outcome == Outcome::Answer || reply.model_written || provenance.used_tools ||
                           std::ranges::any_of(turn.steps, [](const Step& step) { return step.rows >= 0; });
  if (reply.outcome == Outcome::Error) {
    entry.error_type = error_type_of(reply);
    entry.error_message = error_message_of(turn);
  } else if (!has_results) {
    entry.answer = reply.text;
  }
  Json extra = extra_of(turn, provenance);
  add_steps(turn, provenance, entry, extra);
  entry.extra = dump(extra);
  return entry;
}

}  // namespace glossa::turns
