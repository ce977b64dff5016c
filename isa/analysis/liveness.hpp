// Which values are live where, in SSA form or out of it.
#pragma once

#include <functional>
#include <vector>

#include "isa/ir/values.hpp"

namespace gpusim::isa {

using ValueFilter = std::function<bool(ValueId)>;

// The registers of one bank, without its spill slots.
inline bool is_in_bank(const Function& function, ValueId value, Bank bank) {
  return value_of(function, value).bank == bank && !value_of(function, value).is_spill_slot;
}
inline ValueFilter in_bank(const Function& function, Bank bank) {
  return [&function, bank](ValueId value) { return is_in_bank(function, value, bank); };
}

inline bool any_value(ValueId) { return true; }

// Sorted lists, by block. A phi's sources are live out of its predecessors; its result is not live in.
struct Liveness {
  BlockMap<std::vector<ValueId>> in;
  BlockMap<std::vector<ValueId>> out;
};

Liveness compute_liveness(const Function& function, const ValueFilter& tracked);

// For each block, the number of tracked values live before each instruction, then the number live out.
// A result that nothing reads counts just after its instruction.
BlockMap<std::vector<int>> compute_pressure(const Function& function, const Liveness& liveness,
                                            const ValueFilter& tracked);

int peak_of(const BlockMap<std::vector<int>>& pressure);
int peak_pressure(const Function& function, const ValueFilter& tracked);

}  // namespace gpusim::isa
