// Which point of a sweep to use. It is not always the fastest: a gain within the model's error is no reason to change a
// build.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/analyse/sweep.hpp"

namespace gpusim::sim {

enum class Action : std::uint8_t {
  Keep,    // no point is clearly faster than the build with no budget
  Use,     // the point's budgets or constants make it faster
  Loosen,  // it is fastest where no budget holds it back
};

// Points are indices into Sweep::points.
struct Recommendation {
  Action action = Action::Use;
  std::size_t point = 0;

  // What to ask of the vendor's compiler, if anything: this point's scalar budget and constants, and this cap.
  std::optional<std::size_t> setting;
  std::optional<std::uint32_t> cap;
  bool cap_only_pins = false;  // it changes nothing here, and keeps the occupancy should that compiler want more

  // The fastest point, where it beats `point` by a gain too uncertain to act on. The two are worth timing on the GPU.
  std::optional<std::size_t> challenger;

  // The losers that a reader wonders about: the baseline, and the nearest with more waves, or else the runner-up.
  std::vector<std::size_t> rivals;
  std::vector<std::size_t> ties;
  std::optional<std::size_t> safer_tie;  // one that spills nothing, where `point` spills
};

Recommendation recommend(const Arch& arch, const Sweep& sweep);

// Whether the grid has a block for every place that the build leaves for one.
bool fills_the_gpu(const Arch& arch, const Result& result);

}  // namespace gpusim::sim
