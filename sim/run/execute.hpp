// Executes a launch for its values, in place and on all cores. The values are those that one thread would give.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "sim/device/undo_log.hpp"
#include "sim/run/block_threads.hpp"

namespace gpusim::sim {

struct ExecutedWork {
  std::uint64_t instructions = 0;  // of waves
  std::uint64_t longest_wave = 0;
  // As Footprint counts them.
  std::uint64_t requests = 0;
  std::uint64_t bank_passes = 0;
  std::uint64_t lines = 0;  // different ones
};

class ExecutedLaunch {
 public:
  // `progress` is told the share that is done, by one thread at a time, and may throw. Throws KernelFault, after which
  // the context holds what was written until then.
  ExecutedLaunch(const isa::Program& program, Context& context, const Launch& launch, ExecutionOptions options,
                 HostThreads threads, std::function<void(double)> progress);

  const ExecutedWork& work() const { return work_; }
  const std::vector<TouchedPage>& pages() const { return pages_; }  // by rising number
  // By block; empty for a grid that is too large to keep them.
  const std::vector<float>& block_instructions() const { return block_instructions_; }
  bool touches(const Buffer& buffer) const;
  // Whether threads were tried in vain, since blocks print, use the heap, or use what others write.
  bool needed_one_thread() const { return needed_one_thread_; }

  // A snapshot of the memory that the launch found. The context must not have changed since it ended.
  Context memory_before() const;

 private:
  Context& context_;
  UndoLog undo_log_;
  std::optional<Heap> heap_before_;
  ExecutedWork work_;
  std::vector<TouchedPage> pages_;
  std::vector<float> block_instructions_;
  bool needed_one_thread_ = false;
};

}  // namespace gpusim::sim
