// A program decoded for timing: all that issuing an instruction needs, in one flat record.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/exec/code.hpp"
#include "sim/exec/host_cache.hpp"
#include "sim/timing/memory/traffic.hpp"
#include "sim/timing/operand_traffic.hpp"
#include "sim/timing/wave_states.hpp"

namespace gpusim::sim {

// An index into a wave's scoreboard, which covers every register file.
using ScoreboardIndex = std::uint16_t;
// Padding for operand lists: the first entry is never written, and the second never read.
inline constexpr ScoreboardIndex kAlwaysReady = 0;
inline constexpr ScoreboardIndex kDiscarded = 1;
// Code with control fields has no entries for registers, only one for each dependence counter.
constexpr ScoreboardIndex entry_of_counter(int counter) {
  return static_cast<ScoreboardIndex>(kDiscarded + 1 + counter);
}
inline constexpr std::uint8_t kNoCounter = 0xFF;

// The reads that an imported instruction makes of the even and of the odd registers' bank.
struct BankReads {
  std::uint8_t even = 0;
  std::uint8_t odd = 0;
  // Those that the reuse cache serves instead: 1 for each even register, and kOddReused for each odd one.
  std::uint8_t reused = 0;
  static constexpr int kOddReused = 16;
};

enum class OpKind : std::uint8_t {
  Plain,       // arithmetic that keeps to its SIMD
  SharedPipe,  // uses a pipe that the SIMDs share, but no address, as a shuffle does
  Wait,        // for one of the wave's queues to drain
  Commit,      // closes a group of asynchronous copies
  Product,     // a wgmma that leaves its group open
  // Those from here on leave an Outcome in their burst.
  Control,  // may change the pc
  Access,
  UniformLoad,  // of a constant whose address is in a uniform register
  // If they synchronise, those from here on are a burst of their own, so their timing can look at what they did.
  Barrier,
  Exit,
  ProductCommit,  // with or without a wgmma
  BulkCopy,
  MbarrierUpdate,
  MbarrierWait,  // or a test
  ClusterBarrier,
};
constexpr bool has_outcome(OpKind kind) { return kind >= OpKind::Control; }
constexpr bool may_run_alone(OpKind kind) { return kind >= OpKind::Barrier; }
constexpr bool is_for_async_units(OpKind kind) { return kind == OpKind::Product || kind > OpKind::Exit; }

// A wave's queues of accesses that complete in order: the two wait counters, and the groups of asynchronous
// copies, of bulk stores and of wgmmas.
enum class Queue : std::uint8_t { Memory, Shared, Copies, BulkStores, Products, None };
inline constexpr int kQueueCount = static_cast<int>(Queue::None);
// One more than the largest `isa.memory_counter_limit` or `isa.shared_counter_limit`.
inline constexpr int kQueueCapacity = 64;
// A queue's ring also holds the entry that is being added, and the open one after it.
inline constexpr std::uint8_t kMostKept = kQueueCapacity - 2;

struct alignas(kHostLineBytes) TimedOp {
  // Registers that must be ready first, and those that it writes. What does not fit is in TimedCode::more_indices.
  std::array<ScoreboardIndex, 4> needs{kAlwaysReady, kAlwaysReady, kAlwaysReady, kAlwaysReady};
  std::array<ScoreboardIndex, 2> results{kDiscarded, kDiscarded};
  std::uint32_t more = 0;  // where its part of them starts
  std::uint8_t more_needs = 0;
  std::uint8_t more_results = 0;
  std::uint16_t chunk = 0;  // of the code, for the instruction cache

  OpKind kind = OpKind::Plain;
  isa::Pipe pipe = isa::Pipe::None;
  // Why others wait for its results, and why it waits for its pipe.
  Activity result_reason = Activity::Dependency;
  Activity pipe_reason = Activity::PipeBusy;
  // Cycles for which it takes the SIMD's issue port, and for which its wave counts as issuing.
  PackedCycles<std::uint32_t> simd_cycles;
  PackedCycles<std::uint32_t> wave_cycles;
  // Cycles from issue until its wave may go on; for a branch, when it is not taken.
  PackedCycles<std::uint32_t> hold;
  PackedCycles<std::uint32_t> interval;
  PackedCycles<std::uint32_t> latency;
  // Added to the time at which its sources are ready.
  PackedCycles<std::uint16_t> source_delay;
  Activity hold_reason = Activity::Dependency;

