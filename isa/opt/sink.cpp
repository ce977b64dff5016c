#include "isa/opt/sink.hpp"

#include <algorithm>

#include "isa/analysis/graph.hpp"
#include "isa/analysis/liveness.hpp"
#include "isa/analysis/loops.hpp"
#include "isa/opt/rewriter.hpp"

namespace gpusim::isa {
namespace {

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
        needed_in_(function, kNoBlock),
        arrivals_(function.blocks.size()) {}

  void run() {
    for (const BlockId block : function_.blocks.ids()) {
      for (const Instruction& phi : function_.blocks[block].instructions) {
        if (phi.opcode == Opcode::Phi) note_reads(phi, block);
      }
    }
    BlockMap<std::vector<bool>> leaves(function_.blocks.size());
    for (const BlockId block : function_.blocks.ids().reversed()) {
      const std::vector<Instruction>& code = function_.blocks[block].instructions;
      leaves[block].resize(code.size());
      for (std::size_t at = code.size(); at-- > 0 && code[at].opcode != Opcode::Phi;) {
        const BlockId home = best_block(code[at], block);
        note_reads(code[at], home);
        leaves[block][at] = home != block;
        if (home != block) arrivals_[home].push_back(code[at]);
      }
    }
    for (const BlockId block : function_.blocks.ids()) {
      std::vector<Instruction>& code = function_.blocks[block].instructions;
      const auto phis = static_cast<std::ptrdiff_t>(count_phis(function_.blocks[block]));
      std::size_t at = 0;
      for (Instruction& instruction : std::exchange(code, {})) {
        if (!leaves[block][at++]) code.push_back(std::move(instruction));
      }
      code.insert(code.begin() + phis, arrivals_[block].rbegin(), arrivals_[block].rend());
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
    BlockId home = kNoBlock;
    int freed = 0;
    for_each_written(instruction, [&](ValueId value) {
      home = common(home, needed_in_[value]);
      freed += weight(value);
    });
    if (home == kNoBlock) return block;
    // An empty block would otherwise vanish, and need no mask or jump of its own.
    while (home != block &&
           (loops_.innermost(home) != loops_.innermost(block) || function_.blocks[home].instructions.size() == 1))
      home = dominators_.parent(home);
    return home != block && held_for(instruction, home, kSearchDepth) <= freed ? home : block;
  }

  int weight(ValueId value) const { return pressure_weight(value_of(function_, value).bank); }

  // What would be live on the way to `home` for this instruction's sake alone.
  int held_for(const Instruction& instruction, BlockId home, int depth) const {
    int held = 0;
    for_each_read(instruction, [&](ValueId value) {
      if (std::ranges::binary_search(liveness_.in[home], value) || needed_in_[value] == home) return;
      const Instruction& writer = *definitions_[value].instruction;
      const bool follows = depth > 0 && uses_[value] == 1 && is_repeatable(writer);
      held += follows ? std::min(weight(value), held_for(writer, home, depth - 1)) : weight(value);
    });
    return held;
  }

  Function& function_;
  const Loops loops_;
  Dominators dominators_;
  Liveness liveness_;
  ValueMap<Definition> definitions_;
  ValueMap<std::uint32_t> uses_;
  ValueMap<BlockId> needed_in_;                  // the nearest block that dominates all its reads
  BlockMap<std::vector<Instruction>> arrivals_;  // last first
};

}  // namespace

void sink_values(Function& function) { Sinker(function).run(); }

}  // namespace gpusim::isa
