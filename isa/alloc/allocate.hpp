// All the stages of allocation for one function, each of which may hand values to a later one: predicates and AGPRs
// spill to vector registers, and scalars to their lanes.
#pragma once

#include <functional>

#include "isa/alloc/budget.hpp"
#include "isa/select/lower.hpp"

namespace gpusim::isa {

// How many registers of the bank, from the first, a call may destroy.
using CallClobbers = std::function<int(const Instruction& call, Bank bank)>;

struct AllocationJob {
  const Program& program;  // for the places of errors
  const Target& target;
  const Mechanisms& mechanisms;
  const Budget& budget;
  CallClobbers clobbers;
  int caller_saved = 0;  // a function that is not a kernel saves the vector registers past these
  int shared_spill_words = 0;
  AfterPass after_pass;
};

// The registers that the compiler may number, of those in the budget.
int usable_vectors(const Target& target, int budget);
int usable_predicates(const Target& target, const Budget& budget);
int usable_scalars(const Target& target, const Budget& budget, int predicates);

// Takes a function just out of SSA form to the wave's graph, with registers, masks and spill code, and sets its frame.
// Throws InputError if the budget is less than one instruction needs.
void allocate(Function& function, const AllocationJob& job);

}  // namespace gpusim::isa
