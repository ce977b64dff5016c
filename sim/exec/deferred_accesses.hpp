// Atomics and volatile accesses to global memory, noted by one host thread to take effect later. Applying each thread's
// notes in a fixed order gives the values that one thread would.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "sim/exec/wave.hpp"

namespace gpusim::sim {

// Whether the instruction's accesses to global memory go to its block's DeferredAccesses, where it has any.
inline bool is_deferred(const Op& op) {
  return op.operation.opcode == isa::Opcode::Atomic || op.operation.flags.has(isa::Flag::Volatile);
}

class DeferredAccesses {
 public:
  // A lane's access, or one word of it if the lane loads or stores several.
  struct Access {
    std::uint64_t address;
    std::uint8_t* host;
    std::uint64_t value;
    std::uint64_t swapped;  // by a compare-and-swap
  };
  // An instruction, whose accesses end at the index `end`.
  struct Instruction {
    const Op* op;
    Wave* wave;  // null if nothing reads its results
    LaneMask lanes;
    std::uint32_t bytes;  // of each access
    std::size_t end;
  };

  // If given, this is called for an access that cannot wait or whose result is used. It must let all earlier accesses
  // take effect, call apply() and stop_deferring(), and then return.
  std::function<void()> take_turn;

  // False if no lane goes to global memory, so that the instruction is for its handler. Throws KernelFault, and
  // NeedsOneThread for the rare forms that cannot wait.
  bool defer(const Op& op, Wave& wave, LaneMask lanes);
  // Throws NeedsOneThread if the wave's next instruction writes a register whose value is still to come.
  void refuse_overwrite(const Wave& wave) const;

  // Calls `action(address, bytes, writes)` for each access.
  template <class Action>
  void for_each(const Action& action) const {
    std::size_t next = 0;
    for (const Instruction& instruction : instructions_) {
      const bool writes = instruction.op->operation.opcode != isa::Opcode::Load;
      for (; next < instruction.end; ++next) action(accesses_[next].address, instruction.bytes, writes);
    }
  }
  // A bit for each buffer that the accesses touch, as buffer_bit() gives it.
  std::uint64_t buffers() const { return buffers_; }
  bool empty() const { return instructions_.empty(); }
  // Lets the accesses take effect in order, and forgets them.
  void apply();
  void stop_deferring() { has_turn_ = true; }

 private:
  bool has_turn_ = false;
  std::uint64_t buffers_ = 0;
  std::vector<Instruction> instructions_;
  std::vector<Access> accesses_;
};

}  // namespace gpusim::sim
