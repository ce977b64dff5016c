#include "sim/config/schedulers.hpp"

#include <algorithm>
#include <array>

namespace gpusim::sim {
namespace {

// How many waves lie between `last` and `wave`, going round `count` of them.
int distance_after(int wave, int last, int count) { return (wave - last - 1 + count) % count; }

int loose_round_robin(int wave, SchedulerView view) {
  return distance_after(wave, view.last_issued, kMostWavesPerSimd);
}
int oldest_first(int wave, SchedulerView) { return wave; }
int greedy_then_oldest(int wave, SchedulerView view) { return wave == view.last_issued ? -1 : wave; }
int greedy_then_youngest(int wave, SchedulerView view) { return wave == view.last_issued ? -kMostWavesPerSimd : -wave; }

// Round-robin within the running group, and on to the next group when all of it stalls (Narasiman et al., 2011).
int two_level(int wave, SchedulerView view) {
  const int size = view.group_waves;
  const int groups_ahead = (wave / size - view.last_issued / size + kMostWavesPerSimd) % kMostWavesPerSimd;
  return groups_ahead * size + distance_after(wave % size, view.last_issued % size, size);
}

struct NamedPolicy {
  std::string_view name;
  SchedulerPolicy policy;
};

constexpr auto kPolicies = std::to_array<NamedPolicy>({
    {"loose_round_robin", loose_round_robin},
    {"oldest_first", oldest_first},
    {"greedy_then_oldest", greedy_then_oldest},
    {"greedy_then_youngest", greedy_then_youngest},
    {"two_level", two_level},
});

}  // namespace

std::vector<std::string_view> scheduler_names() {
  std::vector<std::string_view> names(kPolicies.size());
  std::ranges::transform(kPolicies, names.begin(), &NamedPolicy::name);
  return names;
}

SchedulerPolicy scheduler_policy(std::string_view name) {
  return std::ranges::find(kPolicies, name, &NamedPolicy::name)->policy;
}

}  // namespace gpusim::sim
