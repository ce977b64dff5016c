#include "isa/analysis/live_sets.hpp"

#include <utility>

namespace gpusim::isa {
namespace {

// In values. Chunks double between these sizes, so that a small function takes little.
constexpr std::size_t kSmallestChunk = 1 << 8;
constexpr std::size_t kLargestChunk = 1 << 14;

const ValueId* first_not_below(const ValueId* place, const ValueId* end, ValueId value) {
  constexpr std::ptrdiff_t kStride = 8;
  while (end - place >= kStride && place[kStride - 1] < value) place += kStride;
  while (place != end && *place < value) ++place;
  return place;
}

}  // namespace

ValueId* LiveSetPool::room_for(std::size_t values) {
  if (chunks_.empty() || chunks_.back().size() - used_ < values) {
    const std::size_t usual = chunks_.empty() ? kSmallestChunk : std::min(2 * chunks_.back().size(), kLargestChunk);
    chunks_.emplace_back(std::max(usual, 2 * values), boost::container::default_init);
    used_ = 0;
  }
  return chunks_.back().data() + used_;
}

LiveSet LiveSetPool::apply(LiveSet live, std::span<const Change> changes, LiveSet subset) {
  ValueId* const first = room_for(live.size() + changes.size());
  ValueId* last = first;
  const ValueId* const end = live.data() + live.size();
  const ValueId* copied = live.data();
  const ValueId* place = copied;
  bool differs = false;
  for (const Change change : changes) {
    place = first_not_below(place, end, change.value);
    if ((place != end && *place == change.value) == change.is_live) continue;
    differs = true;
    last = std::copy(copied, place, last);
    if (change.is_live) *last++ = change.value;
    copied = change.is_live ? place : ++place;
  }
  if (!differs) return live;
  if ((last - first) + (end - copied) == std::ssize(subset)) return subset;
  last = std::copy(copied, end, last);
  used_ += static_cast<std::size_t>(last - first);
  return LiveSet({first, last});
}

LiveSet LiveSetPool::united(LiveSet a, LiveSet b) {
  if (a.size() < b.size()) std::swap(a, b);
  if (b.empty()) return a;
  missing_.clear();
  for_each_difference(
      a, b, [](ValueId) {},
      [&](ValueId value) {
        missing_.push_back({value, true});
      });
  return changed(a, missing_);
}

}  // namespace gpusim::isa
