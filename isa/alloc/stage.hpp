// One stage of allocation: the values of one bank into its registers. Every bank goes through the same steps.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>

#include "isa/analysis/liveness.hpp"
#include "isa/ir/tuples.hpp"
#include "isa/options/mechanisms.hpp"

namespace gpusim::isa {

struct Stage {
  Bank bank = Bank::Vector;
  int limit = 0;           // registers that it may use
  int preferred = 0;       // past this many, moving values about is better than taking another register
  int max_alignment = 1;   // of a tuple
  int register_banks = 1;  // that an instruction's operands should be spread over
  Mechanisms mechanisms;
  // A call destroys this many registers, from the first.
  std::function<int(const Instruction&)> clobbers;

  // By block, where roles have budgets of their own: the limit at its entry. None is above `limit`.
  BlockMap<int> entry_limits;
  int unusable = 0;  // of a role's budget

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

// Values of the stage's bank that an instruction needs in adjacent registers; a lone operand is a tuple of one.
struct Tuple {
  std::vector<ValueId> values;
  bool is_fixed = false;  // by the calling convention, at register 0
};

inline bool names(const std::vector<Tuple>& tuples, ValueId value) {
  return std::ranges::any_of(tuples, [&](const Tuple& tuple) { return std::ranges::count(tuple.values, value) != 0; });
}

// What an instruction asks of one bank. Results that keep their old contents count as read, and are not written.
struct Demand {
  std::vector<Tuple> read;
  std::vector<Tuple> written;
  std::vector<ValueId> kept;
};

// No value is listed twice as read.
Demand demand_of(const Function& function, const Instruction& instruction, Bank bank);

// The fewest registers with which every instruction can be given its operands, whatever else is spilled.
struct LeastRegisters {
  int count = 0;
  SourceLocation needed_at;
};
LeastRegisters least_registers(const Function& function, Bank bank);

// Joins the two ends of each copy, hottest first, where their lifetimes allow.
void coalesce(Function& function, const Stage& stage);

// Copies operands where a value cannot stand in all the tuples that name it, and around the calling convention.
void separate_tuples(Function& function, const Stage& stage);

// Brings demand down to the limit. Predicates and AGPRs move to new vector values, and others to slot values.
void spill(Function& function, const Stage& stage);

// Gives each separate web of a value's writes and reads a value of its own.
void split_webs(Function& function, Bank bank);

// Makes a sum that a loop carries one value through an unrolled body. Otherwise tuples would settle in the hole in its
// life, and leave no one register for the steps between.
void join_running_sums(Function& function, Bank bank);

// Replaces values by registers, moving them about where tuples and calls leave no other way. Gives the count used.
int assign(Function& function, const Stage& stage);

}  // namespace gpusim::isa
