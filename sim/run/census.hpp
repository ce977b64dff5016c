// Executes a launch once without timing, to learn each block's work and traffic, and to meet its faults.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sim/run/block_recorder.hpp"

namespace gpusim::sim {

inline constexpr std::uint64_t kMostTracedLines = std::uint64_t{1} << 27;

struct Census {
  std::vector<BlockWork> work;  // of the first blocks of the grid, or of all
  AccessTrace trace;
  bool stores = false;  // to global memory
  // If not empty, why no sample can stand for the launch; the census then stopped early.
  std::string obstacle;
  // What the launch leaves, if the subject asks for it and every block was executed.
  std::shared_ptr<const Context> memory;
};

// A kernel on memory that no block has touched.
struct CensusSubject {
  const Arch& arch;
  const isa::Program& program;
  const Context& context;
  const Launch& launch;
  ExecutionOptions options;
  bool keeps_memory = false;
};

// Of the first `blocks`, on a snapshot; the result does not depend on `threads`. `progress` is told the blocks that are
// done, on any of the threads but never on two at once. Throws KernelFault, for the first block that has one.
Census take_census(const CensusSubject& subject, std::uint64_t blocks, unsigned threads, const BlockProgress& progress);

}  // namespace gpusim::sim
