// What a rule sees of one machine instruction: its modifiers and its operands, in order. Whatever a rule leaves
// untaken makes the form unknown, so nothing is ever ignored by oversight.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "isa/front/sass/constant_banks.hpp"
#include "isa/front/sass/statement.hpp"
#include "isa/front/vendor/steps.hpp"
#include "isa/target/costs.hpp"

namespace gpusim::isa::sass {

// How control leaves an instruction, beyond what its steps say.
struct Flow {
  std::optional<std::uint64_t> target;  // of a Jump or a Branch
  bool continues = true;                // to the next instruction, perhaps after a call
};

// Everything here throws Unknown.
class Translation : public Steps {
 public:
  Translation(Statement statement, std::uint64_t address, bool is_uniform, ConstantBanks& banks);

  // Modifiers.
  bool take(std::string_view modifier);
  template <class Value>
  std::optional<Value> take_one(std::initializer_list<std::pair<std::string_view, Value>> choices);
  template <class Value>
  Value require_one(std::initializer_list<std::pair<std::string_view, Value>> choices);
  std::string_view next_modifier() const {
    return statement_.modifiers.empty() ? "" : std::string_view(statement_.modifiers[0]);
  }
  void ignore(std::initializer_list<std::string_view> modifiers);
  // The first modifier that names a type, such as U32, S64 or BF16.
  std::optional<Type> take_type();
  Rounding take_rounding();

  // Operands.
  Term& peek();
  Term& next();
  std::size_t left() const { return statement_.terms.size() - next_; }
  Term* next_if(TermKind kind);
  Term* next_if_predicate();
  static bool take_suffix(Term& term, std::string_view suffix) { return std::erase(term.suffixes, suffix) != 0; }

  // A term's value. Its -, ~ and | must have been taken, but for `real` and `predicate`, which apply them.
  Operand read(Term& term, Width width = Width::Word);
  Operand real(Term& term, Type type);
  Operand predicate(Term& term);
  std::vector<Operand> read_words(Term& first, int count);
  // The next operand.
  Operand source(Width width = Width::Word) { return read(next(), width); }
  Operand predicate_source() { return predicate(next()); }
  std::uint32_t number();
  // A register that the instruction reads with no operand of its own, such as the base of an address.
  Operand read_register(Bank bank, std::uint32_t index, Width width);
  // The uniform register that lies `skip` past the one in a term's brackets.
  Operand read_uniform(const Term& term, std::uint32_t skip, Width width = Width::Word);

  void write(Term& term, Operand value);
  void write_words(Term& first, const std::vector<Operand>& values);
  void write_register(Operand to, Operand value);
  // A value that all active lanes agree on, for a uniform register.
  Operand from_first_lane(Operand value);

  // The guard, for a rule that makes it part of a condition.
  Operand take_guard();

  [[noreturn]] void refuse() const;
  // Fills in `imported`, and gives its principal step with the guard.
  Instruction finish(Imported& imported) &&;

  const std::uint64_t address;  // of the instruction
  ConstantBanks& constants;
  CostClass cost = CostClass::Logic;
  bool asks_for_matrix_pipe = false;
  ControlFields control;
  Flow flow;

 private:
  Statement statement_;
  std::size_t next_ = 0;
  std::vector<std::uint8_t> words_read_;  // by term
  std::vector<bool> is_result_;
  std::vector<Operand> reads_;
  std::vector<Operand> writes_;
  Operand guard_ = Operand::boolean(true);
};

template <class Value>
std::optional<Value> Translation::take_one(std::initializer_list<std::pair<std::string_view, Value>> choices) {
  for (const auto& [name, value] : choices) {
    if (take(name)) return value;
  }
  return std::nullopt;
}

template <class Value>
Value Translation::require_one(std::initializer_list<std::pair<std::string_view, Value>> choices) {
  const std::optional<Value> value = take_one(choices);
  if (!value) refuse();
  return *value;
}

struct Rule {
  void (*translate)(Translation&);
  CostClass cost;
};
// By opcode. The uniform datapath's instructions use the rule of the same name without its U.
using Rules = std::map<std::string_view, Rule>;

}  // namespace gpusim::isa::sass
