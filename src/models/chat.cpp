#include "models/chat.h"

#include <fmt/format.h>

#include <condition_variable>
#include <random>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "models/chat_formats.h"

namespace glossa::models {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t kMaxComplaintBytes = 300;

// An attempt that gave no completion.
struct Setback {
  std::string reason;
  bool may_pass = true;
  std::optional<milliseconds> wait;  // that the server asked for
};

std::optional<milliseconds> asked_wait(const http::Response& response) {
  for (const auto& [name, scale] : {std::pair{"retry-after-ms", 1}, std::pair{"retry-after", 1000}}) {
    if (const auto amount = parse_count<double>(response.header(name))) {
      return milliseconds(static_cast<std::int64_t>(std::min(*amount * scale, 1e9)));
    }
  }
  return std::nullopt;
}

// Doubles from half a second, less up to a quarter so that callers spread out.
milliseconds back_off(int attempt) {
  const int full = 250 << attempt;
  return milliseconds(full - static_cast<int>(std::random_device{}() % (full / 4)));
}

std::optional<Setback> attempt(Exchange& exchange, http::Request& request) {
  http::EventStream stream;
  request.on_body = [&](const http::Response&, std::string_view piece) {
    for (const http::EventStream::Event& event : stream.feed(piece)) exchange.take(event.data);
    return true;
  };
  try {
    const http::Response response = http::send(request);
    if (response.ok() && !exchange.finished && response.header("content-type").starts_with("text/html")) {
      return Setback{"it sent a web page, not a stream of events", false};
    }
    if (response.ok()) return exchange.finished ? std::nullopt : std::optional(Setback{"its reply broke off"});
    const int status = response.status;
    const bool busy = status == 408 || status == 409 || status == 429 || status >= 500;
    return Setback{fmt::format("HTTP {}: {}", status, complaint_in(response.body)),
                   busy && response.header("x-should-retry") != "false", asked_wait(response)};
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Failed) throw;
    return Setback{error.message()};
  }
}

// A server may quote the key that it refuses.
Error failure(std::string reason, const std::string& key) {
  for (std::size_t at = 0; !key.empty() && (at = reason.find(key, at)) != std::string::npos; at += 3) {
    reason.replace(at, key.size(), "***");
    if (at > kMaxComplaintBytes) break;
  }
  return {ErrorKind::Failed, printable(reason.substr(0, kMaxComplaintBytes))};
}

void sleep_for(milliseconds wait, const std::stop_token& cancelled) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, cancelled, wait, [] { return false; });
}

}  // namespace

Completion complete(const Endpoint& endpoint, const Prompt& prompt, const std::stop_token& cancelled) {
  http::Request request = Exchange::in(endpoint.format)->request(endpoint, prompt);
  request.deadline = http::after(endpoint.timeout);
  request.max_bytes = kMaxReplyBytes;
  request.cancelled = cancelled;
  for (int number = 1;; ++number) {
    const std::unique_ptr<Exchange> exchange = Exchange::in(endpoint.format);
    const std::optional<Setback> setback = attempt(*exchange, request);
    if (!setback) return std::move(exchange->completion);
    const milliseconds wait = setback->wait.value_or(back_off(number));
    if (!setback->may_pass || number == kMaxAttempts || http::after(wait) >= request.deadline) {
      throw failure(setback->reason, endpoint.key);
    }
    sleep_for(wait, cancelled);
  }
}

}  // namespace glossa::models
