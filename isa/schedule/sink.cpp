#include "isa/schedule/sink.hpp"

#include <algorithm>

#include "isa/analysis/graph.hpp"
#include "isa/analysis/in_flight.hpp"
#include "isa/analysis/liveness.hpp"
#include "isa/analysis/loops.hpp"
#include "isa/ir/edit_code.hpp"
#include "isa/ir/prefetch.hpp"
#include "isa/opt/rewriter.hpp"

namespace gpusim::isa {
namespace {

// How many instructions that would sink along with another are followed back.
constexpr int kSearchDepth = 4;

class Sinker {
 public:
  explicit Sinker(Function& function)
      : function_(function),
        loops_(function),
        dominators_(function),
        liveness_(compute_liveness(function, any_value)),
        definitions_(find_definitions(function)),
        uses_(count_uses(function)),
        from_wgmma_(follow_accumulators(function, [](const Instruction&) { return true; })),
        needed_in_(function, kNoBlock),
        sunk_into_(function.blocks.size()) {}

  void run() {
    for (const BlockId block : Prefetched(function_.blocks)) {
      for (const Instruction& phi : function_.blocks[block].instructions) {
        if (phi.opcode == Opcode::Phi) note_reads(phi, block);
      }
    }
    BlockMap<std::vector<bool>> is_sunk(function_.blocks.size());
    for (const BlockId block : Prefetched(function_.blocks).reversed()) {
      const std::vector<Instruction>& code = function_.blocks[block].instructions;
      is_sunk[block].resize(code.size());
      for (std::size_t at = code.size(); at-- > 0 && code[at].opcode != Opcode::Phi;) {
        const BlockId target = best_block(code[at], block);
        note_reads(code[at], target);
        is_sunk[block][at] = target != block;
        if (target != block) sunk_into_[target].push_back(code[at]);
      }
    }
    for (const BlockId block : Prefetched(function_.blocks)) {
      std::vector<Instruction>& code = function_.blocks[block].instructions;
      const auto phis = static_cast<std::ptrdiff_t>(count_phis(function_.blocks[block]));
      std::size_t at = 0;
      edit_code(code, [&](const Instruction&, const std::vector<Instruction>&) { return !is_sunk[block][at++]; });
      code.insert(code.begin() + phis, sunk_into_[block].rbegin(), sunk_into_[block].rend());
    }
  }

 private:
  BlockId common(BlockId a, BlockId b) const {
    return a == kNoBlock ? b : b == kNoBlock ? a : dominators_.common(a, b);
  }

  void note_reads(const Instruction& reader, BlockId block) {
    for_each_input_in(function_, block, reader, [&](const Operand& operand, BlockId where) {
      for_each_value(operand, [&](ValueId value) { needed_in_[value] = common(needed_in_[value], where); });
    });
  }

  BlockId best_block(const Instruction& instruction, BlockId block) const {
    if (!is_repeatable(instruction) || instruction.opcode == Opcode::Load) return block;
    // Work on a wgmma's results is placed to overlap with other wgmmas, and to free their registers for them.
    if (from_wgmma_[instruction.results[0].value()]) return block;
    BlockId target = kNoBlock;
    int freed = 0;
    for_each_written(instruction, [&](ValueId value) {
      target = common(target, needed_in_[value]);
      freed += weight(value);
    });
    if (target == kNoBlock) return block;
    // An empty block would otherwise vanish, and need no mask or jump of its own.
    while (target != block &&
           (loops_.innermost(target) != loops_.innermost(block) || function_.blocks[target].instructions.size() == 1))
      target = dominators_.parent(target);
    return target != block && added_pressure(instruction, target, kSearchDepth) <= freed ? target : block;
  }

  int weight(ValueId value) const { return pressure_weight(value_of(function_, value).bank); }

  // The pressure that sinking the instruction to `target` adds: its sources that would be live only for its sake.
  int added_pressure(const Instruction& instruction, BlockId target, int depth) const {
    int added = 0;
    for_each_read(instruction, [&](ValueId value) {
      if (liveness_.in[target].contains(value) || needed_in_[value] == target) return;
      const Instruction& writer = *definitions_[value].instruction;
      const bool follows = depth > 0 && uses_[value] == 1 && is_repeatable(writer);
      added += follows ? std::min(weight(value), added_pressure(writer, target, depth - 1)) : weight(value);
    });
    return added;
  }

  Function& function_;
  const Loops loops_;
  Dominators dominators_;
  Liveness liveness_;
  ValueMap<Definition> definitions_;
  ValueMap<std::uint32_t> uses_;
  ValueMap<bool> from_wgmma_;
  ValueMap<BlockId> needed_in_;                   // the nearest block that dominates all its reads
  BlockMap<std::vector<Instruction>> sunk_into_;  // last first
};

}  // namespace

void sink_values(Function& function) { Sinker(function).run(); }

}  // namespace gpusim::isa
