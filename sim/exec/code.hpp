// An allocated program as one flat list of decoded instructions.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "isa/ir/program.hpp"
#include "sim/exec/host_simd.hpp"
#include "sim/exec/warpgroups.hpp"
#include "sim/exec/wave.hpp"

namespace gpusim::sim {

// Where an instruction stands in the program.
struct CodeOrigin {
  const isa::Instruction* instruction = nullptr;
  std::uint32_t function = 0;
  isa::BlockId block = isa::kEntryBlock;
};

// What an instruction must not find in flight; see flight_checks.hpp.
struct FlightCheck {
  Handler run = nullptr;  // the one that the check wraps
  RegisterUse touches;
  RegisterUse holds;  // of a wgmma, until it is waited for
  bool may_access_shared = false;
};

// Functions and their blocks lie in the program's order, so the kernel starts at pc 0. Jumps that only fall through are
// left out.
struct Code {
  std::vector<Op> ops;
  std::vector<CodeOrigin> origins;     // beside `ops`
  std::vector<std::uint32_t> entries;  // each function's first pc
  std::vector<RowRef> refs;            // what Op::outputs and Op::inputs point into
  std::vector<Op> steps;               // what Op::steps point into
  std::vector<Row> constants;
  std::vector<FlightCheck> flight_checks;                  // by pc, if anything can be in flight
  std::unordered_map<std::uint64_t, std::uint32_t> pc_at;  // by the address of an imported instruction
  std::map<std::uint64_t, std::uint32_t> callable;  // the index of the function at each address that may be called
  std::uint32_t rows_per_warp = 0;                  // in Area::PerLane
  std::uint32_t rows_per_wave = 0;                  // in Area::PerWave
  RowRef discarded;                                 // takes results that are left out

  std::uint32_t size() const { return static_cast<std::uint32_t>(ops.size()); }
  const isa::Instruction& instruction(std::uint32_t pc) const { return *origins[pc].instruction; }
};

// By pc.
std::vector<CodeOrigin> code_origins(const isa::Program& program);

// What a launch cannot write, and so what constant operands are read from once, when they are decoded.
struct ReadOnlyMemory {
  std::span<const std::uint8_t> parameters;
  std::span<const std::uint8_t> constants;
};

// Throws InputError for an operation that has no meaning.
Code decode(const isa::Program& program, const ReadOnlyMemory& memory, HostSimd simd);

}  // namespace gpusim::sim
