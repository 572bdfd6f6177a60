#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

namespace glossa {

// Values derived from one version of something. Asking under a newer version forgets them all. Thread-safe.
template <class Key, class Derived>
class VersionedCache {
 public:
  // `make` returns a shared pointer, and runs unlocked.
  template <class Make>
  std::shared_ptr<const Derived> get(std::int64_t version, const Key& key, Make make) {
    std::unique_lock lock(mutex_);
    if (version > version_) {
      entries_.clear();
      version_ = version;
    }
    if (const auto found = entries_.find(key); version == version_ && found != entries_.end()) return found->second;
    lock.unlock();
    std::shared_ptr<const Derived> made = make();
    lock.lock();
    if (version == version_) entries_[key] = made;
    return made;
  }

  void forget(const Key& key) {
    const std::scoped_lock guard(mutex_);
    entries_.erase(key);
  }

 private:
  std::mutex mutex_;
  std::int64_t version_ = 0;
  std::map<Key, std::shared_ptr<const Derived>> entries_;
};

}  // namespace glossa
