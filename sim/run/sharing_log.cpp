#include "sim/run/sharing_log.hpp"

#include <algorithm>

#include "sim/exec/addressing.hpp"

namespace gpusim::sim {

Touch touch_of(const Op& op) {
  if (is_deferred(op)) return Touch::Update;
  return writes_memory(op) || is_one_of(op.operation.opcode, {isa::Opcode::BulkStore, isa::Opcode::TensorStore})
             ? Touch::Write
             : Touch::Read;
}

bool TouchedSlots::add(const TouchedSlots& other) {
  const std::array<SlotSet, 3> before = slots_;
  for (std::size_t kind = 0; kind < slots_.size(); ++kind) slots_[kind] |= other.slots_[kind];
  return slots_ != before;
}

void TouchLog::record(const MemoryAccess& access, Touch touch, const TouchedSlots& watched) {
  const std::size_t slot = bit_of_slot(access.address_of(first_lane(access.lanes)));
  if (!watched[touch][slot] && (access.is_in_one_buffer || lies_within(access, kBufferSlotBits))) {
    slots[touch][slot] = true;
    return;
  }
  for_each_global_range(access,
                        [&](std::uint64_t address, std::uint32_t bytes) { add(address, bytes, touch, watched); });
}

void TouchLog::add(std::uint64_t address, std::uint32_t bytes, Touch touch, const TouchedSlots& watched) {
  constexpr std::uint32_t kLongestRange = 1 << 30;
  const std::size_t slot = bit_of_slot(address);
  slots[touch][slot] = true;
  if (!watched[touch][slot]) return;
  if (ranges.size() > (block_ends.empty() ? 0 : block_ends.back())) {
    if (Range& last = ranges.back();
        last.touch == touch && last.first + last.bytes == address && last.bytes < kLongestRange) {
      last.bytes += bytes;
      return;
    }
  }
  Range& range = ranges.emplace_back();
  range.first = address;
  range.bytes = bytes;
  range.touch = touch;
}

template <class Action>
void SharingLog::for_each_part(const TouchLog::Range& range, const Action& action) {
  const std::uint64_t end = (range.first + range.bytes + kWordBytes - 1) / kWordBytes;
  for (std::uint64_t word = range.first / kWordBytes; word < end; word = (word | 63) + 1) {
    const std::uint64_t number = word >> kPageWordBits;
    RecentPage& recent = recent_[(number + std::uint64_t{buffer_of(range.first)} * 331) % recent_.size()];
    if (recent.number != number) recent = {number, &pages_[number]};
    const int count = static_cast<int>(std::min(end, (word | 63) + 1) - word);
    action((*recent.page)[word / 64 % recent.page->size()], first_lanes(count) << word % 64);
  }
}

bool SharingLog::clashes(std::span<const TouchLog::Range> ranges, Rule rule) {
  std::array<Bits, 3> masks;
  for (std::size_t own = 0; own < masks.size(); ++own) {
    for (std::size_t earlier = 0; earlier < masks.size(); ++earlier)
      masks[own][earlier] = rule(static_cast<Touch>(own), static_cast<Touch>(earlier)) ? ~std::uint64_t{0} : 0;
  }
  std::uint64_t shared = 0;
  for (const TouchLog::Range& range : ranges) {
    const Bits& kinds = masks[static_cast<std::size_t>(range.touch)];
    for_each_part(range, [&](const Bits& bits, std::uint64_t mask) {
      shared |= mask & ((kinds[0] & bits[0]) | (kinds[1] & bits[1]) | (kinds[2] & bits[2]));
    });
  }
  return shared != 0;
}

void SharingLog::add(std::span<const TouchLog::Range> ranges, std::optional<Touch> only) {
  for (const TouchLog::Range& range : ranges) {
    if (range.touch == only.value_or(range.touch))
      for_each_part(range,
                    [&](Bits& bits, std::uint64_t mask) { bits[static_cast<std::size_t>(range.touch)] |= mask; });
  }
}

}  // namespace gpusim::sim
