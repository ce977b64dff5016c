// Sets of values as sorted lists, so that their cost follows the size of the answer, not blocks times values.
#pragma once

#include <algorithm>
#include <boost/container/vector.hpp>
#include <cstring>
#include <span>
#include <vector>

#include "isa/ir/ids.hpp"

namespace gpusim::isa {

// A view of values in a LiveSetPool. Most blocks share the set of a neighbour.
class LiveSet : public std::span<const ValueId> {
 public:
  LiveSet() = default;
  explicit LiveSet(std::span<const ValueId> sorted) : span(sorted) {}

  bool contains(ValueId value) const { return std::binary_search(begin(), end(), value); }
};

// Calls only_in_a(value) and only_in_b(value) for the values that the sets do not share, in order. The sets of nearby
// blocks differ little, so what they share is passed in strides.
template <class OnlyInA, class OnlyInB>
void for_each_difference(LiveSet a, LiveSet b, const OnlyInA& only_in_a, const OnlyInB& only_in_b) {
  if (a.data() == b.data() && a.size() == b.size()) return;
  constexpr std::ptrdiff_t kStride = 4;
  auto in_a = a.begin();
  auto in_b = b.begin();
  while (in_a != a.end() && in_b != b.end()) {
    if (*in_a < *in_b) {
      only_in_a(*in_a++);
    } else if (*in_b < *in_a) {
      only_in_b(*in_b++);
    } else {
      std::ptrdiff_t shared = 1;
      const std::ptrdiff_t most = std::min(a.end() - in_a, b.end() - in_b) - kStride;
      while (shared <= most && std::memcmp(&in_a[shared], &in_b[shared], kStride * sizeof(ValueId)) == 0)
        shared += kStride;
      in_a += shared;
      in_b += shared;
    }
  }
  for (; in_a != a.end(); ++in_a) only_in_a(*in_a);
  for (; in_b != b.end(); ++in_b) only_in_b(*in_b);
}

// A value that is to be in a set, or not.
struct Change {
  ValueId value;
  bool is_live;
};

// Makes sets, which last as long as it does.
class LiveSetPool {
 public:
  LiveSetPool() = default;
  LiveSetPool(LiveSetPool&&) = default;
  LiveSetPool& operator=(LiveSetPool&&) = default;

  // `changes` must be sorted, and name each value once. `subset` must be part of the result, and is given back if it is
  // the whole.
  LiveSet changed(LiveSet live, std::span<const Change> changes, LiveSet subset = {}) {
    return changes.empty() ? live : apply(live, changes, subset);
  }
  LiveSet united(LiveSet a, LiveSet b);

 private:
  LiveSet apply(LiveSet live, std::span<const Change> changes, LiveSet subset);
  ValueId* room_for(std::size_t values);

  std::vector<boost::container::vector<ValueId>> chunks_;  // which need not be cleared first
  std::size_t used_ = 0;                                   // of the last chunk
  std::vector<Change> missing_;
};

}  // namespace gpusim::isa
