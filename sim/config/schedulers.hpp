// The built-in wave scheduling policies. To add one, write its function in schedulers.cpp and list it there.
#pragma once

#include <string_view>
#include <vector>

namespace gpusim::sim {

inline constexpr int kMostWavesPerSimd = 32;

// Waves are numbered by age on their SIMD, the oldest 0.
struct SchedulerView {
  int last_issued;
  int group_waves;
};

// Among the waves that are ready, the one with the lowest rank issues; of equals, the oldest.
using SchedulerPolicy = int (*)(int wave, SchedulerView view);

std::vector<std::string_view> scheduler_names();

// `name` is one of scheduler_names().
SchedulerPolicy scheduler_policy(std::string_view name);

}  // namespace gpusim::sim
