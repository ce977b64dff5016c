#include "sim/api/runtime/hip/version.hpp"

namespace gpusim::runtime::hip {

int major_version() { return GPUSIM_HIP_VERSION; }

}  // namespace gpusim::runtime::hip
