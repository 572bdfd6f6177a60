#include "monitor/turn_details.h"

#include <algorithm>

#include "base/json.h"
#include "monitor/external_agent.h"
#include "monitor/sight.h"
#include "turns/contract.h"
#include "turns/people.h"
#include "turns/report.h"

namespace glossa::monitor {
namespace {

using session::Context;
using turns::Entry;
using turns::Outcome;

Json stored_json(const std::string& text, Json otherwise) {
  return text.empty() ? std::move(otherwise) : Json::parse(text);
}

Json json_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json json_or_null(const std::optional<std::int64_t>& number) { return number ? Json(*number) : Json(); }

Json milliseconds_of(std::int64_t micros) { return static_cast<double>(micros) / 1000; }

// An external agent's parts may lack any key, or have it in another type.
Json timeline_step(const Entry& entry, const char* type, const Json& name, const Json& part) {
  const auto moment = [&](const char* key) {
    const Json text = part.value(key, Json());
    return text.is_string() ? turns::parse_utc(text.get<std::string>()) : std::nullopt;
  };
  const std::optional<Timestamp> started = moment("started_at");
  const std::optional<Timestamp> ended = moment("ended_at");
  Json step = {{"type", type},
               {"name", name},
               {"start_ms", started ? milliseconds_of(started->micros - entry.asked.micros) : Json()},
               {"milliseconds", started && ended ? milliseconds_of(ended->micros - started->micros) : Json()},
               {"status", part.value("status", Json())}};
  for (const char* key : {"input", "sql", "rows", "error", "input_tokens", "output_tokens"}) {
    if (part.contains(key)) step[key] = part[key];
  }
  return step;
}

Json timeline_of(const Entry& entry, const Json& model_calls) {
  std::vector<Json> steps;
  for (const Json& call : model_calls) steps.push_back(timeline_step(entry, "model", call["model"], call));
  for (const Json& call : stored_json(entry.tool_calls, Json::array())) {
    steps.push_back(timeline_step(entry, "tool", call["name"], call));
  }
  for (const Json& statement : stored_json(entry.statements, Json::array())) {
    steps.push_back(timeline_step(entry, "sql", "SQL", statement));
  }
  std::ranges::stable_sort(steps, [](const Json& a, const Json& b) { return a["start_ms"] < b["start_ms"]; });
  return steps;
}

Json feedback_json(const std::vector<turns::Feedback>& given) {
  Json list = Json::array();
  for (const turns::Feedback& one : given) {
    list.push_back({{"positive", one.positive},
                    {"message", json_or_null(one.message)},
                    {"categories", one.categories},
                    {"user", json_or_null(one.user)},
                    {"given_at", turns::utc_text(one.given)}});
  }
  return list;
}

Json logged_warnings(const Json& extra) {
  Json warnings = Json::array();
  for (const Json& warning : extra.value("warnings", Json())) {
    const Json one = warning.is_object() ? warning : Json{{"message", warning}};
    warnings.push_back({{"code", one.value("code", Json())}, {"message", one.value("message", Json())}});
  }
  return warnings;
}

Json cost_of(const Context& context, const Entry& entry) {
  if (entry.running || entry.unpriced) return nullptr;
  if (entry.origin.respondent != turns::Origin::Respondent::External) return turns::show_money(entry.cost);
  const turns::Prices prices = external_agent(context.snapshot(), context.snapshot().at(entry.origin.target)).prices;
  const auto cost = prices.of_turn(entry.outcome != Outcome::Error, entry.input_tokens, entry.output_tokens);
  return cost ? Json(turns::show_money(*cost)) : Json();
}

}  // namespace

std::string outcome_word(const Entry& entry) { return std::string(entry.running ? "running" : show(entry.outcome)); }

Json describe_turn(const Context& context, const turns::Log& log, std::int64_t id) {
  const Entry entry = turns::find(log, sight_of(context), id);
  const turns::Origin& origin = entry.origin;
  const Json extra = stored_json(entry.extra, Json::object());
  const bool external = origin.respondent == turns::Origin::Respondent::External;
  const Json error = {{"type", json_or_null(entry.error_type)}, {"message", json_or_null(entry.error_message)}};
  return {{"id", entry.id},
          {"request_id", json_or_null(entry.key)},
          {"asked_at", turns::utc_text(entry.asked)},
          {"milliseconds", entry.latency ? milliseconds_of(*entry.latency) : Json()},
          {"agent", json_or_null(origin.target_name)},
          {"agent_type", show(origin.respondent)},
          {"view", json_or_null(origin.view)},
          {"user", json_or_null(user_of(origin))},
          {"role", json_or_null(origin.role_name)},
          {"surface", json_or_null(origin.surface)},
          {"model", json_or_null(origin.model)},
          {"conversation", json_or_null(entry.conversation)},
          {"position", entry.position > 0 ? Json(entry.position) : Json()},
          {"outcome", outcome_word(entry)},
          {"question", entry.question},
          {"interpretation", json_or_null(entry.interpretation)},
          {"answer", json_or_null(entry.answer)},
          {"sql", json_or_null(entry.sql)},
          {"error", entry.outcome == Outcome::Error && !entry.running ? error : Json()},
          {"missing", entry.missing},
          {"verified_query", json_or_null(entry.verified_query)},
          {"analysis", stored_json(entry.analysis, nullptr)},
          {"definitions", stored_json(entry.definitions, Json::array())},
          {"warnings", logged_warnings(extra)},
          {"input_tokens", json_or_null(entry.input_tokens)},
          {"output_tokens", json_or_null(entry.output_tokens)},
          {"cost", cost_of(context, entry)},
          {"timeline", timeline_of(entry, external ? Json() : extra.value("model_calls", Json()))},
          {"feedback", feedback_json(turns::feedback_on(log, entry))},
          {"withheld", entry.withheld},
          {"extra", extra.empty() ? Json() : extra}};
}

}  // namespace glossa::monitor
