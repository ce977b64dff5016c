#include "isa/alloc/summary.hpp"

#include <algorithm>

#include "isa/ir/resources.hpp"
#include "isa/ir/values.hpp"

namespace gpusim::isa {
namespace {

std::uint32_t barriers_named(const Instruction& instruction) {
  if (!is_barrier(instruction.opcode)) return 0;
  const std::size_t id = barrier_source(instruction.opcode);
  if (instruction.sources.size() <= id) return 1;
  return instruction.sources[id].is_immediate() ? std::min<std::uint64_t>(instruction.sources[id].bits + 1, kBarriers)
                                                : kBarriers;
}

// The stack is that of the deepest chain of calls, so only its arrays are part of it.
std::uint32_t arrays_on_deepest_path(const Program& program) {
  const Resources& kernel = program.functions[0].resources;
  if (kernel.frame_bytes == kernel.stack_bytes) return std::min(kernel.array_bytes, kernel.stack_bytes);
  const CallGraph calls = call_graph(program);
  std::uint32_t bytes = 0;
  std::size_t steps = 0;
  for (std::optional<std::uint32_t> index = 0; index;) {
    const Resources& own = program.functions[*index].resources;
    bytes += own.array_bytes;
    const std::span<const std::uint32_t> callees = calls[*index];
    const auto deepest = std::ranges::find_if(callees, [&](std::uint32_t callee) {
      return callee != *index && own.frame_bytes + program.functions[callee].resources.stack_bytes == own.stack_bytes;
    });
    index = deepest == callees.end() || own.frame_bytes == own.stack_bytes || ++steps > calls.size()
                ? std::nullopt
                : std::optional(*deepest);
  }
  return std::min(bytes, kernel.stack_bytes);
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

}  // namespace gpusim::isa
