// A value for every key, kept as the keys where it changes.
#pragma once

#include <iterator>
#include <map>

namespace gpusim::runtime {

template <class Key, class Value>
class StepFunction {
 public:
  using Steps = std::map<Key, Value>;

  // Applies `change` to the values from `first` up to `end`.
  template <class Change>
  void update(Key first, Key end, const Change& change) {
    const auto stop = split(end);
    for (auto step = split(first); step != stop; ++step) change(step->second);
  }

  typename Steps::const_iterator step_at(Key key) const { return std::prev(steps_.upper_bound(key)); }
  typename Steps::const_iterator end() const { return steps_.end(); }

  // Keys before this one are not asked for again.
  void forget_before(Key key) { steps_.erase(steps_.begin(), step_at(key)); }

 private:
  typename Steps::iterator split(Key key) { return steps_.emplace(key, step_at(key)->second).first; }

  Steps steps_{{Key{}, Value{}}};
};

}  // namespace gpusim::runtime
