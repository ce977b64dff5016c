// From the addresses in registers to host memory, checked to the byte.
#pragma once

#include <algorithm>
#include <cstring>

#include "sim/exec/execution.hpp"
#include "sim/exec/faults.hpp"
#include "sim/exec/lanes.hpp"
#include "sim/exec/stack.hpp"

namespace gpusim::sim {

inline bool may_be_unaligned(const Op& op) { return op.operation.flags.has(isa::Flag::Unaligned); }

inline std::uint32_t alignment_of(const Op& op, isa::Space space, std::uint32_t bytes) {
  if (may_be_unaligned(op)) return 1;
  return std::min(bytes & -bytes, space == isa::Space::Param ? kWordBytes : kWidestAlignment);
}
inline bool writes_memory(const Op& op) { return has_fact(op.operation.opcode, isa::Fact::Stores); }
inline bool has_wide_addresses(isa::Space space) { return isa::address_type(space) == isa::Type::U64; }

// What a load leaves in a register.
inline Word extended(Word bits, isa::Type type) {
  const int spare = std::max(0, 32 - bits_of(type));
  return is_signed(type) ? static_cast<Word>(static_cast<std::int32_t>(bits << spare) >> spare) : bits;
}

// Whether the access has been left for later, as is_deferred() says.
inline bool defers(const Op& op, Wave& wave, LaneMask lanes) {
  return wave.block->deferred != nullptr && op.operation.space != isa::Space::Shared &&
         wave.block->deferred->defer(op, wave, lanes);
}

// An address in a definite space.
struct Location {
  isa::Space space;
  std::uint64_t address;
};

inline Location locate(isa::Space space, std::uint64_t address) {
  if (space != isa::Space::Generic) return {space, address};
  const isa::Space actual = isa::space_of_generic(address);
  return {actual, address - isa::window_base(actual)};
}

// A stretch of memory that no access may leave: a buffer, or the whole of a smaller space.
struct Region {
  std::uint8_t* host = nullptr;  // none for local memory, which is not in one piece
  std::uint64_t first = 0;
  std::uint64_t bytes = 0;
  Pages* pages = nullptr;  // of global memory

  bool holds(std::uint64_t address, std::uint64_t size) const {
    return address - first < bytes && size <= bytes - (address - first);
  }
};

// The block whose shared memory an address names; null if the cluster has none such, or it has ended.
ThreadBlock* block_at(const Op& op, ThreadBlock& from, std::uint32_t address);

inline Region region_at(const Op& op, const Wave& wave, Location at) {
  if (at.space == isa::Space::Shared) {
    ThreadBlock* block =
        wave.block->owns(at.address) ? wave.block : block_at(op, *wave.block, static_cast<std::uint32_t>(at.address));
    if (block == nullptr) [[unlikely]]
      return {};
    const std::uint64_t first =
        (at.address & ~std::uint64_t{isa::kSharedOffsetMask}) | (block->shared_start() & isa::kSharedOffsetMask);
    return {block->shared().data(), first, block->shared().size()};
  }
  if (at.space == isa::Space::Local) return {nullptr, wave.stack_floor, wave.stack_top - wave.stack_floor};
  Execution& execution = wave.block->execution();
  if (is_read_only(at.space)) {
    if (writes_memory(op)) return {};
    const auto bytes = at.space == isa::Space::Param ? execution.parameters() : execution.constants();
    // Only loads come here.
    return {const_cast<std::uint8_t*>(bytes.data()), 0, bytes.size()};
  }
  Buffer* buffer = execution.memory().find(at.address);
  if (buffer == nullptr) return {};
  Pages& pages = writes_memory(op) ? execution.pages_to_write(*buffer) : buffer->pages_to_read();
  return {pages.data(), buffer->address(), buffer->bytes(), &pages};
}

inline std::uint32_t* stack_row(Wave& wave, std::uint64_t address, int half) {
  return wave.stack[(address - wave.stack_floor) / 4 * wave.warps + half].lanes.data();
}

// One lane's bytes in host memory.
struct LaneBytes {
  std::uint8_t* first;
  std::uint32_t word_stride = 4;  // more in local memory, where the lanes' words are interleaved
  std::uint32_t skew = 0;         // of `first` within such a word
  std::uint32_t absent = 0;       // of a word that overhangs its buffer: a bit for each byte that is not moved

