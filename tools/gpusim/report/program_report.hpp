// The report of a whole program.
#pragma once

#include <string>
#include <vector>

#include "sim/driver/kernel_sweep.hpp"
#include "tools/gpusim/report/format.hpp"

namespace gpusim::report {

struct ProgramOutcome {
  std::vector<std::string> command;
  const sim::ProgramRun& run;
  int exit_status = 0;
  std::vector<sim::KernelSweep> sweeps;
};

std::string program_report(Format format, const ProgramOutcome& outcome);

// The parts that the page shares with the text.
std::string program_title(const ProgramOutcome& outcome);
std::vector<std::string> program_compilers(const ProgramOutcome& outcome);
// The headings, and then a row for each kernel, the longest first.
std::vector<std::vector<std::string>> kernel_table(const ProgramOutcome& outcome);
inline constexpr std::string_view kKernelTableAlignment = "lrrrrrrll";
std::string program_provenance(const ProgramOutcome& outcome);
// What a sweep stands for and gains the program, or why there is none.
std::string sweep_summary(const ProgramOutcome& outcome, const sim::KernelSweep& swept);

}  // namespace gpusim::report
