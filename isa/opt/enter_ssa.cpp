// In canonical order every predecessor but a latch is renamed before its block, so phis can be placed in the same walk:
// at a join where the incoming names differ, and at a loop's header for what the loop writes.
#include "isa/opt/enter_ssa.hpp"

#include <algorithm>
#include <iterator>

#include "isa/analysis/liveness.hpp"
#include "isa/analysis/loops.hpp"
#include "isa/ir/prefetch.hpp"
#include "isa/support/small_vector.hpp"

namespace gpusim::isa {
namespace {

class SsaBuilder {
 public:
  explicit SsaBuilder(Function& function)
      : function_(function),
        loops_(function),
        liveness_(compute_liveness(function, any_value)),
        written_in_(function),
        renamed_(function),
        current_(function, kNoValue),
        names_out_(function.blocks.size()),
        added_phis_(function.blocks.size()) {}

  void run() {
    find_writes();
    for (const BlockId block : Prefetched(function_.blocks)) {
      rename_block(block);
      if (const Loop* loop = loops_.innermost(block); loop != nullptr && loop->latch == block) close_loop(*loop);
    }
  }

 private:
  void find_writes() {
    for (const BlockId block : function_.blocks.ids()) {
      for (const Occurrence occurrence : liveness_.occurrences.in(block)) {
        if (occurrence.is_write()) written_in_[occurrence.value].push_back(block);
      }
    }
    // A value written once, ahead of all its uses, is in SSA form already.
    for (const ValueId value : value_ids(function_)) renamed_[value] = written_in_[value].size() > 1;
    for (const ValueId value : liveness_.in[kEntryBlock]) renamed_[value] = true;
  }

  // The names that variables have at the end of a block, which must be asked for in the order of their numbers.
  class NamesLeaving {
   public:
    NamesLeaving(const SsaBuilder& builder, BlockId block)
        : variable_(builder.liveness_.out[block].data()), name_(builder.names_out_[block].data()) {}

    ValueId of(ValueId variable) {
      for (; *variable_ != variable; ++variable_) ++name_;
      return *name_;
    }

   private:
    const ValueId* variable_;
    const ValueId* name_;
  };

  Operand operand_for(ValueId name, ValueId variable) const {
    const Width width = value_of(function_, variable).width;
    return name == kNoValue ? Operand::immediate(0, width) : Operand::of(name, width);
  }

  bool is_written_in(const Loop& loop, ValueId variable) const {
    const auto write = std::ranges::lower_bound(written_in_[variable], loop.header);
    return write != written_in_[variable].end() && *write <= loop.latch;
  }

  void enter_block(BlockId block) {
    const EdgeList& predecessors = function_.blocks[block].predecessors;
    if (predecessors.empty() || follows_on(function_, block)) return;
    const Loop* loop = loops_.headed_by(block);
    SmallVector<NamesLeaving, 2> incoming;
    for (const BlockId from : predecessors) incoming.push_back({*this, from});
    NamesLeaving earliest(*this, std::ranges::min(predecessors));
    for (const ValueId variable : liveness_.in[block]) {
      if (!renamed_[variable]) continue;
      const ValueId name = current_[variable] = earliest.of(variable);
      const auto differs = [&](NamesLeaving& names) { return names.of(variable) != name; };
      if (loop != nullptr ? !is_written_in(*loop, variable) : std::ranges::none_of(incoming, differs)) continue;
      current_[variable] = clone_value(function_, variable);
      // The source for a latch names the variable until the loop is closed.
      SourceList sources(predecessors.size());
      for (std::size_t side = 0; side < sources.size(); ++side)
        sources[side] = operand_for(predecessors[side] < block ? incoming[side].of(variable) : variable, variable);
      prologue_.push_back(make_instruction({Opcode::Phi}, {operand_of(function_, current_[variable])},
                                           std::move(sources), function_.blocks[block].instructions[0].location));
    }
  }

  void rename_block(BlockId block) {
    prologue_.clear();
    enter_block(block);
    added_phis_[block] = prologue_.size();
    std::vector<Instruction>& instructions = function_.blocks[block].instructions;
    for (Instruction& instruction : instructions) {
      for (Operand& source : instruction.sources) {
        if (source.is_value() && renamed_[source.value()]) rename_source(source, instruction);
      }
      rename_writes(instruction, [&](ValueId value) {
        return renamed_[value] ? current_[value] = clone_value(function_, value) : value;
      });
    }
    const std::ptrdiff_t start = instructions[0].opcode == Opcode::Arguments ? 1 : 0;
    instructions.insert(instructions.begin() + start, std::move_iterator(prologue_.begin()),
                        std::move_iterator(prologue_.end()));
    if (std::ranges::all_of(function_.blocks[block].successors, [&](BlockId to) { return follows_on(function_, to); }))
      return;
    names_out_[block].resize(liveness_.out[block].size());
    std::ranges::transform(liveness_.out[block], names_out_[block].begin(),
                           [&](ValueId variable) { return current_[variable]; });
  }

  void rename_source(Operand& source, const Instruction& reader) {
    ValueId name = current_[source.value()];
    if (name == kNoValue) {
      name = clone_value(function_, source.value());
      prologue_.push_back(make_copy(operand_of(function_, name), Operand::immediate(0, source.width), reader.location));
    }
    source.index = index_of(name);
  }

  void close_loop(const Loop& loop) {
    Block& header = function_.blocks[loop.header];
    const auto side = std::ranges::find(header.predecessors, loop.latch) - header.predecessors.begin();
    NamesLeaving names(*this, loop.latch);
    for (std::size_t i = 0; i < added_phis_[loop.header]; ++i) {
      Operand& source = header.instructions[i].sources[side];
      source = operand_for(names.of(source.value()), source.value());
    }
  }

  Function& function_;
  const Loops loops_;
  const Liveness liveness_;
  FixedValueMap<SmallVector<BlockId, 2>> written_in_;
  FixedValueMap<bool> renamed_;

  FixedValueMap<ValueId> current_;
  std::vector<Instruction> prologue_;         // what goes ahead of the block at hand
  BlockMap<std::vector<ValueId>> names_out_;  // parallel to liveness_.out
  BlockMap<std::size_t> added_phis_;
};

}  // namespace

void enter_ssa(Function& function) { SsaBuilder(function).run(); }

}  // namespace gpusim::isa
