// What each wave of a launch asked of L2 when it ran without timing. A launch may ask for a hundred million lines, so
// they are packed into bits; access_trace.cpp has the format.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/exec/host_cache.hpp"
#include "sim/timing/memory/bit_stream.hpp"
#include "sim/timing/memory/traffic.hpp"

namespace gpusim::sim {

inline constexpr std::uint16_t kMostTracedRepeats = 127;

// What a wave's next lines are coded against. Its writer and its reader keep the same.
struct TraceHistory {
  // The latest line in each eighth of the ids. Buffers lie far apart, so each tends to have an eighth of its own.
  std::array<LineId, 8> latest{};
  std::vector<LineId> anchors;  // the lines of the latest scattered group
};

class WaveTraceWriter {
 public:
  // For each global or texture instruction, with the lines that passed L1, which may be none.
  void add(Direction direction, std::span<const LineAccess> lines);

 private:
  friend class TracedBlocks;

  void clear();
  void add_group(Direction direction, std::span<const LineAccess> lines);

  BitWriter bits_;
  TraceHistory history_;
  std::uint32_t accesses_ = 0;
  std::uint32_t traced_accesses_ = 0;  // up to that of its last group
  std::uint64_t lines_ = 0;
};

// Gives a wave's lines back in groups, each of which is of one access.
class WaveTraceReader {
 public:
  // Global and texture instructions, whether or not they passed L1.
  std::uint32_t accesses() const { return accesses_; }
  bool is_done() const { return next_access_ == 0; }
  // That of the next group, counted from 1.
  std::uint32_t next_access() const { return next_access_; }
  // Replaces `lines` by the next group.
  Direction take(std::vector<LineAccess>& lines);
  void prefetch() const { prefetch_host(bits_.next_byte(), 2 * kHostLineBytes); }

 private:
  friend class AccessTrace;

  WaveTraceReader(const std::uint8_t* groups, std::uint32_t accesses);
  void find_next_access();

  BitReader bits_;
  std::uint32_t accesses_;
  std::uint32_t next_access_ = 0;
  TraceHistory history_;
};

// The trace of consecutive blocks, as one thread records it.
class TracedBlocks {
 public:
  // Leaves the writers empty, for the next block.
  void add(std::span<WaveTraceWriter> waves);

 private:
  friend class AccessTrace;

  std::vector<std::uint8_t> bytes_;
  std::vector<std::size_t> starts_;  // by block
  std::uint64_t lines_ = 0;
  BitWriter header_;
};

class AccessTrace {
 public:
  AccessTrace() = default;
  explicit AccessTrace(std::uint32_t waves_per_block) : waves_per_block_(waves_per_block) {}
  // It points into itself, so it can only be moved.
  AccessTrace(AccessTrace&&) = default;
  AccessTrace& operator=(AccessTrace&&) = default;

  void append(const TracedBlocks& blocks);

  std::uint32_t waves_per_block() const { return waves_per_block_; }
  std::uint64_t lines() const { return lines_; }
  std::uint64_t bytes() const;
  // Appends a reader for each of the block's waves.
  void open(std::uint64_t block, std::vector<WaveTraceReader>& readers) const;

 private:
  std::uint32_t waves_per_block_ = 1;
  std::uint64_t lines_ = 0;
  std::vector<std::vector<std::uint8_t>> pieces_;  // each of its exact size, so that growth leaves no slack
  std::vector<const std::uint8_t*> blocks_;
};

}  // namespace gpusim::sim
