#include "app/evals.h"

#include <fmt/format.h>

#include <algorithm>

#include "agent/grounds.h"
#include "agent/statements.h"
#include "base/json.h"
#include "base/text.h"
#include "evals/concepts.h"
#include "evals/feedback.h"
#include "evals/history.h"
#include "evals/report.h"
#include "monitor/filters.h"
#include "monitor/statements.h"
#include "session/clearance.h"
#include "session/definitions.h"

namespace glossa::app {
namespace {

using catalog::Kind;
using catalog::Object;
using evals::Case;
using session::Context;

constexpr std::size_t kUsualListing = 50;

// An agent or a semantic view of this home. Each case is a request of its own, as anyone's question would be.
class LocalRespondent final : public evals::Respondent {
 public:
  LocalRespondent(Home& home, session::Caller caller, evals::Target target, bool hides_verified)
      : home_(home), caller_(std::move(caller)), target_(std::move(target)), hides_verified_(hides_verified) {}

  evals::Target target() const override { return target_; }
  bool shows_its_work() const override { return true; }

  Response ask(const Case& asked) override {
    Context context(home_.services(), caller_for(asked), Context::Mode::Read);
    const Route route = route_of(context, asked);
    Response response;
    std::vector<std::string> questions = asked.history;
    questions.push_back(asked.question);
    for (const std::string& question : questions) {
      const std::int64_t thread = response.turn.thread;
      response.turn = home_.run(context.caller(), {.target = route.target,
                                                   .request = {.question = question, .tool_choice = route.choice},
                                                   .thread = thread,
                                                   .new_thread = thread == 0 && !asked.history.empty(),
                                                   .surface = std::string(turns::kEvalSurface)});
      for (const turns::Usage& call : response.turn.usage) {
        response.charge(call.unpriced ? std::nullopt : std::optional<turns::Money>(call.cost));
      }
    }
    if (response.turn.thread != 0) home_.log().delete_thread(response.turn.thread);
    response.grounds = agent::grounds_of(context, route.object, route.specification, &response.turn);
    return response;
  }

  Gold query(const Case& asked, const std::string& sql) override {
    Context context(home_.services(), caller_for(asked), Context::Mode::Read);
    const Route route = route_of(context, asked);
    const analyst::Tool tool = route.specification.analysts.empty() ? analyst::Tool{} : route.specification.analysts[0];
    const Name beside = tool.view.parts.empty() ? context.snapshot().name_of(*route.object) : tool.view;
    const session::Namespace home{beside.parts[0], beside.parts[1]};
    if (!tool.warehouse.empty()) context.use_warehouse(tool.warehouse, tool.timeout);
    // This scope runs no SYSTEM$ function, so whoever wrote the case can change nothing with the runner's rights.
    session::Scope scope(context, context.access().role(), home);
    Gold gold;
    try {
      gold.result = context.run(scope.bind(sql::parse_query({"gold SQL", sql})));
    } catch (const Error& error) {
      gold.fault = error.message();
    }
    gold.grounds = agent::grounds_of(context, home, sql);
    return gold;
  }

 private:
  struct Route {
    const Object* object = nullptr;
    agent::Specification specification;
    Target target;
    agent::ToolChoice choice;
  };

  // Policies then see the gold SQL as they see the agent's.
  session::Caller caller_for(const Case& asked) const {
    session::Caller caller = caller_;
    if (asked.now) caller.now = asked.now;
    caller.through_agent = true;
    return caller;
  }

  Route route_of(const Context& context, const Case& asked) const {
    if (target_.kind == Kind::SemanticView) {
      const bool own = asked.view.empty() || evals::names_model(asked.view, target_.name.show());
      const Object& view = Home::find(context, {.view = own ? target_.name : view_named(asked.view)});
      const analyst::Tool tool{"analyst", context.snapshot().name_of(view)};
      Route route{&view, agent::analysts_only({tool}), {.view = tool.view}};
      if (hides_verified_) route.target = {.models = {{.name = tool.name, .view = tool.view, .hides_verified = true}}};
      return route;
    }
    const Object& agent = context.find(Kind::Agent, target_.name, "USAGE");
    Route route{&agent, agent::stored_specification(context.snapshot(), agent), {.agent = target_.name}};
    if (asked.view.empty()) return route;
    const auto is_other = [&](const analyst::Tool& tool) {
      return !evals::names_model(asked.view, tool.model_file.empty() ? tool.view.show() : tool.model_file);
    };
    std::vector<analyst::Tool>& analysts = route.specification.analysts;
    if (std::ranges::all_of(analysts, is_other)) {
      throw invalid(fmt::format("{} is not one of the agent's semantic views", asked.view));
    }
    for (const agent::ToolSpec& tool : route.specification.tools) {
      const auto analyst = std::ranges::find(analysts, tool.name, &analyst::Tool::name);
      if (analyst != analysts.end() ? !is_other(*analyst) : tool.type != agent::kSenseType) {
        route.choice.names.push_back(tool.name);
      }
    }
    std::erase_if(analysts, is_other);
    return route;
  }

