#pragma once

// A run's events in the form of Cortex Agents.

#include "app/cortex/request.h"
#include "app/threads.h"

namespace glossa::app::cortex {

// Who waits for a run.
struct Listener {
  // Called before the first event, with the ids of the run. If it throws, the run fails.
  std::function<void(const turns::Started&, const Json& metadata)> started;
  // Each event by its name, with one line of JSON. It must not throw. If it is not set, none is written.
  std::function<void(std::string_view name, std::string_view data)> send;
};

struct RunResult {
  Json response;               // without the event that holds it
  std::optional<Error> error;  // of a run that failed: then that is the last event
  std::int64_t turn = 0;       // in the log
};

// Throws only if the run cannot start. The last event is sent once the turn is logged.
RunResult run(Home& home, const session::Caller& caller, RunRequest request, const Listener& listener);

// The Error that a reply whose outcome is Error stands for.
Error failure_of(const turns::Reply& reply);

Json thread_json(const turns::Thread& thread);
// The thread, and its newest messages before `before`.
Json thread_page(const Threads& threads, std::int64_t id, std::optional<std::int64_t> size,
                 std::optional<std::int64_t> before);

// DATA_AGENT_RUN, AGENT_RUN and THREAD_MESSAGES. `home` must outlive the registry's use.
void add_functions(session::Registry& registry, Home& home);

}  // namespace glossa::app::cortex
