// gpusim as a library: the whole public interface. docs/guide/library.md describes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim {

// The message is the one that the program would print.
class Error : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    Input,  // a file, an option or a supplied policy is wrong, or the kernel cannot launch
    Fault,  // the simulated kernel went wrong: a bad address, a deadlock or a limit reached
  };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

// Never changes, so copies are cheap and threads may share one.
class Gpu {
 public:
  // A built-in name or an architecture file. Each override is KEY=VALUE, as --set takes it.
  explicit Gpu(std::string_view name, const std::vector<std::string>& overrides = {});
  std::string name() const;

 private:
  friend class Kernel;
  struct State;
  std::shared_ptr<const State> state_;
};

// What --kernel, --grid, --block, --shared-bytes, --arg, -D, -I, --flag and --cluster would give.
struct KernelOptions {
  std::optional<std::string> name;
  std::vector<std::uint32_t> grid;  // one to three sizes; none leaves it to the files
  std::vector<std::uint32_t> block;
  std::optional<std::uint32_t> shared_bytes;
  std::vector<std::string> arguments;
  std::map<std::string, std::string> defines;
  std::vector<std::filesystem::path> include_folders;
  std::vector<std::string> flags;
  std::vector<std::uint32_t> cluster;
};

// Cycles that one wave spent in one state. Times leave out the launch overhead.
struct WaveEvent {
  std::uint32_t sm = 0;
  std::uint32_t simd = 0;
  std::uint64_t block = 0;        // in the grid, with x fastest
  std::uint32_t wave = 0;         // in its block
  std::uint32_t instruction = 0;  // the one that issues or waits to, as an index into Result::code
  std::string_view state;         // a key of Result::stalls; the text lasts as long as the process
  std::uint64_t from = 0;
  std::uint64_t until = 0;
};

struct BlockEvent {
  std::uint32_t sm = 0;
  std::uint64_t block = 0;
  std::uint64_t from = 0;
  std::uint64_t until = 0;
};

// Hears the blocks that are timed, on one thread. Listening never changes a cycle count.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void on_wave(const WaveEvent&) {}
  virtual void on_block(const BlockEvent&) {}
};

// A Wait is for accesses or copies in flight. A Barrier may also be a cluster's, or any work on an mbarrier.
enum class InstructionKind : std::uint8_t { Arithmetic, Load, Store, Atomic, Wait, Branch, Barrier, Exit };

// A wave as its scheduler sees it. The texts last as long as the process.
struct ResidentWave {
  std::uint64_t id = 0;          // counts the waves of its SM in the order of their start
  std::uint32_t slot = 0;        // on its SM; later waves reuse it
  std::uint64_t block = 0;       // in the grid, with x fastest
  std::uint32_t block_slot = 0;  // on its SM
  std::uint32_t wave = 0;        // in its block

  std::uint64_t started = 0;     // a cycle
  std::uint64_t last_issue = 0;  // a cycle; `started` until it has issued
  std::uint64_t issued = 0;      // instructions so far

  // Of its next instruction.
  std::uint32_t instruction = 0;  // an index into Result::code
  InstructionKind kind = InstructionKind::Arithmetic;
  std::string_view pipe;  // as architecture files name it: "vector", "memory", "shared", ...
  bool is_spill = false;

  bool is_ready = false;       // it has its operands and its pipe
  std::string_view state;      // if not, why: a key of Result::stalls. If so, "not_selected"
  bool awaits_memory = false;  // a result that comes through L1, as opposed to room in its queue
  bool is_at_barrier = false;

  // Of its block, on all SIMDs.
  std::uint32_t block_waves = 0;  // that have not ended
  std::uint32_t block_waves_at_barrier = 0;
};

// Valid during one call.
struct SimdState {
  std::uint64_t cycle = 0;
  std::span<const ResidentWave> waves;  // the oldest first; at least one is ready
  // The index of the wave that issued last. If that has ended, of the next older one; if there is none, 0.
  std::size_t last = 0;
};

// One line of one instruction's access.
struct L1Access {
  std::uint64_t cycle = 0;
  std::uint64_t id = 0;  // both of the wave
  std::uint32_t slot = 0;
  std::uint64_t line = 0;  // a tag, not an address
  bool is_write = false;
  bool is_hit = false;  // of a read: all that it needs is there or on its way
};

