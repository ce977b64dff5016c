// The rates and shares that follow from a timed run's counts.
#pragma once

#include "sim/run/simulate.hpp"

namespace gpusim::sim {

struct Rates {
  double time_us = 0;
  double instructions_per_cycle = 0;  // on one SM
  double gflops = 0;
  double dram_gb_per_s = 0;
  double l2_gb_per_s = 0;
  double achieved_waves_per_sm = 0;  // while the SM has work
  double spill_share = 0;            // of the memory instructions
  double l1_hit_rate = 0;            // of the sectors that are read
  double l2_hit_rate = 0;
  std::array<double, kActivityNames.size()> activity_shares{};  // of all wave-cycles

  double share(Activity activity) const { return activity_shares[static_cast<std::size_t>(activity)]; }
};

Rates rates_of(const Arch& arch, const Timing& timing);

// 0 where there is no whole.
inline double share_of(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}
inline double share_of(Cycles part, Cycles whole) { return share_of(part.count(), whole.count()); }

// The activities that took any time, the longest first.
std::vector<Activity> activities_by_time(const Counters& counters);
// The longest of the activities in which a wave does not issue.
Activity main_stall(const Timing& timing);

}  // namespace gpusim::sim
