#include "base/precedence.h"

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>

namespace glossa {
namespace {

struct Work {
  std::condition_variable_any ended;
  bool done = false;
};

struct UnderWay {
  std::mutex mutex;
  std::map<std::string, std::shared_ptr<Work>> by_name;
};

UnderWay& under_way() {
  static UnderWay all;
  return all;
}

}  // namespace

Precedence::Precedence(std::string work, const std::stop_token& cancelled, std::chrono::milliseconds patience) {
  std::unique_lock lock(under_way().mutex);
  const auto [entry, is_first] = under_way().by_name.try_emplace(work, std::make_shared<Work>());
  if (is_first) {
    held_ = std::move(work);
    return;
  }
  const std::shared_ptr<Work> other = entry->second;
  other->ended.wait_for(lock, cancelled, patience, [&] { return other->done; });
}

Precedence::~Precedence() {
  if (!held_) return;
  const std::scoped_lock lock(under_way().mutex);
  const std::shared_ptr<Work> work = under_way().by_name.extract(*held_).mapped();
  work->done = true;
  work->ended.notify_all();
}

}  // namespace glossa
