// Turns evictions into code: stores where they run least often, and reloads or recomputations.
#pragma once

#include "isa/alloc/bank_analyses.hpp"
#include "isa/alloc/evictions.hpp"

namespace gpusim::isa {

struct Evictions {
  EvictionRules rules;
  BlockMap<std::vector<Transfer>> transfers;
};

// Whether each of the writer's results can be recomputed anywhere, from no register.
bool can_rematerialize(const Instruction& writer);

// Predicates and AGPRs are spilled to new vector values, and other banks to spill slots, which have no address yet.
// `occurrences` are those that the evictions were chosen from, in this function or the one that it is a copy of.
void insert_spill_code(Function& function, const Stage& stage, const Evictions& evictions,
                       const Occurrences& occurrences, BankAnalyses& analyses);

}  // namespace gpusim::isa
