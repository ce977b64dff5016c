// Where waves stalled, instruction by instruction, in the terms of Nsight Compute's source view.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "isa/ir/program.hpp"
#include "sim/analyse/record.hpp"
#include "sim/exec/code.hpp"
#include "sim/timing/counters.hpp"
#include "sim/timing/observer.hpp"

namespace gpusim::sim {

enum class Stall : std::uint8_t {
  Selected,
  NotSelected,
  Wait,  // a fixed latency
  Math,
  Dispatch,
  Branch,
  NoInstruction,
  Barrier,
  LongScoreboard,  // a result that comes through L1
  LocalGlobalQueue,
  ShortScoreboard,  // any other result of variable latency
  MioQueue,
  TextureQueue,
  Drain,
  Wgmma,
};
inline constexpr auto kStallNames =
    std::to_array<std::string_view>({"selected", "not_selected", "wait", "math", "dispatch", "branch_resolving",
                                     "no_inst", "barrier", "long_sb", "lg", "short_sb", "mio", "tex", "drain", "gmma"});

class InstructionStalls final : public Observer {
 public:
  // The program must outlive it.
  explicit InstructionStalls(const isa::Program& program);

  void on_wave(const WaveSpan& span) override;

  // One for each instruction that ran, in wave cycles of the whole launch, whose counters these are.
  std::vector<Record> rows(const Counters& counters) const;

 private:
  const isa::Program& program_;
  std::vector<CodeOrigin> origins_;
  std::vector<std::array<Cycles, kStallNames.size()>> cycles_;  // by pc
  std::vector<std::vector<Instant>> fixed_until_;               // by SM and slot: the end of the wave's stall count
};

}  // namespace gpusim::sim
