// What a rule sees of one machine instruction: the rest of its mnemonic, its operands in order, and its modifiers.
// Whatever a rule leaves untaken makes the form unknown, so nothing is ever ignored by oversight.
#pragma once

#include <array>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/front/amdgcn/assembly.hpp"
#include "isa/front/amdgcn/statement.hpp"
#include "isa/front/vendor/listing.hpp"
#include "isa/front/vendor/steps.hpp"
#include "isa/target/costs.hpp"
#include "isa/target/traits.hpp"

namespace gpusim::isa::amdgcn {

// The MODE register's FP16_OVFL: a result of 16 or 8 bits that overflows becomes the largest finite one.
inline constexpr int kClampOverflowBit = 23;

// What the meaning of an instruction depends on beside its text. Code sets the modes around straight runs only, so
// they are followed in the order of the listing.
struct WaveMode {
  int lanes = 64;
  bool is_rdna = false;
  // Of the MODE register: two each for rounding, then for subnormals, with f32's first; and kClampOverflowBit.
  std::uint32_t float_bits = 0;
  std::uint32_t indexed = 0;  // a bit for each source of a move that M0 is added to, and bit 3 for its result
  std::optional<std::uint32_t> scratch_descriptor;  // its first scalar register

  bool clamps_overflow() const { return (float_bits >> kClampOverflowBit & 1) != 0; }
};

using Operands = std::vector<Operand>;

// Everything here throws Unknown.
class Translation : public Steps {
 public:
  Translation(const Assembly& of, const CodeLine& at, WaveMode& in_mode);

  // The parts of the mnemonic after the rule's name. Types are taken at once, as `type` and `source_type`.
  void begin(Statement statement, std::vector<std::string> suffixes);
  bool take_suffix(std::string_view suffix);
  bool has_suffix(std::string_view suffix) const;
  // The first that is left, or "".
  std::string next_suffix();
  template <class Value>
  std::optional<Value> take_one(std::initializer_list<std::pair<std::string_view, Value>> choices);

  // Modifiers.
  bool take(std::string_view modifier) { return take_text(modifier).has_value(); }
  std::optional<std::string> take_text(std::string_view modifier);
  std::optional<std::int64_t> take_number(std::string_view modifier);
  std::vector<std::uint32_t> take_list(std::string_view modifier);
  // Of a list of bits such as op_sel:[0,1]; those that are not given are `by_default`.
  bool take_bit(std::string_view modifier, std::size_t index, bool by_default = false);
  void take_all_modifiers();

  // Operands.
  std::size_t left() const { return statement_.terms.size() - next_; }
  Term& peek(std::size_t ahead = 0);
  Term& next();
  std::uint64_t number();

  // A term's bits, as an operand of that type. Its -, | and sext must have been taken.
  Operand read(const Term& term, Type as);
  Operand read_next(Type as) { return read(next(), as); }
  Operands read_words(const Term& term, std::size_t count);
  Operand read_register(Bank bank, std::uint32_t index, Width width = Width::Word);
  // The old value of a result that is only partly written. No wait is needed for it.
  Operand kept(const Term& term) const;

  void write(const Term& term, Operand value);
  void write_words(const Term& term, const Operands& values);
  void write_register(Operand to, Operand value);
  // The registers themselves, for a step that writes them in place.
  Operands written_in_place(const Term& term);

  Type mask_type() const { return mode.lanes == kWarpLanes ? Type::B32 : Type::B64; }
  Term special_mask(std::uint32_t index) const;
  Operand exec(Type as = Type::None);
  void set_exec(Operand mask) {
    emit({Opcode::SetExec, mask.width == Width::Pair ? Type::B64 : Type::B32}, {}, {mask});
  }
  Operand scc() { return read_register(Bank::Scalar, kScc, Width::Predicate); }
  void set_scc(Operand holds) { write_register(Operand::physical(Bank::Scalar, kScc, Width::Predicate), holds); }
  // From a predicate to a mask in scalar registers, and back.
  Operand ballot(Operand holds);
  Operand in_mask(Operand mask);

  // In the instruction's type, by the wave's modes if that is a float.
  Operand apply(Opcode opcode, const Operands& sources) { return compute_in_mode({opcode, type}, sources); }
  Operand compute_in_mode(const Operation& operation, const Operands& sources);
  Operation in_mode(Operation operation) const;
  Operand convert(Type to, Type from, Operand value, Rounding rounding = Rounding::Default);
  // The low bits that a shift of that type reads.
  Operand shift_amount(Operand amount, Type shifted);
  Operand join_halves(Operand low_half, Operand high_half);

  [[noreturn]] void refuse() const;
  // Refuses what the rule has left of the statement.
  void end();
  ListedInstruction finish() &&;

  const Assembly& assembly;
  const CodeLine& line;
  WaveMode& mode;
  Type type = Type::None, source_type = Type::None;
  CostClass cost = CostClass::Logic;
  CounterFields counters;
  std::optional<std::uint64_t> target;  // of a Jump or a Branch

 private:
  Operand constant(const Term& term, Type as);

  Statement statement_;
  std::vector<std::string> suffixes_;
  std::size_t next_ = 0;
  Operands reads_, writes_;
};

template <class Value>
std::optional<Value> Translation::take_one(std::initializer_list<std::pair<std::string_view, Value>> choices) {
  for (const auto& [name, value] : choices) {
    if (take_suffix(name)) return value;
  }
  return std::nullopt;
}

inline Operand constant_of(Type type, std::uint64_t bits) { return Operand::immediate(bits, width_of(type)); }

// The integer type of the same width.
Type with_sign(Type type, bool is_signed);

// By the start of the mnemonic; the longest that matches applies.
using Rules = std::map<std::string_view, void (*)(Translation&)>;

}  // namespace gpusim::isa::amdgcn
