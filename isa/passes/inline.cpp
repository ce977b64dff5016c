#include "isa/passes/inline.hpp"

#include <algorithm>
#include <map>

#include "isa/analysis/graph.hpp"
#include "isa/analysis/liveness.hpp"
#include "isa/ir/resources.hpp"
#include "isa/passes/control_flow.hpp"
#include "isa/passes/symbols.hpp"

namespace gpusim::isa {
namespace {

// In instructions. A function with one caller is inlined whatever its size, until that caller is at its largest.
constexpr std::size_t kLargestCallee = 500;
constexpr std::size_t kLargestCaller = 50'000;

std::size_t size_of(const Function& function) {
  std::size_t size = 0;
  for (const Block& block : function.blocks) size += block.instructions.size();
  return size;
}

std::vector<bool> find_recursive(const Program& program) {
  const Adjacency calls = call_graph(program);
  std::vector<bool> recursive(calls.size());
  for (const std::vector<std::uint32_t>& cycle : strong_components(calls)) {
    for (const std::uint32_t index : cycle)
      recursive[index] = cycle.size() > 1 || std::ranges::count(calls[index], index) != 0;
  }
  return recursive;
}

// Puts a copy of the callee between the end of `before` and the start of `after`.
void splice(Function& caller, const Function& callee, const Instruction& call, BlockId before, BlockId after) {
  const std::uint32_t first_value = caller.values.size();
  const BlockId first_block = caller.blocks.size();
  const auto renamed = [&](ValueId value) { return ValueId{index_of(value) + first_value}; };
  caller.values.insert(caller.values.end(), callee.values.begin(), callee.values.end());
  std::vector<Instruction>& lead = caller.blocks[before].instructions;
  // A value reads as zero before it is written, on every call.
  const Liveness liveness = compute_liveness(callee, any_value);
  for (const ValueId value : liveness.in[0])
    lead.push_back(make_copy(operand_of(caller, renamed(value)), Operand::immediate(0, value_of(callee, value).width),
                             call.location));
  lead.push_back(make_jump(call.location));
  caller.blocks[before].successors = {first_block};
  for (Block block : callee.blocks) {
    for (BlockId& successor : block.successors) successor += first_block;
    for (Instruction& instruction : std::exchange(block.instructions, {})) {
      rename_reads(instruction, renamed);
      rename_writes(instruction, renamed);
      const bool returns = instruction.opcode == Opcode::Return;
      if (!returns && instruction.opcode != Opcode::Arguments) {
        block.instructions.push_back(std::move(instruction));
        continue;
      }
      const std::vector<Operand>& to = returns ? call.results : instruction.results;
      for (std::size_t i = 0; i < to.size(); ++i)
        block.instructions.push_back(
            make_copy(to[i], returns ? instruction.sources[i] : call.sources[i + 1], call.location));
      if (returns) block.instructions.push_back(make_jump(call.location));
      if (returns) block.successors = {after};
    }
    caller.blocks.push_back(std::move(block));
  }
}

}  // namespace

std::vector<std::uint32_t> bottom_up_order(const Program& program) {
  std::vector<std::uint32_t> order;
  for (const std::vector<std::uint32_t>& cycle : strong_components(call_graph(program)))
    order.insert(order.end(), cycle.begin(), cycle.end());
  std::ranges::reverse(order);
  return order;
}

void inline_calls(Program& program) {
  const std::vector<bool> recursive = find_recursive(program);
  std::vector<int> mentions(program.functions.size());
  for (const Function& function : program.functions) {
    for_each_symbol(function, [&](const Operand& symbol, SourceLocation) {
      if (symbol.kind == OperandKind::Function) ++mentions[symbol.index];
    });
  }
  for (const std::uint32_t index : bottom_up_order(program)) {
    Function& caller = program.functions[index];
    std::size_t size = size_of(caller);
    const auto is_worthwhile = [&](const Instruction& call) {
      if (!is_direct_call(call) || caller.linkage.is_separate || recursive[call.sources[0].index]) return false;
      const Function& callee = program.functions[call.sources[0].index];
      const Linkage& linkage = callee.linkage;
      if (linkage.is_separate || linkage.no_inline || (linkage.is_optimised && linkage.unit == caller.linkage.unit))
        return false;
      return (size_of(callee) <= kLargestCallee || mentions[call.sources[0].index] == 1) &&
             size + size_of(callee) <= kLargestCaller;
    };
    split_at_calls(caller, is_worthwhile, [&](const Instruction& call, BlockId before, BlockId after) {
      const Function& callee = program.functions[call.sources[0].index];
      size += size_of(callee);
      splice(caller, callee, call, before, after);
    });
    compute_predecessors(caller);
  }
}

std::vector<bool> find_internal_functions(const Program& program) {
  std::vector<bool> internal = find_recursive(program);
  internal.flip();
  const auto expose = [&](const Operand& symbol) {
    if (symbol.kind == OperandKind::Function) internal[symbol.index] = false;
  };
  for (const Variable& variable : program.variables) {
    for (const Relocation& relocation : variable.relocations) expose(relocation.target);
  }
  for (std::size_t index = 0; index < internal.size(); ++index) {
    const Function& function = program.functions[index];
    if (function.is_kernel || function.linkage.is_separate) internal[index] = false;
    for_each_instruction(function, [&](const Instruction& user) {
      std::for_each(user.sources.begin() + (is_direct_call(user) && !function.linkage.is_separate ? 1 : 0),
                    user.sources.end(), expose);
    });
  }
  return internal;
}

void propagate_constant_arguments(Program& program) {
  const std::vector<bool> internal = find_internal_functions(program);
  // By callee and argument. An operand of no kind stands for one that varies.
  std::map<std::pair<std::uint32_t, std::size_t>, Operand> constants;
  for (const Function& caller : program.functions) {
    ValueMap<int> writes(caller);
    ValueMap<Operand> known(caller);
    for_each_instruction(caller, [&](const Instruction& instruction) {
      for_each_written(instruction, [&](ValueId value) {
        const Operand source = is_plain_move(instruction) ? instruction.sources[0] : Operand{};
        known[value] = ++writes[value] == 1 && source.is_immediate() ? source : Operand{};
      });
    });
    const Liveness liveness = compute_liveness(caller, [&](ValueId value) { return !known[value].is_none(); });
    for (const ValueId value : liveness.in[0]) known[value] = {};
    for_each_instruction(caller, [&](const Instruction& call) {
      for (std::size_t i = 1; is_direct_call(call) && i < call.sources.size(); ++i) {
        const Operand& given = call.sources[i];
        const Operand argument = given.is_immediate()                ? given
                                 : given.is_value() && !given.negate ? known[given.value()]
                                                                     : Operand{};
        Operand& constant = constants.try_emplace({call.sources[0].index, i - 1}, argument).first->second;
        if (constant != argument) constant = {};
      }
    });
  }
  for (const auto& [place, constant] : constants) {
    if (!internal[place.first] || constant.is_none()) continue;
    std::vector<Instruction>& entry = program.functions[place.first].blocks[0].instructions;
    entry.insert(entry.begin() + 1, make_copy(entry[0].results[place.second], constant, entry[0].location));
  }
}

}  // namespace gpusim::isa
