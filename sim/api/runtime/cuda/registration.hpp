// Reads the wrapper by which nvcc's code registers a fatbin.
#pragma once

#include "sim/api/runtime/core/modules.hpp"
#include "sim/api/runtime/cuda/abi.hpp"

namespace gpusim::runtime::cuda {

Module* register_fatbin(const FatbinWrapper& wrapper);

}  // namespace gpusim::runtime::cuda
