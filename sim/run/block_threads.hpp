// Executes every block of a launch without timing, on the host's threads. The values are those that one thread gives
// when it takes the blocks in order. docs/design/speed.md says how.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "sim/exec/execution.hpp"
#include "sim/run/footprint.hpp"

namespace gpusim::sim {

struct HostThreads {
  unsigned count = 1;
  // Other threads of the program may be using the memory that it shares, so no write to that can be taken back.
  bool program_runs_on = false;
};

struct UntimedOptions {
  HostThreads threads;
  // Told the share that is done, by one thread at a time. It may throw.
  std::function<void(double)> progress;
  bool keeps_footprint = false;
  std::span<float> block_instructions;  // unless it is empty, it gets each block's count
  // The first, if given, is called before threads are tried. The second puts memory back as it was then.
  std::function<void()> save;
  std::function<void()> restore;
  // Called before a run on one thread, which never starts again.
  std::function<void()> before_last_run;
};

struct UntimedRun {
  std::vector<std::uint64_t> executions;  // by pc
  std::uint64_t longest_wave = 0;
  // As Footprint counts them, if it is kept. Pages come in no order, and may repeat.
  std::uint64_t requests = 0;
  std::uint64_t bank_passes = 0;
  std::vector<TouchedPage> pages;
  // Whether threads were tried in vain, since blocks print, use the heap, or use what others write.
  bool needed_one_thread = false;
};

// Throws KernelFault.
UntimedRun run_untimed(Execution& execution, const UntimedOptions& options);

}  // namespace gpusim::sim
