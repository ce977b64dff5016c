// What a better allocator would gain: the vendor's build beside the built-in allocator's best, at one budget.
#pragma once

#include "sim/run/request.hpp"

namespace gpusim::sim {

struct CompilerComparison {
  Result real;
  Result built_in;

  double speedup() const;  // of the built-in allocator's code
};

// With no budget, the built-in allocator may have the occupancy step that the vendor's compiler chose. Throws
// InputError and KernelFault.
CompilerComparison compare_compilers(RunRequest request);

}  // namespace gpusim::sim
