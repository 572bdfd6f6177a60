#include "app/home.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <filesystem>

#include "agent/grounds.h"
#include "agent/mcp_servers.h"
#include "agent/orchestrator.h"
#include "agent/sense.h"
#include "agent/statements.h"
#include "app/cortex/response.h"
#include "app/evals.h"
#include "app/hosted_mcp.h"
#include "app/provenance.h"
#include "app/threads.h"
#include "base/alarm.h"
#include "base/json.h"
#include "base/text.h"
#include "monitor/external_agent.h"
#include "monitor/statements.h"
#include "monitor/sync.h"
#include "monitor/views.h"
#include "project/apply.h"
#include "project/drift.h"
#include "project/import.h"
#include "project/init.h"
#include "session/broken_key.h"
#include "session/ontology.h"
#include "session/parameters.h"
#include "turns/entries.h"
#include "turns/retention.h"

namespace glossa::app {
namespace {

namespace fs = std::filesystem;
using catalog::Kind;
using catalog::Object;
using session::Context;

constexpr std::chrono::seconds kLongestRun = std::chrono::minutes(15);
constexpr std::chrono::seconds kLongestBackgroundRun = std::chrono::hours(6);

std::string prepare(const std::string& folder) {
  try {
    if (fs::create_directories(folder) || fs::is_empty(folder)) fs::permissions(folder, fs::perms::owner_all);
    fs::create_directory(fs::path(folder) / "tables");
    return fs::canonical(folder);
  } catch (const fs::filesystem_error& error) {
    throw Error(ErrorKind::Failed, fmt::format("cannot use {} as a home: {}", folder, error.code().message()));
  }
}

// A statement typed in place of a question would be echoed, logged and perhaps sent to a model.
bool holds_credentials(std::string_view question) {
  if (!question.contains('=')) return false;
  const std::vector<Word> all = words(question.substr(0, reader::kMaxQuestionBytes));
  const auto has = [&](std::string_view word) { return std::ranges::contains(all, word, &Word::text); };
  return (has("create") || has("alter")) && (has("secret") || has("password"));
}

void refuse_credentials(std::string_view question) {
  if (holds_credentials(question)) {
    throw invalid("that looks like a statement with a secret in it, so it was neither asked nor logged")
        .hint("run it with glossa sql");
  }
  if (question.contains(turns::kTokenStart)) {
    throw invalid("the question has an access token in it, so it was not asked").hint("leave the token out");
  }
}

// The visible objects whose full names end in `name`.
std::vector<const Object*> fitting(const Context& context, Kind kind, const Name& name) {
  std::vector<const Object*> found = context.snapshot().all(kind);
  std::erase_if(found, [&](const Object* object) {
    const std::vector<std::string> parts = context.snapshot().name_of(*object).parts;
    return !context.access().sees(*object) || !std::equal(name.parts.rbegin(), name.parts.rend(), parts.rbegin());
  });
  return found;
}

std::string list(const Context& context, const std::vector<const Object*>& objects) {
  std::vector<std::string> names;
  names.reserve(objects.size());
  for (const Object* object : objects) names.push_back(context.snapshot().name_of(*object).show());
  return enumerate(names, "or");
}

const Object& find_target(const Context& context, const Target& target) {
  const bool is_agent = target.agent || (!target.view && !fitting(context, Kind::Agent, {}).empty());
  const Kind kind = is_agent ? Kind::Agent : Kind::SemanticView;
  const Name name = target.agent.value_or(target.view.value_or(Name{}));
  if (name.parts.size() >= 3) return context.find(kind, name);

  const std::vector<const Object*> found = fitting(context, kind, name);
  const std::string option = target.option_mark + (is_agent ? "agent" : "view");
  if (found.size() == 1) return *found.front();
  if (found.size() > 1) {
    throw invalid(fmt::format("there is more than one {} to ask", lower(info(kind).noun)))
        .hint(fmt::format("pass {} with {}", option, list(context, found)));
  }
  if (name.parts.empty()) {
    throw Error(ErrorKind::NotFound, "there is no agent or semantic view that this role can ask")
        .hint("create one with glossa apply, or try glossa demo");
  }
  const std::string known = list(context, fitting(context, kind, {}));
  throw Error(ErrorKind::NotFound,
              fmt::format("{} '{}' does not exist or not authorized.", info(kind).noun, name.show()))
      .code("002003")
      .hint(known.empty() ? "" : fmt::format("pass {} with {}", option, known));
}

// What a refused run was put to, if the caller sees it.
const Object* visible_target(const Context& context, const Target& target) {
  try {
    if (target.specification || target.models.size() > 1) return nullptr;
    if (target.models.empty()) return &find_target(context, target);
    const Name& view = target.models.front().view;
    return view.parts.empty() ? nullptr : &context.find(Kind::SemanticView, view);
  } catch (const Error&) {
    return nullptr;
  }
}

void require_cortex_role(const Context& context, Kind target) {
  for (const char* name : {"CORTEX_USER", target == Kind::Agent ? "CORTEX_AGENT_USER" : "CORTEX_ANALYST_USER"}) {
    if (context.access().inherits(context.find(Kind::DatabaseRole, {{name}}).id)) return;
  }
  throw Error(ErrorKind::Denied, "Insufficient privileges to ask questions.")
      .code("003001")
      .hint(
          fmt::format("role {} needs the database role SNOWFLAKE.CORTEX_USER", show_identifier(context.caller().role)));
}

// What a run is put to.
struct Respondent {
  const Object* object = nullptr;  // if it is stored
  agent::Specification specification;
};

// A semantic view is asked as an agent with no other tool would ask it.
Respondent find_respondent(const Context& context, const Target& target) {
  if (target.specification) {
    require_cortex_role(context, Kind::Agent);
    return {nullptr, *target.specification};
  }
  if (!target.models.empty()) {
    require_cortex_role(context, Kind::SemanticView);
    const Name& view = target.models.front().view;
    const bool one_view = target.models.size() == 1 && !view.parts.empty();
    Respondent analyst{one_view ? &context.find(Kind::SemanticView, view) : nullptr,
                       agent::analysts_only(target.models)};
    analyst.specification.rejects_inaccessible_tools = true;
    return analyst;
  }
  const Object& object = find_target(context, target);
  require_cortex_role(context, object.kind);
  session::require(context.access(), object, object.kind == Kind::Agent ? "USAGE" : "SELECT");
  if (object.kind == Kind::Agent) return {&object, agent::stored_specification(context.snapshot(), object)};
  return {&object, agent::analysts_only({{"analyst", context.snapshot().name_of(object)}})};
}

void require_tools(Context& context, const agent::Specification& specification, analyst::ValueIndexes& indexes,
                   bool is_agent) {
  const session::Caller caller = context.caller();
  std::string faults;
  const auto check = [&](const std::string& tool, std::string_view type, const auto& open) {
    try {
      open();
    } catch (const Error& error) {
      if (!is_agent || (error.kind() != ErrorKind::NotFound && error.kind() != ErrorKind::Denied)) throw;
      faults +=
          fmt::format("{}TOOL_NOT_ACCESSIBLE: {} ({}) - {}", faults.empty() ? "" : "\n", tool, type, error.message());
    }
    context.become(caller);  // a tool chooses its own warehouse
  };
  for (const analyst::Tool& tool : specification.analysts) {
    check(tool.name, agent::kAnalystType, [&] { return analyst::ViewSource(context, tool, indexes); });
  }
  for (const Name& server : specification.mcp_servers) {
    check(server.show(), "mcp", [&] { context.find(Kind::McpServer, server, "USAGE"); });
  }
  if (!faults.empty()) throw Error(ErrorKind::Denied, faults).code("399569");
}

// Ends a run when its caller is cancelled, or when its time is over.
class Stopper {
 public:
  explicit Stopper(const std::stop_token& cancelled) : on_cancel_(cancelled, [this] { source_.request_stop(); }) {}

