// Changing the budgets that PTX's setmaxnreg instructions set.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace gpusim::sim {

// What setmaxnreg accepts.
inline constexpr std::uint32_t kLeastRoleRegisters = 24;
inline constexpr std::uint32_t kMostRoleRegisters = 256;
inline constexpr std::uint32_t kRoleRegisterStep = 8;

struct RoleCount {
  std::uint32_t registers = 0;
  std::optional<bool> rises;  // .inc or .dec; none leaves each instruction as it is written
};

// By the count that is written.
using RoleCounts = std::map<std::uint32_t, RoleCount>;

// Rewrites each setmaxnreg whose count is a key of `counts`. No line moves.
std::string with_role_counts(std::string ptx, const RoleCounts& counts);

}  // namespace gpusim::sim
