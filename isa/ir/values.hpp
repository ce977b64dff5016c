// Walking and renaming the values that an instruction reads and writes, and tables indexed by value.
#pragma once

#include <utility>
#include <vector>

#include "isa/ir/prefetch.hpp"
#include "isa/ir/program.hpp"

namespace gpusim::isa {

// A table with a row for each of the values that the function has now, for the analyses' inner loops.
template <class T>
class FixedValueMap {
 public:
  explicit FixedValueMap(const Function& function) : cells_(function.values.size()) {}
  FixedValueMap(const Function& function, const T& initial) : cells_(function.values.size(), Cell{initial}) {}

  [[gnu::always_inline]] T& operator[](ValueId value) { return cells_[index_of(value)].content; }
  [[gnu::always_inline]] const T& operator[](ValueId value) const { return cells_[index_of(value)].content; }

 protected:
  // Keeps a table of bools from being one of bits.
  struct Cell {
    T content;
  };

  std::vector<Cell> cells_;
};

// The same for passes that make values as they go: it grows when written.
template <class T>
class ValueMap : FixedValueMap<T> {
  using Fixed = FixedValueMap<T>;

 public:
  explicit ValueMap(const Function& function) : Fixed(function), size_(function.values.size()), initial_() {}
  ValueMap(const Function& function, T initial)
      : Fixed(function, initial), size_(function.values.size()), initial_(std::move(initial)) {}

  [[gnu::always_inline]] T& operator[](ValueId value) {
    if (index_of(value) >= size_) grow_to(value);
    return Fixed::operator[](value);
  }
  [[gnu::always_inline]] const T& operator[](ValueId value) const {
    return index_of(value) < size_ ? Fixed::operator[](value) : initial_;
  }

 private:
  // Out of line, so that a lookup is small enough to inline.
  [[gnu::noinline, gnu::cold]] void grow_to(ValueId value) {
    size_ = index_of(value) + 1;
    this->cells_.resize(size_, {initial_});
  }

