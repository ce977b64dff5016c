#include "sim/analyse/gain_range.hpp"

#include <algorithm>
#include <array>

#include "sim/analyse/early_stop.hpp"

namespace gpusim::sim {
namespace {

struct MeasuredRange {
  bool is_exact_code;
  bool spills;
  GainRange of_predicted;
};

constexpr auto kMeasuredRanges = std::to_array<MeasuredRange>({
#define GPUSIM_GAIN_RANGE(is_exact_code, spills, low, high) {is_exact_code, spills, {low, high}},
#include "sim/analyse/gain_ranges.def"
#undef GPUSIM_GAIN_RANGE
});

// The built-in allocator only imitates the compiler of PTX, CUDA or HIP, but it is the compiler of a .isa file.
bool times_the_exact_code(const SweepPoint& point) {
  return point.result.value().build.is_real() || point.request.workload->input.vendor.units.empty();
}

}  // namespace

std::optional<GainRange> likely_gain(const Sweep& sweep, std::size_t point) {
  const SweepPoint& own = sweep.points[point];
  if (!own.result || point == sweep.baseline || own.constants != sweep.points[sweep.baseline].constants)
    return std::nullopt;
  const double speedup = sweep.speedup(point, sweep.baseline);
  if (speedup < kLeastContender || speedup == 1) return std::nullopt;
  const bool spills = spilled_bytes(own.result->build) > 0 || spilled_bytes(sweep.result(sweep.baseline).build) > 0;
  const GainRange factors = std::ranges::find_if(kMeasuredRanges, [&](const MeasuredRange& range) {
                              return range.is_exact_code == times_the_exact_code(own) && range.spills == spills;
                            })->of_predicted;
  return GainRange{speedup * factors.low, speedup * factors.high};
}

}  // namespace gpusim::sim
