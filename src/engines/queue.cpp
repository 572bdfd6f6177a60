#include "engines/queue.h"

#include <fmt/format.h>

#include "base/error.h"

namespace glossa::engines {

Queue::Place::Place(Queue& queue, const Settings& settings) : queue_(queue), settings_(settings) {
  if (settings.warehouse.empty()) return;
  std::unique_lock lock(queue.mutex_);
  Line& line = queue.lines_[settings.warehouse];
  if (line.waiting.empty() && line.running < settings.concurrency) {
    ++line.running;
    return;
  }
  const auto entry = line.waiting.insert(line.waiting.end(), this);
  const int seconds = settings.queued_seconds > 0 ? settings.queued_seconds : settings.seconds;
  called_.emplace();
  if (called_->wait_for(lock, settings.cancelled, std::chrono::seconds(seconds), [&] { return admitted_; })) return;
  line.waiting.erase(entry);
  if (settings.cancelled.stop_requested()) throw cancellation();
  throw Error(ErrorKind::Limit, fmt::format("the statement was cancelled after waiting {} s for warehouse {}", seconds,
                                            settings.warehouse))
      .code("000630")
      .hint("the limits are its MAX_CONCURRENCY_LEVEL and STATEMENT_QUEUED_TIMEOUT_IN_SECONDS");
}

Queue::Place::~Place() {
  if (settings_.warehouse.empty()) return;
  const std::scoped_lock lock(queue_.mutex_);
  Line& line = queue_.lines_.at(settings_.warehouse);
  --line.running;
  while (!line.waiting.empty() && line.running < line.waiting.front()->settings_.concurrency) {
    Place& next = *line.waiting.front();
    line.waiting.pop_front();
    ++line.running;
    next.admitted_ = true;
    next.called_->notify_one();
  }
}

}  // namespace glossa::engines
