#include "server/sign_ins.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "server/web/routes.h"
#include "session/sign_in.h"

namespace glossa::server {
namespace {

using namespace std::chrono_literals;
using session::Caller;

constexpr std::size_t kMaxSessionsOfUser = 1'000;
constexpr int kMaxWaitingLogins = 100;
constexpr auto kPatrolTime = 100ms;
constexpr std::string_view kSessionPrefix = "glossa_session_";

// From `Bearer x` or `Snowflake Token="x"`; "" for anything else. Without that header, a browser's.
std::string_view token_of(const Request& request) {
  std::string_view text = request.header("Authorization");
  if (text.empty()) return web::token_in_cookie(request);
  for (const std::string_view scheme : {"Bearer ", "Snowflake Token="}) {
    if (!equals_ignoring_case(text.substr(0, scheme.size()), scheme)) continue;
    text = trim(text.substr(scheme.size()));
    if (text.starts_with('"')) text.remove_prefix(1);
    if (text.ends_with('"')) text.remove_suffix(1);
    return text;
  }
  return {};
}

}  // namespace

Caller SignIns::caller_of(const Request& request, const catalog::Snapshot& snapshot) {
  const std::string_view token = token_of(request);
  if (token.empty()) {
    throw Error(ErrorKind::Denied, "Authorization header not found in the request data.")
        .code("390101")
        .hint("send Authorization: Bearer <token>; ALTER USER name ADD PAT name makes one");
  }
  if (std::ranges::count(token, '.') == 2) return session::sign_in_with_jwt(snapshot, token);
  if (!token.starts_with(kSessionPrefix)) return session::sign_in_with_token(snapshot, token);

  const std::shared_ptr<DriverSession> session = session_of(request);
  std::unique_lock lock(session->mutex);
  Caller caller = session->caller;
  lock.unlock();
  try {
    session::require_signed_in(snapshot, caller);
  } catch (const Error&) {
    close_session(request);
    throw;
  }
  return caller;
}

void SignIns::identify(Request& request) {
  const std::shared_ptr<const catalog::Snapshot> snapshot = services_.catalog.read().snapshot;
  Caller caller = caller_of(request, *snapshot);
  if (const std::string_view role = request.header("X-Snowflake-Role"); !role.empty()) {
    caller.role = identifier_from_label(role);
    session::require_role(*snapshot, caller, {{caller.role}});
  }
  if (const std::string_view warehouse = request.header("X-Snowflake-Warehouse"); !warehouse.empty()) {
    caller.warehouse = identifier_from_label(warehouse);
  }
  caller.cancelled = request.cancel.get_token();
  request.caller = std::move(caller);
  watch(request, *snapshot);
}

void SignIns::take_role(Request& request, const std::string& role) {
  const std::shared_ptr<const catalog::Snapshot> snapshot = services_.catalog.read().snapshot;
  session::require_role(*snapshot, request.caller, {{role}});
  request.caller.role = role;
  watch(request, *snapshot);
}

void SignIns::watch(Request& request, const catalog::Snapshot& snapshot) {
  std::unique_lock lock(watches_mutex_);
  const auto entry = watches_.insert(watches_.end(), {request.caller, request.cancel, snapshot.version()});
  lock.unlock();
  request.watch = std::shared_ptr<void>(nullptr, [this, entry](void*) {
    const std::scoped_lock guard(watches_mutex_);
    watches_.erase(entry);
  });
}

void SignIns::cancel_the_signed_out() {
  if (const std::scoped_lock lock(watches_mutex_); watches_.empty()) return;
  const std::shared_ptr<const catalog::Snapshot> snapshot = services_.catalog.read().snapshot;
  const std::scoped_lock lock(watches_mutex_);
  for (Watch& watch : watches_) {
    if (watch.version >= snapshot->version()) continue;
    watch.version = snapshot->version();
    try {
      session::require_signed_in(*snapshot, watch.caller);
    } catch (const Error&) {
      watch.cancel.request_stop();
    }
  }
}

// Another process may change the catalog, so nothing but looking tells.
void SignIns::patrol(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::this_thread::sleep_for(kPatrolTime);
    try {
      cancel_the_signed_out();
    } catch (const std::exception& error) {
      fmt::print(stderr, "error: cannot check who is signed in: {}\n", error.what());
    }
  }
}

void SignIns::require_few_failures(const std::vector<Guesser>& guessers) {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  std::erase_if(forgiven_, [&](const auto& entry) { return entry.second < now; });
  for (const auto& [key, burst, cost] : guessers) {
    if (const auto found = forgiven_.find(key); found != forgiven_.end() && found->second > now + cost * (burst - 1)) {
      throw overloaded("There have been too many failed sign-ins. Try again in a few minutes.");
    }
  }
}

Caller SignIns::check_password(const std::string& login, const std::string& password, const std::string& peer) {
  // One address cannot lock a user out for the others, and many addresses together still guess slowly.
  const std::string name = session::digest(upper(login));
  const std::vector<Guesser> guessers = {{name + peer, 5, 3min}, {name, 20, 1min}, {peer, 50, 10s}};
  require_few_failures(guessers);
  const std::shared_ptr<void> counted(nullptr, [&](void*) { --logins_; });
  if (++logins_ > kMaxWaitingLogins) throw overloaded("Too many sign-ins are waiting. Try again shortly.");
  hashers_.acquire();
  const std::shared_ptr<void> acquired(nullptr, [&](void*) { hashers_.release(); });
  require_few_failures(guessers);
  try {
    const std::shared_ptr<const catalog::Snapshot> snapshot = services_.catalog.read().snapshot;
    return session::sign_in_with_password(*snapshot, login, password);
  } catch (const Error&) {
    const std::scoped_lock lock(mutex_);
    for (const Guesser& guesser : guessers)
      forgiven_.try_emplace(guesser.key, Clock::now()).first->second += guesser.cost;
    throw;
  }
}

std::string SignIns::open_session(Caller caller) {
  std::string token = std::string(kSessionPrefix) + session::random_secret();
  Entry added{std::make_shared<DriverSession>(), caller.credential.user, Clock::now()};
  added.session->caller = std::move(caller);

  const std::scoped_lock lock(mutex_);
  std::erase_if(sessions_, [&](const auto& entry) { return entry.second.used + kIdleSession < added.used; });
  const auto is_theirs = [&](const auto& entry) { return entry.second.user == added.user; };
  if (std::cmp_greater_equal(std::ranges::count_if(sessions_, is_theirs), kMaxSessionsOfUser)) {
    sessions_.erase(std::ranges::min_element(
        sessions_, {}, [&](const auto& entry) { return is_theirs(entry) ? entry.second.used : added.used; }));
  }
  sessions_.emplace(session::digest(token), std::move(added));
  return token;
}

std::shared_ptr<DriverSession> SignIns::session_of(const Request& request) {
  const std::string key = session::digest(token_of(request));
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find(key);
  if (found == sessions_.end() || found->second.used + kIdleSession < Clock::now()) throw session::signed_out();
  found->second.used = Clock::now();
  return found->second.session;
}

void SignIns::close_session(const Request& request) {
  std::unique_lock lock(mutex_);
  const auto entry = sessions_.extract(session::digest(token_of(request)));
  lock.unlock();
  if (entry) entry.mapped().session->ended.request_stop();
}

}  // namespace glossa::server
