// What all SMs share: L2, an L3 where there is one, and DRAM. It knows when data arrives, not what it is.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/timing/memory/cache.hpp"
#include "sim/timing/memory/dram.hpp"
#include "sim/timing/memory/read_merger.hpp"

namespace gpusim::sim {

// The parts of the memory system that a run has to itself.
struct MemoryShare {
  double l2_reads = 1;  // of L2's rate for reads
  double rest = 1;      // of every other capacity and bandwidth
};

// A request reserves every unit on its path at the time it left its SM, and waits for the slowest of them. That keeps
// each unit's work in order of time without any event between them.
class ChipMemory {
 public:
  ChipMemory(const Arch& arch, MemoryShare share, MemoryCounters& counters);

  // Requests come in the order of their times. Returns when the SM has its answer.
  Instant serve(const Request& request, std::uint32_t sm);

  // For a block that is not timed: its read takes nothing of L2's rate, and it is counted apart.
  void serve_untimed(const Request& request, std::uint32_t sm, MemoryCounters& counters);

  // Before the run: the line is there, whole and clean, as if some SM had read it.
  void warm(LineId line);

  // Before the run: the caches, which are this share of the GPU's, hold the end of a long stream of writes, to lines
  // that the kernel does not use.
  void fill_with_writes(double share);

  // Starts to bring the tags that `serve` will need into the host's cache.
  void prefetch(const Request& request, std::uint32_t sm);

 private:
  struct Slices {
    std::vector<Port> ports;  // partition by partition
    std::uint32_t per_partition = 1;
  };

  std::uint32_t partition_of(std::uint32_t sm) const { return sm % static_cast<std::uint32_t>(l2_.size()); }
  std::uint32_t any_partition(LineId line) const {
    return random_hash(line + 1, static_cast<std::uint32_t>(l2_.size()));
  }
  Port& slice_of(Slices& slices, LineId line, std::uint32_t partition) const;
  LineAccess placed(LineAccess access) const;
  std::uint32_t home_of(LineId line, std::uint32_t partition) const;

  // These return what the request waits on top of an L2 hit.
  Cycles read(Instant at, const LineAccess& access, std::uint32_t partition);
  Cycles read_fetched_by_another(Instant at, const LineAccess& access, std::uint32_t partition);
  Cycles write(Instant at, const LineAccess& access, std::uint32_t partition);
  Cycles update(Instant at, const LineAccess& access, std::uint32_t home, Ticks sending);
  void leave_copy(Instant at, const LineAccess& access, std::uint32_t partition);
  Cycles queue_at_l3(Instant at, Sectors sectors, Direction direction);
  Cycles fetch(Instant at, const LineAccess& access);
  Cycles write_back(Instant at, CacheLine& line);
  Cycles write_to_dram(Instant at, const CacheLine& line);
  Cycles limit_lines(Instant at, std::span<CacheLine> set, int most, bool (&is_of_kind)(const CacheLine&));

  const Arch& arch_;
  MemoryCounters* counters_;
  int home_shift_;  // both from a line
  int slice_shift_;
  std::vector<Cache> l2_;  // by partition
  Slices reads_;
  Slices writes_;
  Slices atomics_;
  std::size_t next_write_port_ = 0;
  Ticks read_time_;  // these four for one sector, at one slice
  Ticks merged_time_;
  Ticks write_time_;
  Ticks local_write_time_;
  Ticks atomic_time_;
  Ticks request_time_;  // the least for a read
  // For each set of sectors, the whole DRAM bursts that hold it.
  std::array<Sectors, 1 << kMostSectors> bursts_{};
  std::optional<Cache> l3_;
  Port l3_port_;
  Ticks l3_turn_time_;
  Direction l3_direction_ = Direction::Read;
  Ticks l3_time_;
  Dram dram_;
  ReadMerger merger_;
};

}  // namespace gpusim::sim
