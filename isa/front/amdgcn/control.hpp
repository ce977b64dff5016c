// Branches, calls, waits, barriers and the wave's own registers.
#pragma once

#include "isa/front/amdgcn/translation.hpp"

namespace gpusim::isa::amdgcn {

Rules control_rules();

// Whether the next instruction can follow this one.
bool continues(std::string_view mnemonic);

}  // namespace gpusim::isa::amdgcn
