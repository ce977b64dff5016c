#include "sim/api/runtime/core/timeline.hpp"

#include <algorithm>
#include <array>

#include "sim/api/runtime/core/connection.hpp"
#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/core/step_function.hpp"

namespace gpusim::runtime {
namespace {

// Shares are integers, so that their sums are exact.
constexpr int kWholeEngine = 1 << 20;

struct Timeline {
  Time host{};
  std::array<StepFunction<Time, int>, 3> loads;  // by Engine
};

Timeline& timeline() { return process_wide<Timeline>(); }

}  // namespace

Time occupy(Engine engine, Time earliest, double microseconds, double share) {
  StepFunction<Time, int>& load = timeline().loads.at(static_cast<std::size_t>(engine));
  const Time length = std::chrono::round<Time>(std::chrono::duration<double, std::micro>(microseconds));
  const int wanted = static_cast<int>(std::clamp(share, 0.0, 1.0) * kWholeEngine);

  Time start = std::max(earliest, host_time());
  for (auto step = load.step_at(start); step != load.end() && step->first < start + length; ++step) {
    // The last step is idle, so a full one has a successor.
    if (step->second + wanted > kWholeEngine) start = std::next(step)->first;
  }
  load.update(start, start + length, [&](int& used) { used += wanted; });
  return start + length;
}

Time host_time() { return timeline().host; }

void wait_until(Time time) {
  timeline().host = std::max(host_time(), time);
  for (auto& load : timeline().loads) load.forget_before(host_time());
  flush_printed();
  raise_fault();
}

}  // namespace gpusim::runtime
