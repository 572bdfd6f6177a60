#pragma once

// Statements that clients send, and their results until they are fetched. The SQL API and the drivers share it.

#include <condition_variable>
#include <deque>

#include "server/http.h"
#include "server/statements/bindings.h"
#include "server/statements/partitions.h"
#include "session/session.h"

namespace glossa::server {

class SignIns;

// How long a request waits for a statement before it tells the client to ask again.
inline constexpr std::chrono::seconds kPatience{45};

struct Submission {
  std::string sql;
  Bindings bindings;
  std::string request_id;  // the client's; may be ""
  bool retry = false;      // if the same request took effect already, it is not run again
  bool async = false;
  bool describe_only = false;
  bool nullable = true;
  // Gets the caller as the statements left it, before anyone learns that they have ended.
  std::function<void(const session::Caller&)> keep;
};

// How a statement ended. With an error it has no result.
struct Ending : KeptResult {
  std::optional<Error> error;
  std::string verb;  // the statement's first word
  std::int64_t changed_rows = 0;
  std::string clearance;  // see session::still_cleared()
  Warnings warnings;
  std::vector<std::string> children;  // of several statements, the handles of those that succeeded
};

// Privileges by which something can be read, each on an object.
using Rights = std::vector<std::pair<catalog::Id, std::string_view>>;

struct Execution {
  std::string handle;
  Timestamp created;
  catalog::Id user = 0;
  std::string role;
  std::string request_id;
  std::size_t fingerprint = 0;  // of the request's body
  bool async = false;
  std::stop_source cancel{std::nostopstate};
  std::shared_ptr<const Ending> ending;  // null while it runs
  std::shared_ptr<const Rights> rights;  // of its role, when it began
};

// Thread-safe. Each function gives a copy of how things stand.
class Executions {
 public:
  Executions(session::Services& services, Protocol protocol);

  // Runs the statements as the request's caller, on this thread. If they are asynchronous or slow, `still_running`
  // makes the response that the client gets meanwhile.
  Execution run(Request& request, const Submission& submission,
                const std::function<Response(const Execution&)>& still_running);

  // Only its user finds an execution, and only while they may take the role that it ran in. Else it is an Error.
  // So it is for a query's result once that role has lost any right to read, or a policy may show it less.
  Execution find(const Request& request, const std::string& handle, std::chrono::seconds patience = {});
  // By the id that the client gave its request.
  Execution find_request(const Request& request, const std::string& request_id);

  // An Error if it has had to make room for newer results.
  std::string read(const Spool::Ticket& ticket) const;

 private:
  std::optional<Execution> begin(const Request& request, const Submission& submission, Execution& execution);
  Ending run_script(session::Session& session, const Submission& submission, const Execution& parent);
  Ending run_statement(session::Session& session, const sql::Parser& statement, const Submission& submission);
  void finish(Execution& execution, Ending ending);

  std::shared_ptr<const Rights> rights_of(const std::string& role);

  session::Services& services_;
  VersionedCache<std::string, Rights> rights_;
  Protocol protocol_;
  Spool spool_;
  std::mutex mutex_;
  std::condition_variable_any finished_;
  std::map<std::string, Execution> executions_;                          // by handle
  std::map<std::pair<catalog::Id, std::string>, std::string> requests_;  // from user and request id to handle
  std::map<catalog::Id, std::deque<std::string>> ended_;                 // each user's handles, oldest first
  std::map<std::string, std::weak_ptr<const Rights>> held_rights_;       // the latest of each role
};

// Sets parameters from a JSON object whose keys are in any case, or from null.
void set_parameters(session::Caller& caller, const Json& parameters);
// {"code", "message", "sqlState"}.
Json sql_error(const Error& error);
// `object` with one more member, whose value is JSON already.
std::string with_member(std::string object, std::string_view key, std::string_view value);

void add_sql_api_routes(Routes& routes, session::Services& services, SignIns& sign_ins);
void add_driver_routes(Routes& routes, session::Services& services, SignIns& sign_ins);

}  // namespace glossa::server
