// One candidate of a search: a build and a launch of its own, labelled by named parameters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/analyse/outputs.hpp"
#include "sim/analyse/sweep.hpp"

namespace gpusim::sim {

struct NamedValue {
  std::string name;
  std::string value;

  bool operator==(const NamedValue&) const = default;
};

struct Variant {
  std::vector<NamedValue> parameters;
  // What to run, and how that went. `constants` are the macros that build it.
  SweepPoint point;
  // What to paste for it, by the tool that takes it, where another compiler made its machine code.
  std::vector<NamedValue> paste;

  // The search fills in the rest.
  std::optional<std::size_t> same_as;  // the variant with this code and launch, which has the result
  bool is_estimate = false;            // it was dropped, and the result is that of the quick estimate
  bool is_checked = false;             // its output was compared
  std::optional<Difference> difference;

  // It ran, and is not known to be wrong.
  bool is_usable() const { return point.result && !difference; }
  // In microseconds, since kernels with matrix products run at another clock.
  double time() const {
    const Timing& timing = point.result.value().timing;
    return timing.cycles.real() / timing.clock_mhz;
  }
};

}  // namespace gpusim::sim
