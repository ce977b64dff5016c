// One stage of allocation: the values of one bank into its registers. Every bank goes through the same steps.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>

#include "isa/analysis/liveness.hpp"
#include "isa/ir/values.hpp"
#include "isa/options/mechanisms.hpp"
#include "isa/options/spill_policy.hpp"
#include "isa/target/costs.hpp"

namespace gpusim::isa {

struct Stage {
  Bank bank = Bank::Vector;
  int limit = 0;           // registers that it may use
  int preferred = 0;       // past this many registers, moving values about is better than taking another
  int max_alignment = 1;   // of a tuple
  int register_banks = 1;  // that an instruction's operands should be spread over
  Mechanisms mechanisms;
  // A call destroys this many registers, from the first.
  std::function<int(const Instruction&)> clobbers;
  // A sequence's temporaries are the first registers, up to this many.
  int most_temporaries = 0;
  const CostTable* costs = nullptr;
  const SpillPolicy* spill_policy = nullptr;  // if a user has supplied one

  // By block, where roles have budgets of their own: the limit at its entry. None is above `limit`.
  BlockMap<int> entry_limits;
  int unusable = 0;  // the part of a role's budget that cannot hold values

  // Which operands of wgmmas keep their registers while any other value can be spilled.
  enum class Pins : std::uint8_t { None, Accumulators, Operands };
  Pins pins = Pins::None;

  int limit_at(BlockId block) const { return entry_limits.empty() ? limit : entry_limits[block]; }
  int limit_after(const Instruction& instruction, int before) const {
    return entry_limits.empty() || !sets_budget(instruction) ? before
                                                             : static_cast<int>(instruction.sources[0].bits) - unusable;
  }
  int tightest_limit(const Function& function) const {
    if (entry_limits.empty()) return limit;
    int tightest = limit_at(kEntryBlock);
    for_each_instruction(function, [&](const Instruction& instruction) {
      tightest = std::min(tightest, limit_after(instruction, limit));
    });
    return tightest;
  }
  bool has_tuples() const { return bank != Bank::Predicate; }
  int alignment(std::size_t words) const { return std::min(static_cast<int>(std::bit_ceil(words)), max_alignment); }
  int clobbered_by(const Instruction& instruction) const {
    return instruction.opcode == Opcode::Call ? std::min(clobbers(instruction), limit) : 0;
  }
  int temporaries_of(const Instruction& instruction) const {
    if (most_temporaries == 0 || !has_fact(instruction.opcode, Fact::Sequence)) return 0;
    return std::min(cost_of(*costs, instruction).temporaries, most_temporaries);
  }
  // The registers, from the first, in which no value survives the instruction.
  int destroyed_by(const Instruction& instruction) const {
    return clobbered_by(instruction) + temporaries_of(instruction);
  }
  // The pressure with an instruction's temporaries counted beside its results.
  Pressure with_temporaries(Pressure live, const Function& function, const Occurrences& occurrences) const {
    if (most_temporaries == 0) return live;
    for (const BlockId block : function.blocks.ids()) {
      const std::span<const Outline> outlines = occurrences.outlines(block);
      for (std::size_t at = 0; at < outlines.size(); ++at) {
        if (outlines[at].may_take_registers)
          live[block][at + 1] += temporaries_of(function.blocks[block].instructions[at]);
      }
    }
    return live;
  }
};

}  // namespace gpusim::isa