struct L1Eviction {
  std::uint64_t cycle = 0;
  std::uint64_t id = 0;  // both of the wave that brought the line in
  std::uint32_t slot = 0;
  std::uint64_t line = 0;
};

// Decides which wave one SIMD issues. The schedulers of an SM are called on one thread at a time, and those of
// different SMs at once. What one throws ends the run, and reaches the caller as it is.
class WaveScheduler {
 public:
  virtual ~WaveScheduler() = default;

  // Gives the index of a ready wave, or nothing to leave the cycle unused and be asked again in the next. It may be
  // asked twice if another SIMD gets to a shared pipe first, so only `on_issue` tells what has happened.
  virtual std::optional<std::size_t> choose(const SimdState& simd) const = 0;

  // `simd` is what `choose` was shown.
  virtual void on_issue(const SimdState& /*simd*/, std::size_t /*chosen*/) {}
  // Before the first choice that shows the wave, and after its last instruction.
  virtual void on_start(const ResidentWave&) {}
  virtual void on_exit(const ResidentWave&) {}
  // Both are of this SIMD's waves, though any of the SM's may cause an eviction.
  virtual void on_l1_access(const L1Access&) {}
  virtual void on_l1_eviction(const L1Eviction&) {}
};

// The SIMD that a scheduler is made for.
struct SimdPlace {
  std::uint32_t sm = 0;
  std::uint32_t simd = 0;
  // Of the SM, in this launch.
  std::uint32_t simds = 0;
  std::uint32_t wave_slots = 0;
  std::uint32_t block_slots = 0;
  std::uint32_t l1_lines = 0;
  // What the factory has made for SIMD 0 of this SM, through which its schedulers can share state. Null for SIMD 0.
  WaveScheduler* first = nullptr;
};

// Called on one thread at a time, for each SIMD that is timed, whenever the timing of a launch starts.
using SchedulerFactory = std::function<std::unique_ptr<WaveScheduler>(const SimdPlace&)>;

// A value that could give up its register. Distances are in instructions, before spill code is added.
struct SpillCandidate {
  std::string_view name;        // in the source; it may be empty, and need not be unique
  std::uint32_t line = 0;       // of its definition; 0 if unknown
  std::uint32_t registers = 1;  // that it frees; the other figures are for each

  std::uint64_t next_use = 0;    // on the shortest path; for a whole range, in the order of the code
  std::uint32_t loop_exits = 0;  // on that path; 0 for a whole range
  std::uint64_t range_left = 0;  // to the end of its live range, in the order of the code

  // Over its whole live range.
  std::uint32_t reads = 0;
  std::uint32_t writes = 0;
  double weighted_reads = 0;  // by estimated frequency: eight iterations for a loop, and even odds at a branch
  double weighted_writes = 0;
  std::uint32_t loop_depth = 0;  // of the deepest of them
  double degree = 0;             // the live registers, summed over the instructions at which it is live

  bool can_rematerialize = false;   // so it is neither stored nor loaded
  bool is_stored = false;           // its slot is known to be up to date, so it needs no store here
  std::uint32_t reload_cycles = 0;  // the latency of rematerializing it, or of a reload that hits
};

// Valid during one call.
struct SpillChoice {
  std::string_view function;
  std::string_view file;    // "vgprs", "agprs", "sgprs", "predicates" or "convergence"
  std::uint32_t limit = 0;  // the registers of that file that values may use
  // Whether the chosen value is in a register only around its reads and writes, or is evicted until its next use.
  bool is_for_whole_range = false;
  std::uint32_t loop_depth = 0;                // of the place that lacks a register
  std::span<const SpillCandidate> candidates;  // never empty
  std::size_t built_in = 0;                    // the index that the allocator would choose itself
};

// Decides what the built-in allocator spills, one value at a time until the rest fit. Any choice gives correct code.
// Several threads may call it at once, and not every choice ends up in the code. What it throws reaches the caller.
class SpillPolicy {
 public:
  virtual ~SpillPolicy() = default;
  // Gives the index of a candidate.
  virtual std::size_t choose(const SpillChoice& choice) const = 0;
};

