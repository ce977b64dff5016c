// One run of an allocated program: its code and its memory. It has no notion of time.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "isa/support/rounding.hpp"
#include "sim/device/context.hpp"
#include "sim/device/undo_log.hpp"
#include "sim/exec/code.hpp"
#include "sim/exec/hostcalls.hpp"
#include "sim/exec/thread_block.hpp"
#include "sim/exec/watchdog.hpp"

namespace gpusim::sim {

inline constexpr std::uint64_t kDefaultMaxInstructions = 1'000'000'000;
inline constexpr std::uint64_t kDefaultMaxCycles = 100'000'000'000;

// Told how many blocks' worth of work is done, many times a second. It may throw to stop the run.
using BlockProgress = std::function<void(std::uint64_t)>;

struct ExecutionOptions {
  std::uint32_t sm_count = 1;
  // Wave instructions that may run without any block finishing.
  std::uint64_t max_instructions = kDefaultMaxInstructions;
  std::function<void(std::string_view)> print;  // takes what the kernel prints
  HostSimd simd = best_host_simd();
  std::uint64_t max_cycles = kDefaultMaxCycles;  // of a timed run
  bool threads_apart = false;                    // lanes that disagree on a branch part, and do not fault
  // If given, a read just outside a buffer gives zeros, as a GPU lets it pass; this is told the first such fault.
  std::function<void(const KernelFault&)> on_stray_read;
  UndoLog* undo_log = nullptr;
  // Whether several host threads run the launch. What cannot be taken back then throws NeedsOneThread: printing, a use
  // of the heap or of the host, a stray read, and with `host_sees_writes` a write to the host's memory.
  bool is_shared = false;
  bool host_sees_writes = false;
};

// The program, the context and the launch must outlive it, and nothing else may use the context meanwhile. Unless it is
// shared, one thread at a time may use it and its blocks.
class Execution {
 public:
  Execution(const isa::Program& program, Context& context, const Launch& launch, ExecutionOptions options = {});
  // The same launch on the same memory, with other options.
  Execution(const Execution& other, ExecutionOptions options)
      : Execution(other.program_, other.context_, other.launch_, std::move(options)) {}

  const isa::Program& program() const { return program_; }
  const Launch& launch() const { return launch_; }
  const ExecutionOptions& options() const { return options_; }
  const Code& code() const { return code_; }
  const Context& context() const { return context_; }
  DeviceMemory& memory() { return memory_; }
  Pages& pages_to_write(Buffer& buffer) const {
    if (options_.host_sees_writes && buffer.is_shared_with_host()) require_one_thread();
    Pages& pages = buffer.pages_to_write();
    if (options_.undo_log != nullptr) options_.undo_log->watch(buffer, pages);
    return pages;
  }
  std::span<const std::uint8_t> parameters() const { return parameters_; }
  std::span<const std::uint8_t> constants() const { return constants_; }
  bool take_first_stray_read() {
    require_one_thread();
    return !std::exchange(has_strayed_, true);
  }
  Watchdog& watchdog() { return watchdog_; }
  Heap& heap() {
    require_one_thread();
    return context_.heap();
  }
  bool uses_heap() const;
  // Whether the code has a compare-and-swap of 32 bits.
  bool swaps_words() const { return swaps_words_; }
  Hostcalls& hostcalls() {
    require_one_thread();
    return hostcalls_;
  }
  void require_one_thread() const {
    if (options_.is_shared) throw NeedsOneThread();
  }

  std::uint32_t wave_size() const { return wave_size_; }
  std::uint32_t threads_per_block() const { return static_cast<std::uint32_t>(launch_.block.count()); }
  std::uint32_t waves_per_block() const { return divide_up(threads_per_block(), wave_size_); }
  // The x, y or z of each thread of a warp of the block.
  const Row& thread_indices(int axis, std::uint32_t warp) const { return thread_indices_[axis][warp]; }

 private:
  const isa::Program& program_;
  Context& context_;
  DeviceMemory& memory_;
  const Launch& launch_;
  ExecutionOptions options_;
  std::uint32_t wave_size_;
  std::vector<std::uint8_t> parameters_;  // with the fields that the driver adds
  std::span<const std::uint8_t> constants_;
  Code code_;
  std::array<std::vector<Row>, 3> thread_indices_;
  Watchdog watchdog_;
  bool has_strayed_ = false;
  bool swaps_words_ = false;
  Hostcalls hostcalls_;
};

inline void count_toward_check(Wave& wave, std::int32_t weight) {
  wave.watch.until_check -= weight;
  if (wave.watch.until_check < 0) [[unlikely]] {
    wave.block->execution().watchdog().check(wave);
  }
}

}  // namespace gpusim::sim
