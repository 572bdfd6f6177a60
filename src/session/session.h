#pragma once

#include "session/context.h"

namespace glossa::session {

struct Outcome {
  ResultSet result;
  Warnings warnings;
};

// Runs statements one after another as one caller. Each is a request of its own: it sees every change before it, and
// takes effect whole or not at all. For one thread.
class Session {
 public:
  Session(Services& services, Caller caller) : services_(services), caller_(std::move(caller)) {}

  const Caller& caller() const { return caller_; }
  // Errors come located in the statement's source.
  Outcome execute(const sql::Parser& statement);
  // The result goes to `sink`, and the outcome of a query need not have its rows. For a result that is to be kept,
  // `clearance` gets what still_cleared() takes.
  Outcome execute(const sql::Parser& statement, engines::RowSink* sink, std::string* clearance = nullptr);

 private:
  Services& services_;
  Caller caller_;
};

// Runs one statement within a request that someone else commits.
ResultSet execute(Context& context, sql::Parser statement, engines::RowSink* sink = nullptr);

}  // namespace glossa::session
