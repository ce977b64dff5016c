// Which values are live where, in SSA form or out of it.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "isa/analysis/live_sets.hpp"
#include "isa/analysis/occurrences.hpp"

namespace gpusim::isa {

// The registers of one bank, without its spill slots.
inline bool is_in_bank(const Function& function, ValueId value, Bank bank) {
  return value_of(function, value).bank == bank && !value_of(function, value).is_spill_slot;
}
struct InBank {
  const Function& function;
  Bank bank;

  bool operator()(ValueId value) const { return is_in_bank(function, value, bank); }
};

inline InBank in_bank(const Function& function, Bank bank) { return {function, bank}; }

inline constexpr auto any_value = [](ValueId) { return true; };

// A phi's sources are live out of its predecessors; its result is not live in.
struct Liveness {
  Occurrences occurrences;
  BlockMap<LiveSet> in;
  BlockMap<LiveSet> out;
  LiveSetPool sets;
};

Liveness compute_liveness(const Function& function, Occurrences occurrences);
Liveness compute_liveness(const Function& function, const ValueFilter auto& tracked) {
  return compute_liveness(function, Occurrences(function, tracked));
}

// For each block, the number of tracked values live before each instruction, then the number live out.
// A result that nothing reads counts just after its instruction.
using Pressure = BlockLists<int>;

Pressure compute_pressure(const Function& function, const Liveness& liveness);

int peak_of(const Pressure& pressure);
int peak_pressure(const Function& function, const ValueFilter auto& tracked) {
  return peak_of(compute_pressure(function, compute_liveness(function, tracked)));
}

// Solves a backward flow problem. update(block) gives whether it has changed what holds at the block's entry.
template <class Update>
void flow_backward(const Function& function, const Update& update) {
  BlockMap<std::uint8_t> is_stale(function.blocks.size(), 1);
  // The first sweep ignores back edges, so that the second brings an inner loop what all outer ones need at once.
  for (const bool follows_back_edges : {false, true}) {
    for (const BlockId reached : function.blocks.ids().reversed()) {
      for (BlockId past = next_block(reached); past > reached;) {
        const BlockId block = past = previous_block(past);
        if (std::exchange(is_stale[block], 0) == 0 || !update(block)) continue;
        for (const BlockId predecessor : function.blocks[block].predecessors) {
          is_stale[predecessor] = 1;
          if (follows_back_edges) past = std::max(past, next_block(predecessor));
        }
      }
    }
  }
}

}  // namespace gpusim::isa
