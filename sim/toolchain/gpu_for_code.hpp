// What source and machine code depend on of the GPU.
#pragma once

#include <compare>
#include <string>

#include "sim/config/arch.hpp"

namespace gpusim::sim {

struct GpuForCode {
  GpuForCode() = default;
  explicit GpuForCode(const Arch& arch)
      : machine_code(arch.machine_code), wave_size(arch.target.wave_size), is_amd(arch.vocabulary == Vocabulary::Amd) {}
  auto operator<=>(const GpuForCode&) const = default;

  std::string machine_code;
  int wave_size = isa::kWarpLanes;
  bool is_amd = false;  // HIP's platform
};

}  // namespace gpusim::sim
