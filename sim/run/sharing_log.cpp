#include "sim/run/sharing_log.hpp"

#include <algorithm>
#include <utility>

namespace gpusim::sim {

void TouchLog::record(const MemoryAccess& access, bool writes, const SlotSet& watched) {
  for_each_range(access, [&](std::uint64_t address, std::uint32_t bytes) { add(address, bytes, writes, watched); });
}

void TouchLog::add(std::uint64_t address, std::uint32_t bytes, bool writes, const SlotSet& watched) {
  const std::size_t slot = bit_of_slot(address);
  (writes ? written : read)[slot] = true;
  if (watched[slot]) ranges.push_back({address, bytes, writes});
}

template <class Action>
void SharingLog::for_each_part(const TouchLog::Range& range, bool of_writes, const Action& action) {
  const std::uint64_t end = (range.first + range.bytes + kWordBytes - 1) / kWordBytes;
  for (std::uint64_t word = range.first / kWordBytes; word < end; word = (word | 63) + 1) {
    auto& bits = pages_[word >> kPageWordBits][of_writes ? 1 : 0];
    const int count = static_cast<int>(std::min(end, (word | 63) + 1) - word);
    action(bits[word / 64 % bits.size()], first_lanes(count) << word % 64);
  }
}

bool SharingLog::add(const TouchLog& log) {
  read_ |= log.read;
  written_ |= log.written;
  bool is_private = true;
  std::size_t first = 0;
  for (const std::size_t end : log.block_ends) {
    const std::span<const TouchLog::Range> own(log.ranges.data() + first, end - first);
    for (const TouchLog::Range& range : own)
      for_each_part(range, !range.writes,
                    [&](std::uint64_t bits, std::uint64_t mask) { is_private &= (bits & mask) == 0; });
    for (const TouchLog::Range& range : own)
      for_each_part(range, range.writes, [](std::uint64_t& bits, std::uint64_t mask) { bits |= mask; });
    first = end;
  }
  return is_private;
}

}  // namespace gpusim::sim
