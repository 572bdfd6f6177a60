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
#include "app/targets.h"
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
  if (turn.thread != 0) exchange.grounds = agent::unknown_grounds(context);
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
    // An engine is down: the turn is logged all the same, and its thread withholds the reply.
    exchange.grounds = agent::unknown_grounds(context);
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
