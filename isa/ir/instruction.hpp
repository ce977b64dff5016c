// One instruction, of virtual or of allocated code.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/ir/opcodes.hpp"
#include "isa/ir/operand.hpp"
#include "isa/support/inline_vector.hpp"

namespace gpusim::isa {

// The user's source line: from `.loc` where there is one, else the line of the input file. Line 0 is unknown.
struct SourceLocation {
  std::uint32_t file = 0;  // an index into Program::files
  std::uint32_t line = 0;
  std::uint32_t column = 0;  // for errors; 0 in code that was read back from a listing or an object
  // Beside a `.loc`, the line of the PTX itself, which an error shows if the source is not at hand.
  std::uint32_t ptx_file = 0;
  std::uint32_t ptx_line = 0;
  // Where the function that holds the line was inlined, if it was. Faults name it, since asm often has a wrapper.
  std::uint32_t caller_file = 0;
  std::uint32_t caller_line = 0;
};

constexpr bool on_one_line(SourceLocation a, SourceLocation b) { return a.file == b.file && a.line == b.line; }

// Everything about an instruction but its operands.
struct Operation {
  Opcode opcode = Opcode::Mov;
  Type type = Type::None;
  Type source_type = Type::None;
  Mode mode = Mode::None;
  Rounding rounding = Rounding::Default;
  Space space = Space::None;
  Flags flags;
  bool operator==(const Operation&) const = default;
};

struct Imported;

// All but a few instructions have their operands in place. A reference to one does not survive a move of its
// instruction.
using ResultList = InlineVector<Operand, 1>;
using SourceList = InlineVector<Operand, 3>;

// In allocated code:
// - An instruction whose first result is in a per-wave bank is scalar: it runs once, whatever EXEC is, and its register
//   sources are per-wave too (but for read_lane, read_first_lane and park). Any other may read any bank.
// - A branch's condition is EXEC, a scalar word or a predicate. If the active lanes disagree on it, they part on a GPU
//   that schedules threads apart, and fault on any other.
// - spill.local and reload.local address the function's frame at `offset`; the .shared forms address word w of thread t
//   at offset + 4 * (w * threads + t). Registers of any bank may be saved in the frame; those of a per-wave bank are
//   saved whatever EXEC is.
// - A call keeps the return address and moves the frame up by the caller's frame_bytes; a return undoes both. Their
//   operands, but for the callee, only record which registers carry arguments and results.
struct Instruction : Operation {
  std::int32_t offset = 0;
  ResultList results;
  SourceList sources;
  // A predicate: lanes where it is false do nothing, and keep their results' old contents.
  Operand guard;
  // Inside the compiler: the values that a guarded instruction's results take in the lanes where the guard is false.
  // One for each result, or none if nothing reads those lanes.
  InlineVector<Operand, 0> kept;
  SourceLocation location;
  // Inside the compiler: its number before allocation, from 1, by which the checker recognises it.
  std::uint32_t origin = 0;
  // For explanations: the entries of Function::spills that it stores, reloads or recomputes.
  InlineVector<std::uint32_t, 2> spills;
  // For explanations: by Bank, the registers in use just after it, if the compiler has counted them.
  std::array<std::optional<std::int16_t>, kBankCount> live{};
  bool may_spin = false;  // inside the compiler: a loop may repeat it until another thread has done something
  std::shared_ptr<const Imported> imported;  // if it stands for an instruction of a vendor's machine code
};

inline Instruction make_instruction(Operation operation, ResultList results, SourceList sources,
                                    SourceLocation location = {}) {
  return {operation, 0, std::move(results), std::move(sources), {}, {}, location};
}

inline Instruction make_jump(SourceLocation location = {}) {
  return make_instruction({Opcode::Jump}, {}, {}, location);
}

inline int words_in(std::span<const Operand> operands) {
  int words = 0;
  for (const Operand& operand : operands) words += operand.words();
  return words;
}

inline Effect effect_of(const Instruction& instruction) { return info(instruction.opcode).effect; }
inline bool is_terminator(const Instruction& instruction) { return effect_of(instruction) == Effect::Ends; }

// Arithmetic that wraps, so that the usual identities hold.
inline bool is_plain_integer(const Operation& operation) {
  return is_integer(operation.type) && !operation.flags.any();
}

// Whether it is a `role` that changes the wave's register budget.
inline bool sets_budget(const Instruction& instruction) {
  return instruction.opcode == Opcode::Role && !instruction.sources.empty();
}

inline bool is_direct_call(const Instruction& instruction) {
  return instruction.opcode == Opcode::Call && instruction.sources[0].kind == OperandKind::Function;
}
inline bool reads_clock(const Instruction& instruction) {
  return !instruction.sources.empty() && instruction.sources[0] == Operand::of(Special::Clock);
}
constexpr bool is_spill_access(Opcode opcode) { return opcode == Opcode::Spill || opcode == Opcode::Reload; }
constexpr bool is_atomic(Opcode opcode) {
  return has_fact(opcode, Fact::Stores) && info(opcode).effect == Effect::Updates;
}
inline bool is_scalar(const Instruction& instruction) {
  return !instruction.results.empty() && instruction.results[0].is_register() &&
         is_per_wave(instruction.results[0].bank);
}

// The barriers of a block, which are numbered from 0.
inline constexpr std::uint32_t kBarriers = 16;

constexpr bool is_barrier(Opcode opcode) {
  return is_one_of(opcode, {Opcode::Barrier, Opcode::BarrierArrive, Opcode::BarrierReduce});
}

constexpr bool is_cluster_barrier(Opcode opcode) {
  return is_one_of(opcode, {Opcode::ClusterArrive, Opcode::ClusterWait});
}

// The source that names the barrier; the next one counts its threads.
constexpr std::size_t barrier_source(Opcode opcode) { return opcode == Opcode::BarrierReduce ? 1 : 0; }

// The source that names the lanes of a warp which meet at the instruction. Where it is left out, all do.
constexpr std::size_t members_source(Opcode opcode) {
  return opcode == Opcode::Shuffle ? 3 : opcode == Opcode::Order ? 0 : 1;
}

// Whether it waits for lanes that may be at another instruction. A shuffle does if it names any.
inline bool meets_lanes(const Instruction& instruction) {
  if (instruction.opcode != Opcode::Shuffle) return instruction.flags.has(Flag::Sync);
  return instruction.sources.size() == 4 && instruction.sources[3] != Operand::immediate(0);
}

// Whether the calling convention fixes the registers of its sources, or of its results.
inline bool has_fixed_sources(const Instruction& instruction) {
  return instruction.opcode == Opcode::Call || instruction.opcode == Opcode::Return;
}
inline bool has_fixed_results(const Instruction& instruction) {
  return instruction.opcode == Opcode::Call || instruction.opcode == Opcode::Arguments;
}

// Global and generic addresses have 64 bits, all others 32.
constexpr Type address_type(Space space) {
  return space == Space::Global || space == Space::Generic ? Type::U64 : Type::U32;
}

// The type at which an operand is read or written, by the opcode's signature; None for "anything" or past the end.
Type result_type(const Instruction& instruction, std::size_t index);
Type source_type(const Instruction& instruction, std::size_t index);

// Whether the signature allows that many operands.
bool accepts_results(Opcode opcode, std::size_t count);
bool accepts_sources(Opcode opcode, std::size_t count);

// Whether the first source is an address to which `offset` is added.
bool has_address(Opcode opcode);
// Whether that address is in the space that the instruction names. If not, it is in shared memory.
bool has_spaced_address(Opcode opcode);

// The bytes that each lane reads or writes; 0 for a bulk copy, and for what has no address and is no spill.
std::uint32_t bytes_accessed(const Instruction& instruction);

// Of a matrix product, whose source type is that of a.
Type type_of_b(const Operation& product);

// The opcode with its suffixes, such as "cmp.lt.i32".
std::string mnemonic(const Operation& operation);

}  // namespace gpusim::isa
