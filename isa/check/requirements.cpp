#include "isa/check/requirements.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

#include "isa/alloc/summary.hpp"
#include "isa/ir/async_operands.hpp"
#include "isa/ir/values.hpp"
#include "isa/support/error.hpp"
#include "isa/support/symbol_names.hpp"

namespace gpusim::isa {
namespace {

bool names_a_barrier(const Instruction& instruction) {
  if (instruction.opcode == Opcode::BarrierArrive) return true;
  if (!is_barrier(instruction.opcode)) return false;
  const std::size_t id = barrier_source(instruction.opcode);
  return instruction.sources.size() > id + 1 ||
         (instruction.sources.size() > id && !instruction.sources[id].is_immediate());
}

// Empty if the target has it.
std::string_view missing_unit(Fact unit, const Traits& traits) {
  if (unit == Fact::Warpgroups) return traits.warpgroups ? "" : "warpgroup matrix instructions (isa.warpgroups)";
  if (unit == Fact::Clusters) return traits.clusters ? "" : "clusters (isa.clusters)";
  return traits.copy_engine ? "" : "the tensor memory accelerator (isa.copy_engine)";
}

std::string_view missing_hardware(const Instruction& instruction, const Target& target) {
  const Traits& traits = target.traits;
  if (instruction.opcode == Opcode::WaveMatrixMad) {
    const bool needs_32 = instruction.mode == Mode::W16N16K16;
    if (needs_32 != (target.wave_size == kWarpLanes)) return needs_32 ? "waves of 32 lanes" : "waves of 64 lanes";
  }
  if (!traits.named_barriers && names_a_barrier(instruction)) return "named barriers (isa.named_barriers)";
  if (!traits.samplers && instruction.opcode == Opcode::Texture) return "texture samplers (isa.samplers)";
  if (const std::optional<Fact> unit = unit_needed_by(instruction)) return missing_unit(*unit, traits);
  return !traits.matrix_unit && is_matrix_product(instruction.opcode) ? "a matrix unit (isa.matrix_unit)" : "";
}

std::string lack(std::string_view name, std::string_view missing, const Target& target) {
  return fmt::format("'{}' needs {}, which {} does not have", name, missing, target.name);
}

constexpr std::string_view kCure = "; choose an architecture that does";

// Shows the first of the function's needs that the target cannot meet, and lists the next few.
void require_needs(const Program& program, const Function& function, const Target& target) {
  constexpr std::size_t kMostListed = 16;
  std::vector<HardwareNeed> needs = function.needs;
  if (function.directives.required_cluster.value_or(Dim3()) != Dim3())
    needs.push_back({Fact::Clusters, ".reqnctapercluster", function.location});
  std::erase_if(needs, [&](const HardwareNeed& need) { return missing_unit(need.unit, target.traits).empty(); });
  if (needs.empty()) return;
  const auto lack_of = [&](const HardwareNeed& need) {
    return lack(need.written, missing_unit(need.unit, target.traits), target);
  };
  Diagnostic message = error_at(program, needs[0].location, lack_of(needs[0]) + std::string(kCure)).diagnostic();
  for (std::size_t i = 1; i < std::min(needs.size(), kMostListed); ++i)
    message.text += fmt::format("\n{}: {}", describe(program, needs[i].location), lack_of(needs[i]));
  throw InputError(message);
}

// Such as "(b32, pred)".
std::string widths_of(std::span<const Operand> operands) {
  std::vector<std::string_view> names;
  for (const Operand& operand : operands) names.push_back(name_of(bits_type(operand.width)));
  return fmt::format("({})", fmt::join(names, ", "));
}

// Why the call does not fit its callee; empty if it does.
std::string mismatch(const Instruction& call, const Function& callee) {
  if (callee.is_kernel) return "it is a kernel, and only functions can be called";
  const Instruction& first = callee.blocks[kEntryBlock].instructions[0];
  const std::string taken = widths_of(first.opcode == Opcode::Arguments ? first.results : std::vector<Operand>{});
  const std::string passed = widths_of(std::span(call.sources).subspan(1));
  if (taken != passed) return "it takes " + taken + ", not " + passed;
  for (const Block& block : callee.blocks) {
    const Instruction& last = block.instructions.back();
    if (last.opcode == Opcode::Return && widths_of(last.sources) != widths_of(call.results))
      return "it returns " + widths_of(last.sources) + ", not " + widths_of(call.results);
  }
  return "";
}

void require_matching_calls(const Program& program) {
  for (const Function& caller : program.functions) {
    for_each_instruction(caller, [&](const Instruction& call) {
      if (!is_direct_call(call) || program.functions[call.sources[0].index].blocks.empty()) return;
      const Function& callee = program.functions[call.sources[0].index];
      const std::string why = mismatch(call, callee);
      if (why.empty()) return;
      throw error_at(program, call.location,
                     "this call does not match the arguments and results of the function '" + demangled(callee.name) +
                         "' at " + describe(program, callee.location) + ": " + why);
    });
  }
}

}  // namespace

void require_compilable(const Program& program, const Target& target) {
  require_matching_calls(program);
  for (const Function& function : program.functions) require_hardware(program, function, target);
}

void require_hardware(const Program& program, const Function& function, const Target& target) {
  if (const auto lanes = function.directives.wave_size; lanes && std::cmp_not_equal(*lanes, target.wave_size)) {
    throw error_at(
        program, function.location,
        fmt::format("'{}' is for waves of {} lanes, and those of {} have {}; compile its source for this GPU",
                    demangled(function.name), *lanes, target.name, target.wave_size));
  }
  require_needs(program, function, target);
  for_each_instruction(function, [&](const Instruction& instruction) {
    const std::string_view missing = missing_hardware(instruction, target);
    if (missing.empty()) return;
    throw error_at(program, instruction.location,
                   lack(name_of(instruction.opcode), missing, target) + std::string(kCure));
  });
}

void require_runnable(const Program& program) {
  for (const Function& function : program.functions) {
    if (function.blocks.empty())
      throw error_at(
          program, function.location,
          fmt::format(
              "the function '{}' is declared but not defined; allocated code holds every function that it calls",
              demangled(function.name)));
    if (function.is_kernel != (&function == program.functions.data())) {
      throw error_at(program, function.location,
                     "allocated code is one kernel, first, and then the functions that it calls");
    }
    for_each_instruction(function, [&](const Instruction& user) {
      if (std::ranges::count(user.sources, OperandKind::Variable, &Operand::kind) == 0) return;
      throw error_at(program, user.location, "allocated code gives a variable's address as a number");
    });
  }
}

void require_fit(const Program& program, const Target& target) {
  const AllocationStamp& stamp = *program.allocated;
  const auto refuse = [&](const std::string& why) {
    return error_at(program, program.functions[0].location,
                    fmt::format("the program was allocated for {} and cannot run on {}: {}; compile its source again",
                                stamp.arch, target.name, why));
  };
  if (std::cmp_not_equal(stamp.wave_size, target.wave_size))
    throw refuse(fmt::format("its waves have {} lanes, not {}", stamp.wave_size, target.wave_size));
  const AllocationSummary summary = summarise(program, target);
  const auto require = [&](std::uint32_t used, int available, std::string_view kind) {
    if (std::cmp_greater(used, available)) throw refuse(fmt::format("it uses {} {}, of {}", used, kind, available));
  };
  require(summary.vgprs, target.vector.max_per_wave, "vector registers");
  require(summary.agprs, target.vector.max_agprs, "AGPRs");
  require(summary.sgprs, target.scalar.max_per_wave + target.scalar.reserved, "scalar registers");
  require(program.functions[0].resources.count(Bank::Convergence),
          static_cast<int>(target.traits.convergence_registers), "convergence registers");
  if (target.traits.predicate_registers != 0)
    require(summary.predicates, static_cast<int>(target.traits.predicate_registers), "predicate registers");
}

}  // namespace gpusim::isa
