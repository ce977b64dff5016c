// A limit on the requests that are under way at once.
#pragma once

#include <vector>

#include "sim/timing/time.hpp"

namespace gpusim::sim {

// Answers come back in any order, and most are not known yet when the next request wants to leave. So each request
// holds its place for the mean of the recent latencies, which gives the rate of Little's law.
class InFlight {
 public:
  InFlight(int most, Cycles least_latency) : departures_(most), scaled_mean_(least_latency * kWindow) {}

  Instant next_place() const { return is_full_ ? departures_[next_] + scaled_mean_ / kWindow : kStart; }
  void depart(Instant at) {
    departures_[next_] = at;
    if (++next_ < departures_.size()) return;
    next_ = 0;
    is_full_ = true;
  }
  void answered_after(Cycles latency) { scaled_mean_ += latency - scaled_mean_ / kWindow; }

 private:
  static constexpr unsigned kWindow = 32;

  std::vector<Instant> departures_;
  std::size_t next_ = 0;
  bool is_full_ = false;
  Cycles scaled_mean_;
};

}  // namespace gpusim::sim
