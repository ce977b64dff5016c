// What each kind of instruction costs. The classes are fixed; the figures come from the architecture file.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "isa/ir/instruction.hpp"

namespace gpusim::isa {

// The units that instructions queue for. Those from Memory on are shared by all the SIMDs of an SM.
// clang-format off
enum class Pipe : std::uint8_t {
  None, Vector, Integer, Multiply, Double, Transcendental, Matrix, Scalar, Branch, Memory, Shared, Constant, Texture
};
// clang-format on
inline constexpr auto kPipeNames =
    std::to_array<std::string_view>({"none", "vector", "integer", "multiply", "double", "transcendental", "matrix",
                                     "scalar", "branch", "memory", "shared", "constant", "texture"});
constexpr bool is_per_sm(Pipe pipe) { return pipe >= Pipe::Memory; }

enum class CostClass : std::uint8_t {
#define GPUSIM_COST(name, key) name,
#include "isa/target/costs.def"
#undef GPUSIM_COST
};

inline constexpr auto kCostNames = std::to_array<std::string_view>({
#define GPUSIM_COST(name, key) key,
#include "isa/target/costs.def"
#undef GPUSIM_COST
});

struct Cost {
  // Machine instructions, each taking an issue slot; 0 for what the hardware does on the side.
  int instructions = 1;
  Pipe pipe = Pipe::Vector;
  // Cycles for which the pipe is busy.
  int interval = 1;
  // Cycles from issue until the result can be used. For an access: on a hit. For a branch: until the target issues.
  int latency = 1;
  // Cycles for which the wave issues nothing else, where that is longer than issuing takes.
  int hold = 0;
  // Vector registers that a sequence takes while it runs, beside its results.
  int temporaries = 0;
  // Of a matrix unit: how many times as long it takes for inputs of 32 bits or more, or for several products at once.
  int slow_forms = 1;
};

using CostTable = std::array<Cost, kCostNames.size()>;

// Works on both forms; in the virtual one nothing is scalar yet.
CostClass cost_class(const Instruction& instruction);

// The cost of its class, scaled for pairs of registers and for the size of a matrix product.
Cost cost_of(const CostTable& table, const Instruction& instruction);

// Floating-point operations for each active lane.
int flops_per_lane(const Instruction& instruction);

}  // namespace gpusim::isa
