// Changing the budgets that PTX's setmaxnreg instructions set.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace gpusim::sim {

// What setmaxnreg accepts.
inline constexpr std::uint32_t kLeastRoleRegisters = 24;
inline constexpr std::uint32_t kMostRoleRegisters = 256;
inline constexpr std::uint32_t kRoleRegisterStep = 8;

// Gives each setmaxnreg whose count is a key of `counts` that key's value. One that went up or down from `at_launch`
// turns round if its new count lies on the other side. No line moves.
std::string with_role_counts(std::string ptx, const std::map<std::uint32_t, std::uint32_t>& counts,
                             std::uint32_t at_launch);

}  // namespace gpusim::sim