  static Name view_named(const std::string& model) {
    if (model.starts_with('@')) throw invalid("a model on a stage can be asked only through an agent that has it");
    return {sql::parse_name({"view", model}).parts};
  }

  Home& home_;
  session::Caller caller_;
  evals::Target target_;
  bool hides_verified_;
};

ResultSet execute_eval(Home& home, Context& context, const evals::Suite& suite, const evals::Target& against,
                       sql::Parser& parser) {
  parser.expect_end();
  if (context.mode() != Context::Mode::Read) {
    throw invalid("an eval is not a definition, so it cannot be applied", parser.span()).hint("run it with glossa sql");
  }
  return evals::summarize({run_eval(home, context, suite, against)});
}

ResultSet execute_suite(Home& home, Context& context, sql::Parser& parser) {
  const evals::Suite suite = evals::stored_suite(context, evals::find_suite(context, parser.name(), "USAGE"));
  evals::Target against = parser.accept("AGAINST") ? evals::read_target(parser) : evals::Target{};
  if (against.kind == Kind::SemanticView && parser.accept("THROUGH CONNECTION")) against.connection = parser.name();
  return execute_eval(home, context, suite, against, parser);
}

ResultSet execute_verified(Home& home, Context& context, sql::Parser& parser) {
  const Object& view = Home::find(context, {.view = parser.name()});
  return execute_eval(home, context, evals::verified_suite(context, view), {}, parser);
}

ResultSet alter_suite(Home& home, Context& context, sql::Parser& parser) {
  const Name suite = parser.name();
  if (parser.accept("ADD CASES")) return evals::add_cases(context, suite, evals::read_cases(parser.string_source()));
  if (parser.accept("DROP CASE")) return evals::drop_case(context, suite, parser.string());
  if (!parser.accept("ADD TURN")) throw parser.unexpected("ADD CASES, ADD TURN or DROP CASE");
  const std::int64_t turn = parser.integer();
  return evals::add_turn(context, home.log(), suite, turn, parser.accept("GOLD_SQL =") ? parser.string() : "");
}

// Reads LIMIT and OFFSET. `first` gives a listing's first rows.
ResultSet read_page(sql::Parser& parser, const std::function<ResultSet(std::size_t rows)>& first) {
  const std::size_t limit = parser.accept("LIMIT") ? static_cast<std::size_t>(parser.integer()) : kUsualListing;
  const std::int64_t offset = parser.accept("OFFSET") ? parser.integer() : 0;
  ResultSet page = first(limit + offset);
  page.rows.erase(page.rows.begin(), page.rows.begin() + std::min(offset, std::ssize(page.rows)));
  return page;
}

turns::Filter read_turn_filter(sql::Parser& parser) {
  turns::Filter filter;
  if (parser.accept("FOR")) {
    const evals::Target target = evals::read_target(parser);
    (target.kind == Kind::SemanticView ? filter.view : filter.target_name) = target.name.show();
  }
  if (!parser.accept("SINCE")) return filter;
  const Span place = parser.span();
  try {
    filter.from = monitor::filter_moment(parser.string());
  } catch (Error& error) {
    throw std::move(error).at(place);
  }
  return filter;
}

ResultSet show_runs(Home&, Context& context, sql::Parser& parser) {
  evals::History::Filter filter;
  if (parser.accept("OF EVAL SUITE")) filter.suite = &evals::find_suite(context, parser.name(), "");
  if (parser.accept("FOR")) filter.target = find_eval_target(context, evals::read_target(parser));
  if (parser.accept("BEFORE")) filter.before = parser.integer();
  return read_page(parser,
                   [&](std::size_t rows) { return evals::summarize(evals::History(context).list(filter, rows)); });
}

ResultSet show_concepts(Home& home, Context& context, sql::Parser& parser) {
  session::count_protected_as_read(context);
  const turns::Filter filter = read_turn_filter(parser);
  return read_page(parser,
                   [&](std::size_t rows) { return evals::missing_concepts(context, home.log(), filter, rows); });
}

ResultSet show_queue(Home& home, Context& context, sql::Parser& parser) {
  session::count_protected_as_read(context);
  const bool all = parser.accept("ALL");
  const turns::Filter filter = read_turn_filter(parser);
  return read_page(parser,
                   [&](std::size_t rows) { return evals::feedback_queue(context, home.log(), filter, all, rows); });
}

// The arguments of one of the stewards' functions.
struct StewardCall {
  const std::vector<Value>& values;

