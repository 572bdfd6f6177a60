#pragma once

#include "agent/request.h"
#include "session/context.h"

namespace glossa::app {

inline constexpr std::int64_t kNewest = INT64_MAX;

// The caller's own threads and feedback, for one request. Those of others are not found.
class Threads {
 public:
  Threads(session::Context& context, turns::Log& log);

  catalog::Id owner() const { return owner_; }

  turns::Thread create(const std::string& origin) const;
  turns::Thread find(std::int64_t id) const { return log_.thread(owner_, id); }
  std::vector<turns::Thread> list(const std::string& origin, std::int64_t before, std::int64_t limit) const;
  void rename(std::int64_t id, const std::string& name) const;
  void remove(std::int64_t id) const { log_.delete_thread(find(id).id); }

  // The latest exchange up to a turn. A reply that the caller's present rights do not allow is replaced by a notice.
  std::optional<turns::Exchange> exchange(const turns::Thread& thread, std::int64_t up_to) const;
  // Whether the caller's present rights allow what that turn told, or may yet tell.
  bool allows(std::int64_t thread, std::int64_t turn) const;

  // Gives the request what went before it: the questions up to `parent` (absent for the latest turn) and, if it brings
  // results, the question and the calls that they are for. Returns the parent.
  std::int64_t recall(std::int64_t thread, std::optional<std::int64_t> parent, agent::Request& request) const;

  void give(turns::Feedback feedback) const;

 private:
  session::Context& context_;
  turns::Log& log_;
  catalog::Id owner_;
};

// Puts each of `results`, which need hold only the id of a call, with its call among `calls`, and returns those.
// It is an Error unless every call without a result gets one.
std::vector<agent::ClientResult> settle(std::vector<agent::ClientResult> calls,
                                        const std::vector<agent::ClientResult>& results);

// What a thread has to keep of a turn that paused: Exchange::client_calls.
std::string client_calls_of(const turns::Turn& turn, const agent::Request& request);

}  // namespace glossa::app
