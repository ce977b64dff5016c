// A capture's arguments as entries of its launch file.
#pragma once

#include <string>

#include "sim/driver/capture_memory.hpp"

namespace gpusim::sim {

// They give every byte that is not padding as it was, however little the description knows. Throws InputError.
std::string argument_lines(const LaunchRecord& record, const KernelDescription& description, CapturedMemory& memory);

}  // namespace gpusim::sim
