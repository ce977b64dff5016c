#include "sim/run/role_budgets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "isa/analysis/roles.hpp"
#include "isa/ir/values.hpp"
#include "isa/options/budget.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/run/least_budget.hpp"
#include "sim/run/real_build.hpp"
#include "sim/toolchain/assemble.hpp"

namespace gpusim::sim {
namespace {

// The build with the written budgets shows what each role needs.
std::string why_roles_are_ignored(const Arch& arch, const Input& input, isa::CompileOptions options) {
  const std::vector<std::uint32_t> counts = std::exchange(options.role_regs, {});
  const Build written = build_real(arch, input, options);
  const std::vector<std::uint32_t> budgets = isa::role_budgets_of(written.kernel());
  std::string why = "one is too small, or nothing gives the count at launch";
  if (budgets.size() != counts.size()) return why;
  for (const isa::LeastBudget& least : least_budgets(arch, input, {}, written)) {
    for_each_instruction(written.kernel(), [&](const isa::Instruction& role) {
      if (!sets_budget(role) || least.role != role.offset) return;
      const std::uint32_t count = counts[std::ranges::find(budgets, role.sources[0].bits) - budgets.begin()];
      if (count >= least.registers) return;
      why = fmt::format("the role with {} needs at least {}, for {} at {}", count, least.registers, least.instruction,
                        least.place);
    });
  }
  return why;
}

}  // namespace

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

RoleCounts role_counts(const Arch& arch, const Input& input, const isa::CompileOptions& options) {
  const isa::Function& kernel = choose_kernel(input.program, input.launch.kernel);
  isa::require_count_for_each_role(kernel, options.role_regs);
  RoleCounts counts;
  for (const std::uint32_t written : isa::role_budgets_of(kernel))
    counts.emplace(written, RoleCount{options.role_regs[counts.size()]});
  const auto count_of = [&](const isa::Instruction& role) -> RoleCount& { return counts.at(role.sources[0].bits); };
  std::set<const RoleCount*> rising, falling;
  const auto compare_next_roles = [&](const isa::Instruction* role, std::uint32_t registers) {
    for_each_next_role(kernel, role, [&](const isa::Instruction& next) {
      const RoleCount& count = count_of(next);
      if (count.registers != registers) (count.registers > registers ? rising : falling).insert(&count);
    });
  };
  isa::CompileOptions goal = options;
  goal.block = input.launch.block;
  compare_next_roles(nullptr, isa::choose_budget(kernel, arch.target, goal, std::nullopt).vectors);
  for_each_instruction(kernel, [&](const isa::Instruction& role) {
    if (sets_budget(role)) compare_next_roles(&role, count_of(role).registers);
  });
  for (auto& [written, count] : counts) {
    if (rising.contains(&count) != falling.contains(&count)) count.rises = rising.contains(&count);
  }
  return counts;
}

Input with_role_budgets(const Arch& arch, Input input, const isa::CompileOptions& options) {
  if (options.role_regs.empty()) return input;
  VendorInput& vendor = input.vendor;
  if (vendor.has_only_machine_code)
    throw InputError(
        fmt::format("{} holds only machine code; --role-regs needs its PTX or its source", vendor.built_file));
  if (vendor.lacks_virtual_code) throw InputError(*vendor.lacks_virtual_code);
  const RoleCounts counts = role_counts(arch, input, options);
  if (vendor.optimised.valid()) vendor.units = {vendor.optimised.get()};
  for (PtxUnit& unit : vendor.units) {
    unit.text = with_role_counts(std::move(unit.text), counts);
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
    throw BudgetTooSmall(fmt::format("ptxas ignores setmaxnreg with budgets of {}: {}",
                                     fmt::join(options.role_regs, " and "),
                                     why_roles_are_ignored(arch, input, options)));
  }
  return build;
}

Build build_at_top(const Arch& arch, const Input& input, BuildOptions options, std::optional<std::uint32_t> top) {
  if (!input.program.allocated && !written_role_budgets(input).empty()) {
    options.compile.max_regs.reset();
    Build todays = build_kernel(arch, input, options);
    if (!isa::role_budgets_of(todays.kernel()).empty()) return todays;
  }
  options.compile.max_regs = top;
  return build_kernel(arch, input, options);
}

}  // namespace gpusim::sim
