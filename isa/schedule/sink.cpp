#include "isa/schedule/sink.hpp"

#include <algorithm>

#include "isa/analysis/graph.hpp"
#include "isa/analysis/in_flight.hpp"
#include "isa/analysis/liveness.hpp"
#include "isa/analysis/loops.hpp"
#include "isa/ir/edit_code.hpp"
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
        writers_(function),
        uses_(function),
        from_wgmma_(has_wgmma(liveness_.occurrences)
                        ? follow_accumulators(function, [](const Instruction&) { return true; })
                        : ValueMap<bool>(function)),
        needed_in_(function, kNoBlock),
        sunk_into_(function.blocks.size()) {}

  void run() {
    find_writers_and_uses();
    BlockMap<std::vector<std::uint32_t>> sunk_from(function_.blocks.size());  // positions, the last first
    for (const BlockId block : function_.blocks.ids().reversed()) {
      const Occurrences& occurrences = liveness_.occurrences;
      for (std::span<const Occurrence> rest = occurrences.in(block); !rest.empty();) {
        const std::uint32_t position = occurrences.position_of(rest.back(), block);
        const Instruction& instruction = function_.blocks[block].instructions[position];
        // Most results are needed in their own block, which the occurrences alone show.
        bool may_sink = rest.back().is_write() && occurrences.outlines(block)[position].opcode != Opcode::Phi;
        const Point read_at = occurrences.start_of(block) + 2 * position;
        for (; !rest.empty() && rest.back().point > read_at; rest = rest.first(rest.size() - 1))
          may_sink &= needed_in_[rest.back().value] != block;
        const BlockId target = may_sink ? best_block(instruction, block) : block;
        for (; !rest.empty() && rest.back().point == read_at; rest = rest.first(rest.size() - 1))
          note_read(rest.back().value, target);
        if (target == block) continue;
        sunk_from[block].push_back(position);
        sunk_into_[target].push_back(instruction);
      }
    }
    for (const BlockId block : function_.blocks.ids()) {
      std::vector<std::uint32_t>& gone = sunk_from[block];
      if (gone.empty() && sunk_into_[block].empty()) continue;
      std::vector<Instruction>& code = function_.blocks[block].instructions;
      const auto phis = static_cast<std::ptrdiff_t>(count_phis(function_.blocks[block]));
      std::uint32_t at = 0;
      edit_code(code, [&](const Instruction&, const std::vector<Instruction>&) {
        const bool stays = gone.empty() || gone.back() != at;
        if (!stays) gone.pop_back();
        ++at;
        return stays;
      });
      code.insert(code.begin() + phis, sunk_into_[block].rbegin(), sunk_into_[block].rend());
    }
  }

 private:
  BlockId common(BlockId a, BlockId b) const {
    return a == kNoBlock ? b : b == kNoBlock ? a : dominators_.common(a, b);
  }

  void note_read(ValueId value, BlockId block) { needed_in_[value] = common(needed_in_[value], block); }

  void find_writers_and_uses() {
    const Occurrences& occurrences = liveness_.occurrences;
    for (const auto& [from, value] : occurrences.phi_sources()) {
      note_read(value, from);
      ++uses_[value];
    }
    for (const BlockId block : function_.blocks.ids()) {
      for (const Occurrence occurrence : occurrences.in(block)) {
        if (occurrence.is_write()) {
          writers_[occurrence.value] =
              &function_.blocks[block].instructions[occurrences.position_of(occurrence, block)];
        } else {
          ++uses_[occurrence.value];
        }
      }
    }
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
      const Instruction& writer = *writers_[value];
      const bool follows = depth > 0 && uses_[value] == 1 && is_repeatable(writer);
      added += follows ? std::min(weight(value), added_pressure(writer, target, depth - 1)) : weight(value);
    });
    return added;
  }

  Function& function_;
  const Loops loops_;
  Dominators dominators_;
  Liveness liveness_;
  FixedValueMap<const Instruction*> writers_;
  FixedValueMap<std::uint32_t> uses_;
  ValueMap<bool> from_wgmma_;
  FixedValueMap<BlockId> needed_in_;              // the nearest block that dominates all its reads
  BlockMap<std::vector<Instruction>> sunk_into_;  // last first
};

}  // namespace

void sink_values(Function& function) { Sinker(function).run(); }

}  // namespace gpusim::isa
