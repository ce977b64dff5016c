// Executes blocks without timing, on one host thread, and records their work and their traffic.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/exec/execution.hpp"
#include "sim/exec/straight_runs.hpp"
#include "sim/run/sharing_log.hpp"
#include "sim/run/work_meter.hpp"
#include "sim/timing/memory/access_trace.hpp"
#include "sim/timing/memory/coalescer.hpp"
#include "sim/timing/memory/shared_banks.hpp"
#include "sim/timing/timed_code.hpp"

namespace gpusim::sim {

// Of consecutive blocks.
struct BlockRecords {
  std::vector<BlockWork> work;
  TracedBlocks trace;
  TouchLog touches;
  DeferredAccesses deferred;  // if the execution is shared
};

// A wave has executed more instructions than the run may have cycles.
class EndlessWave : public std::exception {};

class BlockRecorder {
 public:
  // `poll` is called every few milliseconds, and may throw.
  BlockRecorder(const Arch& arch, Execution& execution, const TimedCode& code, const std::function<void()>& poll);

  // Changes device memory. Throws KernelFault, EndlessWave and NeedsOneThread.
  void record(std::uint64_t block, const TouchedSlots& watched, BlockRecords& records);

 private:
  struct RecentLine {
    LineId line = 0;
    Sectors sectors = 0;
  };

  void run_wave(Wave& wave, const TouchedSlots& watched, BlockRecords& records);
  AccessWork record_access(Wave& wave, std::uint32_t pc, const TouchedSlots& watched, BlockRecords& records);
  AccessWork record_copies(WaveTraceWriter& wave, const TimedOp& op, const TouchedSlots& watched,
                           BlockRecords& records);
  std::uint32_t passes_within_sm(std::uint32_t pc, const MemoryAccess& access);
  // Leaves in `lines_` those that go to L2, and gives the number of their sectors.
  std::uint32_t trace(WaveTraceWriter& wave, const TimedOp& op);

  Execution& execution_;
  const TimedCode& code_;
  const std::function<void()>& poll_;
  ThreadBlock block_;
  SharedTiming banks_;
  std::vector<std::unique_ptr<BankMemo>> bank_memos_;  // by pc
  StraightRuns straight_;
  Coalescer coalescer_;
  WorkMeter meter_;
  // Both by wave.
  std::vector<WaveTraceWriter> traces_;
  std::vector<bool> is_at_barrier_;
  std::vector<int> overdrawn_;  // by wave: instructions of its next turn that it has executed already
  std::vector<LineAccess> lines_;
  // Stands for L1: direct-mapped, and empty when a block starts.
  std::vector<RecentLine> recent_;
  std::vector<std::uint32_t> recent_used_;
  std::uint64_t since_poll_ = 0;
};

}  // namespace gpusim::sim
