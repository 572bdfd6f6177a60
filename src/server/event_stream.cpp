#include "server/event_stream.h"

#include "base/error.h"

namespace glossa::server {

void EventStream::append(std::string_view name, std::string_view data) {
  starts_.push_back(text_.size());
  if (!name.empty()) text_.append("event: ").append(name).append("\n");
  // Each line of the data is a field of its own, so that no text can end the event or start another.
  for (std::size_t begin = 0; begin <= data.size();) {
    const std::size_t end = std::min(data.find_first_of("\r\n", begin), data.size());
    text_.append("data: ").append(data.substr(begin, end - begin)).append("\n");
    begin = end + 1;
  }
  text_ += '\n';
}

void EventStream::send(std::string_view name, std::string_view data) {
  const std::scoped_lock lock(mutex_);
  if (closed_) return;
  if (text_.size() + data.size() > kMaxBytes) {
    throw Error(ErrorKind::Limit, "the response is larger than " + std::to_string(kMaxBytes >> 20) + " MB");
  }
  append(name, data);
  for (const auto& [reader, changed] : readers_) changed();
}

void EventStream::close(std::string_view name, std::string_view data) {
  const std::scoped_lock lock(mutex_);
  if (closed_) return;
  if (!data.empty()) append(name, data);
  closed_ = true;
  for (const auto& [reader, changed] : readers_) changed();
}

std::size_t EventStream::size() const {
  const std::scoped_lock lock(mutex_);
  return starts_.size();
}

std::size_t EventStream::offset_of(std::size_t event) const {
  const std::scoped_lock lock(mutex_);
  if (event < starts_.size()) return starts_[event];
  return closed_ ? text_.size() : std::string::npos;
}

EventStream::Part EventStream::read(std::size_t offset) const {
  constexpr std::size_t kPartBytes = 64 << 10;
  const std::scoped_lock lock(mutex_);
  return {.text = text_.substr(offset, kPartBytes),
          .last = closed_ && offset + kPartBytes >= text_.size(),
          .left = text_.size() - offset};
}

void EventStream::watch(const void* reader, std::function<void()> changed) {
  const std::scoped_lock lock(mutex_);
  readers_[reader] = std::move(changed);
}

void EventStream::unwatch(const void* reader) {
  const std::scoped_lock lock(mutex_);
  readers_.erase(reader);
}

}  // namespace glossa::server
