// One SM's side of the memory system: L1, the constant cache, and its requests to L2.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/timing/memory/cache.hpp"
#include "sim/timing/memory/in_flight.hpp"
#include "sim/timing/memory/store_merger.hpp"

namespace gpusim::sim {

// An SM numbers its requests from 0, and they are answered in that order.
using RequestNumber = std::uint64_t;

// When an access completes, as far as is known when it is made.
struct Completion {
  Instant earliest = kStart;
  // It also waits for its own requests, from `first` to before `end`.
  RequestNumber first = 0;
  RequestNumber end = 0;
  // If it hit lines in flight: one past the last earlier request that fills one of them.
  RequestNumber merged_end = 0;

  RequestNumber needs() const { return std::max(first < end ? end : 0, merged_end); }
};

class SmMemory {
 public:
  SmMemory(const Arch& arch, int l1_bytes);

  // Each starts to look its lines up at `at`. Those that miss leave in order, as the link and the limits allow.
  Completion read(Instant at, std::span<const LineAccess> lines, SpaceCounters& counters);
  Completion write(Instant at, std::span<const LineAccess> lines);
  Completion bypass(Instant at, std::span<const LineAccess> lines, Direction direction);
  // Global memory through the constant (scalar) cache.
  Completion read_scalar(Instant at, std::span<const LineAccess> lines, SpaceCounters& counters);
  // Constant memory; returns what misses add to the latency.
  Cycles read_constant(std::span<const LineAccess> lines, SpaceCounters& counters);

  // Starts to bring the tags of lines that will soon be looked up into the host's cache.
  void prefetch(std::span<const LineAccess> lines) {
    for (const LineAccess& access : lines) __builtin_prefetch(l1_.set_of(access.line).data());
  }

  // When the latest request leaves, which nothing behind it can overtake.
  Instant last_departure() const { return last_departure_; }

  bool is_answered(const Completion& completion) const { return completion.needs() <= answered_; }
  Instant time_of(const Completion& completion) const;

  // The SM's requests as L2 sees them.
  RequestNumber answered() const { return answered_; }
  RequestNumber sent() const { return sent_; }
  const Request& request(RequestNumber number) const { return entry(number).request; }
  void answer_next(Instant time) {
    Entry& next = entry(answered_++);
    next.answer = time;
    if (next.request.access.is_merged) return;
    (next.request.direction == Direction::Read ? reads_ : writes_).answered_after(time - next.request.time);
  }
  // Nothing that L2 has yet to answer can matter before this.
  Instant earliest_input() const { return answered_ == sent_ ? kNever : request(answered_).time + l2_latency_; }

 private:
  struct Entry {
    Request request;
    Instant answer = kStart;
  };

  Entry& entry(RequestNumber number) { return ring_[number & (ring_.size() - 1)]; }
  const Entry& entry(RequestNumber number) const { return ring_[number & (ring_.size() - 1)]; }
  Completion read_through(Cache& cache, Instant at, std::span<const LineAccess> lines, SpaceCounters& counters);
  void send(Instant at, const LineAccess& access, Direction direction);
  void grow();

  Cache l1_;
  Cache constants_;
  StoreMerger stores_;
  bool write_allocate_;
  int write_mask_sectors_;
  Cycles l2_latency_;
  Cycles constant_miss_latency_;
  InFlightLimit reads_;
  InFlightLimit writes_;
  // How many answers are kept, for reads that hit a line in flight.
  std::uint32_t history_;
  Port fill_link_;
  Port store_link_;
  Ticks request_time_;  // the least for a read
  Ticks fill_time_;     // both for one sector
  Ticks store_time_;
  Instant last_departure_ = kStart;
  std::vector<Entry> ring_;  // holds every unanswered request and the `history_` before them
  RequestNumber sent_ = 0;
  RequestNumber answered_ = 0;
};

}  // namespace gpusim::sim
