#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace glossa::server {

// Server-sent events, numbered from 0 and all kept, so that any number of clients can read them, each from its own
// place. A sender never waits for a reader. Thread-safe.
class EventStream {
 public:
  static constexpr std::size_t kMaxBytes = std::size_t{64} << 20;

  // An event without a name has only data. Past kMaxBytes in all it is an Error; after close() it does nothing.
  void send(std::string_view name, std::string_view data);
  // Ends the stream, with a last event if `data` is given, whatever the size so far.
  void close(std::string_view name = "", std::string_view data = "");
  std::size_t size() const;

  // The rest is for the connection.
  struct Part {
    std::string text;  // of a bounded size
    bool last = false;
    std::size_t left = 0;  // bytes that wait to be read, this part among them
  };
  // Where the event of that number starts; npos if it has not been sent and still may be.
  std::size_t offset_of(std::size_t event) const;
  Part read(std::size_t offset) const;
  // `changed` is called on the sender's thread, under the stream's lock, until unwatch(reader).
  void watch(const void* reader, std::function<void()> changed);
  void unwatch(const void* reader);

 private:
  void append(std::string_view name, std::string_view data);

  mutable std::mutex mutex_;
  std::string text_;
  std::vector<std::size_t> starts_;
  bool closed_ = false;
  std::map<const void*, std::function<void()>> readers_;
};

}  // namespace glossa::server
