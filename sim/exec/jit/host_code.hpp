// Turns LaneGraphs into machine code for an x86 host with AVX2, with Xbyak as the assembler.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/exec/host_simd.hpp"

namespace gpusim::sim {

class LaneGraph;

// Runs a graph on the 32 lanes of a warp, given its rows in Area::PerLane and in Area::PerWave.
using HostFunction = void (*)(std::uint32_t* per_lane, std::uint32_t* per_wave, std::uint32_t active);

constexpr bool runs_host_code(HostSimd simd) { return simd != HostSimd::Baseline; }

// Its functions last as long as it does. Their memory is never both writable and executable, so no other thread may be
// running one while it compiles.
class HostCode {
 public:
  HostCode();
  HostCode(HostCode&&) noexcept;
  ~HostCode();

  // Null if the system lets no process run code that it has written.
  HostFunction compile(const LaneGraph& graph);

 private:
  class Assembler;
  std::vector<std::unique_ptr<Assembler>> assemblers_;
};

}  // namespace gpusim::sim
