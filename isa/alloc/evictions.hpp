// Deciding where values leave their registers and come back, after Braun and Hack, "Register Spilling and Live-Range
// Splitting for SSA-Form Programs" (CC 2009): evict the value whose next use is furthest, with loop exits far away.
#pragma once

#include <vector>

#include "isa/alloc/next_use.hpp"
#include "isa/alloc/stage.hpp"
#include "isa/analysis/liveness.hpp"
#include "isa/analysis/loops.hpp"

namespace gpusim::isa {

// A store of a value to its spill slot, or a reload from it.
struct Transfer {
  std::uint32_t position = 0;  // it goes ahead of this instruction
  ValueId value{};
  bool is_reload = false;  // else a store, which a value needs only if its slot is stale
};

struct EvictionRules {
  ValueMap<bool> recomputable;
  ValueMap<bool> spilled_everywhere;  // not split: it is in a register only around its reads and writes
  ValueMap<ValueId> partners;         // the other half of a pair that is spilled everywhere, which leaves with it
  ValueMap<bool> pinned;              // it leaves only if nothing else can
};

class SuppliedSpills;

// What is known of a function before it is spilled, whatever the limit.
struct SpillFacts {
  const Loops& loops;
  const Liveness& liveness;
  const Pressure& pressure;  // with temporaries
  const NextUses& uses;
  const SuppliedSpills* supplied = nullptr;  // if a user's policy chooses what to spill
};

// Each block's stores and reloads, in order.
BlockMap<std::vector<Transfer>> choose_evictions(const Function& function, const Stage& stage, const SpillFacts& facts,
                                                 const EvictionRules& rules);

}  // namespace gpusim::isa
