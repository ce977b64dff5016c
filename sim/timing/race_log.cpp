#include "sim/timing/race_log.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "sim/device/address_map.hpp"
#include "sim/exec/lanes.hpp"

namespace gpusim::sim {

void RaceLog::record(GlobalRange range, bool writes) {
  std::vector<Range>& ranges = writes ? writes_ : reads_;
  (writes ? written_buffers_ : read_buffers_) |= buffer_bit(range.address);
  if (ranges.empty() || ranges.back().end != range.address) ranges.push_back({range.address, range.address});
  ranges.back().end += range.bytes;
}

void RaceLog::record(const MemoryAccess& access, bool writes) {
  constexpr int kOffsetBits = std::numeric_limits<std::uint32_t>::digits;
  if (writes || access.pattern != AddressPattern::Scattered || !lies_within(access, kOffsetBits))
    return for_each_global_range(access, [&](std::uint64_t address, std::uint32_t bytes) {
      record({address, bytes}, writes);
    });
  for_each_half(access.lanes, [&](int half, std::uint32_t) {
    Gather& gather = gathers_.emplace_back();
    std::copy_n(&access.addresses[half * kWarpLanes], kWarpLanes, gather.offsets.begin());
    gather.base = access.addresses[half * kWarpLanes] - gather.offsets[0];
    gather.bytes = access.bytes;
    read_buffers_ |= buffer_bit(gather.base);
  });
}

void RaceLog::merge(std::vector<Range>& ranges) {
  std::ranges::sort(ranges, {}, &Range::first);
  std::size_t kept = 0;
  for (const Range range : ranges) {
    if (kept > 0 && range.first <= ranges[kept - 1].end) {
      ranges[kept - 1].end = std::max(ranges[kept - 1].end, range.end);
    } else {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
}

void RaceLog::seal() { merge(writes_); }

bool RaceLog::overlaps(const std::vector<Range>& merged, Range range) {
  const auto next = std::ranges::upper_bound(merged, range.first, {}, &Range::end);
  return next != merged.end() && next->first < range.end;
}

bool RaceLog::has_written(Range range) const {
  return (written_buffers_ & buffer_bit(range.first)) != 0 && overlaps(writes_, range);
}

bool RaceLog::touches_writes_of(const RaceLog& other) const {
  const auto clashes = [&](Range range) { return other.has_written(range); };
  const auto any_lane_clashes = [&](const Gather& gather) {
    return (buffer_bit(gather.base) & other.written_buffers_) != 0 &&
           std::ranges::any_of(gather.offsets, [&](std::uint32_t offset) { return clashes(gather.at(offset)); });
  };
  return ((read_buffers_ & other.written_buffers_) != 0 &&
          (std::ranges::any_of(reads_, clashes) || std::ranges::any_of(gathers_, any_lane_clashes))) ||
         ((written_buffers_ & other.written_buffers_) != 0 && std::ranges::any_of(writes_, clashes));
}

bool RaceLog::clashes_with(GlobalRange range, bool writes) {
  const Range bytes{range.address, range.address + range.bytes};
  if (has_written(bytes)) return true;
  if (!writes || (read_buffers_ & buffer_bit(range.address)) == 0) return false;
  if (!std::exchange(are_reads_merged_, true)) {
    for (const Gather& gather : gathers_) {
      for (const std::uint32_t offset : gather.offsets) reads_.push_back(gather.at(offset));
    }
    gathers_.clear();
    merge(reads_);
  }
  return overlaps(reads_, bytes);
}

void RaceLog::clear() {
  reads_.clear();
  gathers_.clear();
  writes_.clear();
  read_buffers_ = written_buffers_ = 0;
  are_reads_merged_ = false;
}

}  // namespace gpusim::sim
