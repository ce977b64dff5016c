// What an instruction reads and writes.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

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
  Value,      // virtual form; `index` is a ValueId, and `bits` holds high()
  Register,   // allocated form; `index` is the first of one or two registers of `bank`
  Immediate,  // `bits`, zero-extended from the width it is read at; a predicate is 0 or 1
  Constant,   // allocated form; the bytes at address `bits` of `space` (Param or Constant), read at no cost
  Special,    // `index` is a Special
  Variable,   // virtual form; the address, in its own space, of Program::variables[index], plus `bits`
  Function,   // the address of Program::functions[index]
  Exec,       // allocated form; as a branch's condition, whether any lane is active
};

// It is packed into two 64-bit words, since operands are most of an instruction.
struct Operand {
  OperandKind kind = OperandKind::None;
  Width width = Width::Word;
  Bank bank : 4 = Bank::Vector;
  Space space : 4 = Space::None;
  // On a predicate: its inverse. On an f32 or f64 source of arithmetic or a comparison: negated after `absolute`.
  bool negate : 1 = false;
  bool absolute : 1 = false;
  // Continues the tuple of the operand before it: the two get adjacent registers.
  bool joined : 1 = false;
  std::uint8_t padding : 5 = 0;  // named, so that equal operands have equal bytes
  std::uint32_t index = 0;
  std::uint64_t bits = 0;

  // GCC 12 cannot make an aggregate whose bit-fields are enums with defaults.
  Operand() = default;
  constexpr Operand(OperandKind of_kind, Width of_width, std::uint32_t with_index = 0, std::uint64_t with_bits = 0)
      : kind(of_kind), width(of_width), index(with_index), bits(with_bits) {}

  [[gnu::always_inline]] bool operator==(const Operand& other) const {
    return std::memcmp(this, &other, sizeof(Operand)) == 0;
  }

  // Once the compiler has split 64-bit values, a pair is two values of a word each, and `index` is the low one.
  bool is_split_pair() const { return is_value() && bits != 0; }
  // Of a value: kNoValue unless it is such a pair.
  ValueId high() const { return ValueId{static_cast<std::uint32_t>(bits) - 1}; }
  void set_high(ValueId value) { bits = std::uint32_t{index_of(value) + 1}; }

  bool is_none() const { return kind == OperandKind::None; }
  bool is_value() const { return kind == OperandKind::Value; }
  bool is_register() const { return kind == OperandKind::Register; }
  bool is_immediate() const { return kind == OperandKind::Immediate; }
  bool is_symbol() const { return kind == OperandKind::Variable || kind == OperandKind::Function; }
  ValueId value() const { return ValueId{index}; }
  Special special() const { return static_cast<Special>(index); }
  int words() const { return width == Width::Pair ? 2 : 1; }
  std::uint64_t sign_bit() const { return std::uint64_t{1} << (32 * words() - 1); }

  static Operand of(ValueId value, Width width) { return {OperandKind::Value, width, index_of(value)}; }
  static Operand of(Special special) {
    const Width width = special == Special::Clock ? Width::Pair : Width::Word;
    return {OperandKind::Special, width, static_cast<std::uint32_t>(special)};
  }
  static Operand physical(Bank bank, std::uint32_t index, Width width = Width::Word) {
    Operand operand(OperandKind::Register, bank == Bank::Predicate ? Width::Predicate : width, index);
    operand.bank = bank;
    return operand;
  }
  static Operand constant(Space space, std::uint64_t address, Width width) {
    Operand operand(OperandKind::Constant, width, 0, address);
    operand.space = space;
    return operand;
  }
  static Operand immediate(std::uint64_t bits, Width width = Width::Word) {
    if (width != Width::Pair) bits = width == Width::Word ? bits & 0xFFFF'FFFF : bits & 1;
    return {OperandKind::Immediate, width, 0, bits};
  }
  static Operand boolean(bool holds) { return immediate(holds ? 1 : 0, Width::Predicate); }
  static Operand variable(std::uint32_t index, Width width, std::uint64_t offset = 0) {
    return {OperandKind::Variable, width, index, offset};
  }
  static Operand function(std::uint32_t index) { return {OperandKind::Function, Width::Pair, index}; }
  static Operand exec() { return {OperandKind::Exec, Width::Predicate}; }
};

static_assert(sizeof(Operand) == 16 && std::has_unique_object_representations_v<Operand>);

// `operand` with the negation, absolute value and place in a tuple that `like` has.
inline Operand with_modifiers_of(Operand operand, const Operand& like) {
  operand.negate = like.negate;
  operand.absolute = like.absolute;
  operand.joined = like.joined;
  return operand;
}

// These two clear a modifier, and give whether it was set.
inline bool take_negate(Operand& operand) {
  const bool was_set = operand.negate;
  operand.negate = false;
  return was_set;
}
inline bool take_absolute(Operand& operand) {
  const bool was_set = operand.absolute;
  operand.absolute = false;
  return was_set;
}

// The opposite of a predicate operand. Immediates never carry `negate`.
inline Operand inverted(Operand predicate) {
  if (predicate.is_immediate()) return Operand::boolean(predicate.bits == 0);
  predicate.negate = !predicate.negate;
  return predicate;
}

}  // namespace gpusim::isa
