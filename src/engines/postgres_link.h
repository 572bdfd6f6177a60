#pragma once

#include <cstdio>

#include "engines/remote_client.h"
#include "sql/dialects/postgres.h"

struct pg_conn;

namespace glossa::engines {

// One connection to PostgreSQL, for one thread at a time. After an Error it is of no more use.
class PostgresLink {
 public:
  struct Statement {
    std::string text;
    std::vector<std::string> parameters;
    std::string name;                 // if set, it is prepared once and kept under this name
    const Columns* wanted = nullptr;  // the types to read the cells as, in place of the server's
    Batches take;                     // without it, rows are dropped
  };

  PostgresLink(const RemoteServer& server, const Allowance& time);

  const sql::PostgresServer& abilities() const { return abilities_; }

  // Sends the statements at once, then reads their results. Returns false if rows were declined: the rest is then
  // cancelled on the server, as after an Error.
  bool exchange(const std::vector<Statement>& statements, const Allowance& time);
  // Whether the server has closed it, as far as can be told without waiting.
  bool is_lost();

 private:
  void connect(const Allowance& time);
  void introduce(const Allowance& time);
  void send(const Statement& statement);
  bool receive(const Statement& statement, const Allowance& time);
  void await_result(const Allowance& time);
  void cancel() noexcept;
  Error broken() const;

  const RemoteServer& server_;
  std::shared_ptr<std::FILE> authorities_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  std::vector<std::string> prepared_;
  sql::PostgresServer abilities_;
};

}  // namespace glossa::engines
