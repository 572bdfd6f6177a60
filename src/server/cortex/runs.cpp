// The runs of agents: streamed or not, in the background, replayed and cancelled.

#include <algorithm>
#include <condition_variable>
#include <deque>

#include "agent/statements.h"
#include "app/cortex/fields.h"
#include "app/cortex/response.h"
#include "base/text.h"
#include "server/cortex/routes.h"
#include "server/sign_ins.h"

namespace glossa::server {
namespace {

using namespace app::cortex;
using Clock = std::chrono::steady_clock;

// The events of background runs that have ended are kept this long, while there is room.
constexpr auto kReplayTime = std::chrono::minutes(5);
constexpr std::size_t kMaxReplayBytes = std::size_t{128} << 20;
constexpr auto kCancelPatience = std::chrono::seconds(10);

struct LiveRun {
  std::string id;  // "" outside a thread, where nobody can name it
  std::string request_id;
  bool background = false;
  std::stop_source cancel;
  std::shared_ptr<EventStream> events = std::make_shared<EventStream>();
  std::size_t bytes = 0;

  // Under the lock of Runs:
  Json metadata;
  std::optional<Clock::time_point> ended;
};

Error renamed(Error error) {
  // Before a run starts, only the agent is looked for under this code.
  if (error.code() != "002003") return error;
  return Error(ErrorKind::NotFound, "The agent does not exist or access is not authorized for the current role.")
      .code("399513")
      .hint(error.hint());
}

class Runs {
 public:
  Runs(app::Home& home, SignIns& sign_ins, std::stop_token stopping)
      : home_(home), sign_ins_(sign_ins), stopping_(std::move(stopping)) {}

  Response start(Request& request) {
    const bool stored = request.parameters.contains("name");
    const app::Target target{.agent = stored ? std::optional(name_in_path(request)) : std::nullopt};
    RunRequest asked =
        screen_run_request(home_, request.caller, {.target = target, .surface = "agents", .request_id = request.id},
                           [&] { return request.json(); });
    const bool streams = asked.stream.value_or(true);

    // A background run is signed in on its own, so that it outlives the connection but not its user's rights.
    Request own{.id = request.id, .headers = request.headers, .origin = request.origin};
    if (asked.run.background) sign_ins_.identify(own);
    Request& acting = asked.run.background ? own : request;
    const auto live = std::make_shared<LiveRun>("", request.id, asked.run.background, acting.cancel);
    const std::stop_callback on_stopping(stopping_, [&] { live->cancel.request_stop(); });

    Listener listener;
    listener.started = [&](const turns::Started&, const Json& metadata) {
      enter(live, metadata);
      if (streams) return request.reply_early(stream_response(live->events));
      if (live->background) request.reply_early(json_response({{"status", "in_progress"}, {"metadata", metadata}}));
    };
    if (streams || live->background) listener.send = std::bind_front(send, std::ref(*live));
    RunResult result;
    try {
      result = run(home_, acting.caller, std::move(asked), listener);
    } catch (const Error& error) {
      result.error = stored ? renamed(error) : error;
      live->events->send("error", dump(error_body(*result.error, request.id)));
    } catch (const std::exception&) {
      live->events->send("error", dump(error_body(Error(ErrorKind::Failed, "the server failed"), request.id)));
      leave(live, nullptr);
      throw;
    }
    leave(live, result.response.is_null() ? Json() : result.response["metadata"]);
    if (result.error) return error_response(*result.error, request.id);
    return listener.send ? Response() : json_response(result.response);
  }

  Response replay(Request& request) {
    const std::shared_ptr<LiveRun> live = find(request, true);
    if (!live || !live->background) {
      return conflict(request, "The run's events are not kept",
                      "those of a background run are, for 5 minutes; read its thread");
    }
    const std::string after = request.query_value("starting_after");
    const std::size_t first = after.empty() ? 0 : static_cast<std::size_t>(whole_number(after, "starting_after")) + 1;
    request.id = live->request_id;  // so that feedback on what is replayed finds the run
    return stream_response(live->events, first);
  }

  Response cancel(Request& request) {
    const std::shared_ptr<LiveRun> live = find(request, false);
    std::unique_lock lock(mutex_);
    if (!live || live->ended) return conflict(request, "The run has ended", "");
    lock.unlock();
    live->cancel.request_stop();
    lock.lock();
    ended_.wait_for(lock, kCancelPatience, [&] { return live->ended.has_value(); });
    return json_response({{"metadata", live->metadata}});
  }

 private:
  static Response conflict(const Request& request, const std::string& message, const std::string& hint) {
    return error_response(invalid(message + ".").hint(hint), request.id, 409);
  }