  session::Caller bind(session::Caller caller) const {
    caller.cancelled = source_.get_token();
    return caller;
  }

  void allow(std::chrono::seconds time) {
    time_ = time;
    alarm_.emplace(time, [this] { timed_out_ = source_.request_stop(); });
  }

  // The reply of a run that ended with an Error.
  turns::Reply reply_to(const Error& error) {
    using enum turns::Reply::Ending;
    alarm_.reset();
    if (timed_out_) {
      return {.text = fmt::format("The run was stopped after its budget of {} s.", time_.count()),
              .ending = OverBudget};
    }
    if (source_.stop_requested()) return {.text = "The run was cancelled.", .ending = Cancelled};
    if (error.code() != session::kBrokenKeyCode) {
      const auto* query = dynamic_cast<const turns::FailedQuery*>(&error);
      return {.text = error.report(),
              .fault = error.kind(),
              .code = error.code(),
              .failed_sql = query != nullptr ? query->sql : ""};
    }
    return {turns::Outcome::Decline,
            fmt::format("I can't compute that: {}. To mend it, {}.", error.message(), error.hint())};
  }

 private:
  std::stop_source source_;
  std::stop_callback<std::function<void()>> on_cancel_;
  std::chrono::seconds time_{};
  std::atomic<bool> timed_out_ = false;
  std::optional<Alarm> alarm_;
};

std::chrono::seconds time_allowed(const agent::Budget& budget, bool background) {
  const std::chrono::seconds longest = background ? kLongestBackgroundRun : kLongestRun;
  return budget.seconds > 0 ? std::min(longest, std::chrono::seconds(budget.seconds)) : longest;
}

}  // namespace

Home::Home(const std::string& folder) : folder_(prepare(folder)), services_(folder_), log_(folder_) {
  agent::add_statements(services_.registry);
  agent::add_sense_statements(services_.registry, log_);
  agent::add_external_mcp_statements(services_.registry);
  add_hosted_mcp_statements(services_.registry);
  add_eval_statements(services_.registry, *this);
  cortex::add_functions(services_.registry, *this);
  monitor::add_log_views(services_.registry, log_);
  monitor::add_turn_statements(services_.registry, log_);
  monitor::add_external_agents(services_.registry, log_);
  monitor::add_sync_statements(services_.registry, log_, evals::models_asked);
  project::add_drift_function(services_.registry);
  project::add_import_function(services_.registry);
  project::add_project_drafting(services_.registry);
  project::add_project_statements(services_.registry);
}

turns::Turn Home::run(const session::Caller& caller, Run run, const turns::Observer& observe) {
  bool started = false;
  try {
    return conduct(caller, run, [&](const turns::Event& event) {
      started = true;
      if (observe) observe(event);
    });
  } catch (const Error& error) {
    if (!started) log_refusal(caller, run, error);
    throw;
  }
}

void Home::screen(const session::Caller& caller, const Run& run, const std::function<void()>& read) {
  try {
    read();
  } catch (const Error& error) {
    log_refusal(caller, run, error);
    throw;
  } catch (const Json::exception&) {
    log_refusal(caller, run, invalid("a field of the request is missing, or has the wrong type"));
    throw;
  }
}

// The hint is left out, since it names what else the caller sees.
void Home::log_refusal(const session::Caller& caller, const Run& run, const Error& error) {
  session::Caller asker = caller;
  asker.cancelled = {};
  const Context context(services_, std::move(asker), Context::Mode::Read);
  const std::string& question = run.request.question;
  turns::Turn turn{
      .question = holds_credentials(question) ? "(a statement with a secret in it)"
                                              : question.substr(0, reader::kMaxQuestionBytes),
      .now = context.circumstances().now,
      .reply = {
          .text = error.message().substr(0, reader::kMaxQuestionBytes), .fault = error.kind(), .code = error.code()}};
  log_.record(turn, provenance_of(context, run, visible_target(context, run.target)));
}

turns::Turn Home::conduct(const session::Caller& caller, Run& run, const turns::Observer& observe) {
  refuse_credentials(run.request.question);
  Stopper stopper(caller.cancelled);
  Context context(services_, stopper.bind(session::for_run(caller, run.variables)), Context::Mode::Read);
  auto [object, specification] = find_respondent(context, run.target);
  agent::narrow(specification, run.request.tool_choice);
  stopper.allow(time_allowed(specification.budget, run.background));
  if (specification.rejects_inaccessible_tools)
    require_tools(context, specification, indexes_, run.target.models.empty());

  const Threads threads(context, log_);
  turns::Provenance provenance = provenance_of(context, run, object);
  turns::Exchange exchange{.user_message = std::move(run.user_message)};
  if (run.thread != 0) exchange.parent = threads.recall(run.thread, run.parent, run.request);
  if (exchange.parent != 0) provenance.position = turns::position_after(log_, exchange.parent);
  turns::Turn turn{.thread = run.new_thread ? threads.create(run.surface).id : run.thread,
                   .question = run.request.question.substr(0, reader::kMaxQuestionBytes),
                   .now = context.circumstances().now};
  for (turns::Question& question : run.request.earlier) {
    if (question.now == Timestamp()) question.now = turn.now;
  }
  if (run.background) exchange.grounds = agent::grounds_of(context, object, specification, nullptr);
  if (turn.thread != 0) log_.begin(turn, provenance, exchange);

  const turns::Sink emit = [&](turns::Event event) {
    observe(event);
    turn.add(std::move(event));
  };
  emit(turns::Started{turn.thread, turn.id});
  try {
    agent::run(context, specification, indexes_, run.request, emit);
  } catch (const Error& error) {
    emit(stopper.reply_to(error));
  } catch (const std::exception& fault) {
    fmt::print(stderr, "error: run {} failed: {}\n", run.request_id, printable(fault.what()));
    emit(turns::Reply{.text = "The run failed. Glossa's standard error has the cause."});
  }
  add_sources(context, specification, turn, provenance);
  if (const int days = context.account().turn_retention_days; days > 0) turns::expire_some(log_, turns::expiry(days));
  if (turn.thread == 0) {
    log_.record(turn, provenance);
    return turn;
  }
  try {
    exchange.grounds = agent::grounds_of(context, object, specification, &turn);
  } catch (const Error&) {
    exchange.grounds.clear();  // an engine is down: the turn is logged all the same, and its thread withholds the reply
  }
  exchange.client_calls = client_calls_of(turn, run.request);
  if (run.reply_message) exchange.reply_message = run.reply_message();
  log_.end(turn, provenance, exchange);
  return turn;
}

turns::Turn Home::ask(const session::Caller& caller, const Target& target, const std::string& question,
                      std::int64_t thread) {
  return run(caller,
             {.target = target, .request = {question}, .thread = thread, .new_thread = thread == 0, .surface = "cli"});
}

std::vector<ontology::Node> Home::search(const session::Caller& caller, const std::string& words, std::size_t limit) {
  if (words.size() > reader::kMaxQuestionBytes) {
    throw Error(ErrorKind::Limit, fmt::format("the search is longer than {} bytes", reader::kMaxQuestionBytes));
  }
  const Context context(services_, caller, Context::Mode::Read);
  const ontology::Glossary glossary = session::open_glossary(context);
  std::vector<ontology::Node> hits;
  for (const ontology::Node* node : session::search_nodes(context, glossary, words, limit))
    hits.push_back(glossary.with_links(*node));
  return hits;
}

Subjects Home::subjects(Context& context, const Target& target) {
  agent::Specification specification = find_respondent(context, target).specification;
  Subjects subjects{.has_ontology = !specification.ontology_tool.empty(),
                    .sample_questions = specification.instructions.sample_questions};
  const session::Caller caller = context.caller();
  const auto if_usable = [&](const auto& use) {
    try {
      use();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::NotFound && error.kind() != ErrorKind::Denied) throw;
    }
    context.become(caller);  // a tool chooses its own warehouse
  };
  if (!specification.sense_tool.empty()) {
    if_usable([&] {
      const agent::Gathered gathered = agent::gather(context, context.find(Kind::Context, specification.sense));
      if (!subjects.has_ontology) subjects.domains = gathered.domains;
      subjects.has_ontology = true;
      for (const Object* object : gathered.objects) {
        if (object->kind != Kind::SemanticView) continue;
        specification.analysts.push_back({.view = context.snapshot().name_of(*object)});
      }
    });
  }
  for (const analyst::Tool& tool : specification.analysts) {
    if_usable([&] { subjects.views.emplace_back(context, tool, indexes_); });
  }
  return subjects;
}

const Object& Home::find(const Context& context, const Target& target) { return find_target(context, target); }

analyst::ViewSource Home::open_view(Context& context, const Target& target) {
  return {context, {"analyst", context.snapshot().name_of(find_target(context, target))}, indexes_};
}

}  // namespace glossa::app
