// What moves through the memory system, and how it is counted.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "sim/config/arch.hpp"
#include "sim/timing/time.hpp"

namespace gpusim::sim {

// The memory spaces, with local memory split by what it is used for.
enum class Traffic : std::uint8_t { Global, LocalArray, Spill, Shared, Constant, Texture };
inline constexpr auto kTrafficNames =
    std::to_array<std::string_view>({"global", "local_array", "spill", "shared", "constant", "texture"});

enum class Direction : std::uint8_t { Read, Write, Atomic };

// A cache line's address, folded to 32 bits.
using LineId = std::uint32_t;
// A bit for each of a line's sectors.
using Sectors = std::uint8_t;
// A table in one word, since baseline x86-64 has no instruction that counts bits.
constexpr int count_of(Sectors sectors) {
  constexpr std::uint64_t kBitsInEachNibble = 0x4332'3221'3221'2110;
  return static_cast<int>(kBitsInEachNibble >> (4 * sectors) & 0xF);
}

// The block that brings a line from DRAM. In a sampled run it may be one that is not simulated.
enum class Fetcher : std::uint8_t { ThisBlock, ConcurrentBlock, EarlierBlock };

struct LineAccess {
  LineId line = 0;
  Sectors sectors = 0;
  Fetcher fetcher : 2;
  bool is_local : 1;
  bool is_partial : 1;  // a write that needs a byte mask
  bool is_sparse : 1;   // and covers at most half of its sectors' bytes
  bool is_merged : 1;   // a write that left with an earlier one, at no cost; in a quick sample, a read that L2 merges
  std::uint16_t repeats = 1;  // of an atomic: how often each word is updated
};

constexpr int sectors_sent(const LineAccess& write, int mask_sectors) {
  return count_of(write.sectors) + (write.is_partial ? mask_sectors : 0);
}

// The limit on requests in flight that one counts against. A write that left with an earlier one has none.
enum class RequestLimit : std::uint8_t { Reads, Copies, Writes, None };

// What an SM sends to L2.
struct Request {
  Instant time = kStart;
  LineAccess access{};
  Direction direction = Direction::Read;
  RequestLimit limit = RequestLimit::None;
  std::uint32_t pace = 0;  // in a sample with followers: which wave made it, and how far that has come
};

struct SpaceCounters {
  // Wave instructions with an active lane, by Direction.
  std::array<std::uint64_t, 3> accesses{};
  // What the lanes asked for.
  std::uint64_t bytes = 0;
  // Sectors; for shared memory, passes over the banks; for constants, distinct addresses.
  std::uint64_t transactions = 0;
  // The transactions that the same bytes would take at best.
  std::uint64_t ideal_transactions = 0;
  // Lookups by reads in the SM's own cache, and those that found their data there or in flight.
  std::uint64_t lookups = 0;
  std::uint64_t hits = 0;

  std::uint64_t all_accesses() const { return accesses[0] + accesses[1] + accesses[2]; }
};

struct MemoryCounters {
  std::array<SpaceCounters, kTrafficNames.size()> spaces;
  std::uint64_t l2_read_sectors = 0;
  std::uint64_t l2_read_hits = 0;
  std::uint64_t l2_write_sectors = 0;
  std::uint64_t dram_read_bytes = 0;
  std::uint64_t dram_write_bytes = 0;

  SpaceCounters& operator[](Traffic traffic) { return spaces[static_cast<std::size_t>(traffic)]; }
  const SpaceCounters& operator[](Traffic traffic) const { return spaces[static_cast<std::size_t>(traffic)]; }

  // Adds `weight` times the other's counts.
  void add(const MemoryCounters& other, double weight = 1);
};

// `weight` times `count`, exactly where the weight is 1.
inline std::uint64_t weighted(std::uint64_t count, double weight) {
  return weight == 1 ? count : static_cast<std::uint64_t>(std::llround(static_cast<double>(count) * weight));
}

}  // namespace gpusim::sim
