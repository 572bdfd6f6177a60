#pragma once

// One pass of a suite over a respondent, and what is kept of it.

#include <functional>

#include "evals/score.h"
#include "evals/suite.h"
#include "turns/money.h"

namespace glossa::evals {

inline constexpr std::size_t kKeptRows = 20;   // of each result
inline constexpr std::size_t kKeptRuns = 100;  // of one suite against one target, by one user in one role

// How one case went.
struct Result {
  std::string key;  // the same in every run that asks the same
  std::string id;
  std::string kind;
  std::string question;
  Score score;
  std::optional<Verdict> previous;  // in the run before, if that had the case
  std::int64_t milliseconds = 0;
  std::int64_t turn = 0;                 // 0 if it is not in this home's log
  std::optional<std::int64_t> cost = 0;  // as turns::Money, its history's too; nothing if it has no price

  // These two, which are JSON, and the score's reason hold data. They are shown only while all the grounds hold.
  std::string expected;
  std::string actual;
  std::vector<std::string> grounds;  // see agent/grounds.h

  bool regressed() const {
    return previous == Verdict::Right && score.verdict != Verdict::Right && score.verdict != Verdict::Skipped;
  }
  bool fixed() const { return previous && previous < Verdict::Skipped && previous != Verdict::Right && right(); }
  bool right() const { return score.verdict == Verdict::Right; }
};

struct Run {
  std::int64_t id = 0;
  Suite::Origin origin = Suite::Origin::File;
  std::string suite;
  catalog::Id suite_id = 0;
  Target target;
  catalog::Id owner = 0;  // as of a turn
  catalog::Id role = 0;
  std::string user;
  std::string role_name;
  Timestamp started;
  std::optional<Timestamp> ended;  // if it finished
  bool running = false;
  std::int64_t cases = 0;
  std::int64_t previous = 0;  // the run that it is compared with
  std::vector<Result> results;

  Tally tally() const;
  // As an exact decimal; NULL if nothing was asked, or something has no price.
  Value cost_per_question() const;
};

// Whatever cases are put to.
class Respondent {
 public:
  struct Response {
    turns::Turn turn;
    std::optional<std::int64_t> cost = 0;
    std::string grounds;

    // For a message or a call of a model. One that has no price leaves the whole unknown.
    void charge(std::optional<turns::Money> amount) {
      cost = cost && amount ? std::optional(*cost + static_cast<std::int64_t>(*amount)) : std::nullopt;
    }
  };
  struct Gold {
    ResultSet result;
    std::string fault;  // why the query failed, which may quote data
    std::string grounds;
  };

  virtual ~Respondent() = default;

  // With its full name.
  virtual Target target() const = 0;
  // Whether a turn tells its tools and citations, and can be a definition.
  virtual bool shows_its_work() const = 0;
  // Asks the history, then the question. An Error means that the case cannot be put; a failed turn is no Error.
  virtual Response ask(const Case& asked) = 0;
  // Runs a query over the data that the case's answer comes from, with the same rights.
  virtual Gold query(const Case& asked, const std::string& sql) = 0;
};

using Progress = std::function<void(std::size_t done, std::size_t of)>;

// Each result is stored as it comes, so others can follow the run. It is compared with the last one that finished of
// this suite, against this target and in this role, that the caller sees. Warns through `context`.
Run run_suite(session::Context& context, const Suite& suite, Respondent& respondent, const Progress& progress = {});

// The Cortex Analyst of another account: an external agent's, or that of a connection and one of its views.
std::unique_ptr<Respondent> remote_analyst(session::Context& context, const Target& target);

}  // namespace glossa::evals
