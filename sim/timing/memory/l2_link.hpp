// A stream of requests from one SM to L2: when each leaves, and when it is answered.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/exec/host_cache.hpp"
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

  // Of the requests that follow.
  void set_pace(std::uint32_t pace) { pace_ = pace; }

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
    limits_[static_cast<std::size_t>(next.request.limit)].answered_after(time - next.request.time);
    oldest_departure_ = answered_ == sent_ ? kNever : request(answered_).time;
  }
  // Of the requests that have no answer yet.
  Instant oldest_departure() const { return oldest_departure_; }
  // Nothing that L2 has yet to answer can matter before this.
  Instant earliest_input() const { return std::min(oldest_departure_ + l2_latency_, kNever); }
  void prefetch_unanswered() const {
    constexpr RequestNumber kMost = 16;  // the host goes on from there by itself
    for (RequestNumber i = 0; i < kMost; i += kHostLineBytes / sizeof(Entry)) prefetch_host(&entry(answered_ + i));
  }

  void prefetch_answers(const Completion& completion) const {
    for (RequestNumber number = completion.first; number < completion.end; number += kHostLineBytes / sizeof(Entry))
      prefetch_host(&entry(number));
  }
  // What the next requests will touch.
  void prefetch_next() const {
    prefetch_host(&entry(sent_), 4 * kHostLineBytes);
    for (const RequestLimit kind : {RequestLimit::Reads, RequestLimit::Writes})
      limits_[static_cast<std::size_t>(kind)].prefetch();
  }

 protected:
  // Of only some of the access's sectors.
  void send(Instant at, const LineAccess& access, Sectors sectors, RequestLimit kind, Direction direction);
  static RequestLimit limit_of_write(const LineAccess& access) {
    return access.is_merged ? RequestLimit::None : RequestLimit::Writes;
  }
  bool remembers(RequestNumber number) const { return number + 1 + history_ > answered_; }
  Instant answer_to(RequestNumber number) const { return entry(number).answer; }

 private:
  struct alignas(32) Entry {
    Request request;
    Instant answer = kStart;
  };

  Entry& entry(RequestNumber number) { return ring_[number & ring_mask_]; }
  const Entry& entry(RequestNumber number) const { return ring_[number & ring_mask_]; }
  void grow();

  int write_mask_sectors_;
  Cycles l2_latency_;
  std::array<InFlightLimit, 4> limits_;  // by RequestLimit
  std::uint32_t history_;
  std::uint32_t pace_ = 0;
  Port fill_link_;
  Port store_link_;
  Ticks request_time_;  // the least for a read
  Ticks fill_time_;     // both for one sector
  Ticks store_time_;
  Instant last_departure_ = kStart;
  std::vector<Entry> ring_;  // holds every unanswered request and the `history_` before them
  RequestNumber ring_mask_;
  Instant oldest_departure_ = kNever;
  RequestNumber sent_ = 0;
  RequestNumber answered_ = 0;
};

}  // namespace gpusim::sim
