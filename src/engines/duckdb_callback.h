#pragma once

#include <duckdb.h>

#include <exception>
#include <mutex>

#include "engines/duckdb.h"

namespace glossa::engines {

// Adds sql::kCallback(statement, function, arguments) to the connection's database.
void register_callback(duckdb_connection connection);
// Lets the database find each Feed by its name.
void register_feeds(duckdb_database database, duckdb_connection connection);

// What the calls of sql::kCallback in one statement go to. It must outlive the statement's connection.
class CallbackTarget {
 public:
  explicit CallbackTarget(const Settings& settings);
  CallbackTarget(const CallbackTarget&) = delete;
  CallbackTarget& operator=(const CallbackTarget&) = delete;
  ~CallbackTarget();

  // The first argument of those calls.
  std::int64_t id() const { return id_; }
  bool is_late() const { return std::chrono::steady_clock::now() >= deadline_; }
  void compute(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output);
  // Throws what a callback threw, of which the engine knows only that it failed.
  void rethrow();

 private:
  const Callback& callback_;
  std::chrono::steady_clock::time_point deadline_;
  std::int64_t id_;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace glossa::engines