enum class Strategy : std::uint8_t { Vendor, Best, LinearScan };
enum class Compiler : std::uint8_t { Auto, Real, BuiltIn };
enum class Mode : std::uint8_t { Auto, Full, Sampled, Functional };

// What --max-regs, --strategy, --mode, --dump, --jobs, --compiler and --role-regs would give.
struct RunOptions {
  std::optional<std::uint32_t> max_regs;
  Strategy strategy = Strategy::Vendor;
  Mode mode = Mode::Auto;
  std::map<std::string, std::filesystem::path> dumps;  // a .npy file for each buffer named
  unsigned threads = 1;
  Observer* observer = nullptr;
  std::optional<Compiler> compiler;  // a strategy other than Vendor asks for the built-in one too
  std::vector<std::uint32_t> role_regs;
  SchedulerFactory scheduler;                 // in place of the GPU's issue.scheduler
  const SpillPolicy* spill_policy = nullptr;  // asks for the built-in compiler
};

struct Instruction {
  std::string text;    // as allocated, or as nvdisasm prints it
  std::string source;  // "file:line"
};

// Each is of one register, for a whole wave.
struct RegisterAccesses {
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
  std::uint64_t reuse_hits = 0;  // operands that the reuse cache served, which are not among the reads
};

// Over the whole launch.
struct RegisterFile {
  RegisterAccesses vgprs;
  RegisterAccesses agprs;
  RegisterAccesses sgprs;
  RegisterAccesses predicates;
  RegisterAccesses convergence;
  std::vector<RegisterAccesses> banks;  // the parts of `vgprs`
};

// A field means what the JSON field of its name does.
struct Result {
  std::uint32_t max_regs = 0;
  std::uint32_t vgprs = 0;
  std::uint32_t agprs = 0;
  std::uint32_t sgprs = 0;
  std::uint32_t scratch_bytes = 0;
  std::uint32_t spill_store_bytes = 0;
  std::uint32_t spill_load_bytes = 0;
  std::uint32_t blocks_per_sm = 0;
  std::uint32_t waves_per_sm = 0;
  std::vector<std::string> limiters;
  Mode mode = Mode::Full;  // never Auto
  std::uint64_t wave_instructions = 0;
  // A functional run has none of these three.
  std::uint64_t cycles = 0;
  double time_us = 0;
  std::map<std::string, double, std::less<>> stalls;
  std::vector<std::string> notes;
  std::vector<Instruction> code;
  std::string printed;  // by the kernel

  // Every number of the JSON, by its dotted name: "timing.memory.l1_hit_rate".
  std::map<std::string, double, std::less<>> numbers;

  std::string compiler;  // "ptxas", "clang" or "built-in"
  std::string compiler_version;
  std::vector<std::string> compiler_flags;

  std::vector<std::uint32_t> role_regs;  // as given, or as a sweep chose them; empty for the source's own

  RegisterFile register_file;  // a functional run has no counts
};

// What `gpusim sweep` finds.
struct Sweep {
  std::vector<Result> results;  // of the build with no budget, and of each budget that can launch
  // Indices into `results`. The recommended one is the build with no budget, unless another is clearly faster.
  std::size_t fastest = 0;
  std::size_t recommended = 0;
  bool needs_change = false;  // false if the build with no budget is the recommended one
  // The cap to give the vendor's compiler. Where no change is needed, it only keeps the occupancy.
  std::optional<std::uint32_t> cap;
};

// A program and its launch. Never changes, so copies are cheap and threads may share one.
class Kernel {
 public:
  // Reads and links .isa, .ptx, .cu, .hip and launch files, or machine code. Source and binaries are read again for
  // each kind of GPU that they first run on.
  explicit Kernel(const std::vector<std::filesystem::path>& files, const KernelOptions& options = {});
  std::string name() const;

  // The top of every occupancy step that is worth a run, the largest first.
  std::vector<std::uint32_t> budgets(const Gpu& gpu) const;
  // Allocates registers and simulates, from fresh buffers and cold caches.
  Result run(const Gpu& gpu, const RunOptions& options = {}) const;
  // Runs it with no budget and at each of budgets(), and with each split of those between its roles. Of the options it
  // takes the compiler, the strategy, a timed mode, the threads, one split and the policies.
  Sweep sweep(const Gpu& gpu, const RunOptions& options = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace gpusim
