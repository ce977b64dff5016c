// What a program is told of the GPU.
#pragma once

#include "sim/config/arch.hpp"
#include "sim/driver/protocol.hpp"

namespace gpusim::sim {

protocol::DeviceInfo device_info(const Arch& arch);

}  // namespace gpusim::sim
