// Merging values so that they share a register, and splitting them into webs again. Not for SSA form.
// Each step drops the values that it leaves unused and numbers the rest anew, in their order, to keep later tables
// small.
#pragma once

#include "isa/alloc/bank_analyses.hpp"

namespace gpusim::isa {

// Merges the two ends of each copy, hottest first, where their live ranges do not overlap.
void coalesce(Function& function, BankAnalyses& analyses);

// The same for the copies that pass on a wgmma's results, which may be in flight there and so must go first.
void coalesce_accumulators(Function& function);

// Makes a sum that a loop carries one value through an unrolled body. Otherwise tuples would settle in the hole in its
// live range, and leave no one register for the partial sums.
void coalesce_running_sums(Function& function, BankAnalyses& analyses);

// Gives each web (a connected set of a value's writes and the reads that they reach) a value of its own.
void split_webs(Function& function, BankAnalyses& analyses);

}  // namespace gpusim::isa
