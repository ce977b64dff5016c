#include "sim/run/role_budgets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "isa/options/budget.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/run/real_build.hpp"
#include "sim/toolchain/assemble.hpp"
#include "sim/toolchain/ptx_roles.hpp"

namespace gpusim::sim {

std::vector<std::uint32_t> written_role_budgets(const Input& input) {
  return isa::role_budgets_of(choose_kernel(input.program, input.launch.kernel));
}

void require_counts_for_ptx(const Input& input, const std::vector<std::uint32_t>& counts) {
  for (const std::uint32_t count : counts) {
    const bool is_accepted =
        count >= kLeastRoleRegisters && count <= kMostRoleRegisters && count % kRoleRegisterStep == 0;
    if (is_accepted || input.vendor.units.empty()) continue;
    throw InputError(fmt::format("--role-regs gives {}, but setmaxnreg takes a multiple of {} from {} to {}", count,
                                 kRoleRegisterStep, kLeastRoleRegisters, kMostRoleRegisters));
  }
}

Input with_role_budgets(const Arch& arch, Input input, const isa::CompileOptions& options) {
  if (options.role_regs.empty()) return input;
  VendorInput& vendor = input.vendor;
  if (vendor.has_only_machine_code)
    throw InputError(
        fmt::format("{} holds only machine code; --role-regs needs its PTX or its source", vendor.built_file));
  if (vendor.lacks_virtual_code) throw InputError(*vendor.lacks_virtual_code);
  const isa::Function& kernel = choose_kernel(input.program, input.launch.kernel);
  isa::require_count_for_each_role(kernel, options.role_regs);
  std::map<std::uint32_t, std::uint32_t> counts;
  for (const std::uint32_t written : isa::role_budgets_of(kernel))
    counts.emplace(written, options.role_regs[counts.size()]);
  isa::CompileOptions goal = options;
  goal.block = input.launch.block;
  const int at_launch = isa::choose_budget(kernel, arch.target, goal, std::nullopt).vectors;
  if (vendor.optimised.valid()) vendor.units = {vendor.optimised.get()};
  for (PtxUnit& unit : vendor.units) {
    unit.text = with_role_counts(std::move(unit.text), counts, at_launch);
    if (!unit.digest.empty()) unit.digest = long_digest_of(unit.text);
  }
  // These would give the old budgets again.
  vendor.optimised = {};
  vendor.built.reset();
  vendor.source.reset();
  return input;
}

Build build_real_with_roles(const Arch& arch, const Input& input, const isa::CompileOptions& options) {
  Build build = build_real(arch, with_role_budgets(arch, input, options), options);
  if (isa::role_budgets_of(build.kernel()).empty()) {
    throw BudgetTooSmall(fmt::format(
        "ptxas ignores setmaxnreg with budgets of {}: one is too small, or nothing gives the count at launch",
        fmt::join(options.role_regs, " and ")));
  }
  return build;
}

}  // namespace gpusim::sim
