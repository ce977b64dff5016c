// What an instruction reads and writes.
#pragma once

#include <cstdint>

#include "isa/ir/ids.hpp"
#include "isa/ir/modifiers.hpp"
#include "isa/ir/types.hpp"

namespace gpusim::isa {

enum class Bank : std::uint8_t {
  Vector,       // v: 32 bits a lane
  Accumulator,  // a (AGPRs): the same; only moves, matrix instructions and, on some GPUs, memory accesses reach it
  Scalar,       // s: 32 bits a wave, written whatever EXEC is
  Predicate,    // p: one bit a lane; like v, only active lanes are written
  Convergence,  // b: as s, for saved EXEC masks on GPUs that keep them apart
};
inline constexpr int kBankCount = 5;
constexpr std::size_t index_of(Bank bank) { return static_cast<std::size_t>(bank); }
constexpr char letter_of(Bank bank) { return "vaspb"[static_cast<int>(bank)]; }
constexpr bool is_per_wave(Bank bank) { return bank == Bank::Scalar || bank == Bank::Convergence; }
// How much a word of that bank weighs when passes compare pressures: vector registers are the scarce ones.
constexpr int pressure_weight(Bank bank) { return bank == Bank::Vector ? 4 : 1; }

enum class OperandKind : std::uint8_t {
  None,
  Value,      // virtual form; `index` is a ValueId
  Register,   // allocated form; `index` is the first of one or two registers of `bank`
  Immediate,  // `bits`, zero-extended from the width it is read at; a predicate is 0 or 1
  Constant,   // allocated form; the bytes at address `bits` of `space` (Param or Constant), read at no cost
  Special,    // `index` is a Special
  Variable,   // virtual form; the address, in its own space, of Program::variables[index], plus `bits`
  Function,   // the address of Program::functions[index]
  Exec,       // allocated form; as a branch's condition, whether any lane is active
};

struct Operand {
  OperandKind kind = OperandKind::None;
  Width width = Width::Word;
  Bank bank = Bank::Vector;
  Space space = Space::None;
  // On a predicate: its inverse. On an f32 or f64 source of arithmetic or a comparison: negated after `absolute`.
  bool negate = false;
  bool absolute = false;
  // Continues the tuple of the operand before it: the two get adjacent registers.
  bool joined = false;
  std::uint32_t index = 0;
  // Once the compiler has split 64-bit values, a pair is two values of a word each: `index` is the low one.
  ValueId high = kNoValue;
  std::uint64_t bits = 0;

  bool operator==(const Operand&) const = default;

  bool is_none() const { return kind == OperandKind::None; }
  bool is_value() const { return kind == OperandKind::Value; }
  bool is_register() const { return kind == OperandKind::Register; }
  bool is_immediate() const { return kind == OperandKind::Immediate; }
  bool is_symbol() const { return kind == OperandKind::Variable || kind == OperandKind::Function; }
  ValueId value() const { return ValueId{index}; }
  Special special() const { return static_cast<Special>(index); }
  int words() const { return width == Width::Pair ? 2 : 1; }
  std::uint64_t sign_bit() const { return std::uint64_t{1} << (32 * words() - 1); }

  static Operand of(ValueId value, Width width) {
    return {.kind = OperandKind::Value, .width = width, .index = index_of(value)};
  }
  static Operand of(Special special) {
    const Width width = special == Special::Clock ? Width::Pair : Width::Word;
    return {.kind = OperandKind::Special, .width = width, .index = static_cast<std::uint32_t>(special)};
  }
  static Operand physical(Bank bank, std::uint32_t index, Width width = Width::Word) {
    return {.kind = OperandKind::Register,
            .width = bank == Bank::Predicate ? Width::Predicate : width,
            .bank = bank,
            .index = index};
  }
  static Operand immediate(std::uint64_t bits, Width width = Width::Word) {
    if (width != Width::Pair) bits = width == Width::Word ? bits & 0xFFFF'FFFF : bits & 1;
    return {.kind = OperandKind::Immediate, .width = width, .bits = bits};
  }
  static Operand boolean(bool holds) { return immediate(holds ? 1 : 0, Width::Predicate); }
  static Operand variable(std::uint32_t index, Width width, std::uint64_t offset = 0) {
    return {.kind = OperandKind::Variable, .width = width, .index = index, .bits = offset};
  }
  static Operand function(std::uint32_t index) {
    return {.kind = OperandKind::Function, .width = Width::Pair, .index = index};
  }
  static Operand exec() { return {.kind = OperandKind::Exec, .width = Width::Predicate}; }
};

// `operand` with the negation, absolute value and place in a tuple that `like` has.
inline Operand with_modifiers_of(Operand operand, const Operand& like) {
  operand.negate = like.negate;
  operand.absolute = like.absolute;
  operand.joined = like.joined;
  return operand;
}

// The opposite of a predicate operand. Immediates never carry `negate`.
inline Operand inverted(Operand predicate) {
  if (predicate.is_immediate()) return Operand::boolean(predicate.bits == 0);
  predicate.negate = !predicate.negate;
  return predicate;
}

}  // namespace gpusim::isa
