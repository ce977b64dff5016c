// How a search's grid and dynamic shared memory follow from its parameters.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "isa/front/launch_spec.hpp"
#include "sim/analyse/formula.hpp"
#include "tools/gpusim/cli/arguments.hpp"

namespace gpusim::cli {

// Kernel Tuner's names for the sizes of a block.
inline constexpr auto kBlockSizeNames = std::to_array<const char*>({"block_size_x", "block_size_y", "block_size_z"});

// Gives those names their values, unless they have some.
void bind_block(isa::Dim3 block, sim::Bindings& bindings);

// Whether --shared-bytes is more than a number.
bool has_shared_formula(const Arguments& arguments);

// Everything here throws InputError.
class LaunchRule {
 public:
  LaunchRule(const Arguments& arguments, const std::set<std::string>& names);

  // `bindings` has the block's sizes. None without a problem size.
  std::optional<isa::Dim3> grid_of_problem(const sim::Bindings& bindings) const;

  // Gives the launch that block, if there is one, and what follows. Returns what it had to assume, or nothing.
  std::string apply(sim::Bindings bindings, std::optional<isa::Dim3> block, isa::LaunchSpec& launch) const;

 private:
  using Sizes = std::array<std::uint64_t, 3>;

  isa::Dim3 divided(const Sizes& problem, const sim::Bindings& bindings) const;

  std::vector<sim::Formula> problem_size_;
  std::array<std::vector<sim::Formula>, 3> divisors_;
  bool has_own_divisors_ = false;
  std::optional<sim::Formula> shared_bytes_;
};

}  // namespace gpusim::cli
