#include <fmt/format.h>

#include <condition_variable>
#include <cstdio>
#include <thread>

#include "base/text.h"
#include "server/mcp/protocol.h"
#include "server/mcp/transports.h"
#include "server/workers.h"

namespace glossa::server::mcp {
namespace {

constexpr std::size_t kMaxMessageBytes = std::size_t{4} << 20;
constexpr std::size_t kThreads = 8;
constexpr std::size_t kMaxWaiting = 256;
// How long the calls of a client that has closed its end may go on, so that a pipe of requests gets its answers.
constexpr std::chrono::seconds kGrace{5};

// Nothing at the end of the input. Of a line that is too long, only as much as shows that it is.
std::optional<std::string> read_line() {
  std::string line;
  int next = 0;
  while ((next = std::getc(stdin)) != EOF && next != '\n') {
    if (line.size() <= kMaxMessageBytes) line.push_back(static_cast<char>(next));
  }
  return next == EOF && line.empty() ? std::nullopt : std::optional(std::move(line));
}

// One write, which the C library keeps whole among threads.
void send(const Json& message) {
  const std::string line = dump(message) + "\n";
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

void serve_standard_streams(app::Home& home, const session::Caller& caller, const std::optional<Name>& server) {
  // A declared server is read for each request, so that a change or a revocation holds at once.
  const auto toolbox = [&] { return server ? declared_tools(home, caller, *server) : own_tools(home); };
  toolbox();
  Calls calls;
  Workers workers(kThreads, kMaxWaiting);
  const auto start = [&](const Message& request) {
    workers.submit([&, request, call = std::make_unique<Calls::Call>(calls, "", request.id)] {
      session::Caller own = caller;
      own.cancelled = call->stop.get_token();
      try {
        const Json response = answer(request, toolbox(), own);
        if (!call->stop.stop_requested()) send(response);
      } catch (const std::exception& error) {
        send(fault(request.id, Fault::InternalError, error.what()));
      }
    });
  };
  while (const auto line = read_line()) {
    if (trim(*line).empty()) continue;
    if (line->size() > kMaxMessageBytes) {
      send(fault(nullptr, Fault::InvalidRequest, fmt::format("the message is longer than {} bytes", kMaxMessageBytes)));
      continue;
    }
    const Message message(*line);
    if (message.refusal) send(*message.refusal);
    calls.notice("", message);
    try {
      if (message.is_request()) start(message);
    } catch (const Error& error) {
      send(fault(message.id, Fault::InternalError, error.message()));
    }
  }
  const std::jthread patience([&](const std::stop_token& all_done) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, all_done, kGrace, [] { return false; });
    calls.cancel_all("");
  });
  workers.stop();
}

}  // namespace glossa::server::mcp
