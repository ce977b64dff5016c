// A small cache that threads share.
#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>
#include <string>

namespace gpusim::study {

template <class T>
class Recent {
 public:
  // Calls `make` unless the key is among the last few. Threads that ask for the same key wait for one call.
  template <class Make>
  std::shared_ptr<const T> get(const std::string& key, const Make& make) {
    const std::shared_ptr<Entry> entry = entry_for(key);
    const std::lock_guard lock(entry->making);
    if (!entry->value) entry->value = std::make_shared<const T>(make());
    return entry->value;
  }

 private:
  static constexpr std::size_t kKept = 32;

  struct Entry {
    std::string key;
    std::mutex making;
    std::shared_ptr<const T> value;
  };

  std::shared_ptr<Entry> entry_for(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found != entries_.end()) return *found;
    if (entries_.size() == kKept) entries_.pop_front();
    entries_.push_back(std::make_shared<Entry>());
    entries_.back()->key = key;
    return entries_.back();
  }

  std::mutex mutex_;
  std::deque<std::shared_ptr<Entry>> entries_;
};

}  // namespace gpusim::study
