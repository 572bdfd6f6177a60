#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <semaphore>
#include <thread>

#include "server/http.h"

namespace glossa::server {

// What a driver's login leads to.
struct DriverSession {
  std::mutex mutex;
  session::Caller caller;  // under the mutex
  std::stop_source ended;
};

// Who is signed in to this server. Thread-safe.
class SignIns {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kIdleSession = std::chrono::hours(4);

  explicit SignIns(session::Services& services) : services_(services) {}

  // Sets the request's caller from its headers, and watches it; or throws.
  void identify(Request& request);
  // Has the request act in another role, which the user must hold.
  void take_role(Request& request, const std::string& role);

  // Failures count against the login name and the client's address; past a few, it throws overloaded().
  session::Caller check_password(const std::string& login, const std::string& password, const std::string& peer);

  // Gives the session's token.
  std::string open_session(session::Caller caller);
  // That of the request's token; throws if there is none.
  std::shared_ptr<DriverSession> session_of(const Request& request);
  void close_session(const Request& request);

 private:
  struct Entry {
    std::shared_ptr<DriverSession> session;
    catalog::Id user = 0;
    Clock::time_point used;
  };
  struct Watch {
    session::Caller caller;
    std::stop_source cancel;
    std::int64_t version = 0;  // of the catalog, when the caller was last checked
  };
  struct Guesser {
    std::string key;
    int burst;
    Clock::duration cost;
  };

  session::Caller caller_of(const Request& request, const catalog::Snapshot& snapshot);
  void watch(Request& request, const catalog::Snapshot& snapshot);
  void cancel_the_signed_out();
  void patrol(const std::stop_token& stop);
  void require_few_failures(const std::vector<Guesser>& guessers);

  session::Services& services_;
  std::mutex mutex_;
  std::map<std::string, Entry> sessions_;              // by the digest of the token
  std::map<std::string, Clock::time_point> forgiven_;  // when a guesser's failures will all have been forgotten
  std::counting_semaphore<2> hashers_{2};
  std::atomic<int> logins_ = 0;
  std::mutex watches_mutex_;
  std::list<Watch> watches_;
  std::jthread patrol_{[this](const std::stop_token& stop) { patrol(stop); }};
};

}  // namespace glossa::server
