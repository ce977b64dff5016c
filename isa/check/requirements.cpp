#include "isa/check/requirements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "isa/alloc/summary.hpp"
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

std::string_view missing_hardware(const Instruction& instruction, const Traits& traits) {
  if (!traits.named_barriers && names_a_barrier(instruction)) return "named barriers (isa.named_barriers)";
  if (!traits.samplers && instruction.opcode == Opcode::Texture) return "texture samplers (isa.samplers)";
  return !traits.matrix_unit && instruction.opcode == Opcode::MatrixMad ? "a matrix unit (isa.matrix_unit)" : "";
}

}  // namespace

void require_hardware(const Program& program, const Function& function, const Target& target) {
  for_each_instruction(function, [&](const Instruction& instruction) {
    const std::string_view missing = missing_hardware(instruction, target.traits);
    if (missing.empty()) return;
    throw error_at(program, instruction.location,
                   fmt::format("'{}' needs {}, which {} does not have; choose an architecture that does",
                               name_of(instruction.opcode), missing, target.name));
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
