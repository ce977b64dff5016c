// Runs kernels with timing, for tests of the machine.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/run/simulate.hpp"

namespace gpusim::sim::testing {

struct TimedOptions {
  std::string arch = "toy";
  std::vector<std::string> settings;
  std::optional<std::uint32_t> max_regs;
  SimulateOptions simulate{.mode = RunMode::Full};
};

Result run_timed(const Input& input, const TimedOptions& options = {});

// A .isa program that carries its launch.
Input from_isa(const std::string& text);

// A launch of tests/data/corpus/timed, on another grid if one is given.
Input timed_case(const std::string& name, std::optional<isa::Dim3> grid = std::nullopt);

// The rows of a file of plain cells under tests/data, by the names in its first line.
std::vector<std::map<std::string, std::string>> read_table(const std::string& name);

}  // namespace gpusim::sim::testing
