#include "sim/analyse/rates.hpp"

#include <algorithm>

namespace gpusim::sim {

Rates rates_of(const Arch& arch, const Timing& timing) {
  const Counters& counters = timing.counters;
  const MemoryCounters& memory = counters.memory;
  const auto billions_a_second = [&](std::uint64_t count) {
    return share_of(count, timing.cycles.count()) * timing.clock_mhz / 1000;
  };
  Rates rates;
  rates.time_us = timing.cycles.real() / timing.clock_mhz;
  rates.instructions_per_cycle = share_of(timing.wave_instructions, timing.cycles.count()) / arch.sms;
  rates.gflops = billions_a_second(timing.flops);
  rates.dram_gb_per_s = billions_a_second(memory.dram_read_bytes + memory.dram_write_bytes);
  rates.l2_gb_per_s = billions_a_second((memory.l2_read_sectors + memory.l2_write_sectors) * arch.sector_bytes);
  rates.achieved_waves_per_sm = share_of(counters.all_wave_cycles(), counters.active_sm_cycles);

  std::uint64_t accesses = 0;
  for (const SpaceCounters& space : memory.spaces) accesses += space.all_accesses();
  rates.spill_share = share_of(memory[Traffic::Spill].all_accesses(), accesses);
  std::uint64_t lookups = 0;
  std::uint64_t hits = 0;
  for (const Traffic traffic : {Traffic::Global, Traffic::LocalArray, Traffic::Spill, Traffic::Texture}) {
    lookups += memory[traffic].lookups;
    hits += memory[traffic].hits;
  }
  rates.l1_hit_rate = share_of(hits, lookups);
  rates.l2_hit_rate = share_of(memory.l2_read_hits, memory.l2_read_sectors);
  std::ranges::transform(counters.wave_cycles, rates.activity_shares.begin(),
                         [&](Cycles cycles) { return share_of(cycles, counters.all_wave_cycles()); });
  return rates;
}

std::vector<Activity> activities_by_time(const Counters& counters) {
  std::vector<Activity> activities;
  for (std::size_t i = 0; i < kActivityNames.size(); ++i) {
    if (counters.wave_cycles[i] > Cycles(0)) activities.push_back(static_cast<Activity>(i));
  }
  std::ranges::stable_sort(activities, std::greater(), [&](Activity one) { return counters.cycles_in(one); });
  return activities;
}

Activity main_stall(const Timing& timing) {
  const std::vector<Activity> activities = activities_by_time(timing.counters);
  const auto stall = std::ranges::find_if(activities, [](Activity activity) { return activity != Activity::Issue; });
  return stall == activities.end() ? Activity::Issue : *stall;
}

}  // namespace gpusim::sim
