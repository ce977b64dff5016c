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

// A request on its way to L2.
struct Message {
  static constexpr std::uint32_t kUntimed = UINT32_MAX;

  Request request;
  std::uint32_t sm = 0;
  // For the sender to tell its messages apart. A block that is not timed sends kUntimed: its read takes nothing of L2's
  // rate, and it is counted apart.
  std::uint32_t sender = 0;
};

// A request reserves every unit on its path at the time it left its SM, and waits for the slowest of them. That keeps
// each unit's work in order of time without any event between them.
class ChipMemory {
 public:
  ChipMemory(const Arch& arch, MemoryShare share, MemoryCounters& counters);

  // Requests come in the order of their times. Each one's time becomes that at which its SM has the answer.
  void serve(std::span<Message> messages) { serve_all_(*this, messages); }
  const MemoryCounters& untimed_counters() const { return untimed_counters_; }

  // Before the run: the line is there, whole and clean, as if some SM had read it.
  void warm(LineId line);

  // Before the run: the caches, which are this share of the GPU's, hold the end of a long stream of writes, to lines
  // that the kernel does not use.
  void fill_with_writes(double share);

 private:
  using Tags = Cache<16>;

  struct Slices {
    std::vector<Port> ports;  // partition by partition
    Divisor per_partition{1};
  };
  // The partitions of a request: that of its SM, and that which fetches its line.
  struct Route {
    std::uint32_t near;
    std::uint32_t home;
  };

  static void serve_all(ChipMemory& chip, std::span<Message> messages);
  Route prepare(Message& message);
  Instant serve_one(const Message& message, Route route);

  Port& slice_of(Slices& slices, LineId line, std::uint32_t partition) const;
  LineId placed(const LineAccess& access) const;
  Route route_from(std::uint32_t near, LineId line) const;
  Route any_route(LineId line) const { return route_from(random_hash(line + 1, partitions_.value()), line); }
  LineState& touch(Instant at, LineId line, std::uint32_t partition, Cycles& eviction);

  // These return what the request waits on top of an L2 hit.
  Cycles read(Instant at, const LineAccess& access, Route route);
  template <class Fill>
  Cycles read_in(std::uint32_t partition, Instant at, LineId id, Sectors sectors, const Fill& fill);
  Cycles read_at_home(Instant at, LineId id, Sectors sectors, std::uint32_t home);
  Cycles read_fetched_by_another(Instant at, const LineAccess& access, Route route);
  Cycles write(Instant at, const LineAccess& access, std::uint32_t partition);
  Cycles update(Instant at, const LineAccess& access, std::uint32_t home, Ticks sending);
  void leave_copy(Instant at, const LineAccess& access, std::uint32_t partition);
  Cycles queue_at_l3(Instant at, Sectors sectors, Direction direction);
  Cycles fetch(Instant at, LineId id, Sectors sectors);
  Cycles evict(Instant at, CacheLine victim);
  Cycles write_back(Instant at, LineId id, LineState& line);
  Cycles write_to_dram(Instant at, const CacheLine& line);

  const Arch& arch_;
  void (*serve_all_)(ChipMemory&, std::span<Message>);  // for the host's instruction set
  MemoryCounters& timed_counters_;
  MemoryCounters untimed_counters_;
  MemoryCounters* counters_;  // one of the two
  Divisor partitions_;
  int home_shift_;  // both from a line
  int slice_shift_;
  std::vector<Tags> l2_;  // by partition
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
  std::optional<Tags> l3_;
  Port l3_port_;
  Ticks l3_turn_time_;
  Direction l3_direction_ = Direction::Read;
  Ticks l3_time_;
  Dram dram_;
  ReadMerger merger_;
};

}  // namespace gpusim::sim
