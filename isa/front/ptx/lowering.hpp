// One PTX instruction while it is translated: its suffixes, its operands, and ways to emit what it means.
#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "isa/front/ptx/function_context.hpp"

namespace gpusim::isa::ptx {

// The instruction may well be PTX, but gpusim does not run it. The text completes "'name' ...".
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline std::string needs_unmodelled(std::string_view feature) {
  return "needs " + std::string(feature) + ", which gpusim does not model";
}

inline std::string needs_blackwell(std::string_view feature) {
  return needs_unmodelled(feature) + "; it is Blackwell's";
}

using Operands = std::vector<Operand>;
using Names = std::initializer_list<std::string_view>;

inline Operand word(std::uint64_t bits) { return Operand::immediate(bits); }
inline Operand constant(Type type, std::uint64_t bits) { return Operand::immediate(bits, width_of(type)); }
// The type in which a value of that one is copied.
Type bits_type(Type type);

constexpr bool is_float_pair(Type type) { return type == Type::F16x2 || type == Type::BF16x2; }
constexpr Type element_of(Type type) {
  return type == Type::F16x2 ? Type::F16 : type == Type::BF16x2 ? Type::BF16 : type;
}

// Marks operands as one tuple.
Operands joined(Operands operands);

class Lowering {
 public:
  Lowering(FunctionContext& context, const Statement& statement);

  FunctionContext& context() const { return context_; }
  std::string_view name() const { return name_; }

  // Suffixes. Each can be taken once, and `finish` refuses an instruction that has any left.
  bool has(std::string_view suffix) const;
  bool take(std::string_view suffix);
  // The first suffix that is among the choices, or "".
  std::string_view take_any(Names choices);
  std::string_view require_any(Names choices);
  Type take_type();
  Rounding take_rounding();
  Flags take_flags();
  // `spellings` pairs PTX's names with ours.
  Mode take_mode(std::initializer_list<std::pair<std::string_view, Mode>> spellings);

  // Operands. `finish` refuses an instruction with more than were asked for.
  std::size_t size() const { return statement_.operands.size(); }
  const Term& term(std::size_t index);
  // The members of {a, b} or of a vector register; anything else stands for itself.
  std::vector<Term> elements(const Term& term);
  std::vector<Term> elements(const Term& term, std::size_t count);
  // The two sides of a|b; the second is a sink if there is only one.
  std::pair<Term, Term> sides(const Term& term);
  Operand source(const Term& term, Type type);
  Operand source(std::size_t index, Type type) { return source(checked_term(index, type), type); }
  // The operands from `first` on.
  Operands sources(std::size_t first, std::size_t count, Type type);
  std::uint64_t immediate(std::size_t index);
  // A register that is wider than the type is extended once the instruction is done.
  Operand result(const Term& term, Type type);
  Operand result(std::size_t index, Type type) { return result(checked_term(index, type), type); }
  // The register, address or special register that a name stands for, at its own width.
  Operand named(const Term& term);

  // Under the instruction's guard.
  void emit(const Operation& operation, ResultList results, SourceList sources, std::int32_t offset = 0);
  // The same, with the first operand as its result.
  void emit_result(const Operation& operation, SourceList sources);
  void assign(const Term& to, Type type, Operand value);
  // Gives a new value.
  Operand compute(const Operation& operation, SourceList sources, std::int32_t offset = 0);
  Operand compute(Opcode opcode, Type type, SourceList sources) { return compute({opcode, type}, std::move(sources)); }
  Operand u32(Opcode opcode, SourceList sources) { return compute(opcode, Type::U32, std::move(sources)); }
  Operand compare(Mode mode, Type type, Operand a, Operand b);
  Operand select(Type type, Operand condition, Operand a, Operand b);
  Operand convert(Type to, Type from, Operand a, Flags flags = {});
  std::pair<Operand, Operand> unpack(Operand pair);
  // A result for an instruction that the guard may skip.
  Operand temporary(Type type);

  // Notes that the instruction takes hardware which what is emitted for it does not show.
  void needs(Fact unit);

  // Turns the guard into a branch around all that is emitted from here on.
  void branch_around();
  const Operand& guard() const { return guard_; }

  void finish();
  [[noreturn]] void refuse(const Term& at, std::string_view message) const;

 private:
  struct Widening {
    Operand to, from;
    Type type;
  };

  void append(Instruction instruction);
  Operand find_register(const Term& term);
  const Term& checked_term(std::size_t index, Type type);
  Operand literal(const Term& term, Type type) const;

  FunctionContext& context_;
  const Statement& statement_;
  std::string_view name_;
  std::vector<std::string_view> suffixes_;
  std::size_t operands_used_ = 0;
  Operand guard_;
  std::vector<Widening> widenings_;
  BlockId after_ = kNoBlock;
};

}  // namespace gpusim::isa::ptx
