// A run's events as the app shows them: definitions, warnings and choices apart from the prose.

#include <algorithm>

#include "agent/wording.h"
#include "app/cortex/fields.h"
#include "app/home.h"
#include "app/threads.h"
#include "base/text.h"
#include "server/web/routes.h"
#include "turns/chart.h"
#include "turns/json.h"

namespace glossa::server::web {
namespace {

using namespace app::cortex;
using turns::Outcome;

constexpr std::size_t kThreadNameBytes = 120;
constexpr std::size_t kShownToolBytes = 20'000;

std::string first_bytes(std::string_view text, std::size_t most) {
  if (text.size() <= most) return std::string(text);
  text = text.substr(0, most);
  return std::string(text.substr(0, first_invalid_utf8(text).value_or(most))) + "…";
}

// The words of a reply, from which what is shown in a place of its own is taken out.
class Prose {
 public:
  explicit Prose(const std::string& text) : text_("\n\n" + text + "\n\n") {}

  bool take_paragraph(const std::string& paragraph) { return take("\n\n" + paragraph, "\n\n"); }
  void take_line(const std::string& line) { take("\n" + line, "\n"); }

  std::string rest() const { return std::string(trim(text_)); }

 private:
  bool take(const std::string& piece, const char* before) {
    const std::size_t at = text_.find(piece + before);
    if (at != std::string::npos) text_.erase(at, piece.size());
    return at != std::string::npos;
  }

  std::string text_;
};

// Sends each event, and keeps those from which a thread shows the turn again.
class Narration {
 public:
  explicit Narration(EventStream& stream) : stream_(stream) {}

  void operator()(const turns::Started& started) {
    tell("started", {{"thread_id", started.thread}, {"turn_id", started.turn}});
  }
  void operator()(const turns::Status& status) { send("status", {{"message", status.message}}); }
  void operator()(const turns::TextDelta& delta) { send("text", {{"text", delta.text}}); }
  void operator()(const turns::Interpretation& meaning) { tell("interpretation", {{"text", meaning.text}}); }
  void operator()(const turns::Suggestions& next) { suggestions_ = next.questions; }
  void operator()(const turns::Usage& call) {
    tell("model", {{"name", call.model}, {"input_tokens", call.input_tokens}, {"output_tokens", call.output_tokens}});
  }
  void operator()(const turns::ToolCall& call) {
    tell("tool_call", {{"id", call.id}, {"name", call.name}, {"tool_type", call.type}, {"input", call.input}});
  }
  void operator()(const turns::ToolResult& result) {
    tell("tool_result",
         {{"id", result.call}, {"content", first_bytes(result.content, kShownToolBytes)}, {"failed", result.failed}});
  }

  void operator()(const turns::Citation& citation) {
    if (std::ranges::contains(nodes_, citation.node.id, &ontology::Node::id)) return;
    nodes_.push_back(citation.node);
    tell("definition", turns::to_json(std::vector{citation.node}).at(0));
  }

  void operator()(const Warning& warning) {
    if (std::ranges::contains(shown_apart_, warning.message)) return;
    shown_apart_.push_back(warning.message);
    tell("warning", {{"code", warning.code}, {"message", warning.message}});
  }

  void operator()(const turns::Table& table) {
    Json json = result_json(table.result);
    const std::string chart = json["rows"].size() == table.result.rows.size() ? turns::chart_of(table) : "";
    json.update({{"call", table.call},
                 {"title", table.title},
                 {"sql", table.sql},
                 {"chart", chart.empty() ? Json() : Json::parse(chart)},
                 {"verified", table.verified != nullptr}});
    if (table.analysis) mark_measures(*table.analysis, json["columns"]);
    const bool grouped = !table.analysis || !table.analysis->groups.empty();
    const std::vector<Row>& rows = table.result.rows;
    if (!table.title.empty() && !rows.empty() && !std::ranges::all_of(rows[0], is_null)) {
      shown_apart_.push_back(agent::word_result(table.title, table.result, grouped));
    }
    tell("table", std::move(json));
  }

  void operator()(const turns::Reply& reply) {
    text_ = reply.text;
    Prose prose(reply.text);
    for (const std::string& paragraph : shown_apart_) prose.take_paragraph(paragraph);
    for (const ontology::Node& node : nodes_) {
      if (!prose.take_paragraph(agent::word_definition(node))) prose.take_paragraph(agent::word_citation(node));
    }
    const bool offers = reply.outcome == Outcome::Clarify || reply.outcome == Outcome::Decline;
    const Json choices = offers ? take_choices(prose, reply) : Json::array();
    kept_.push_back({{"type", "reply"},
                     {"outcome", show(reply.outcome)},
                     {"text", prose.rest()},
                     {"choices", choices},
                     {"missing", reply.missing},
                     {"model_written", reply.model_written}});
  }

