// A stream of requests from one SM to L2: when each leaves, and when it is answered.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/timing/memory/in_flight.hpp"
#include "sim/timing/memory/traffic.hpp"

namespace gpusim::sim {

// A link numbers its requests from 0, and they are answered in that order.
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

class L2Link {
 public:
  struct Limits {
    int reads_in_flight;
    int copies_in_flight;  // reads that go straight to shared memory, and so hold no line of L1
    int writes_in_flight;
    double fill_bytes_per_cycle;
    double store_bytes_per_cycle;
    // How many answers are kept, for reads that hit a line in flight.
    std::uint32_t history;
  };

  L2Link(const Arch& arch, const Limits& limits);

  // The lines leave in order from `at` on, as the link and the limits allow.
  Completion bypass(Instant at, std::span<const LineAccess> lines, Direction direction, bool is_copy = false);

  // When the latest request leaves, which nothing behind it can overtake.
  Instant last_departure() const { return last_departure_; }

  bool is_answered(const Completion& completion) const { return completion.needs() <= answered_; }
  Instant time_of(const Completion& completion) const;

  // The requests as L2 sees them.
  RequestNumber answered() const { return answered_; }
  RequestNumber sent() const { return sent_; }
  const Request& request(RequestNumber number) const { return entry(number).request; }
  void answer_next(Instant time) {
    Entry& next = entry(answered_++);
    next.answer = time;
    if (next.request.access.is_merged && next.request.direction != Direction::Read) return;
    (next.request.direction != Direction::Read ? writes_
     : next.is_copy                            ? copies_
                                               : reads_)
        .answered_after(time - next.request.time);
  }
  // Nothing that L2 has yet to answer can matter before this.
  Instant earliest_input() const { return answered_ == sent_ ? kNever : request(answered_).time + l2_latency_; }

 protected:
  void send(Instant at, const LineAccess& access, Direction direction, bool is_copy = false);
  bool remembers(RequestNumber number) const { return number + 1 + history_ > answered_; }
  Instant answer_to(RequestNumber number) const { return entry(number).answer; }

 private:
  struct Entry {
    Request request;
    Instant answer = kStart;
    bool is_copy = false;
  };

  Entry& entry(RequestNumber number) { return ring_[number & (ring_.size() - 1)]; }
  const Entry& entry(RequestNumber number) const { return ring_[number & (ring_.size() - 1)]; }
  void grow();

  int write_mask_sectors_;
  Cycles l2_latency_;
  InFlightLimit reads_;
  InFlightLimit copies_;
  InFlightLimit writes_;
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
