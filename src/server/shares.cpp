#include "server/shares.h"

#include <mutex>

namespace glossa::server {
namespace {

constexpr std::size_t kHeldForEachFree = 3;

// How many requests each user has under way. Thread-safe.
class Shares {
 public:
  explicit Shares(std::size_t slots) : slots_(slots) {}

  // The slot is held for as long as the result lives.
  std::shared_ptr<void> take(catalog::Id user) {
    std::unique_lock lock(mutex_);
    std::size_t& held = held_[user];
    if (held > 0 && held + 1 + (kHeldForEachFree * (taken_ + 1)) > kHeldForEachFree * slots_) {
      throw overloaded("this user has too many requests under way; the rest of the server is kept for others");
    }
    ++held;
    ++taken_;
    lock.unlock();
    return {nullptr, [this, user](void*) {
              const std::scoped_lock guard(mutex_);
              --taken_;
              if (--held_[user] == 0) held_.erase(user);
            }};
  }

 private:
  std::size_t slots_;
  std::mutex mutex_;
  std::size_t taken_ = 0;
  std::map<catalog::Id, std::size_t> held_;
};

}  // namespace

void share_slots(Routes& routes, std::size_t slots) {
  const auto shares = std::make_shared<Shares>(slots);
  for (Route& route : routes) {
    if (!route.signed_in || route.path.ends_with("/cancel") || route.path.ends_with("/abort-request")) continue;
    route.handle = [shares, handle = std::move(route.handle)](Request& request) {
      std::shared_ptr<void> slot;
      try {
        slot = shares->take(request.caller.credential.user);
      } catch (const Error& error) {
        return error_response(error, request.id);  // in every protocol, as when the whole server is full
      }
      Response response = handle(request);
      if (response.then) response.then = [shares, slot, then = std::move(response.then)] { then(); };
      return response;
    };
  }
}

}  // namespace glossa::server
