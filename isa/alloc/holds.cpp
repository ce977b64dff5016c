#include "isa/alloc/holds.hpp"

#include <algorithm>
#include <iterator>

#include "isa/analysis/in_flight.hpp"
#include "isa/ir/tuples.hpp"

namespace gpusim::isa {
namespace {

using Values = std::vector<ValueId>;  // sorted

// With fewer registers than this for all other values, their reloads cost more than waiting for each wgmma does.
constexpr int kWorkingRegisters = 16;

Values operands_of(const std::vector<InFlight::Product>& products) {
  Values values;
  for (const InFlight::Product& product : products) {
    std::ranges::copy(values_of(product.instruction->results), std::back_inserter(values));
    std::ranges::copy(values_of(late_sources(*product.instruction)), std::back_inserter(values));
  }
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

Values without(const Values& values, std::span<const ValueId> others) {
  Values rest;
  std::ranges::set_difference(values, others, std::back_inserter(rest));
  return rest;
}

// Appends a `hold` or a `reserve`, unless it would name nothing.
void append(std::vector<Instruction>& code, Opcode opcode, const auto& values, SourceLocation location) {
  if (values.empty()) return;
  Instruction& added = code.emplace_back(make_instruction({opcode}, {}, {}, location));
  for (const ValueId value : values) {
    const Operand operand = Operand::of(value, Width::Word);
    opcode == Opcode::Hold ? added.sources.push_back(operand) : added.results.push_back(operand);
  }
}

bool can_pin(const Function& function, const Stage& stage, Stage::Pins pins) {
  const ValueMap<bool> operands = find_pinned(function, pins);
  const auto is_operand = [&](ValueId value) { return operands[value]; };
  const auto pinned = compute_pressure(function, compute_liveness(function, is_operand));
  const Liveness liveness = compute_liveness(function, in_bank(function, stage.bank));
  const Pressure all = stage.with_temporaries(compute_pressure(function, liveness), function, liveness.occurrences);
  for (const BlockId id : function.blocks.ids()) {
    int limit = stage.limit_at(id);
    std::size_t after = 0;
    for (const Instruction& instruction : function.blocks[id].instructions) {
      limit = stage.limit_after(instruction, limit);
      ++after;
      if (all[id][after] > limit && pinned[id][after] > 0 && pinned[id][after] + kWorkingRegisters > limit)
        return false;
    }
  }
  return true;
}

}  // namespace

void hold_until_complete(Function& function) {
  const BlockMap<InFlight> at_entry = flow_forward<InFlight>(function);
  const Liveness liveness = compute_liveness(function, in_bank(function, Bank::Vector));
  BlockMap<std::vector<Instruction>> held(function.blocks.size());
  for (const BlockId id : function.blocks.ids()) {
    const Block& block = function.blocks[id];
    InFlight state = at_entry[id];
    for (const Instruction& instruction : block.instructions) {
      const Values completed = operands_of(state.step(instruction, id));
      if (is_terminator(instruction) && block.successors.empty()) {
        append(held[id], Opcode::Hold, operands_of(state.products()), instruction.location);
      } else if (instruction.opcode == Opcode::Jump) {
        const BlockId next = block.successors[0];
        const Values others = without(operands_of(at_entry[next].products()), operands_of(state.products()));
        append(held[id], Opcode::Reserve, without(others, liveness.in[next]), instruction.location);
      }
      if (instruction.opcode == Opcode::Call) append(held[id], Opcode::Hold, completed, instruction.location);
      held[id].push_back(instruction);
      if (instruction.opcode != Opcode::Call) append(held[id], Opcode::Hold, completed, instruction.location);
    }
  }
  for (const BlockId id : function.blocks.ids()) function.blocks[id].instructions = std::move(held[id]);
}

void hold_across_issue(Function& function) {
  for (Block& block : function.blocks) {
    for (Instruction& instruction : std::exchange(block.instructions, {})) {
      const Instruction& placed = block.instructions.emplace_back(std::move(instruction));
      if (is_wgmma(placed.opcode))
        append(block.instructions, Opcode::Hold, values_of(late_sources(placed)), placed.location);
    }
  }
}

void drop_holds(Function& function) {
  for (Block& block : function.blocks) {
    std::erase_if(block.instructions, [](const Instruction& instruction) {
      return is_one_of(instruction.opcode, {Opcode::Hold, Opcode::Reserve});
    });
  }
}

Stage::Pins choose_pins(const Function& function, const Stage& stage) {
  for (const Stage::Pins pins : {Stage::Pins::Operands, Stage::Pins::Accumulators}) {
    if (can_pin(function, stage, pins)) return pins;
  }
  return Stage::Pins::None;
}

ValueMap<bool> find_pinned(const Function& function, Stage::Pins pins) {
  if (pins == Stage::Pins::None) return ValueMap<bool>(function);
  return pins == Stage::Pins::Operands ? find_wgmma_operands(function) : find_wgmma_results(function);
}

}  // namespace gpusim::isa
