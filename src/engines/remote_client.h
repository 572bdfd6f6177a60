#pragma once

// What the clients of the three remote engines share.

#include "engines/remote.h"

namespace glossa::engines {

using TableNames = std::vector<std::vector<std::string>>;

std::shared_ptr<Remote> make_postgres(RemoteServer server);
std::shared_ptr<Remote> make_trino(RemoteServer server);
std::shared_ptr<Remote> make_snowflake(RemoteServer server);

// The time that one statement has.
class Allowance {
 public:
  explicit Allowance(const Settings& settings);
  Allowance(const Allowance&) = delete;
  Allowance& operator=(const Allowance&) = delete;
  ~Allowance();

  const Settings& settings() const { return settings_; }
  http::Deadline deadline() const { return deadline_; }
  // Throws if the time is up, or the statement is cancelled.
  void check() const;
  // Waits, then checks. Cancellation ends the wait.
  void pause(std::chrono::milliseconds wait) const;

 private:
  const Settings& settings_;
  http::Deadline deadline_;
};

// What an engine said, or what went wrong on the way to it, under the connection's name.
Error remote_failure(const RemoteServer& server, std::string_view message);
// Throws unless the text starts as a query does.
void require_query(std::string_view text);
// Adds each batch to `whole`, and throws once that passes Settings::result_bytes.
Batches gather_into(ResultSet& whole, const Settings& settings);

// The type that Glossa reads an engine's type as. What it has no counterpart for is text.
Type type_from_native(sql::Dialect dialect, std::string_view native);
// A cell in the text that PostgreSQL and Trino write, with binary values in hexadecimal, as the embedded engine would
// give it. What the type cannot hold, such as the date 'infinity', stays text. Throws if it is no such cell.
Value read_cell(const RemoteServer& server, std::string_view text, Type type);
// What that throws.
Error unreadable_cell(const RemoteServer& server, Type type);
// The columns of a result: `wanted`, if it is given and they are as many as `given`.
Columns settle_columns(const RemoteServer& server, Columns given, const Columns* wanted);
// Tables from rows of schema, table, column, native type and whether it is collated, in which a table's rows are
// together and in order. `database` starts each name, unless it is "".
std::vector<RemoteTable> tables_from_columns(const RemoteServer& server, const std::string& database,
                                             const ResultSet& rows);
// For IN: the texts as literals, in parentheses.
std::string literal_list(const std::vector<std::string>& texts, sql::Dialect dialect);

// An engine that takes each statement over HTTP, with no session.
class HttpRemote : public Remote {
 public:
  using Remote::Remote;

  void stream(const std::string& query, const Settings& settings, const Batches& take) final;
  Answer run(const sql::Query& query, const TableNames& tables, const Settings& settings) final;

 protected:
  // Reads the cells as `wanted` if that is given, else by the engine's own types.
  virtual void execute(const std::string& query, const Columns* wanted, const Allowance& time, const Batches& take) = 0;

  // Tries again for a while if the server is busy. A refused login is an Error; any other status is a Response.
  // However long a statement runs, these engines answer each request soon, so one that passes `patience` has stalled.
  http::Response send(http::Request request, const Allowance& time,
                      std::chrono::seconds patience = std::chrono::minutes(2)) const;
  // Sends a request that stops a statement, even though that is cancelled or late, and ignores what comes of it.
  static void send_stop(http::Request request) noexcept;
};

// A request for a path of the server, not yet signed in.
http::Request request_for(const RemoteServer& server, const std::string& path, const Settings& settings);

}  // namespace glossa::engines
