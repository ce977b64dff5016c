// The shape of an instruction set and the habits of its production compiler: what decides the code, not its timing.
#pragma once

#include <cstdint>

#include "isa/ir/instruction.hpp"

namespace gpusim::isa {

enum class ScalarUnit : std::uint8_t {
  None,
  Basic,  // NVIDIA's uniform datapath: integer arithmetic and constant loads, of values made by the whole wave
  Full,   // AMD's: also comparisons, selects and loads of read-only global memory
};

enum class Dependencies : std::uint8_t { Scoreboard, WaitCounters };

// The heuristics of the vendor's compiler that the `vendor` strategy imitates.
struct CompilerHabits {
  bool spends_cap = true;           // it hoists loads up to a cap that the user gave, even at the cost of occupancy
  bool schedules_past_cap = false;  // a kernel that must spill anyway is scheduled as if it had no cap
  bool splits_lives = true;         // it splits live ranges, so that a value is spilled only where registers are short
  bool reuses_slots = true;
  bool reorders_to_fit = true;         // it leaves source order where that saves registers
  std::uint32_t memory_lead = 400;     // cycles by which it tries to issue a global load ahead of its use
  std::uint32_t shared_lead = 40;      // the same for shared memory
  std::uint32_t unrolled_size = 0;     // it unrolls a counted loop until its body has about this many instructions
  std::uint32_t predicated_size = 12;  // the longest side of a branch that it if-converts
};

struct Traits {
  CompilerHabits habits;
  std::uint32_t register_banks = 1;
  std::uint32_t inline_immediates = 0;  // integers up to this size cost no scalar source
  ScalarUnit scalar_unit = ScalarUnit::None;
  Dependencies dependencies = Dependencies::Scoreboard;
  std::uint32_t predicate_registers = 7;     // 0: each is carved from the scalar file, a bit a lane
  std::uint32_t convergence_registers = 16;  // 0: saved EXEC masks live in the scalar file
  std::uint32_t scalar_sources = 1;   // scalar registers, constants and large immediates that one instruction may read
  std::uint32_t tuple_alignment = 4;  // a vector tuple starts at a multiple of its size, up to this: 4, 2 (gfx90a) or 1
  std::uint32_t spill_words = 4;      // the widest spill access
  std::uint32_t scratch_scalars = 0;  // scalar registers that addressing scratch takes
  std::uint32_t scratch_vectors = 0;  // vector registers that the stack pointer takes, whether or not it is used
  std::uint32_t memory_counter_limit = 63;
  std::uint32_t shared_counter_limit = 15;
  bool stores_count_as_memory = true;  // whether wait_memory counts stores as well as loads
  bool constant_operands = true;       // parameters and constant memory are free operands
  bool loads_constants = false;  // where an immediate and a constant compete for one operand, the constant is loaded
  bool has_logic3 = true;
  bool has_add3 = true;
  bool predication = true;     // any instruction takes a guard; without it short branches become selects or EXEC code
  bool threads_apart = false;  // the lanes of a wave have program counters of their own
  bool named_barriers = true;
  bool samplers = true;
  bool matrix_unit = true;
  bool warpgroups = false;   // wgmma
  bool copy_engine = false;  // bulk and tensor copies, and mbarriers that count bytes
  bool clusters = false;
  bool matrix_in_vectors = true;  // false: matrix instructions accumulate in AGPRs only
};

enum class WaitCounter : std::uint8_t { None, Memory, Shared };

// The counter that an allocated instruction raises until it completes, where dependencies are by wait counters.
// Each counter's accesses complete in the order of issue.
WaitCounter wait_counter(const Instruction& instruction, const Traits& traits);

}  // namespace gpusim::isa
