// Times imported instructions as the machine does: by what the compiler wrote into them, and not by their registers.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "isa/ir/imported.hpp"
#include "sim/timing/fractional_stall.hpp"
#include "sim/timing/timed_code.hpp"

namespace gpusim::sim {

class ControlDecoder {
 public:
  ControlDecoder(const Code& code, const Arch& arch);

  // Completes an op that has its kind and its pipe, and gives the counters that it waits for. Instructions come in the
  // order of the code.
  std::vector<ScoreboardIndex> apply(TimedOp& op, const isa::Instruction& instruction, OperandTraffic& use);

 private:
  std::vector<ScoreboardIndex> set_waits(TimedOp& op, const isa::ControlFields& control) const;
  Cycles port_stall(const isa::Imported& imported);
  void count_bank_reads(TimedOp& op, const isa::Imported& imported, OperandTraffic& use);

  const Arch& arch_;
  // A counter that is waited on only in part needs its accesses in order, so it has one of the wave's queues.
  std::array<Queue, isa::kDependenceCounters> queues_{};
  // The reuse cache: by bank, then by port.
  using Kept = std::array<std::optional<std::uint32_t>, isa::kOperandPorts>;
  std::vector<Kept> kept_;
  FractionalStall port_stall_;
};

// The least cycles that the stall counts leave between an instruction and the first to read a result of it, up to
// `most`.
Cycles scheduled_latency(const Code& code, std::uint32_t pc, Cycles most);

// Finds the ops that may miss a SIMD's UniformConstants.
void mark_uniform_constants(TimedCode& timed, const Code& code, const ConstantCacheConfig& cache);

}  // namespace gpusim::sim
