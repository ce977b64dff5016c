// A limit on the requests that are in flight at once.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/exec/host_cache.hpp"
#include "sim/timing/time.hpp"

namespace gpusim::sim {

// Answers come back in any order, and most are not known yet when the next request wants to leave. So each request
// holds its entry for a moving average of the recent latencies, which gives the rate of Little's law.
class InFlightLimit {
 public:
  InFlightLimit(int most, Cycles least_latency)
      : departures_(most), most_(most), scaled_mean_(least_latency * kSmoothing) {}

  // When the next request may leave.
  Instant next_free() const { return is_full_ ? departures_[next_] + scaled_mean_ / kSmoothing : kStart; }
  void depart(Instant at) {
    departures_[next_] = at;
    if (++next_ < most_) return;
    next_ = 0;
    is_full_ = true;
  }
  void prefetch() const { prefetch_host(&departures_[next_], 2 * kHostLineBytes); }
  void answered_after(Cycles latency) { scaled_mean_ += latency - scaled_mean_ / kSmoothing; }

 private:
  // The average is exponential: each answer has a weight of one in this many.
  static constexpr unsigned kSmoothing = 32;

  std::vector<Instant> departures_;  // a ring of the last `most`
  std::uint32_t most_;
  std::uint32_t next_ = 0;
  bool is_full_ = false;
  Cycles scaled_mean_;  // times kSmoothing
};

}  // namespace gpusim::sim
