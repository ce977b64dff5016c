#include "sim/run/least_budget.hpp"

#include <algorithm>
#include <span>

#include "isa/analysis/roles.hpp"
#include "isa/ir/values.hpp"
#include "isa/ir/wgmma.hpp"
#include "isa/options/budget.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/toolchain/assemble.hpp"

namespace gpusim::sim {
namespace {

// The widest matrix product among those that it is shown.
struct WidestProduct {
  const isa::Instruction* instruction = nullptr;

  void see(const isa::Instruction& one) {
    const auto width = [](const isa::Instruction& product) {
      return product.results.size() + (product.opcode == isa::Opcode::WgmmaRs ? isa::kWgmmaRegistersOfA : 0);
    };
    if (is_matrix_product(one.opcode) && (instruction == nullptr || width(one) > width(*instruction)))
      instruction = &one;
  }
};

// ptxas gives a wgmma the line of whatever it scheduled before it, so the line is that of the same one in the PTX.
std::string place_of(const isa::Instruction& product, const Input& input, const Build& build) {
  const isa::Instruction* written = nullptr;
  for_each_instruction(choose_kernel(input.program, input.launch.kernel), [&](const isa::Instruction& one) {
    if (written == nullptr && one.opcode == product.opcode && one.type == product.type &&
        one.results.size() == product.results.size())
      written = &one;
  });
  return written != nullptr ? describe(input.program, written->location)
                            : describe(build.compiled.program, product.location);
}

std::uint32_t least_cap_of_ptxas(const Arch& arch, const Input& input, std::uint32_t known_to_fit) {
  const VendorInput& vendor = input.vendor;
  const std::span<const PtxUnit> units =
      vendor.optimised.valid() ? std::span(&vendor.optimised.get(), 1) : std::span(vendor.units);
  auto cap = static_cast<std::uint32_t>(arch.target.vector.smallest_cap);
  while (cap < known_to_fit) {
    try {
      assemble(units, input.launch.kernel, arch.machine_code, {cap});
      break;
    } catch (const BudgetTooSmall& refusal) {
      cap = std::max(refusal.least, cap + 1);
    }
  }
  return cap;
}

// Only a matrix product needs more than the least that ptxas accepts, and it needs as many in a role as at the launch.
std::vector<isa::LeastBudget> least_for_ptxas(const Arch& arch, const Input& input, const Build& build) {
  const auto accepted = static_cast<std::uint32_t>(arch.target.vector.smallest_cap);
  WidestProduct widest;
  for (const isa::Function& function : build.compiled.program.functions)
    for_each_instruction(function, [&](const isa::Instruction& one) { widest.see(one); });
  const std::uint32_t cap =
      widest.instruction == nullptr ? accepted : least_cap_of_ptxas(arch, input, build.compiled.summary.vgprs);
  const auto budget_for = [&](const isa::Instruction* product, std::optional<std::uint32_t> role) {
    return product == nullptr || cap == accepted
               ? isa::LeastBudget{role, accepted}
               : isa::LeastBudget{role, cap, mnemonic(*product), product->location, place_of(*product, input, build)};
  };
  std::vector<isa::LeastBudget> budgets{budget_for(widest.instruction, std::nullopt)};
  for_each_instruction(build.kernel(), [&](const isa::Instruction& role) {
    if (!sets_budget(role)) return;
    const std::vector<std::string>& names = build.kernel().roles;
    const auto is_same = [&](const auto& other) { return other.role && names[*other.role] == names[role.offset]; };
    WidestProduct own;
    for_each_under_budget(build.kernel(), &role, [&](const isa::Instruction& one) { own.see(one); });
    const isa::LeastBudget least = budget_for(own.instruction, role.offset);
    const auto known = std::ranges::find_if(budgets, is_same);
    if (known == budgets.end()) {
      budgets.push_back(least);
    } else if (least.registers > known->registers) {
      *known = least;
    }
  });
  return budgets;
}

// AGPRs come out of the same budget, by rules that only a trial settles.
isa::LeastBudget least_with_agprs(const Arch& arch, const Input& input, BuildOptions options, const Build& build) {
  options.compiler = Compiler::BuiltIn;
  options.real_registers.reset();
  options.compile.min_waves = options.compile.min_blocks = std::nullopt;
  isa::LeastBudget least = build.compiled.least.front();
  while (least.registers < build.max_regs()) {
    options.compile.max_regs = least.registers;
    try {
      build_kernel(arch, input, options);
      break;
    } catch (const isa::BudgetTooSmall& refusal) {
      const auto more = static_cast<std::uint32_t>(std::max(refusal.needed - refusal.given, 1));
      least = {std::nullopt, least.registers + more, mnemonic(refusal.operation), refusal.location};
    }
  }
  return least;
}

}  // namespace

std::vector<isa::LeastBudget> least_budgets(const Arch& arch, const Input& input, BuildOptions options,
                                            const Build& build) {
  if (!build.is_real()) {
    std::vector<isa::LeastBudget> budgets = build.compiled.least;
    if (!budgets.empty() && build.compiled.summary.agprs > 0)
      budgets.front() = least_with_agprs(arch, input, std::move(options), build);
    for (isa::LeastBudget& least : budgets) least.place = describe(build.compiled.program, least.location);
    return budgets;
  }
  if (input.vendor.is_for_amd() || input.vendor.units.empty()) return {};
  try {
    return least_for_ptxas(arch, input, build);
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace gpusim::sim
