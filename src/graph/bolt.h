#pragma once

// The part of Bolt 5.0 to 5.4 that reading takes, which every Neo4j since 5.0 speaks.

#include "base/json.h"
#include "graph/channel.h"

namespace glossa::graph {

struct Login {
  std::string user;    // "" for a bearer token
  std::string secret;  // "" for a server without sign-in
};

struct Server {
  Endpoint endpoint;
  Login login;
  // Lets the server forward queries within its cluster. No other host is ever contacted, whatever it advertises.
  bool routing = false;
  std::string database;  // "" for the user's home database
};

struct Caps {
  std::size_t rows = 1000;
  std::size_t bytes = std::size_t{1} << 20;  // of the rows as JSON
};

struct Records {
  Json rows = Json::array();  // an object for each, keyed by column
  bool truncated = false;     // there were more than the caps allow
  std::string type;           // r, w, rw or s; "" if the server did not say
};

// One signed-in connection. For one thread at a time. Errors are of kind Invalid when the server refuses something,
// Limit when patience runs out, and Failed when the connection does; none holds the secret.
class Bolt {
 public:
  Bolt(const Server& server, const Patience& patience);
  Bolt(const Bolt&) = delete;
  Bolt& operator=(const Bolt&) = delete;
  // Stops the query that it may still be running.
  ~Bolt();

  // In a transaction of its own, in read mode, which the server ends at the deadline.
  Records run(const std::string& query, const Json& parameters, const Caps& caps, const Patience& patience);
  // Whether it can run another query.
  bool ready() const { return ready_; }
  // Whether the server began to answer the last query.
  bool answered() const { return answered_; }

 private:
  struct Reply;

  // Nothing if it has more than `most` bytes.
  std::optional<Reply> receive(std::size_t most, const Patience& patience);
  Reply receive_summary(const Patience& patience);
  // The content of a SUCCESS. After a FAILURE it throws, and leaves the connection ready if it can.
  Json succeeded(Reply reply, const Patience& patience);

  const Server& server_;
  Channel channel_;
  bool signed_in_ = false;
  bool ready_ = false;
  bool answered_ = false;
};

}  // namespace glossa::graph