  // Each moves at most a word, or whole words.
  void read(void* to, std::uint32_t offset, std::uint32_t bytes) const {
    for_each_piece(offset, bytes, [&](std::uint8_t* piece, std::uint32_t done, std::uint32_t size) {
      std::memcpy(static_cast<std::uint8_t*>(to) + done, piece, size);
    });
  }
  void write(const void* from, std::uint32_t offset, std::uint32_t bytes) const {
    for_each_piece(offset, bytes, [&](std::uint8_t* piece, std::uint32_t done, std::uint32_t size) {
      std::memcpy(piece, static_cast<const std::uint8_t*>(from) + done, size);
    });
  }

 private:
  template <class Move>
  void for_each_piece(std::uint32_t offset, std::uint32_t bytes, const Move& move) const {
    const auto at = [&](std::uint32_t done) {
      const std::uint32_t byte = skew + offset + done;
      return first - skew + std::size_t{byte / 4} * word_stride + byte % 4;
    };
    if (bytes >= 4 && (skew | absent) == 0) {
      for (std::uint32_t done = 0; done < bytes; done += 4) move(at(done), done, 4);
    } else {
      for (std::uint32_t done = 0; done < bytes; ++done) {
        if ((absent >> (offset + done) % 4 & 1) == 0) move(at(done), done, 1);
      }
    }
  }
};

// For an access that is outside its space or misaligned: throws KernelFault, unless it is one that may pass.
LaneBytes stray_bytes(const Op& op, Wave& wave, int lane, Location at, std::uint32_t bytes);

// Throws KernelFault.
inline LaneBytes lane_bytes(const Op& op, Wave& wave, int lane, Location at, std::uint32_t bytes) {
  if (at.space == isa::Space::Local && at.address < wave.stack_floor) lower_stack_floor(wave, at.address);
  if (at.space == isa::Space::Local && at.address + bytes > wave.stack_top) raise_stack_top(wave, at.address + bytes);
  const Region region = region_at(op, wave, at);
  if (!region.holds(at.address, bytes) || (at.address & (alignment_of(op, at.space, bytes) - 1)) != 0) {
    return stray_bytes(op, wave, lane, at, bytes);
  }
  if (at.space == isa::Space::Local) {
    std::uint32_t* word = stack_row(wave, at.address, lane / kWarpLanes) + lane % kWarpLanes;
    return {reinterpret_cast<std::uint8_t*>(word) + at.address % 4,
            static_cast<std::uint32_t>(sizeof(Row)) * wave.warps, static_cast<std::uint32_t>(at.address % 4)};
  }
  const std::uint64_t offset = at.address - region.first;
  if (region.pages != nullptr) {
    region.pages->touch(offset);
    region.pages->touch(offset + bytes - 1);
  }
  return {region.host + offset};
}

// Bytes in the shared memory of some block of the cluster.
struct SharedBytes {
  ThreadBlock* block;
  std::uint32_t offset;  // the address without a rank
  std::uint8_t* host;
};

// Throws KernelFault, which calls them `what`.
SharedBytes shared_bytes_at(const Op& op, Wave& wave, int lane, std::uint32_t address, std::uint32_t bytes,
                            std::uint32_t alignment, std::string_view what);

// The first source plus the offset.
inline std::uint64_t lane_address(const Op& op, const Wave& wave, isa::Space space, int lane) {
  if (has_wide_addresses(space)) return wave.pair(op.sources[0], lane) + op.offset;
  return wave.word(op.sources[0], lane) + static_cast<std::uint32_t>(op.offset);
}

// Completes the description of an access of which only `addresses` is set, for the lanes that take part.
Step finish_lane_by_lane(MemoryAccess& access, isa::Space space, std::uint32_t bytes, LaneMask lanes);

// The slow way, which serves any mix of spaces and buffers: calls `action(lane, LaneBytes)` for each lane in turn.
template <class Action>
Step access_lane_by_lane(const Op& op, Wave& wave, LaneMask lanes, isa::Space space, const Action& action) {
  MemoryAccess& access = wave.block->access;
  for_each_lane(lanes, [&](int lane) {
    access.addresses[lane] = lane_address(op, wave, space, lane);
    action(lane, lane_bytes(op, wave, lane, locate(space, access.addresses[lane]), op.bytes));
  });
  return finish_lane_by_lane(access, space, op.bytes, lanes);
}

// Where the lanes of one half go, when all go to one region.
struct WarpPlace {
  Row offsets;         // from `lowest`; idle lanes repeat the first active one's
  std::uint8_t* host;  // of `lowest`
  std::uint64_t lowest;
  isa::Space space;
  AddressPattern pattern;
};

// False where only the slow way will do, which includes every fault.
inline bool place_warp(WarpPlace& place, const Op& op, const Wave& wave, isa::Space space, int half, std::uint32_t mask,
                       std::uint32_t bytes) {
  const bool wide = has_wide_addresses(space);
  const std::uint32_t* lows = wave.row(op.sources[0], half);
  const std::uint32_t* highs = wide ? lows + kWarpLanes : lows;
  const std::uint32_t high_bits = wide ? ~0U : 0;
  const std::uint32_t wrapping_offset = wide ? 0 : op.offset;
  const int first = std::countr_zero(mask);
  const std::uint32_t first_low = lows[first];
  const std::uint32_t first_high = highs[first];

  constexpr std::uint32_t kStrays = 1U << 31;  // a lane is off the unit stride
  constexpr std::uint32_t kFar = 1U << 30;     // a lane is in another 4 GiB
  std::uint32_t least = ~0U, most = 0, traits = 0;
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    const std::uint32_t active = lane_selector(mask, lane);
    const std::uint32_t distance = (lows[lane] - first_low) & active;
    const std::uint32_t low = first_low + distance + wrapping_offset;
    place.offsets.lanes[lane] = low;
    least = std::min(least, low);
    most = std::max(most, low);
    traits |= (distance % 16) | (distance != ((lane - first) * bytes & active) ? kStrays : 0) |
              (((highs[lane] ^ first_high) & high_bits & active) != 0 ? kFar : 0);
  }
  const Location at = locate(space, wide ? (std::uint64_t{first_high} << 32 | least) + op.offset : least);
  const Region region = region_at(op, wave, at);
  // In local memory a lane's words do not adjoin.
  const std::uint32_t misaligned =
      (alignment_of(op, at.space, bytes) - 1) | (at.space == isa::Space::Local ? std::min(bytes, kWordBytes) - 1 : 0);
  if (((traits | at.address) & misaligned) != 0 || (traits & kFar) != 0 ||
      !region.holds(at.address, std::uint64_t{most - least} + bytes)) {
    return false;
  }

