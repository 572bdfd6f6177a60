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
  // For a result that is to be kept: also gives what still_cleared() takes.
  Outcome execute(const sql::Parser& statement, std::string* clearance);

 private:
  Services& services_;
  Caller caller_;
};

// Runs one statement within a request that someone else commits.
ResultSet execute(Context& context, sql::Parser statement);

}  // namespace glossa::session
