// Carries out one launch of a program: executes it, and times it or estimates its time.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "sim/driver/kernel.hpp"
#include "sim/driver/program_memory.hpp"
#include "sim/driver/program_run.hpp"

namespace gpusim::sim {

struct LaunchCall {
  Kernel& kernel;
  protocol::Shape shape;
  std::string_view arguments;
  bool has_other_threads = false;
  std::string& printed;
  // Throws if nobody waits for the launch any more.
  std::function<void()> check_wanted;
};

// Throws Refusal.
protocol::Duration launch_kernel(ProgramRun& run, ProgramMemory& memory, const LaunchCall& call);

}  // namespace gpusim::sim
