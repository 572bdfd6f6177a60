#pragma once

// What becomes of a turn that someone judged: a thumbs-down waits for a steward, and a good turn becomes a test or a
// verified query. Only turns that the caller sees exist here.

#include "evals/suite.h"
#include "turns/entries.h"

namespace glossa::evals {

// The turns whose latest feedback is a thumbs-down, newest first. One that was resolved is open again after another.
ResultSet feedback_queue(const session::Context& context, const turns::Log& log, turns::Filter filter,
                         bool with_resolved, std::size_t limit);
// As JSON: the turn's Analysis and SQL, the definitions as they then stood, and who else got that answer.
std::string describe_feedback(const session::Context& context, const turns::Log& log, std::int64_t turn);
// Takes the right to see the turn whoever asked it.
ResultSet resolve_feedback(const session::Context& context, const turns::Log& log, std::int64_t turn,
                           const std::string& note);

// The case holds the turn's SQL, and no rows. With `gold_sql`, which takes its place, the turn need not be good.
ResultSet add_turn(session::Context& context, const turns::Log& log, const Name& suite, std::int64_t turn,
                   const std::string& gold_sql);

// What is "" is taken from the turn.
struct Verification {
  std::string view;
  std::string name;
  std::string question;
  std::string sql;  // with it, the turn need not be good
};

// Adds a verified query to a view that the caller owns, and gives what it added. A question that counts from today is
// refused if the SQL has fixed dates, since that would answer it wrongly from tomorrow on.
Verification verify_turn(session::Context& context, const turns::Log& log, std::int64_t turn,
                         const Verification& given);

}  // namespace glossa::evals
