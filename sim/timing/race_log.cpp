#include "sim/timing/race_log.hpp"

#include <algorithm>
#include <bit>

#include "sim/device/address_map.hpp"

namespace gpusim::sim {
namespace {

std::uint64_t buffer_bit(std::uint64_t address) { return std::uint64_t{1} << buffer_of(address) % 64; }

}  // namespace

void RaceLog::record(const MemoryAccess& access, bool writes) {
  std::vector<Range>& ranges = writes ? writes_ : reads_;
  const bool is_first_lanes = (access.lanes & (access.lanes + 1)) == 0;
  if (access.pattern == AddressPattern::Uniform || (access.pattern == AddressPattern::Contiguous && is_first_lanes)) {
    return ranges.push_back({access.base, access.address_of(std::bit_width(access.lanes) - 1) + access.bytes});
  }
  for_each_lane(access.lanes, [&](int lane) {
    const std::uint64_t address = access.address_of(lane);
    if (ranges.empty() || ranges.back().end != address) ranges.push_back({address, address});
    ranges.back().end += access.bytes;
  });
}

void RaceLog::seal() {
  std::ranges::sort(writes_, {}, &Range::first);
  std::size_t kept = 0;
  for (const Range range : writes_) {
    written_buffers_ |= buffer_bit(range.first);
    if (kept > 0 && range.first <= writes_[kept - 1].end) {
      writes_[kept - 1].end = std::max(writes_[kept - 1].end, range.end);
    } else {
      writes_[kept++] = range;
    }
  }
  writes_.resize(kept);
}

bool RaceLog::has_written(Range range) const {
  if ((written_buffers_ & buffer_bit(range.first)) == 0) return false;
  const auto next = std::ranges::upper_bound(writes_, range.first, {}, &Range::end);
  return next != writes_.end() && next->first < range.end;
}

bool RaceLog::touches_writes_of(const RaceLog& other) const {
  const auto clashes = [&](Range range) { return other.has_written(range); };
  return !other.writes_.empty() && (std::ranges::any_of(reads_, clashes) || std::ranges::any_of(writes_, clashes));
}

void RaceLog::clear() {
  reads_.clear();
  writes_.clear();
  written_buffers_ = 0;
}

}  // namespace gpusim::sim