  for (std::uint32_t& offset : place.offsets.lanes) offset -= least;
  const std::uint64_t start = at.address - region.first;
  place.host = region.host == nullptr ? nullptr : region.host + start;
  place.lowest = at.address;
  place.space = at.space;
  place.pattern = least == most             ? AddressPattern::Uniform
                  : (traits & kStrays) == 0 ? AddressPattern::Contiguous
                                            : AddressPattern::Scattered;
  if (region.pages != nullptr && region.pages->needs_touch()) {
    if (most - least <= Pages::kPageBytes - bytes) {
      region.pages->touch(start);
      region.pages->touch(start + (most - least) + bytes - 1);
    } else {
      for (const std::uint32_t offset : place.offsets.lanes) {
        region.pages->touch(start + offset);
        if (may_be_unaligned(op)) region.pages->touch(start + offset + bytes - 1);
      }
    }
  }
  return true;
}

// The fast way: calls `action(half, mask, WarpPlace)` for each half and describes the access, or does nothing and gives
// false. `bytes` is at most 16.
template <class Action>
bool access_by_warp(const Op& op, Wave& wave, LaneMask lanes, isa::Space space, std::uint32_t bytes,
                    const Action& action) {
  std::array<WarpPlace, 2> places;
  bool placed = true;
  for_each_half(lanes, [&](int half, std::uint32_t mask) {
    placed = placed && place_warp(places[half], op, wave, space, half, mask, bytes);
  });
  const int first_lane = std::countr_zero(lanes);
  const WarpPlace& first = places[first_lane / kWarpLanes];
  const bool two_halves = first_lane < kWarpLanes && half_of(lanes, 1) != 0;
  if (!placed || (two_halves && places[1].space != first.space)) return false;

  MemoryAccess& access = wave.block->access;
  access.space = first.space;
  access.bytes = bytes;
  access.lanes = lanes;
  access.pattern = first.pattern;
  access.is_in_one_buffer = !two_halves;
  access.base = first.lowest - (first.pattern == AddressPattern::Contiguous ? std::uint64_t{bytes} * first_lane : 0);
  if (two_halves && (places[1].pattern != first.pattern ||
                     places[1].lowest != access.address_of(kWarpLanes + std::countr_zero(half_of(lanes, 1))))) {
    access.pattern = AddressPattern::Scattered;
  }
  for_each_half(lanes, [&](int half, std::uint32_t mask) {
    const WarpPlace& place = places[half];
    if (access.pattern == AddressPattern::Scattered) {
      std::uint64_t* addresses = &access.addresses[half * kWarpLanes];
      for (int lane = 0; lane < kWarpLanes; ++lane) addresses[lane] = place.lowest + place.offsets.lanes[lane];
    }
    action(half, mask, place);
  });
  return true;
}

}  // namespace gpusim::sim
