// What an instruction asks of one bank's registers.
#pragma once

#include <algorithm>

#include "isa/alloc/bank_analyses.hpp"
#include "isa/ir/tuples.hpp"

namespace gpusim::isa {

// Values that an instruction needs in adjacent registers; a lone operand is a tuple of one.
struct Tuple {
  ValueList values;
  bool is_fixed = false;  // by the calling convention, at register 0
};

using Tuples = SmallVector<Tuple, 4>;

inline bool contains(const Tuples& tuples, ValueId value) {
  return std::ranges::any_of(tuples, [&](const Tuple& tuple) { return std::ranges::count(tuple.values, value) != 0; });
}

// A guarded result that keeps its old contents, or a wgmma's that adds to them, is listed in `read` and `kept`, and not
// in `written`.
struct Demand {
  Tuples read;  // no value is listed twice
  Tuples written;
  ValueList kept;
};

Demand demand_of(const Function& function, const Instruction& instruction, Bank bank);

// The fewest registers with which every instruction can be given its operands, whatever else is spilled.
struct LeastRegisters {
  int count = 0;
  SourceLocation needed_at;
  Operation needed_by;
};
LeastRegisters least_registers(const Function& function, BankAnalyses& analyses);
// The same for the part of a kernel that runs under the budget of that `role`, or with null of the launch.
LeastRegisters least_vectors_under(const Function& function, const Instruction* role);

}  // namespace gpusim::isa
