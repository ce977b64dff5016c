// The ways to split a block's registers between the roles of its waves.
#pragma once

#include <cstdint>
#include <vector>

namespace gpusim::sim {

// For each of the different budgets that a kernel's roles ask for, from the smallest: the one to give instead.
using Split = std::vector<std::uint32_t>;

// The waves of a block that work under one budget. With none, it stays as written.
struct RoleShare {
  std::uint32_t written = 0;
  std::uint32_t waves = 0;
  std::uint32_t least = 0;
};

// The splits of `registers`, which is a sum over those waves, in counts that setmaxnreg takes. They keep the roles in
// their order of size, and none leaves over what one role could use. Of more than a dozen, those nearest the written
// split stay, and a few of the rest. In order of the first role's budget.
std::vector<Split> role_splits(const std::vector<RoleShare>& roles, std::uint32_t registers);

// The registers that it takes, summed over the waves.
std::uint32_t registers_of(const std::vector<RoleShare>& roles, const Split& split);

}  // namespace gpusim::sim
