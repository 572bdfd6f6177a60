#include "app/cortex/response.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/uuid.h"
#include "base/wire_type.h"
#include "monitor/views.h"
#include "turns/chart.h"

namespace glossa::app::cortex {
namespace {

using turns::Outcome;
using Ending = turns::Reply::Ending;

// Of all the tables of a run. Each is sent four times.
constexpr std::size_t kMaxRows = 10'000;
constexpr std::size_t kMaxCellBytes = std::size_t{4} << 20;

// Clients want integers here, where the SQL API has null.
Json column_json(const Column& column) {
  const Type& type = column.type;
  return {{"name", column.name},
          {"type", wire_name(type)},
          {"length", type.kind == Type::Kind::Text ? 16 << 20 : 0},
          {"precision", type.kind == Type::Kind::Integer ? 38 : type.precision},
          {"scale", type.scale},
          {"nullable", true}};
}

// Null unless it is JSON of a depth that is safe to write.
Json json_in(const std::string& text) {
  try {
    Json parsed = parse_json(text);
    return parsed.is_discarded() ? Json() : std::move(parsed);
  } catch (const Error&) {
    return nullptr;
  }
}

// Clients take only an object for JSON.
Json result_content(const std::string& content) {
  Json parsed = json_in(content);
  if (parsed.is_null()) return {{"type", "text"}, {"text", content}};
  return {{"type", "json"}, {"json", parsed.is_object() ? std::move(parsed) : Json{{"result", std::move(parsed)}}}};
}

Json usage_json(const std::vector<turns::Usage>& calls) {
  std::map<std::pair<std::string, bool>, turns::Usage> totals;
  for (const turns::Usage& call : calls) {
    turns::Usage& total = totals[{call.model, call.orchestrates}];
    total.input_tokens += call.input_tokens;
    total.cached_tokens += call.cached_tokens;
    total.output_tokens += call.output_tokens;
  }
  Json consumed = Json::array();
  for (const auto& [key, total] : totals) {
    consumed.push_back({{"model_name", key.first},
                        {"input_tokens",
                         {{"total", total.input_tokens},
                          {"cache_read", total.cached_tokens},
                          {"cache_write", 0},
                          {"uncached", total.input_tokens - total.cached_tokens}}},
                        {"output_tokens", {{"total", total.output_tokens}}},
                        {"context_window", 0},
                        {"model_role", key.second ? "orchestration" : "side_call"}});
  }
  return {{"tokens_consumed", consumed}};
}

// Builds the response, and sends each part as it comes.
class Transcript {
 public:
  Transcript(const Listener& listener, Warnings warnings) : listener_(listener), first_warnings_(std::move(warnings)) {}

  void operator()(const turns::Started& started) {
    if (started.thread != 0) {
      metadata_ = {{"run_id", fmt::format("{}-{}", started.thread, user_message_id(started.turn))},
                   {"thread_id", started.thread},
                   {"user_message_id", user_message_id(started.turn)}};
    }
    if (listener_.started) listener_.started(started, metadata_);
    if (started.thread != 0) send_message_id("user", user_message_id(started.turn));
    (*this)(turns::Status{"planning", "Planning the next steps"});
    for (const Warning& warning : first_warnings_) (*this)(warning);
  }

  void operator()(const turns::Status& status) {
    send("response.status", {{"status", status.status}, {"message", status.message}});
  }

  void operator()(const turns::ToolCall& call) {
    last_call_ = call.id;
    if (!call.client_side) {
      open_calls_.push_back(call);
      (*this)(turns::Status{"executing_tool", "Using " + call.name});
    }
    const Json input = json_in(call.input);
    add_nested("tool_use", {{"tool_use_id", call.id},
                            {"type", call.type},
                            {"name", call.name},
                            {"input", input.is_object() ? input : Json::object()},
                            {"client_side_execute", call.client_side}});
  }

  void operator()(const turns::ToolResult& result) {
    end_call(result.call, result_content(result.content), result.failed);
  }
  void operator()(const turns::Interpretation& meaning) { interpretation_ = meaning.text; }
  void operator()(const turns::Suggestions& suggestions) { suggestions_ = suggestions.questions; }
  void operator()(const turns::Usage& call) { usage_.push_back(call); }

  void operator()(const turns::Citation& citation) {
    const ontology::Node& node = citation.node;
    annotations_.push_back({{"type", "cortex_search_citation"},
                            {"index", annotations_.size()},
                            {"search_result_id", std::to_string(node.id)},
                            {"doc_id", node.qualified()},
                            {"doc_title", node.name},
                            {"text", node.definition}});
  }

