#include "sim/analyse/spill_costs.hpp"

#include <algorithm>

#include "isa/ir/imported.hpp"

namespace gpusim::sim {
namespace {

bool overlap(const isa::Operand& a, const isa::Operand& b) {
  return a.is_register() && b.is_register() && a.bank == b.bank && a.index < b.index + b.words() &&
         b.index < a.index + a.words();
}

bool stores(const isa::Instruction& instruction, const isa::SpilledValue& spilled) {
  if (has_fact(instruction.opcode, isa::Fact::Stores) || instruction.opcode == isa::Opcode::Spill ||
      instruction.opcode == isa::Opcode::WriteLane)
    return true;
  return spilled.route != isa::SpillRoute::Recomputed && instruction.opcode == isa::Opcode::Mov &&
         instruction.results[0].bank != spilled.value.bank;
}

}  // namespace

SpillCosts::SpillCosts(const isa::Program& program)
    : program_(program), code_(code_origins(program)), cycles_(code_.size()) {}

void SpillCosts::on_wave(const WaveSpan& span) {
  all_cycles_ += span.until - span.from;
  if (span.pc >= code_.size()) return;
  if (span.activity == Activity::Spill ||
      (span.activity == Activity::Issue && !code_[span.pc].instruction->spills.empty()))
    cycles_[span.pc] += span.until - span.from;
}

std::size_t SpillCosts::blamed(std::size_t pc) const {
  const isa::Instruction& waiting = *code_[pc].instruction;
  if (!waiting.spills.empty()) return pc;
  const bool counts_accesses = waiting.opcode == isa::Opcode::WaitMemory || waiting.opcode == isa::Opcode::WaitShared;
  for (std::size_t earlier = pc; earlier-- > 0;) {
    const isa::Instruction& reload = *code_[earlier].instruction;
    if (!is_spill(reload) || reload.results.empty()) continue;
    if (waiting.imported && !counts_accesses) {
      const std::optional<std::uint8_t> counter = reload.imported->control.write_counter;
      if (counter && (waiting.imported->control.wait_mask >> *counter & 1) != 0) return earlier;
      continue;
    }
    if (counts_accesses || std::ranges::find_first_of(reload.results, waiting.sources, overlap) != reload.results.end())
      return earlier;
  }
  return pc;
}

std::vector<SpillCost> SpillCosts::costs(const Timing* timing) const {
  std::vector<SpillCost> costs;
  std::vector<std::size_t> first;
  for (std::uint32_t function = 0; function < program_.functions.size(); ++function) {
    first.push_back(costs.size());
    for (const isa::SpilledValue& spilled : program_.functions[function].spills) costs.push_back({function, &spilled});
  }
  // A sampled run shows only some of the waves.
  const double scale = timing != nullptr && all_cycles_ != Cycles(0)
                           ? timing->counters.all_wave_cycles().real() / all_cycles_.real()
                           : 0;
  for (std::size_t pc = 0; pc < code_.size(); ++pc) {
    for (const std::uint32_t entry : code_[pc].instruction->spills) {
      SpillCost& cost = costs[first[code_[pc].function] + entry];
      ++(stores(*code_[pc].instruction, *cost.spilled) ? cost.stores : cost.reloads);
      if (timing != nullptr && pc < timing->counters.instructions.size())
        cost.executed += timing->counters.instructions[pc].executions;
    }
    if (cycles_[pc] == Cycles(0)) continue;
    const CodeOrigin& cause = code_[blamed(pc)];
    const std::span<const std::uint32_t> entries = cause.instruction->spills;
    for (const std::uint32_t entry : entries)
      costs[first[cause.function] + entry].wave_cycles +=
          scale * cycles_[pc].real() / static_cast<double>(entries.size());
  }
  std::erase_if(costs, [](const SpillCost& cost) { return cost.stores + cost.reloads == 0; });
  std::ranges::stable_sort(costs, std::greater{}, [](const SpillCost& cost) {
    return std::tuple(cost.wave_cycles, cost.spilled->loop_depth, cost.stores + cost.reloads);
  });
  return costs;
}

}  // namespace gpusim::sim
