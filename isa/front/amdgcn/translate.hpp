// From assembly to the instructions that a kernel can reach.
#pragma once

#include "isa/front/amdgcn/entry.hpp"
#include "isa/front/vendor/listing.hpp"

namespace gpusim::isa::amdgcn {

struct TranslatedKernel {
  Listing listing;                    // after one entry that stands for the state which a wave starts with
  std::vector<bool> is_marked_spill;  // beside `listing`
  RuntimeNeeds needs;
};

// Throws InputError, which names any instruction that gpusim does not know.
TranslatedKernel translate_kernel(const Assembly& assembly, const KernelMetadata& kernel);

}  // namespace gpusim::isa::amdgcn