  // It issues once `queue` holds at most `queue_keeps` entries; if `enqueues`, it then adds one.
  Queue queue = Queue::None;
  std::uint8_t queue_keeps = 0;

  Direction direction = Direction::Read;
  // A wait for both counters has Queue::Memory above, and here what Queue::Shared keeps.
  std::uint8_t shared_keeps = kNoCounter;
  bool enqueues : 1 = false;
  bool is_spill : 1 = false;
  bool is_scalar : 1 = false;
  bool bypasses_l1 : 1 = false;
  bool accesses_twice : 1 = false;
  bool sees_other_blocks : 1 = false;  // its result may be what another block is writing
  // What it does depends on when other waves run, so it is never executed ahead of its issue.
  bool synchronises = false;
  // It touches state that the SIMDs share, so it issues in order of time across the SM.
  bool is_ordered = false;
  // None of the rarer cases above applies, so it takes the issue stage's fast path.
  bool is_simple = false;
  // A wave may come to it from another chunk of code.
  bool enters_chunk : 1 = false;
  // It has a constant operand, in a kernel whose constants outgrow a SIMD's cache.
  bool may_miss_constant : 1 = false;
  // It waits for more than the registers in `needs`.
  bool has_other_needs : 1 = false;
  bool reads_banks : 1 = false;
  // It and the next are simple and take one cycle each to issue, and it holds its wave and the next's pipe no longer.
  bool leads_on : 1 = false;
  // It waits for anything but its pipe and the instruction before.
  bool has_needs : 1 = false;
  // It is an access whose results come later by the register file's read latency.
  bool waits_for_registers : 1 = false;

  // Of imported code: see isa::ControlFields.
  std::uint8_t write_counter = kNoCounter;
  std::uint8_t read_counter = kNoCounter;
  // After another wave's instruction, and after its own wave's, whose operands may be in the reuse cache.
  BankReads cold_reads;
  BankReads warm_reads;
};

static_assert(sizeof(TimedOp) == kHostLineBytes);

struct TimedCode {
  std::vector<TimedOp> ops;  // by pc
  std::vector<ScoreboardIndex> more_indices;
  std::vector<OperandTraffic> registers;  // by pc
  std::vector<LineId> constant_lines;     // by pc, where an op may miss one
  std::uint32_t scoreboard_size = 0;
  std::uint32_t chunks = 0;
  bool uses_queues = false;
  bool uses_barriers = false;  // of any kind by which one SIMD can wake a wave of another
  bool uses_copy_engine = false;
  // Whether EvenOddBanks times it as RegisterBanks would.
  bool fits_even_odd_banks = true;
  // Whether a block may be executed between windows, and not only as its waves issue.
  bool runs_blocks_ahead = false;
  // It may, and every barrier waits for the whole block, so execution need not wait there for the timing.
  bool passes_barriers_ahead = false;

  // Keeps what does not fit in the op itself in `more_indices`.
  void set_entries(TimedOp& op, std::span<const ScoreboardIndex> needs, std::span<const ScoreboardIndex> results);

  std::uint32_t pc_of(const TimedOp& op) const { return static_cast<std::uint32_t>(&op - ops.data()); }
  std::span<const ScoreboardIndex> more_needs(const TimedOp& op) const {
    return {more_indices.data() + op.more, op.more_needs};
  }
  std::span<const ScoreboardIndex> more_results(const TimedOp& op) const {
    return {more_indices.data() + op.more + op.more_needs, op.more_results};
  }
};

TimedCode decode_for_timing(const Code& code, const Arch& arch);

// Whether the outcome of an instruction can depend on the progress of other blocks.
bool communicates_across_blocks(const isa::Instruction& instruction);
// Whether the code has bulk copies that are atomics. Those are not deferred, so it needs one host thread.
bool copies_atomically(const Code& code);
// Whether an instruction is a volatile load, or an atomic whose result is kept.
bool polls(const isa::Instruction& instruction);

}  // namespace gpusim::sim
