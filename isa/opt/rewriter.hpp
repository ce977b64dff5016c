// The engine of the passes that rewrite instructions in SSA form. It walks the function once, substitutes what rules
// have replaced, folds constants, and reuses an equal instruction from earlier in the block.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "isa/ir/values.hpp"

namespace gpusim::isa {

class Rewriter {
 public:
  // A rule may change the instruction, or replace all its results and return true to drop it.
  using Rule = std::function<bool(Rewriter&, Instruction&)>;

  // Counting the uses of values takes a walk of its own, and only is_absorbable() needs it.
  enum class Uses : std::uint8_t { Counted, Uncounted };

  // Dead code is removed afterwards.
  static void run(Function& function, const Rule& rule, Uses uses = Uses::Counted);
  // Only folds and shares.
  static void run(Function& function) { run(function, {}, Uses::Uncounted); }

  // The unguarded instruction that gives this operand, if it is a value without modifiers and has that opcode.
  const Instruction* defined_by(const Operand& operand, Opcode opcode) const;
  const Instruction* definition(const Operand& operand) const;
  // Whether the operand's instruction can vanish into its one reader, in this block.
  bool is_absorbable(const Operand& operand) const;

  // Emits an instruction ahead of the one being rewritten, folded and shared like any other, and gives its result.
  Operand build(Operation operation, SourceList sources);
  Operand low_word(const Operand& pair) { return word(pair, 0); }
  Operand high_word(const Operand& pair) { return word(pair, 1); }
  // Makes every reader of `result` read `with`. Always true, so that a rule can return it.
  bool replace(const Operand& result, Operand with);

 private:
  // A new instruction that goes ahead of the one at that place, or without one, the removal of that.
  struct Edit {
    BlockId block;
    std::size_t position;
    Instruction* added;
  };

  // An entry of a hash table of the block's repeatable instructions.
  struct Available {
    std::size_t hash = 0;
    const Instruction* instruction = nullptr;
    std::uint32_t next = 0;  // in its bucket; entry 0 ends them all
  };

  Rewriter(Function& function, const Rule& rule, Uses uses);

  SourceLocation location() const { return current_->location; }
  void rewrite();
  void apply_edits();
  bool process(Instruction& instruction);
  void emit(Instruction instruction);
  void resolve(Instruction& instruction);
  bool is_replaced(const Operand& operand) const { return operand.is_value() && replaced_by_[operand.value()] != 0; }
  Operand resolved(Operand operand) const;
  void read_through_move(Operand& operand);
  bool reuse_equal(const Instruction& instruction);
  Operand word(const Operand& pair, int index);

  Function& function_;
  const Rule& rule_;
  ValueMap<std::uint32_t> uses_;
  ValueMap<std::uint32_t> replaced_by_;  // an index into replacements_, or 0
  std::vector<Operand> replacements_{Operand{}};
  ValueMap<Definition> definitions_;
  // Instructions stay where they are until the end, so that definitions_ can point to them.
  std::deque<Instruction> added_;
  std::vector<Edit> edits_;
  std::vector<Available> available_;
  std::vector<std::uint32_t> buckets_;
  BlockId block_ = kEntryBlock;
  std::size_t position_ = 0;
  const Instruction* current_ = nullptr;
};

// Whether the instruction gives the same results wherever it stands, so that it may be moved, shared or repeated.
bool is_repeatable(const Instruction& instruction);

}  // namespace gpusim::isa
