// One stage of allocation: the values of one bank into its registers. Every bank goes through the same steps.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>

#include "isa/ir/values.hpp"
#include "isa/options/mechanisms.hpp"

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

  // By block, where roles have budgets of their own: the limit at its entry. None is above `limit`.
  BlockMap<int> entry_limits;
  int unusable = 0;  // the part of a role's budget that cannot hold values

  int limit_at(BlockId block) const { return entry_limits.empty() ? limit : entry_limits[block]; }
  int limit_after(const Instruction& instruction, int before) const {
    return entry_limits.empty() || !sets_budget(instruction) ? before
                                                             : static_cast<int>(instruction.sources[0].bits) - unusable;
  }
  int tightest_limit(const Function& function) const {
    int tightest = limit_at(kEntryBlock);
    for_each_instruction(function, [&](const Instruction& instruction) {
      tightest = std::min(tightest, limit_after(instruction, limit));
    });
    return tightest;
  }
  int alignment(std::size_t words) const { return std::min(static_cast<int>(std::bit_ceil(words)), max_alignment); }
  int clobbered_by(const Instruction& instruction) const {
    return instruction.opcode == Opcode::Call ? std::min(clobbers(instruction), limit) : 0;
  }
};

}  // namespace gpusim::isa
