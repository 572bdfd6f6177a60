// A turn of this home, in the shapes of turns/v1. Nothing that was made from result rows is kept.

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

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

Json timed(Json part, const Step& step) {
  part["started_at"] = utc_text(step.started);
  if (step.ended != Timestamp()) part["ended_at"] = utc_text(step.ended);
  return part;
}

Json tool_call_of(const ToolCall& call, const Step& step) {
  const char* status = step.failed ? "failed" : call.client_side ? "not_executed" : "succeeded";
  const Json input = Json::parse(call.input, nullptr, false);
  return timed({{"name", call.name},
                {"type", call.type},
                {"input", input.is_discarded() ? Json(call.input) : input},
                {"status", status}},
               step);
}

Json statement_of(const Step& step, bool is_answer) {
  Json statement = {
      {"sql", step.sql}, {"status", step.rows >= 0 ? "succeeded" : "not_executed"}, {"is_answer", is_answer}};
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

void add_steps(const Turn& turn, Entry& entry, Json& extra) {
  Json calls = Json::array();
  Json statements = Json::array();
  auto call = turn.tools.begin();
  auto usage = turn.usage.begin();
  for (const Step& step : turn.steps) {
    if (!step.sql.empty()) statements.push_back(statement_of(step, step.sql == entry.sql));
    if (!step.call.empty()) {
      calls.push_back(tool_call_of(*call++, step));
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
              .sql = turn.table.sql,
              .analysis = provenance.analysis,
              .definitions = dump(to_json(turn.definitions)),
              .messages = dump(messages_of(turn)),
              .domains = provenance.domains};
  for (const Usage& call : turn.usage) {
    if (entry.origin.model.empty()) entry.origin.model = call.model;
    entry.input_tokens = entry.input_tokens.value_or(0) + call.input_tokens;
    entry.output_tokens = entry.output_tokens.value_or(0) + call.output_tokens;
    entry.cost += call.cost;
  }
  // A model may quote any result that it has seen, in this turn or an earlier one.
  const bool has_results = reply.outcome == Outcome::Answer || reply.model_written ||
                           std::ranges::any_of(turn.steps, [](const Step& step) { return step.rows >= 0; });
  if (reply.outcome == Outcome::Error) {
    entry.error_type = error_type_of(reply);
    entry.error_message = reply.text;
  } else if (!has_results) {
    entry.answer = reply.text;
  }
  Json extra = extra_of(turn, provenance);
  add_steps(turn, entry, extra);
  entry.extra = dump(extra);
  return entry;
}

}  // namespace glossa::turns
