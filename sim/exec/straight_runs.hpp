// Runs of instructions that only compute registers. They are executed and counted as one, with no checks between them.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "sim/exec/code.hpp"

namespace gpusim::sim {

// By pc: the length of the run that starts there. It also ends before any pc for which `ends_run` holds.
std::vector<std::uint8_t> straight_runs(const Code& code, const std::function<bool(std::uint32_t)>& ends_run = {});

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