  void operator()(const turns::Table& table) {
    // One that joins the results of several calls goes with the last of them.
    const std::string call = table.call.empty() ? last_call_ : table.call;
    const std::string query_id = new_uuid();
    Json rows = result_set(table.result, query_id);
    const bool whole = rows["data"].size() == table.result.rows.size();
    Json result = {{"sql", table.sql}, {"query_id", query_id}, {"result_set", rows}};
    if (!interpretation_.empty())
      result["text"] = std::string(monitor::kInterpretationPrefix) + std::exchange(interpretation_, "");
    if (table.view)
      result.update({{"verified_query_used", table.verified != nullptr}, {"model_written", table.model_written}});
    end_call(table.call, {{"type", "json"}, {"json", std::move(result)}}, false);
    add_nested(
        "table",
        {{"tool_use_id", call}, {"query_id", query_id}, {"result_set", std::move(rows)}, {"title", table.title}});
    if (const std::string chart = whole ? turns::chart_of(table) : ""; !chart.empty()) {
      add_nested("chart", {{"tool_use_id", call}, {"chart_spec", chart}, {"analyst_tool_use_id", call}});
    }
  }

  void operator()(const turns::TextDelta& delta) { add_text(delta.text, false); }

  void operator()(const Warning& warning) {
    Json json = {{"code", warning.code}, {"message", warning.message}};
    if (warning.code == "tool_not_accessible")
      json = {{"code", "399569"}, {"message", "TOOL_NOT_ACCESSIBLE: " + warning.message}};
    if (std::ranges::contains(warnings_, json)) return;
    send("response.warning", json);
    warnings_.push_back(std::move(json));
  }

  void operator()(const turns::Reply& reply) {
    reply_ = reply;
    while (!open_calls_.empty()) {
      const bool failed = reply.outcome == Outcome::Error || reply.outcome == Outcome::Decline;
      end_call(std::string(open_calls_.front().id), {{"type", "text"}, {"text", reply.text}}, failed);
    }
    if (!failed() && !reply.text.empty()) end_text();
    if (suggestions_.empty()) return;
    Json queries = Json::array();
    for (const std::string& question : suggestions_) queries.push_back({{"query", question}});
    send("response.suggested_queries", {{"content_index", content_.size()}, {"suggested_queries", queries}});
    content_.push_back({{"type", "suggested_queries"}, {"suggested_queries", queries}});
  }

  // As a thread keeps it.
  std::string message() const {
    Json json = {{"role", "assistant"}, {"content", content_}, {"status", status()}};
    if (failed()) json["error"] = {{"code", failure_of(reply_).code()}, {"message", reply_.text}};
    return dump(json);
  }

  RunResult finish(const turns::Turn& turn, const std::string& request_id) {
    if (turn.thread != 0) {
      metadata_["assistant_message_id"] = assistant_message_id(turn.id);
      send_message_id("assistant", assistant_message_id(turn.id));
    }
    metadata_.update(
        {{"usage", usage_json(usage_)}, {"outcome", show(reply_.outcome)}, {"model_written", reply_.model_written}});
    RunResult result{.response = {{"role", "assistant"},
                                  {"content", std::move(content_)},
                                  {"status", status()},
                                  {"warnings", std::move(warnings_)},
                                  {"metadata", std::move(metadata_)}}};
    if (failed()) {
      const Error& error = result.error.emplace(failure_of(reply_));
      send("error", {{"code", error.code()},
                     {"message", error.message()},
                     {"request_id", request_id},
                     {"error_code", error.code()}});
    } else {
      send("response", result.response);
    }
    return result;
  }

 private:
  bool failed() const { return reply_.outcome == Outcome::Error && reply_.ending == Ending::Completed; }

  const char* status() const {
    if (reply_.ending == Ending::OverBudget) return "timed_out";
    if (reply_.ending == Ending::Cancelled) return "cancelled";
    return failed() ? "error" : "completed";
  }

  // Members are added to the text, so that a table is not copied for them.
  void send(std::string_view name, const Json& data, std::optional<std::size_t> content_index = {}) {
    if (!listener_.send) return;
    std::string text = dump(data);
    text.pop_back();
    if (content_index) text += fmt::format(R"(,"content_index":{})", *content_index);
    listener_.send(name, text += fmt::format(R"(,"sequence_number":{}}})", sent_++));
  }