  std::size_t size_;  // of the cells, which would work it out on each lookup
  T initial_;
};

inline IdRange<ValueId> value_ids(const Function& function) {
  return {ValueId{0}, static_cast<ValueId>(function.values.size())};
}

inline Value& value_of(Function& function, ValueId value) { return function.values[index_of(value)]; }
inline const Value& value_of(const Function& function, ValueId value) { return function.values[index_of(value)]; }

inline Operand operand_of(const Function& function, ValueId value) {
  return Operand::of(value, value_of(function, value).width);
}

inline bool is_spill_slot(const Function& function, const Operand& operand) {
  return operand.is_value() && value_of(function, operand.value()).is_spill_slot;
}

// A new value with the width, bank and name of another.
inline ValueId clone_value(Function& function, ValueId like) {
  function.values.push_back(value_of(function, like));
  return static_cast<ValueId>(function.values.size() - 1);
}

inline Operand pair_of(ValueId low, ValueId high) {
  Operand pair = Operand::of(low, Width::Pair);
  pair.set_high(high);
  return pair;
}

// One word of an immediate, a constant, registers or a split pair; a narrower operand is its own first word.
inline Operand word_of(Operand operand, int word) {
  operand.joined = false;
  if (operand.width != Width::Pair) return operand;
  operand.width = Width::Word;
  if (operand.is_immediate()) return Operand::immediate(operand.bits >> 32 * word);
  if (operand.kind == OperandKind::Constant) operand.bits += std::uint64_t{4} * word;
  if (operand.is_register()) operand.index += word;
  if (operand.is_value() && word == 1) operand.index = index_of(operand.high());
  if (operand.is_value()) operand.set_high(kNoValue);
  return operand;
}

constexpr Type bits_type(Width width) {
  return width == Width::Predicate ? Type::Pred : width == Width::Pair ? Type::B64 : Type::B32;
}

inline Instruction make_copy(Operand to, Operand from, SourceLocation location = {}) {
  to.joined = from.joined = false;
  return make_instruction({Opcode::Mov, bits_type(to.width)}, {to}, {from}, location);
}

// An unguarded copy of a whole word, pair or predicate.
inline bool is_plain_move(const Instruction& instruction) {
  return instruction.opcode == Opcode::Mov && instruction.guard.is_none() && !instruction.sources[0].negate &&
         (bits_of(instruction.type) >= 32 || instruction.type == Type::Pred);
}

// The walks over operands are the compiler's innermost loops, and a call for each operand would double their cost.
template <class Visit>
[[gnu::always_inline]] inline void for_each_value(const Operand& operand, const Visit& visit) {
  if (!operand.is_value()) return;
  visit(operand.value());
  if (operand.is_split_pair()) visit(operand.high());
}

template <class Rename>
[[gnu::always_inline]] inline void rename_values(Operand& operand, const Rename& rename) {
  if (!operand.is_value()) return;
  operand.index = index_of(rename(operand.value()));
  if (operand.is_split_pair()) operand.set_high(rename(operand.high()));
}

template <class SomeInstruction, class Visit>
[[gnu::always_inline]] inline void for_each_input(SomeInstruction& instruction, const Visit& visit) {
  for (auto& source : instruction.sources) visit(source);
  for (auto& kept : instruction.kept) visit(kept);
  if (!instruction.guard.is_none()) visit(instruction.guard);
}

template <class Visit>
[[gnu::always_inline]] inline void for_each_read(const Instruction& instruction, const Visit& visit) {
  for_each_input(
      instruction, [&](const Operand& input) __attribute__((always_inline)) { for_each_value(input, visit); });
}

template <class Visit>
[[gnu::always_inline]] inline void for_each_written(const Instruction& instruction, const Visit& visit) {
  for (const Operand& result : instruction.results) for_each_value(result, visit);
}

template <class Rename>
[[gnu::always_inline]] inline void rename_reads(Instruction& instruction, const Rename& rename) {
  for_each_input(
      instruction, [&](Operand & input) __attribute__((always_inline)) { rename_values(input, rename); });
}

template <class Rename>
[[gnu::always_inline]] inline void rename_writes(Instruction& instruction, const Rename& rename) {
  for (Operand& result : instruction.results) rename_values(result, rename);
}

template <class SomeFunction, class Visit>
void for_each_instruction(SomeFunction& function, const Visit& visit) {
  for (const BlockId block : Prefetched(function.blocks)) {
    for (auto& instruction : function.blocks[block].instructions) visit(instruction);
  }
}

inline void insert_before_terminator(Block& block, Instruction instruction) {
  block.instructions.insert(block.instructions.end() - 1, std::move(instruction));
}

inline std::size_t count_phis(const Block& block) {
  std::size_t count = 0;
  while (block.instructions[count].opcode == Opcode::Phi) ++count;
  return count;
}

// The block in which source `index` is read: for a phi, at the end of that predecessor.
inline BlockId reading_block(const Function& function, BlockId block, const Instruction& reader, std::size_t index) {
  return reader.opcode == Opcode::Phi ? function.blocks[block].predecessors[index] : block;
}

// Calls visit(operand, block) for every input of the instruction, with the block in which it is read.
template <class SomeInstruction, class Visit>
void for_each_input_in(const Function& function, BlockId block, SomeInstruction& reader, const Visit& visit) {
  std::size_t index = 0;
  for_each_input(reader, [&](auto& operand) {
    if (!operand.is_none()) visit(operand, reading_block(function, block, reader, index));
    ++index;
  });
}

// A value's definition, in SSA form. Valid until instructions move.
struct Definition {
  const Instruction* instruction = nullptr;
  BlockId block = kNoBlock;
};

inline ValueMap<Definition> find_definitions(const Function& function) {
  ValueMap<Definition> definitions(function);
  for (const BlockId block : Prefetched(function.blocks)) {
    for (const Instruction& instruction : function.blocks[block].instructions) {
      for_each_written(instruction, [&](ValueId value) { definitions[value] = {&instruction, block}; });
    }
  }
  return definitions;
}

inline ValueMap<std::uint32_t> count_uses(const Function& function) {
  ValueMap<std::uint32_t> uses(function);
  for_each_instruction(
      function, [&](const Instruction& reader) { for_each_read(reader, [&](ValueId value) { ++uses[value]; }); });
  return uses;
}

}  // namespace gpusim::isa
