// Building a kernel with other budgets for its roles than its source gives them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/run/build.hpp"
#include "sim/toolchain/ptx_roles.hpp"

namespace gpusim::sim {

// The different budgets that the roles of the input's kernel ask for, from the smallest.
std::vector<std::uint32_t> written_role_budgets(const Input& input);

// Throws InputError if the source is PTX, and setmaxnreg cannot take one of the counts.
void require_counts_for_ptx(const Input& input, const std::vector<std::uint32_t>& counts);

// What CompileOptions::role_regs make of each written budget. One rises or falls if it does so from every budget that
// it follows, the launch's among them. Throws InputError.
RoleCounts role_counts(const Arch& arch, const Input& input, const isa::CompileOptions& options);

// The input with CompileOptions::role_regs written into its PTX. Throws InputError.
Input with_role_budgets(const Arch& arch, Input input, const isa::CompileOptions& options);

// As build_real, for options that give the roles' budgets. Throws BudgetTooSmall if ptxas ignores those.
Build build_real_with_roles(const Arch& arch, const Input& input, const isa::CompileOptions& options);

// The build under the budget `top`. Roles share out the launch's registers, so theirs is today's, if that has a count.
Build build_at_top(const Arch& arch, const Input& input, BuildOptions options, std::optional<std::uint32_t> top);

}  // namespace gpusim::sim