  void send_message_id(const char* role, std::int64_t id) {
    send("metadata", {{"metadata", {{"role", role}, {"message_id", id}, {"run_id", metadata_["run_id"]}}}});
  }

  void add_nested(const std::string& type, Json fields) {
    send("response." + type, fields, content_.size());
    Json& item = content_.emplace_back();
    item["type"] = type;
    item[type] = std::move(fields);
  }

  void end_call(const std::string& id, Json content, bool failed) {
    const auto call = std::ranges::find(open_calls_, id, &turns::ToolCall::id);
    if (call == open_calls_.end()) return;
    Json result = {
        {"tool_use_id", id}, {"type", call->type}, {"name", call->name}, {"status", failed ? "error" : "success"}};
    result["content"].push_back(std::move(content));
    open_calls_.erase(call);
    add_nested("tool_result", std::move(result));
  }

  void add_text(const std::string& text, bool asks) {
    if (!text_index_) {
      (*this)(turns::Status{"proceeding_to_answer", "Forming the answer"});
      text_index_ = content_.size();
      content_.push_back({{"type", "text"}, {"text", ""}});
    }
    if (text.empty()) return;
    content_[*text_index_]["text"].get_ref<std::string&>() += text;
    send("response.text.delta", {{"text", text}, {"is_elicitation", asks}}, text_index_);
  }

  void end_text() {
    const bool asks = reply_.outcome == Outcome::Clarify && reply_.ending == Ending::Completed;
    const std::string told = text_index_ ? content_[*text_index_]["text"].get<std::string>() : "";
    add_text(reply_.text.starts_with(told) ? reply_.text.substr(told.size()) : "\n\n" + reply_.text, asks);
    for (std::size_t i = 0; i < annotations_.size(); ++i) {
      send("response.text.annotation", {{"annotation_index", i}, {"annotation", annotations_[i]}}, text_index_);
    }
    Json& item = content_[*text_index_];
    const Json block = {{"text", item["text"]}, {"annotations", annotations_}, {"is_elicitation", asks}};
    send("response.text", block, text_index_);
    item.update(block);
  }

  Json result_set(const ResultSet& result, const std::string& query_id) {
    Json data = Json::array();
    for (const Row& row : result.rows) {
      Json cells = Json::array();
      for (const Value& value : row) {
        const Json& cell = cells.emplace_back(is_null(value) ? Json() : Json(to_text(value)));
        cell_bytes_ += 3 + (cell.is_null() ? 0 : cell.get_ref<const std::string&>().size());
      }
      if (data.size() == kMaxRows || cell_bytes_ > kMaxCellBytes) break;
      data.push_back(std::move(cells));
    }
    if (data.size() < result.rows.size()) {
      (*this)(
          Warning{"result_truncated", fmt::format("The table holds the first {} of {} rows. Its SQL gives them all.",
                                                  data.size(), result.rows.size())});
    }
    Json columns = Json::array();
    for (const Column& column : result.columns) columns.push_back(column_json(column));
    const Json about = {{"partition", 0}, {"numRows", data.size()}, {"format", "jsonv2"}, {"rowType", columns}};
    return {{"statementHandle", query_id}, {"resultSetMetaData", about}, {"data", std::move(data)}};
  }

  const Listener& listener_;
  Warnings first_warnings_;
  std::size_t sent_ = 0;
  std::size_t cell_bytes_ = 0;
  Json content_ = Json::array();
  Json warnings_ = Json::array();
  Json annotations_ = Json::array();
  Json metadata_ = Json::object();
  std::optional<std::size_t> text_index_;
  std::vector<turns::ToolCall> open_calls_;
  std::string last_call_;
  std::string interpretation_;
  std::vector<std::string> suggestions_;
  std::vector<turns::Usage> usage_;
  turns::Reply reply_;
};

}  // namespace

RunResult run(Home& home, const session::Caller& caller, RunRequest request, const Listener& listener) {
  if (request.run.background && request.run.thread == 0 && !request.run.new_thread) {
    throw invalid("a background run needs a thread_id");
  }
  Transcript transcript(listener, std::move(request.warnings));
  const std::string request_id = request.run.request_id;
  request.run.reply_message = [&] { return transcript.message(); };
  const turns::Turn turn =
      home.run(caller, std::move(request.run), [&](const turns::Event& event) { std::visit(transcript, event); });
  RunResult result = transcript.finish(turn, request_id);
  result.turn = turn.id;
  return result;
}

Error failure_of(const turns::Reply& reply) { return Error(reply.fault, reply.text).code("399504"); }

}  // namespace glossa::app::cortex
