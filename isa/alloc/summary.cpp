#include "isa/alloc/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "isa/ir/resources.hpp"
#include "isa/ir/tuples.hpp"
#include "isa/support/error.hpp"
#include "isa/target/target.hpp"

namespace gpusim::isa {
namespace {

std::uint32_t barriers_named(const Instruction& instruction) {
  if (instruction.opcode < Opcode::Barrier || instruction.opcode > Opcode::BarrierReduce) return 0;
  const std::size_t id = instruction.opcode == Opcode::BarrierReduce ? 1 : 0;
  if (instruction.sources.size() <= id) return 1;
  return instruction.sources[id].is_immediate() ? std::min<std::uint64_t>(instruction.sources[id].bits + 1, kBarriers)
                                                : kBarriers;
}

// The stack is that of the deepest chain of calls, so only its arrays are part of it.
std::uint32_t arrays_on_deepest_path(const Program& program) {
  const std::vector<std::vector<std::uint32_t>> calls = call_graph(program);
  std::uint32_t bytes = 0;
  std::size_t steps = 0;
  for (std::optional<std::uint32_t> index = 0; index;) {
    const Resources& own = program.functions[*index].resources;
    bytes += own.array_bytes;
    const std::vector<std::uint32_t>& callees = calls[*index];
    const auto deepest = std::ranges::find_if(callees, [&](std::uint32_t callee) {
      return callee != *index && own.frame_bytes + program.functions[callee].resources.stack_bytes == own.stack_bytes;
    });
    index = deepest == callees.end() || own.frame_bytes == own.stack_bytes || ++steps > calls.size()
                ? std::nullopt
                : std::optional(*deepest);
  }
  return std::min(bytes, program.functions[0].resources.stack_bytes);
}

}  // namespace

AllocationSummary summarise(const Program& program, const Target& target) {
  const Resources& used = program.functions[0].resources;
  const Traits& traits = target.traits;
  AllocationSummary summary{.vgprs = std::max<std::uint32_t>(used.count(Bank::Vector) + target.unusable_vectors(), 1),
                            .agprs = used.count(Bank::Accumulator),
                            .sgprs = used.count(Bank::Scalar) + target.scalar.reserved,
                            .predicates = used.count(Bank::Predicate),
                            .scratch_bytes = used.stack_bytes,
                            .shared_bytes = used.shared_bytes,
                            .shared_spill_bytes = used.shared_spill_bytes};
  if (traits.predicate_registers == 0) summary.sgprs += summary.predicates * target.words_per_mask();
  for (const Function& function : program.functions) {
    for_each_instruction(function, [&](const Instruction& instruction) {
      summary.barriers = std::max(summary.barriers, barriers_named(instruction));
      // Roles share out what the block was launched with.
      if (sets_budget(instruction)) summary.vgprs = program.allocated.value().max_regs;
      if (instruction.space != Space::Local) return;
      if (instruction.opcode == Opcode::Spill) summary.spill_store_bytes += 4 * words_in(instruction.sources);
      if (instruction.opcode == Opcode::Reload) summary.spill_load_bytes += 4 * words_in(instruction.results);
    });
  }
  summary.array_bytes = arrays_on_deepest_path(program);
  return summary;
}

void require_runnable(const Program& program) {
  for (const Function& function : program.functions) {
    if (function.blocks.empty())
      throw InputError(fmt::format("the function '{}' is declared but not defined", function.name));
    if (function.is_kernel != (&function == program.functions.data())) {
      throw InputError(describe(program, function.location) +
                       ": allocated code is one kernel, first, and then the functions that it calls");
    }
    for_each_instruction(function, [&](const Instruction& user) {
      if (std::ranges::count(user.sources, OperandKind::Variable, &Operand::kind) == 0) return;
      throw InputError(describe(program, user.location) + ": allocated code gives a variable's address as a number");
    });
  }
}

void require_fit(const Program& program, const Target& target) {
  const AllocationStamp& stamp = *program.allocated;
  const auto refuse = [&](const std::string& why) {
    return InputError(fmt::format("the program was allocated for {} and cannot run on {}: {}; compile its source again",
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
