// Runs of instructions that only compute registers. They are executed and counted as one, with no checks between them,
// and those that run often are compiled for the host.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "sim/exec/code.hpp"
#include "sim/exec/jit/host_code.hpp"

namespace gpusim::sim {

// One thread at a time may use it. The code must outlive it.
class StraightRuns {
 public:
  // A run also ends before any pc for which `ends_run` holds.
  StraightRuns(const Code& code, HostSimd simd, const std::function<bool(std::uint32_t)>& ends_run = {});

  // Of the run that starts there.
  std::uint32_t length(std::uint32_t pc) const { return runs_[pc].length; }

  // Executes the whole run that starts at the wave's pc. Throws KernelFault.
  void execute(Wave& wave) {
    Run& run = runs_[wave.pc];
    if (run.length > 0) run.first_segment != kCold ? execute_segments(wave, run) : execute_cold(wave, run);
  }

  // As if each run had been executed often.
  void compile_at_first_use();

 private:
  static constexpr std::uint32_t kCold = UINT32_MAX;

  struct Run {
    std::uint16_t length = 0;
    std::uint16_t executions = 0;  // while it is cold
    std::uint32_t first_segment = kCold;
  };
  // Consecutive instructions of a run, all of which can be compiled, or none.
  struct Segment {
    std::array<HostFunction, 2> functions{};  // for some lanes and for whole warps; each is compiled at its first use
    std::uint32_t length = 0;
    bool compiles = false;
  };

  void execute_cold(Wave& wave, Run& run);
  void execute_segments(Wave& wave, const Run& run);
  void divide_into_segments(const Wave& wave, Run& run);
  void compile(const Wave& wave, Segment& segment, bool is_whole);

  const Code& code_;
  bool compiles_;
  std::vector<Run> runs_;  // by pc
  std::vector<Segment> segments_;
  HostCode host_code_;
};

// A count for each instruction, to which a whole run adds at the cost of one.
class RunCounts {
 public:
  explicit RunCounts(std::uint32_t instructions) : changes_(instructions + 1) {}

  void add(std::uint32_t first, std::uint32_t end, std::int64_t amount) {
    changes_[first] += amount;
    changes_[end] -= amount;
  }
  std::vector<std::uint64_t> by_pc() const;

 private:
  std::vector<std::int64_t> changes_;  // from the instruction before
};

}  // namespace gpusim::sim
