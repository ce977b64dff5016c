// Ends kernels that would never end: waves that all wait in loops, and loops that only count on.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <string>
#include <vector>

#include "isa/support/error.hpp"
#include "sim/exec/wave.hpp"

namespace gpusim::sim {

// No resident wave can ever go on.
class Deadlock : public KernelFault {
 public:
  Deadlock(const std::string& message, bool polling) : KernelFault(message, FaultKind::Endless), polling_(polling) {}
  // Whether waves wait in loops, so that a block which is not resident might have freed them.
  bool polling() const { return polling_; }

 private:
  bool polling_;
};

// The result could depend on the host's threads, so the launch must start again on one.
class NeedsOneThread : public std::exception {};

// Now and then it takes a fingerprint of a looping wave's registers. If those of all resident waves stay the same,
// nothing will ever change.
class Watchdog {
 public:
  // What brings a wave's next check nearer: a loop iteration counts its length, a volatile load or an atomic far more.
  static constexpr std::int32_t kCheckInterval = 1 << 16;
  static constexpr std::int32_t kPollWeight = 1 << 10;

  // One that threads share cannot look at the other waves, so it leaves any doubt to a run on one thread.
  Watchdog(std::uint64_t max_instructions, bool is_shared)
      : max_instructions_(is_shared ? max_instructions / 2 : max_instructions), is_shared_(is_shared) {}

  void add(ThreadBlock& block) {
    if (!is_shared_) blocks_.push_back(&block);
  }
  void remove(ThreadBlock& block) { std::erase(blocks_, &block); }
  void block_finished() {
    if (since_block_finished_.load(std::memory_order_relaxed) != 0) since_block_finished_ = 0;
  }
  // While more blocks can become resident, waiting in a loop is no deadlock.
  void expect_more_blocks(bool more) {
    if (!is_shared_) more_blocks_ = more;
  }

  // Throws Deadlock, NeedsOneThread, or KernelFault at the instruction limit.
  void check(Wave& wave);

 private:
  bool all_idle() const;

  std::vector<ThreadBlock*> blocks_;
  std::uint64_t max_instructions_;
  bool is_shared_;
  std::atomic<std::uint64_t> since_block_finished_ = 0;
  std::uint64_t suspect_ = 0;  // the fingerprint of everything, when all waves last seemed idle
  bool more_blocks_ = false;
};

}  // namespace gpusim::sim
