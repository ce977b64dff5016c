#include "isa/opt/inline.hpp"

#include "isa/analysis/call_order.hpp"
#include "isa/analysis/liveness.hpp"
#include "isa/link/symbols.hpp"
#include "isa/opt/control_flow.hpp"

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

// Puts a copy of the callee between the end of `before` and the start of `after`.
void splice(Function& caller, const Function& callee, const Instruction& call, BlockId before, BlockId after) {
  const std::uint32_t first_value = caller.values.size();
  const BlockId first_block = caller.blocks.end_id();
  const auto renamed = [&](ValueId value) { return ValueId{index_of(value) + first_value}; };
  caller.values.insert(caller.values.end(), callee.values.begin(), callee.values.end());
  std::vector<Instruction>& lead = caller.blocks[before].instructions;
  // A value reads as zero before it is written, on every call.
  const Liveness liveness = compute_liveness(callee, any_value);
  for (const ValueId value : liveness.in[kEntryBlock])
    lead.push_back(make_copy(operand_of(caller, renamed(value)), Operand::immediate(0, value_of(callee, value).width),
                             call.location));
  lead.push_back(make_jump(call.location));
  caller.blocks[before].successors = {first_block};
  for (Block block : callee.blocks) {
    for (BlockId& successor : block.successors) successor = BlockId{index_of(successor) + index_of(first_block)};
    for (Instruction& instruction : std::exchange(block.instructions, {})) {
      rename_reads(instruction, renamed);
      rename_writes(instruction, renamed);
      const bool returns = instruction.opcode == Opcode::Return;
      if (!returns && instruction.opcode != Opcode::Arguments) {
        block.instructions.push_back(std::move(instruction));
        continue;
      }
      const ResultList& to = returns ? call.results : instruction.results;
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

}  // namespace gpusim::isa