  std::string text(std::size_t at) const {
    return at >= values.size() || is_null(values[at]) ? "" : to_text(values[at]);
  }
  std::int64_t turn() const { return monitor::turn_argument(values[0]); }
  Yaml options(const std::vector<std::string>& keys) const {
    const Source source("options", text(1));
    return within(source, [&] {
      Yaml parsed = source.text().empty() ? Yaml() : parse_yaml(source);
      parsed.allow_only(keys);
      return parsed;
    });
  }
};

std::string call_draft_concept(Home&, Context& context, const StewardCall& call) {
  const Yaml given = call.options({"synonym_of", "domain", "kind", "definition"});
  const ontology::Node node = evals::draft_concept(
      context,
      {call.text(0), given.text("synonym_of"), given.text("domain"), given.text("kind"), given.text("definition")});
  return dump({{"id", std::to_string(node.id)},
               {"name", node.qualified()},
               {"status", show(node.status)},
               {"edits", node.edits != 0}});
}

std::string call_verify_turn(Home& home, Context& context, const StewardCall& call) {
  const Yaml given = call.options({"view", "name", "question", "sql"});
  const evals::Verification added =
      evals::verify_turn(context, home.log(), call.turn(),
                         {given.text("view"), given.text("name"), given.text("question"), given.text("sql")});
  return dump({{"view", added.view}, {"name", added.name}, {"question", added.question}, {"sql", added.sql}});
}

std::string call_get_feedback(Home& home, Context& context, const StewardCall& call) {
  session::count_protected_as_read(context);
  return evals::describe_feedback(context, home.log(), call.turn());
}

std::string call_resolve_feedback(Home& home, Context& context, const StewardCall& call) {
  if (context.mode() != Context::Mode::Write) throw invalid("feedback cannot be resolved from here");
  return to_text(evals::resolve_feedback(context, home.log(), call.turn(), call.text(1)).rows[0][0]);
}

}  // namespace

evals::Target find_eval_target(const Context& context, evals::Target target) {
  if (target.connection) return target;
  const auto fits = [&](const Object* agent) { return agent->name == target.name.last(); };
  const bool external = target.kind == Kind::Agent && target.name.parts.size() == 1 &&
                        std::ranges::none_of(session::visible_in(context, nullptr, Kind::Agent), fits) &&
                        std::ranges::any_of(session::visible_in(context, nullptr, Kind::ExternalAgent), fits);
  if (external || target.kind == Kind::ExternalAgent) {
    return {Kind::ExternalAgent, {{context.find(Kind::ExternalAgent, target.name).name}}};
  }
  Target local;
  if (target.named()) (target.kind == Kind::Agent ? local.agent : local.view) = target.name;
  const Object& object = Home::find(context, local);
  return {object.kind, context.snapshot().name_of(object)};
}

evals::Run run_eval(Home& home, Context& context, const evals::Suite& suite, const evals::Target& against,
                    const evals::Progress& progress) {
  evals::Target target = against.named() ? against : suite.target;
  const auto names_view = [](const Case& one) { return !one.view.empty() && !one.view.starts_with('@'); };
  if (!target.named() && !suite.cases.empty() && std::ranges::all_of(suite.cases, names_view)) {
    target = {Kind::SemanticView, {sql::parse_name({"view", suite.cases.front().view}).parts}};
  }
  target = find_eval_target(context, target);
  if (target.connection || target.kind == Kind::ExternalAgent) {
    return evals::run_suite(context, suite, *evals::remote_analyst(context, target), progress);
  }
  context.find(target.kind, target.name, target.kind == Kind::Agent ? "USAGE" : "SELECT");
  LocalRespondent local(home, context.caller(), target, suite.origin == evals::Suite::Origin::Verified);
  return evals::run_suite(context, suite, local, progress);
}

void add_eval_statements(session::Registry& registry, Home& home) {
  evals::require_known_format(home.services().folder);
  using enum session::Statement::Effect;
  evals::add_suite_statements(registry);
  const auto add = [&](const char* words, session::Statement::Effect effect, auto run) {
    registry.statements.push_back({words, effect, std::bind_front(run, std::ref(home))});
  };
  add("ALTER EVAL SUITE", Changes, alter_suite);
  add("EXECUTE EVAL SUITE", Reads, execute_suite);
  add("EXECUTE EVAL OF SEMANTIC VIEW", Reads, execute_verified);
  add("SHOW EVAL RUNS", Reads, show_runs);
  add("SHOW MISSING CONCEPTS", Reads, show_concepts);
  add("SHOW FEEDBACK QUEUE", Reads, show_queue);
  registry.add_describe("EVAL RUN", [](Context& context, sql::Parser& parser) {
    return evals::itemize(evals::History(context).find(parser.integer()));
  });

  const auto add_function = [&](const char* name, std::size_t least, std::size_t most, bool writes, auto run) {
    registry.functions[name] = {least, most, writes,
                                [&home, run](Context& context, const std::vector<Value>& values, const sql::Expr&) {
                                  return Value(run(home, context, {values}));
                                }};
  };
  add_function("SYSTEM$DRAFT_CONCEPT", 2, 2, true, call_draft_concept);
  add_function("SYSTEM$VERIFY_TURN", 1, 2, true, call_verify_turn);
  add_function("SYSTEM$GET_FEEDBACK", 1, 1, false, call_get_feedback);
  add_function("SYSTEM$RESOLVE_FEEDBACK", 1, 2, true, call_resolve_feedback);
}

}  // namespace glossa::app
