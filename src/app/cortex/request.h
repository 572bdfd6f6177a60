#pragma once

// Requests in the form of Cortex Agents, which come over HTTP and through SQL.

#include "app/home.h"
#include "base/json.h"

namespace glossa::app::cortex {

struct RunRequest {
  Run run;
  std::optional<bool> stream;
  Warnings warnings;  // about what has no effect here
};

// Without an agent's name, the body holds the specification too.
RunRequest read_run_request(const Json& body, std::optional<Name> agent);

// The same for a request that `run` names the surface and target of. A refusal is logged.
RunRequest screen_run_request(Home& home, const session::Caller& caller, Run run, const std::function<Json()>& body);

// For the log: the text of the body's last message, or "" if it is malformed.
std::string latest_question(const Json& body);

// The last of the body's `messages` as the question, and the others as what went before it. `replier` is the role of
// those that are not the user's.
agent::Request read_messages(const Json& body, std::string_view replier);

// A turn is two messages.
inline std::int64_t user_message_id(std::int64_t turn) { return 2 * turn - 1; }
inline std::int64_t assistant_message_id(std::int64_t turn) { return 2 * turn; }
inline std::int64_t turn_of_message(std::int64_t message) { return message / 2 + message % 2; }

}  // namespace glossa::app::cortex
