#pragma once

// PostgreSQL, Trino and Snowflake behind one interface.

#include <map>

#include "base/http_client.h"
#include "engines/duckdb.h"
#include "sql/render.h"

namespace glossa::engines {

// The code of an Error on the way to an engine, as against one that a statement met there. Snowflake's drivers use it.
inline constexpr const char* kUnreachable = "250001";

// Where an engine is, and how to sign in to it.
struct RemoteServer {
  std::string connection;  // its name, for messages
  sql::Dialect dialect = sql::Dialect::Postgres;
  bool secure = true;  // by the URI's scheme, for the engines that speak HTTP
  std::string host;
  int port = 0;  // 0 for the usual one
  std::string user;
  std::string password;
  std::string token;
  std::map<std::string, std::string> options;  // of the connection; see docs/engines.md

  // "" if it is not set.
  std::string option(const std::string& name) const;

  auto operator<=>(const RemoteServer&) const = default;
};

// A table or view, with every name as the engine spells it.
struct RemoteTable {
  struct Field {
    std::string name;
    std::string native_type;
    Type type;
    bool collated = false;
    bool operator==(const Field&) const = default;
  };

  std::vector<std::string> name;  // in full, as a query writes it; the last two parts are the schema and the table
  std::vector<Field> columns;
  std::vector<std::vector<std::string>> keys;  // those that the engine enforces
  std::string comment;
};

// Takes the next rows of a result, and returns whether it wants more. Every batch has the columns, and a result without
// rows is one empty batch. If the engine fails midway, the call that gave the batches throws.
using Batches = std::function<bool(ResultSet batch)>;

// A remote engine, which is only ever read. A statement that passes Settings::seconds, is cancelled, or is no longer
// wanted is stopped on the server too. Thread-safe.
class Remote {
 public:
  struct Answer {
    ResultSet result;
    std::vector<RemoteTable> tables;  // as the query found them; one that is gone is left out
  };

  explicit Remote(RemoteServer server) : server_(std::move(server)) {}
  virtual ~Remote() = default;

  const RemoteServer& server() const { return server_; }

  // Runs one query that is written in the engine's own SQL. The whole of it may be of any size.
  virtual void stream(const std::string& query, const Settings& settings, const Batches& take) = 0;
  // The same, gathered, up to Settings::result_bytes.
  ResultSet fetch(const std::string& query, const Settings& settings);

  // Runs a bound query, which reads the tables of these names. The result has the query's types.
  virtual Answer run(const sql::Query& query, const std::vector<std::vector<std::string>>& tables,
                     const Settings& settings) = 0;

  // What the login may read in a database or catalog: all of it, or these schemas, whatever their case.
  virtual std::vector<RemoteTable> list(const std::string& database, const std::vector<std::string>& schemas,
                                        const Settings& settings) = 0;
  // These tables as they are now; one that is gone is left out.
  virtual std::vector<RemoteTable> describe(const std::vector<std::vector<std::string>>& tables,
                                            const Settings& settings) = 0;

 private:
  RemoteServer server_;
};

// Whether a remote engine is running a statement for this process. A signal handler may ask.
bool has_remote_statements();

// A signed-in request for a path of a Snowflake account's REST API, such as /api/v2/cortex/analyst/message. It takes
// and accepts JSON.
http::Request snowflake_request(const RemoteServer& server, const std::string& path, const Settings& settings);

}  // namespace glossa::engines
