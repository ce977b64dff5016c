// The matrix products that four warps share: wgmma, with its fence, commit and wait.
#pragma once

#include "isa/front/ptx/rules.hpp"

namespace gpusim::isa::ptx {

Rules warpgroup_rules();

}  // namespace gpusim::isa::ptx
