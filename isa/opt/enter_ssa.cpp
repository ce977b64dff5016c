// In canonical order every predecessor but a latch is renamed before its block, so phis can be placed in the same walk:
// at a join where the incoming names differ, and at a loop's header for what the loop writes.
#include "isa/opt/enter_ssa.hpp"

#include <algorithm>

#include "isa/analysis/liveness.hpp"
#include "isa/analysis/loops.hpp"

namespace gpusim::isa {
namespace {

class SsaBuilder {
 public:
  explicit SsaBuilder(Function& function)
      : function_(function),
        loops_(function),
        written_in_(function),
        renamed_(function),
        current_(function, kNoValue),
        names_out_(function.blocks.size()),
        added_phis_(function.blocks.size()) {}

  void run() {
    find_writes();
    for (const BlockId block : function_.blocks.ids()) {
      rename_block(block);
      if (const Loop* loop = loops_.innermost(block); loop != nullptr && loop->latch == block) close_loop(*loop);
    }
  }

 private:
  void find_writes() {
    for (const BlockId block : function_.blocks.ids()) {
      for (const Instruction& instruction : function_.blocks[block].instructions) {
        for_each_written(instruction, [&](ValueId value) { written_in_[value].push_back(block); });
      }
    }
    // A value written once, ahead of all its uses, is in SSA form already.
    Liveness all = compute_liveness(function_, any_value);
    for (const ValueId value : value_ids(function_)) renamed_[value] = written_in_[value].size() > 1;
    for (const ValueId value : all.in[kEntryBlock]) renamed_[value] = true;
    liveness_ = std::move(all);
    for (BlockMap<std::vector<ValueId>>* side : {&liveness_.in, &liveness_.out}) {
      for (std::vector<ValueId>& live : *side) std::erase_if(live, [&](ValueId value) { return !renamed_[value]; });
    }
  }

  ValueId name_leaving(BlockId block, ValueId variable) const {
    return names_out_[block][std::ranges::lower_bound(liveness_.out[block], variable) - liveness_.out[block].begin()];
  }

  Operand operand_for(ValueId name, ValueId variable) const {
    const Width width = value_of(function_, variable).width;
    return name == kNoValue ? Operand::immediate(0, width) : Operand::of(name, width);
  }

  bool needs_phi(BlockId block, ValueId variable) {
    if (const Loop* loop = loops_.headed_by(block)) {
      const auto write = std::ranges::lower_bound(written_in_[variable], loop->header);
      return write != written_in_[variable].end() && *write <= loop->latch;
    }
    return std::ranges::any_of(function_.blocks[block].predecessors,
                               [&](BlockId from) { return name_leaving(from, variable) != current_[variable]; });
  }

  std::vector<Instruction> enter_block(BlockId block) {
    std::vector<Instruction> phis;
    const std::vector<BlockId>& predecessors = function_.blocks[block].predecessors;
    if (predecessors.empty()) return phis;
    const BlockId earliest = std::ranges::min(predecessors);
    for (const ValueId variable : liveness_.in[block]) {
      current_[variable] = name_leaving(earliest, variable);
      if (!needs_phi(block, variable)) continue;
      current_[variable] = clone_value(function_, variable);
      Instruction& phi = phis.emplace_back(make_instruction({Opcode::Phi}, {operand_of(function_, current_[variable])},
                                                            {}, function_.blocks[block].instructions[0].location));
      // The source for a latch names the variable until the loop is closed.
      for (const BlockId from : predecessors)
        phi.sources.push_back(operand_for(from < block ? name_leaving(from, variable) : variable, variable));
    }
    return phis;
  }

  void rename_block(BlockId block) {
    std::vector<Instruction> prologue = enter_block(block);
    added_phis_[block] = prologue.size();
    std::vector<Instruction>& instructions = function_.blocks[block].instructions;
    for (Instruction& instruction : instructions) {
      for (Operand& source : instruction.sources) {
        if (source.is_value() && renamed_[source.value()]) rename_source(source, instruction, prologue);
      }
      rename_writes(instruction, [&](ValueId value) {
        return renamed_[value] ? current_[value] = clone_value(function_, value) : value;
      });
    }
    const std::ptrdiff_t start = instructions[0].opcode == Opcode::Arguments ? 1 : 0;
    instructions.insert(instructions.begin() + start, prologue.begin(), prologue.end());
    for (const ValueId variable : liveness_.out[block]) names_out_[block].push_back(current_[variable]);
  }

  void rename_source(Operand& source, const Instruction& reader, std::vector<Instruction>& prologue) {
    ValueId name = current_[source.value()];
    if (name == kNoValue) {
      name = clone_value(function_, source.value());
      prologue.push_back(make_copy(operand_of(function_, name), Operand::immediate(0, source.width), reader.location));
    }
    source.index = index_of(name);
  }

  void close_loop(const Loop& loop) {
    Block& header = function_.blocks[loop.header];
    const auto side = std::ranges::find(header.predecessors, loop.latch) - header.predecessors.begin();
    for (std::size_t i = 0; i < added_phis_[loop.header]; ++i) {
      Operand& source = header.instructions[i].sources[side];
      source = operand_for(name_leaving(loop.latch, source.value()), source.value());
    }
  }

  Function& function_;
  const Loops loops_;
  ValueMap<std::vector<BlockId>> written_in_;
  ValueMap<bool> renamed_;
  Liveness liveness_;
  ValueMap<ValueId> current_;
  BlockMap<std::vector<ValueId>> names_out_;  // parallel to liveness_.out
  BlockMap<std::size_t> added_phis_;
};

}  // namespace

void enter_ssa(Function& function) { SsaBuilder(function).run(); }

}  // namespace gpusim::isa