  // In the form of Cortex's threads, with the events beside the content.
  std::string message() const {
    const Json item = {{"type", "text"}, {"text", text_}};
    return dump({{"role", "assistant"}, {"content", Json::array({item})}, {"events", kept_}});
  }

  // Once the turn is logged, so that the next question may follow at once.
  void finish() { stream_.close("reply", dump(kept_.back())); }

 private:
  static void mark_measures(const semantic::Analysis& analysis, Json& columns) {
    using enum semantic::Measure::Kind;
    if (analysis.measures.size() > columns.size()) return;
    std::size_t at = columns.size() - analysis.measures.size();
    for (const semantic::Measure& measure : analysis.measures) {
      const bool is_fraction = !analysis.summary && (measure.kind == Share || measure.kind == Growth);
      columns[at++]["measure"] = is_fraction ? "fraction" : "amount";
    }
  }

  Json take_choices(Prose& prose, const turns::Reply& reply) const {
    Json choices = Json::array();
    for (const turns::Choice& choice : reply.choices) {
      if (!choice.line.empty()) prose.take_line(choice.line);
      choices.push_back({{"reply", choice.reply}});
      if (!choice.definition.empty()) choices.back()["definition"] = choice.definition;
    }
    if (!choices.empty()) return choices;
    for (const std::string& question : suggestions_) choices.push_back({{"reply", question}});
    return choices;
  }

  // An observer must not throw, so a stream that is full ends with the error.
  void send(std::string_view type, const Json& data) {
    try {
      stream_.send(type, dump(data));
    } catch (const Error& error) {
      stream_.close("error", dump(error_body(error, "")));
    }
  }

  void tell(std::string_view type, Json data) {
    send(type, data);
    data["type"] = type;
    kept_.push_back(std::move(data));
  }

  EventStream& stream_;
  Json kept_ = Json::array();
  std::string text_;
  std::vector<ontology::Node> nodes_;
  std::vector<std::string> shown_apart_;  // paragraphs of the reply
  std::vector<std::string> suggestions_;
};

Response ask(app::Home& home, const Request& request) {
  const Json body = request.json();
  const std::string question = text_field(body, "question");
  if (trim(question).empty()) throw invalid("the request has no 'question'");
  const std::string agent = text_field(body, "agent");
  const std::string view = text_field(body, "view");
  const std::int64_t thread = number_field(body, "thread_id").value_or(0);
  const Json item = {{"type", "text"}, {"text", first_bytes(question, reader::kMaxQuestionBytes)}};
  app::Run run{
      .target = target_named(agent, view),
      .request = {question},
      .thread = thread,
      .new_thread = thread == 0,
      .user_message = dump({{"role", "user"}, {"content", Json::array({item})}, {"agent", agent}, {"view", view}}),
      .surface = "web",
      .request_id = request.id};
  return stream_response(request, [&home, &request, run](EventStream& stream) mutable {
    Narration narration(stream);
    run.reply_message = [&] { return narration.message(); };
    const turns::Turn turn =
        home.run(request.caller, run, [&](const turns::Event& event) { std::visit(narration, event); });
    if (run.new_thread) home.log().rename_thread(turn.thread, first_bytes(turn.question, kThreadNameBytes));
    narration.finish();
  });
}

Response rate(app::Home& home, const Request& request) {
  const Json body = request.json();
  const std::optional<bool> positive = flag_field(body, "positive");
  if (!positive) throw invalid("feedback needs 'positive', true or false");
  session::Context context(home.services(), request.caller, session::Context::Mode::Read);
  app::Threads(context, home.log())
      .give({.positive = *positive,
             .message = text_field(body, "message"),
             .turn = whole_number(request.parameters.at("id"), "the turn's id")});
  return json_response({{"status", "Feedback submitted successfully"}});
}

}  // namespace

app::Target target_named(const std::string& agent, const std::string& view) {
  if (!agent.empty() && !view.empty()) throw invalid("name an agent or a view, not both");
  app::Target target{.option_mark = ""};
  if (!agent.empty()) target.agent = sql::parse_name(Source("agent", agent));
  if (!view.empty()) target.view = sql::parse_name(Source("view", view));
  return target;
}

void add_question_routes(Routes& routes, app::Home& home) {
  routes.push_back({.method = "POST",
                    .path = kApi + "/ask",
                    .summary = "Ask an agent or a semantic view, in a new or a given thread; answers with events",
                    .handle = [&home](const Request& request) { return ask(home, request); },
                    .example = R"({"question": "Net revenue by region", "agent": "alder.sales.assistant", "view": "",
                      "thread_id": 0})"});
  routes.push_back({.method = "POST",
                    .path = kApi + "/turns/{id}/feedback",
                    .summary = "Give feedback on one of the user's turns",
                    .handle = [&home](const Request& request) { return rate(home, request); },
                    .example = R"({"positive": false, "message": "It should leave out refunds."})"});
}

}  // namespace glossa::server::web