  static void send(LiveRun& live, std::string_view name, std::string_view data) {
    try {
      live.events->send(name, data);
      live.bytes += data.size();
    } catch (const Error& error) {
      live.events->close("error", dump(error_body(error, live.request_id)));
      live.cancel.request_stop();
    }
  }

  // Null if the run is no longer here. One of another user is not found; nor, with `to_read`, one that the caller's
  // present rights do not allow.
  std::shared_ptr<LiveRun> find(const Request& request, bool to_read) {
    const std::string& id = request.parameters.at("id");
    const std::size_t dash = std::min(id.find('-'), id.size());
    const std::int64_t thread = whole_number(id.substr(0, dash), "run_id");
    const std::int64_t turn = turn_of_message(whole_number(id.substr(std::min(dash + 1, id.size())), "run_id"));
    session::Context context(home_.services(), request.caller, session::Context::Mode::Read);
    const app::Threads threads(context, home_.log());
    threads.find(thread);
    if (to_read && !threads.allows(thread, turn)) {
      throw Error(ErrorKind::NotFound, "Run " + printable(id) + " does not exist or not authorized.");
    }
    const std::scoped_lock lock(mutex_);
    forget_old();
    const auto found = runs_.find(id);
    return found == runs_.end() ? nullptr : found->second;
  }

  void enter(const std::shared_ptr<LiveRun>& live, const Json& metadata) {
    live->id = metadata.value("run_id", "");
    if (live->id.empty()) return;
    const std::scoped_lock lock(mutex_);
    live->metadata = metadata;
    runs_.emplace(live->id, live);
  }

  void leave(const std::shared_ptr<LiveRun>& live, const Json& metadata) {
    if (!live->id.empty()) {
      const std::scoped_lock lock(mutex_);
      live->ended = Clock::now();
      if (!metadata.is_null()) live->metadata = metadata;
      if (live->background) {
        kept_.push_back(live);
        kept_bytes_ += live->bytes;
      } else {
        runs_.erase(live->id);
      }
      forget_old();
      ended_.notify_all();
    }
    live->events->close("done", "[DONE]");
  }

  void forget_old() {
    while (!kept_.empty() && (kept_bytes_ > kMaxReplayBytes || kept_.front()->ended < Clock::now() - kReplayTime)) {
      kept_bytes_ -= kept_.front()->bytes;
      runs_.erase(kept_.front()->id);
      kept_.pop_front();
    }
  }

  app::Home& home_;
  SignIns& sign_ins_;
  std::stop_token stopping_;
  std::mutex mutex_;
  std::condition_variable ended_;
  std::map<std::string, std::shared_ptr<LiveRun>> runs_;
  std::deque<std::shared_ptr<LiveRun>> kept_;  // in the order in which they ended
  std::size_t kept_bytes_ = 0;
};

}  // namespace

void add_run_routes(Routes& routes, app::Home& home, SignIns& sign_ins, std::stop_token stopping) {
  const auto runs = std::make_shared<Runs>(home, sign_ins, std::move(stopping));
  const std::string stored = kSchemaPath + "/agents/{name}";
  const std::string one = "/api/v2/cortex/agent/runs/{id}";
  routes.emplace_back("POST", stored + ":run", "Run a stored agent", std::bind_front(&Runs::start, runs)).example = R"({
    "messages": [{"role": "user", "content": [{"type": "text", "text": "Net revenue by region"}]}],
    "thread_id": 1, "parent_message_id": 0, "stream": true, "background": false,
    "tool_choice": {"type": "tool", "name": ["sales_analyst"]}})";
  routes
      .emplace_back("POST", "/api/v2/cortex/agent:run", "Run the agent that the request specifies",
                    std::bind_front(&Runs::start, runs))
      .example = R"({
    "messages": [{"role": "user", "content": [{"type": "text", "text": "Net revenue by region"}]}],
    "tools": [{"tool_spec": {"type": "cortex_analyst_text_to_sql", "name": "data"}}],
    "tool_resources": {"data": {"semantic_view": "alder.sales.sales"}}})";
  routes.emplace_back("GET", one, "Replay the events of a background run", std::bind_front(&Runs::replay, runs))
      .query = {"starting_after"};
  routes.emplace_back("POST", one + "/cancel", "Cancel a run", std::bind_front(&Runs::cancel, runs));
  routes.emplace_back("POST", stored + "/versions/{version}:run", "Refused: versions of an agent",
                      [](Request&) -> Response { throw agent::versions_refused(); });
}

}  // namespace glossa::server
