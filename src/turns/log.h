#pragma once

#include <mutex>
#include <optional>

#include "catalog/sqlite.h"
#include "turns/event.h"

namespace glossa::turns {

// An earlier question of a conversation.
struct Question {
  std::string text;
  Timestamp now;
  std::string reply;  // its text; "" if it is not known, or rests on what the caller can no longer read
};

struct Answered {
  std::string question;
  std::string sql;
};

// Who talks to what. A thread is only ever continued by the same two.
struct Parties {
  catalog::Id role = 0;
  catalog::Id target = 0;  // an agent or a semantic view
};

// Every turn of a home, without its result rows. Thread-safe.
class Log {
 public:
  explicit Log(const std::string& folder) : path_(folder + "/turns.db") {}

  // The questions that the next one may build on, oldest first: those since the last that stood alone, definitions
  // and declines aside. A thread of other parties is not found.
  std::vector<Question> context(std::int64_t thread, Parties parties);
  // The latest questions of a role that stood alone and were answered, each once.
  std::vector<Answered> answered(catalog::Id role, std::size_t limit);
  // Gives the turn its id, and a new thread if it has none.
  void record(Turn& turn, Parties parties);

 private:
  catalog::Sqlite& database();

  std::string path_;
  std::mutex mutex_;
  std::optional<catalog::Sqlite> database_;
};

}  // namespace glossa::turns
