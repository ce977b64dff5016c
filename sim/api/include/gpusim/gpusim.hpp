// gpusim as a library: the whole public interface. docs/guide/library.md describes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim {

// The message is the one that the program would print.
class Error : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    Input,  // a file or an option is wrong, or the kernel cannot launch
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
  // takes the compiler, the strategy, a timed mode, the threads and one split.
  Sweep sweep(const Gpu& gpu, const RunOptions& options = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace gpusim
