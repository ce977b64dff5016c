// What a kernel is given to run with, beside the memory of its Context.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "isa/ir/dim3.hpp"

namespace gpusim::sim {

enum class ModuleId : std::uint32_t {};

struct Launch {
  isa::Dim3 grid;
  isa::Dim3 block;
  std::uint32_t shared_bytes = 0;  // dynamic
  std::vector<std::uint8_t> parameters;
  ModuleId module{};                 // whose constant memory the kernel reads
  std::optional<isa::Dim3> cluster;  // in blocks, from the kernel or the launch; it divides the grid

  isa::Dim3 cluster_size() const { return cluster.value_or(isa::Dim3()); }
  bool has_clusters() const { return cluster_size().count() > 1; }
};

}  // namespace gpusim::sim
