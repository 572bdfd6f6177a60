#include "monitor/views.h"

#include <algorithm>
#include <ranges>

#include "base/json.h"
#include "base/text.h"
#include "monitor/sight.h"
#include "reader/reader.h"
#include "session/local_view.h"
#include "turns/contract.h"
#include "turns/walk.h"

namespace glossa::monitor {
namespace {

using turns::Entry;
using turns::Outcome;
using Respondent = turns::Origin::Respondent;
using Wanted = std::vector<std::size_t>;

// A turn that was put to a semantic model, directly or by an agent.
struct AnalystRequest {
  const Entry& entry;
  Json extra;

  std::string id() const { return entry.key.empty() ? std::to_string(entry.id) : entry.key; }
  bool failed() const { return entry.outcome == Outcome::Error; }
  bool staged() const { return entry.origin.view.starts_with('@'); }
  // With none, the log has '' and not NULL.
  std::string sql() const { return entry.outcome == Outcome::Answer ? entry.sql : ""; }
  Value list(const char* key) const { return JsonText{dump(extra.value(key, Json::array()))}; }
};

Json text_part(const std::string& text) { return {{"type", "text"}, {"text", text}}; }

Json warnings_of(const AnalystRequest& request) {
  Json warnings = Json::array();
  for (const Json& warning : request.extra.value("warnings", Json::array())) {
    warnings.push_back({{"message", warning["message"]}});
  }
  return warnings;
}

Json response_metadata_of(const AnalystRequest& request) {
  const Entry& entry = request.entry;
  Json metadata = {{"model_names", Json::array()}};
  if (!entry.origin.model.empty()) metadata["model_names"].push_back(entry.origin.model);
  if (!request.failed()) metadata["question_category"] = question_category(entry.outcome, entry.question);
  if (entry.latency) metadata["analyst_latency_ms"] = static_cast<double>(*entry.latency) / 1000;
  return metadata;
}

Value request_body_of(const AnalystRequest& request) {
  const Json message = {{"role", "user"}, {"content", Json::array({text_part(request.entry.question)})}};
  Json body = {{"messages", Json::array({message})}};
  const std::string& view = request.entry.origin.view;
  if (!view.empty()) body[request.staged() ? "semantic_model_file" : "semantic_view"] = view;
  return JsonText{dump(body)};
}

Json content_of(const AnalystRequest& request) {
  const Entry& entry = request.entry;
  Json content = Json::array();
  if (!request.sql().empty()) {
    content.push_back(text_part(std::string(kInterpretationPrefix) + entry.interpretation));
    content.push_back({{"type", "sql"}, {"statement", entry.sql}});
  } else if (!entry.answer.empty()) {
    content.push_back(text_part(entry.answer));
  }
  for (const Json& message : Json::parse(entry.messages)) {
    if (message["kind"] != "suggested_questions") continue;
    Json& part = content.emplace_back(Json{{"type", "suggestions"}});
    for (const auto line : std::views::split(message["text"].get_ref<const std::string&>(), '\n')) {
      part["suggestions"].push_back(std::string(line.begin(), line.end()));
    }
  }
  return content;
}

Value response_body_of(const AnalystRequest& request) {
  if (request.failed()) {
    const std::string code = request.extra.value("error_code", "000603");
    return JsonText{dump({{"code", code},
                          {"message", request.entry.error_message},
                          {"request_id", request.id()},
                          {"error_code", code}})};
  }
  return JsonText{dump({{"request_id", request.id()},
                        {"message", {{"role", "analyst"}, {"content", content_of(request)}}},
                        {"warnings", warnings_of(request)},
                        {"response_metadata", response_metadata_of(request)}})};
}

Value model_type_of(const AnalystRequest& request) {
  if (request.entry.origin.view.empty()) return {};
  return std::string(request.staged() ? "FILE_ON_STAGE" : "SEMANTIC_VIEW");
}

Value source_of(const AnalystRequest& request) {
  if (request.entry.origin.respondent != Respondent::Agent) return {};
  return dump({{"agent_request_id", request.id()}});
}

struct RequestColumn {
  const char* name;
  Type::Kind type;
  Value (*of)(const AnalystRequest&);
};

const std::vector<RequestColumn>& request_columns() {
  using enum Type::Kind;
  using R = const AnalystRequest&;
  using session::text_or_null;
  static const std::vector<RequestColumn> kColumns = {
      {"TIMESTAMP", Timestamp, [](R r) { return Value(r.entry.asked); }},
      {"SEMANTIC_MODEL_TYPE", Text, model_type_of},
      {"SEMANTIC_MODEL_NAME", Text, [](R r) { return text_or_null(r.entry.origin.view); }},
      {"TABLES_REFERENCED", Variant, [](R r) { return r.list("tables_referenced"); }},
      {"REQUEST_ID", Text, [](R r) { return Value(r.id()); }},
      {"USER_ID", Text, [](R r) { return text_or_null(r.entry.origin.user_id); }},
      {"SOURCE", Text, source_of},
      {"GENERATED_SQL", Text, [](R r) { return Value(r.sql()); }},
      {"LATEST_QUESTION", Text, [](R r) { return Value(r.entry.question); }},
      {"REQUEST_BODY", Variant, request_body_of},
      {"RESPONSE_BODY", Variant, response_body_of},
      {"RESPONSE_STATUS_CODE", Integer,
       [](R r) { return Value(r.extra.value("status_code", std::int64_t{r.failed() ? 500 : 200})); }},
      {"WARNINGS", Variant, [](R r) { return Value(JsonText{dump(warnings_of(r))}); }},
      {"PRIMARY_ROLE_NAME", Text, [](R r) { return text_or_null(r.entry.origin.role_name); }},
      {"RESPONSE_METADATA", Variant, [](R r) { return Value(JsonText{dump(response_metadata_of(r))}); }},
      {"FEEDBACK", Array, [](R r) { return r.list("feedback"); }},
      {"USER_NAME", Text, [](R r) { return text_or_null(r.entry.origin.user); }},
  };
  return kColumns;
}

bool is_analyst_request(const turns::Origin& origin) {
  return origin.respondent == Respondent::View || (origin.respondent == Respondent::Agent && !origin.view.empty());
}

engines::Feed::Reader read_requests(const turns::Log& log, const turns::Sight& sight, const Wanted& wanted) {
  const auto walk = std::make_shared<turns::Walk>(log, sight, turns::Listing{.in_full = true, .oldest_first = true});
  return [walk, wanted]() -> std::optional<Row> {
    while (walk->next()) {
      if (!is_analyst_request(walk->origins()[walk->origin()])) continue;
      const Entry entry = walk->entry();
      if (entry.running) continue;
      const AnalystRequest request{entry, entry.extra.empty() ? Json::object() : Json::parse(entry.extra)};
      Row row;
      row.reserve(wanted.size());
      for (const std::size_t column : wanted) row.push_back(request_columns().at(column).of(request));
      return row;
    }
    return std::nullopt;
  };
}

engines::Feed::Reader read_turns(const turns::Log& log, const turns::Sight& sight, const Wanted& wanted) {
  const auto columns = turns::contract_columns();
  const bool in_full = std::ranges::any_of(wanted, [&](std::size_t column) { return columns[column].in_full; });
  const auto walk = std::make_shared<turns::Walk>(
      log, sight, turns::Listing{.filter = {.with_evals = true}, .in_full = in_full, .oldest_first = true});
  return [walk, wanted, columns]() -> std::optional<Row> {
    if (!walk->next()) return std::nullopt;
    const Entry entry = walk->entry();
    Row row;
    row.reserve(wanted.size());
    for (const std::size_t column : wanted) row.push_back(columns[column].of(entry));
    return row;
  };
}

}  // namespace

const char* question_category(Outcome outcome, std::string_view question) {
  if (outcome == Outcome::Answer) return "CLEAR_SQL";
  if (reader::asks_for_examples(question)) return "ONBOARDING";
  return outcome == Outcome::Clarify ? "AMBIGUOUS" : "REJECT";
}

void add_log_views(session::Registry& registry, const turns::Log& log) {
  using session::Context;
  const auto turns_view = std::make_shared<session::LocalView>();
  for (const auto& column : turns::contract_columns())
    turns_view->columns.push_back({upper(column.name), {column.type}});
  turns_view->rows = [&log](const Context& context, const catalog::Access& access, bool direct) {
    return std::bind_front(read_turns, std::cref(log), direct ? sight_of(context) : sight_of(context, access));
  };
  registry.local_views["TURNS_V1"] = turns_view;

  const auto requests = std::make_shared<session::LocalView>();
  for (const RequestColumn& column : request_columns()) requests->columns.push_back({column.name, {column.type}});
  requests->rows = [&log](const Context& context, const catalog::Access& access, bool) -> engines::Feed::Opener {
    if (!views_all_turns(access)) return nullptr;
    return std::bind_front(read_requests, std::cref(log), sight_of(context, access));
  };
  registry.local_views["CORTEX_ANALYST_REQUESTS_V"] = requests;
}

}  // namespace glossa::monitor
