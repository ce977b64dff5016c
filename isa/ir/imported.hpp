// An instruction of a vendor's machine code, as steps of our allocated ISA and the fields that decide its timing.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isa/ir/instruction.hpp"

namespace gpusim::isa {

enum class CostClass : std::uint8_t;
enum class WaitCounter : std::uint8_t;

inline constexpr int kDependenceCounters = 6;
// The operands of one instruction that pass through the register banks and their reuse cache.
inline constexpr int kOperandPorts = 3;

// What the compiler tells the issue stage, since the hardware does not look for hazards (Huerta et al., MICRO 2025).
struct ControlFields {
  std::uint8_t stall = 1;  // cycles until the wave's next instruction
  bool yields = false;     // the next cycle goes to another wave
  // Raised at issue, and lowered once the results are written, or once the sources have been read.
  std::optional<std::uint8_t> write_counter;
  std::optional<std::uint8_t> read_counter;
  std::uint8_t wait_mask = 0;  // the counters that must be zero first
  // A wait for one counter to fall to `partial_keeps`.
  std::optional<std::uint8_t> partial_counter;
  std::uint8_t partial_keeps = 0;
};

// What decides the timing of code for a GPU with wait counters, which looks for other hazards itself.
struct CounterFields {
  WaitCounter raised{};
  // It waits until the counter is down to this.
  std::optional<std::uint8_t> memory_keeps;
  std::optional<std::uint8_t> shared_keeps;
  std::uint16_t idle_turns = 0;   // in which its wave issues nothing
  std::uint16_t idle_cycles = 0;  // on top of those
  bool accesses_twice = false;    // with the same pattern, at two offsets
};

// The vector registers that one operand reads.
struct PortRead {
  std::uint32_t first = 0;
  std::uint8_t words = 0;
  bool is_kept = false;  // in the reuse cache, for the next instruction that reads it through this port
};

// The Instruction that points here is a copy of the principal step, with the guard of them all in place of its own.
struct Imported {
  std::string text;
  std::uint64_t address = 0;  // what a return address or a function pointer holds
  std::uint32_t offset = 0;   // in its function, as the vendor's tools show it
  std::vector<Instruction> steps;
  std::size_t principal = 0;  // the step that accesses memory, changes the flow or does the arithmetic
  // The machine's own registers, a word each. Steps also use temporaries, which are numbered past those.
  std::vector<Operand> reads;
  std::vector<Operand> writes;
  std::array<PortRead, kOperandPorts> ports{};
  CostClass cost{};
  ControlFields control;
  CounterFields counters;
  bool is_spill = false;
  bool reports_failure = false;       // it runs only after an assertion has failed
  bool asks_for_matrix_pipe = false;  // of half arithmetic
  std::string unwaited;               // a register that it reads before any wait for its result, which is a fault
};

// Whether it stores or reloads a spilled register, in code from either compiler.
inline bool is_spill(const Instruction& instruction) {
  return instruction.imported ? instruction.imported->is_spill : is_spill_access(instruction.opcode);
}

inline bool reports_failure(const Instruction& instruction) {
  return instruction.imported && instruction.imported->reports_failure;
}

}  // namespace gpusim::isa
