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

}  // namespace gpusim::sim
