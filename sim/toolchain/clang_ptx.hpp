// Puts into clang's PTX what the prelude could only hint at, and what inline assembly for a newer GPU needs.
#pragma once

#include <optional>
#include <string>

#include "sim/toolchain/hip.hpp"

namespace gpusim::sim {

// `annotated` has the kernels' __cluster_dims__, and `sm` is the GPU's number if it is NVIDIA's.
std::string with_what_clang_lacks(std::string ptx, const HipBounds& annotated, std::optional<int> sm);

}  // namespace gpusim::sim
