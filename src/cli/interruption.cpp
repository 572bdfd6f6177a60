#include "cli/interruption.h"

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "engines/remote.h"

namespace glossa::cli {
namespace {

sem_t interrupted;  // which a signal handler may post to
std::atomic<int> caught_signal;

// A second signal ends the process at once.
void handle_interruption(int signal) {
  std::signal(signal, SIG_DFL);
  caught_signal = signal;
  if (engines::has_remote_statements()) {
    ::sem_post(&interrupted);
  } else {
    std::raise(signal);
  }
}

std::stop_token watch_interruptions() {
  const std::stop_source source;
  ::sem_init(&interrupted, 0, 0);
  std::thread([source] {
    while (::sem_wait(&interrupted) != 0) {
    }
    source.request_stop();
    while (engines::has_remote_statements()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    std::raise(caught_signal);
  }).detach();
  for (const int signal : {SIGINT, SIGTERM}) {
    struct sigaction before{};
    ::sigaction(signal, nullptr, &before);
    if (before.sa_handler == SIG_DFL) std::signal(signal, handle_interruption);
  }
  return source.get_token();
}

}  // namespace

std::stop_token on_interruption() {
  static const std::stop_token kToken = watch_interruptions();
  return kToken;
}

}  // namespace glossa::cli
