// The runtime's state, and the objects that the program has handles of.
#pragma once

#include <memory>
#include <unordered_map>
#include <utility>

#include "sim/api/runtime/core/error.hpp"

namespace gpusim::runtime {

// Never destroyed, since the program's static destructors may still call the runtime. The lock of `enter` guards it.
template <class T>
T& process_wide() {
  static T* const state = new T;
  return *state;
}

// A handle is the object's address. One that is stale or made up gives an error, not a crash.
template <class T, Error kUnknown = Error::InvalidHandle>
class Handles {
 public:
  T* add(std::shared_ptr<T> object) {
    T* handle = object.get();
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  bool has(const T* handle) const { return objects_.contains(handle); }

  const std::shared_ptr<T>& find(const T* handle) const {
    require(has(handle), kUnknown);
    return objects_.at(handle);
  }

  // The object is destroyed after the table has changed, so its destructor may remove others.
  bool discard(const T* handle) { return !objects_.extract(handle).empty(); }
  void remove(const T* handle) { require(discard(handle), kUnknown); }
  void clear() { objects_.clear(); }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const auto& entry : objects_) visit(*entry.second);
  }

 private:
  std::unordered_map<const T*, std::shared_ptr<T>> objects_;
};

}  // namespace gpusim::runtime
