// The Cortex Analyst of another account. Questions are asked, and SQL is run, as the role of the connection.

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "agent/grounds.h"
#include "base/json.h"
#include "base/text.h"
#include "evals/run.h"
#include "monitor/external_agent.h"
#include "monitor/views.h"
#include "session/remote.h"

namespace glossa::evals {
namespace {

using catalog::Kind;
using catalog::Object;
using turns::Outcome;

constexpr int kAnalystAttempts = 4;

// "" unless `json` is an object with text under that key.
std::string text_under(const Json& json, const char* key) {
  return json.is_object() && json.contains(key) && json[key].is_string() ? json[key].get<std::string>() : "";
}

turns::Turn turn_from_analyst(const Json& body) {
  turns::Turn turn;
  bool suggests = false;
  for (const Json& item : body["message"]["content"]) {
    const std::string type = text_under(item, "type");
    if (type == "text") turn.reply.text += (turn.reply.text.empty() ? "" : " ") + text_under(item, "text");
    if (type == "sql") turn.table.sql = trim(text_under(item, "statement"));
    suggests |= type == "suggestions";
  }
  if (!turn.table.sql.empty()) {
    const std::string_view prefix = trim(monitor::kInterpretationPrefix);
    const std::string_view text = turn.reply.text;
    turn.interpretation = printable(trim(text.substr(text.starts_with(prefix) ? prefix.size() : 0)));
    turn.reply.outcome = Outcome::Answer;
    return turn;
  }
  const std::string category = text_under(body.value("response_metadata", Json()), "question_category");
  const bool asks = category.starts_with("AMBIGUOUS") || (suggests && category != "REJECT");
  turn.reply.outcome = asks ? Outcome::Clarify : Outcome::Decline;
  return turn;
}

class RemoteAnalyst final : public Respondent {
 public:
  RemoteAnalyst(session::Context& context, Target target) : context_(context), target_(std::move(target)) {
    const Object& object = target_.connection ? context.find(Kind::Connection, *target_.connection, "USAGE")
                                              : context.find(Kind::ExternalAgent, target_.name, "USAGE");
    agent_ = target_.connection ? monitor::ExternalAgent{object.name, "", {target_.name.show()}}
                                : monitor::external_agent(context.snapshot(), object);
    grounds_ = agent::grounds_of(context, object);
    if (agent_.connection.empty() || agent_.semantic_views.empty()) {
      throw invalid(fmt::format("{} cannot be asked without a connection and a semantic view", object.name))
          .hint("give the external agent a CONNECTION of type SNOWFLAKE, and its SEMANTIC_VIEWS");
    }
    const catalog::Access user(context.snapshot(), target_.connection ? context.access().role() : object.owner);
    engine_ = session::open_engine(context.services(), user, {{agent_.connection}});
    if (engine_->server().dialect != sql::Dialect::RemoteSnowflake) {
      throw invalid("only a connection of type SNOWFLAKE has a Cortex Analyst to ask");
    }
  }

  Target target() const override { return target_; }
  bool shows_its_work() const override { return false; }

  Response ask(const Case& asked) override {
    Json request = models_for(asked);
    Response response{.grounds = grounds_};
    std::vector<std::string> questions = asked.history;
    questions.push_back(asked.question);
    for (const std::string& question : questions) {
      const Json said = {{"type", "text"}, {"text", question}};
      request["messages"].push_back({{"role", "user"}, {"content", Json::array({said})}});
      const http::Response reply = send(request);
      const Json body = reply.body.size() > 1 ? parse_json(reply.body) : Json();
      if (!reply.ok()) {
        response.turn = refusal(reply.status, text_under(body, "message"));
        return response;
      }
      if (!body.is_object() || !body.contains("/message/content"_json_pointer)) {
        throw Error(ErrorKind::Failed, "what the connection's server sent is not a response of Cortex Analyst");
      }
      response.charge(agent_.prices.of_turn(true, std::nullopt, std::nullopt));
      response.turn = turn_from_analyst(body);
      request["messages"].push_back({{"role", "analyst"}, {"content", body["message"]["content"]}});
    }
    run_answer(response.turn);
    return response;
  }

  // USAGE on an agent lends its owner's connection for questions, and not for whatever SQL a case may hold.
  Gold query(const Case&, const std::string& sql) override {
    const Object* connection = session::lookup(context_.snapshot(), Kind::Connection, {{agent_.connection}});
    Gold gold{.grounds = grounds_};
    try {
      if (connection == nullptr || !context_.access().has(*connection, "USAGE")) {
        throw Error(ErrorKind::Denied, "running it takes USAGE on the agent's connection");
      }
      gold.grounds = agent::grounds_of(context_, *connection);
      if (upper(sql).contains("SYSTEM$"))
        throw invalid("it may not call a SYSTEM$ function, which could change things");
      gold.result = engine_->fetch(sql, context_.limits());
    } catch (const Error& error) {
      gold.fault = error.message();
    }
    return gold;
  }

 private:
  Json models_for(const Case& asked) const {
    Json models = Json::array();
    for (const std::string& view : agent_.semantic_views) {
      if (!asked.view.empty() && !names_model(asked.view, model_name(view))) continue;
      models.push_back({{view.starts_with('@') ? "semantic_model_file" : "semantic_view", view}});
    }
    if (models.empty() && target_.connection) return {{"semantic_view", asked.view}};
    if (models.empty()) throw invalid(fmt::format("{} is not one of the agent's semantic views", asked.view));
    return models.size() == 1 ? models.front() : Json{{"semantic_models", models}};
  }

  // A server that is busy has not been judged, so it is asked again.
  http::Response send(const Json& body) const {
    for (int attempt = 1;; ++attempt) {
      http::Request request =
          engines::snowflake_request(engine_->server(), "/api/v2/cortex/analyst/message", context_.limits());
      request.method = "POST";
      request.body = dump(body);
      http::Response response = http::send(request);
      if ((response.status != 429 && response.status != 503) || attempt == kAnalystAttempts) return response;
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any().wait_for(lock, context_.caller().cancelled,
                                             std::chrono::milliseconds(250 << (2 * attempt - 2)), [] { return false; });
    }
  }

  static turns::Turn refusal(int status, const std::string& message) {
    const std::string text = fmt::format("Cortex Analyst answered with status {}: {}", status, printable(message));
    if (status != 401 && status != 403 && status != 404) return {.reply = {.text = text}};
    throw Error(ErrorKind::Denied, text)
        .hint(status == 401 ? "check the connection's token"
                            : "the connection's role needs SNOWFLAKE.CORTEX_USER, USAGE on the database and schema, "
                              "and SELECT on the semantic view and its tables");
  }

  void run_answer(turns::Turn& turn) const {
    if (turn.reply.outcome != Outcome::Answer) return;
    try {
      turn.table.result = engine_->fetch(turn.table.sql, context_.limits());
    } catch (const Error& error) {
      turn.reply = {.text = "Its SQL failed: " + printable(error.message())};
    }
  }

  session::Context& context_;
  Target target_;
  monitor::ExternalAgent agent_;
  std::string grounds_;
  std::shared_ptr<engines::Remote> engine_;
};

}  // namespace

std::unique_ptr<Respondent> remote_analyst(session::Context& context, const Target& target) {
  return std::make_unique<RemoteAnalyst>(context, target);
}

}  // namespace glossa::evals
