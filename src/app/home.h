#pragma once

#include "analyst/source.h"
#include "session/session.h"
#include "turns/log.h"

namespace glossa::app {

// What a question is put to. A name may leave out its database and schema while only one object fits it; with no name,
// the caller's only agent or, with no agent, only semantic view.
struct Target {
  std::optional<Name> agent;
  std::optional<Name> view;
};

// An open home folder, with its parts wired together. Thread-safe; other processes may have it open too.
class Home {
 public:
  // Makes the folder, for its owner alone, if it does not exist.
  explicit Home(const std::string& folder);

  session::Services& services() { return services_; }

  // Answers and logs one question; `thread` is 0 to start one. A target or thread that the caller cannot use is an
  // Error. What fails after that is a turn whose outcome is Error.
  turns::Turn ask(const session::Caller& caller, const Target& target, const std::string& question,
                  std::int64_t thread = 0);

  // Approved nodes that the caller can read, best first.
  std::vector<ontology::Node> search(const session::Caller& caller, const std::string& words, std::size_t limit);

 private:
  std::string folder_;
  session::Services services_;
  turns::Log log_;
  analyst::ValueIndexes indexes_;
};

}  // namespace glossa::app
