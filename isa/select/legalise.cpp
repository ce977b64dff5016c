#include "isa/select/legalise.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "isa/analysis/loops.hpp"
#include "isa/ir/edit_code.hpp"
#include "isa/ir/prefetch.hpp"
#include "isa/ir/tuples.hpp"
#include "isa/ir/wgmma.hpp"
#include "isa/opt/dead_code.hpp"

namespace gpusim::isa {
namespace {

// Copies that a block reuses, and copies that a loop leaves to its preheader: each holds a register meanwhile.
constexpr std::size_t kReusedCopies = 4;
constexpr std::size_t kHoistedCopies = 8;

struct Copy {
  Operand from;
  Operand to;
};

// Its sums get their registers when leave_ssa ties them to its results, so as sources they may be anywhere.
void join_wgmma_tuples(Instruction& product) {
  for (Operand& source : product.sources) source.joined = false;
  join_all(product.results);
  if (product.opcode == Opcode::WgmmaRs) join_all(std::span(product.sources).first(kWgmmaRegistersOfA));
}

bool is_metadata(const Instruction& product, std::size_t index) {
  return product.flags.has(Flag::Sparse) && index == wgmma_accumulates_source(product.opcode) + 1;
}

void join_tuples(Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (is_wgmma(opcode)) join_wgmma_tuples(instruction);
  if (has_fact(opcode, Fact::JoinsResults)) join_all(instruction.results);
  if (has_fact(opcode, Fact::JoinsSources))
    join_all(std::span(instruction.sources).subspan(has_address(opcode) || opcode == Opcode::Call ? 1 : 0));
}

// Whether the instruction carries that source in its own bits when it is a constant.
bool is_encoded(const Instruction& instruction, std::size_t index) {
  if (is_wgmma(instruction.opcode)) return !is_metadata(instruction, index);
  if (has_fact(instruction.opcode, Fact::Stores)) return index == 0 || instruction.sources[index].bits == 0;
  switch (instruction.opcode) {
    case Opcode::Logic3: return index == 3;
    case Opcode::BitExtract:
    case Opcode::BitInsert: return true;
    case Opcode::Shuffle: return index != 0;
    case Opcode::WavePermute: return false;
    // Shift and add, in one instruction.
    case Opcode::Mad:
      return index == 1 && is_integer(instruction.type) && std::has_single_bit(instruction.sources[1].bits);
    default: return effect_of(instruction) != Effect::Pure && !is_matrix_product(instruction.opcode);
  }
}

bool needs_vector_register(const Instruction& instruction, std::size_t index) {
  const Opcode opcode = instruction.opcode;
  if (is_wgmma(opcode)) return is_metadata(instruction, index);
  if (has_fact(opcode, Fact::Stores)) return index != 0;
  return is_matrix_product(opcode) || opcode == Opcode::WavePermute || (opcode == Opcode::Shuffle && index == 0);
}

class Legaliser {
 public:
  Legaliser(Function& function, const Traits& traits)
      : function_(function),
        traits_(traits),
        loops_(function),
        defined_in_(function, kNoBlock),
        constants_(function),
        hoisted_(function.blocks.size()) {}

  void run() {
    for (const BlockId block : Prefetched(function_.blocks)) {
      block_ = block;
      recent_.clear();
      edit_code(function_.blocks[block].instructions, [&](Instruction& instruction, std::vector<Instruction>& ahead) {
        ahead_ = &ahead;
        location_ = instruction.location;
        join_tuples(instruction);
        if (instruction.opcode != Opcode::Phi && instruction.opcode != Opcode::Mov) legalise(instruction);
        for_each_written(instruction, [&](ValueId value) { defined_in_[value] = block_; });
        if (is_plain_move(instruction) && is_constant(instruction.sources[0]) &&
            instruction.results[0].width == Width::Word)
          constants_[instruction.results[0].value()] = instruction.sources[0];
        return true;
      });
    }
    remove_dead_code(function_);
  }

 private:
  static bool is_constant(const Operand& operand) {
    return operand.is_immediate() || operand.kind == OperandKind::Constant;
  }

  bool is_in(const Operand& operand, Bank bank) const {
    bool all = operand.is_value();
    for_each_value(operand, [&](ValueId value) { all &= value_of(function_, value).bank == bank; });
    return all;
  }

  bool is_inline(const Operand& operand) const {
    return operand.is_immediate() && (operand.bits <= traits_.inline_immediates);
  }

  void legalise(Instruction& instruction) {
    const Bank own =
        instruction.results.empty() ? Bank::Vector : value_of(function_, instruction.results[0].value()).bank;
    if (own == Bank::Scalar && instruction.opcode != Opcode::ReadFirstLane) return;
    SourceList& sources = instruction.sources;
    const bool is_convention = has_fixed_sources(instruction);
    SmallVector<Operand*, 4> scalars;
    for (std::size_t i = 0; i < sources.size(); ++i) {
      Operand& source = sources[i];
      if (source.width == Width::Predicate || source.kind == OperandKind::Function) continue;
      const bool in_tuple = source.joined || (i + 1 < sources.size() && sources[i + 1].joined) ||
                            (is_convention && source.width == Width::Word);
      const Bank wanted = own == Bank::Accumulator && i + instruction.results.size() >= sources.size()
                              ? Bank::Accumulator
                              : Bank::Vector;
      if (is_in(source, wanted) || (!in_tuple && source.is_immediate() && is_encoded(instruction, i))) continue;
      if (in_tuple) {
        source = copied(source, wanted, *ahead_);
      } else if (needs_vector_register(instruction, i) || (source.is_value() && !is_in(source, Bank::Scalar))) {
        source = reused(source, wanted);
      } else if (source.kind == OperandKind::Constant && i == 0 && has_address(instruction.opcode)) {
        source = reused(source, Bank::Vector);
      } else if (effect_of(instruction) == Effect::Pure && !is_inline(source)) {
        scalars.push_back(&source);
      }
    }
    if (scalars.size() > traits_.scalar_sources) limit_scalar_sources(scalars);
  }

  // Copies to vector registers the scalar sources that are over the machine's limit. Narrow ones are copied before
  // pairs,
  // and constants before registers, since a copy of a constant can be shared and hoisted.
  void limit_scalar_sources(SmallVector<Operand*, 4>& scalars) {
    std::ranges::stable_sort(scalars, std::greater{}, [&](const Operand* source) {
      return std::tuple(traits_.loads_constants && source->is_immediate(), source->words(), source->is_value(),
                        !source->is_immediate());
    });
    std::vector<Operand> staying;
    for (Operand* source : scalars) {
      if (std::ranges::count(staying, without_modifiers(*source)) != 0) continue;
      if (staying.size() < traits_.scalar_sources) {
        staying.push_back(without_modifiers(*source));
      } else {
        *source = reused(*source, Bank::Vector);
      }
    }
  }

  static Operand without_modifiers(Operand operand) {
    operand.negate = operand.absolute = operand.joined = false;
    return operand;
  }

  Operand reused(const Operand& source, Bank bank) {
    const Loop* loop = loops_.innermost(block_);
    bool is_invariant = loop != nullptr;
    for_each_value(source, [&](ValueId value) {
      is_invariant =
          is_invariant && !loop->contains(defined_in_[value]) && is_in(operand_of(function_, value), Bank::Scalar);
    });
    std::vector<Copy> none;
    std::vector<Copy>& hoisted = is_invariant ? hoisted_[loop->preheader()] : none;
    for (const std::vector<Copy>* copies : {&hoisted, &recent_}) {
      const auto found = std::ranges::find(*copies, without_modifiers(source), &Copy::from);
      if (found != copies->end() && is_in(found->to, bank)) return with_modifiers_of(found->to, source);
    }
    if (is_invariant && hoisted.size() < kHoistedCopies) {
      Block& preheader = function_.blocks[loop->preheader()];
      Instruction jump = std::move(preheader.instructions.back());
      preheader.instructions.pop_back();
      hoisted.push_back({without_modifiers(source), copied(without_modifiers(source), bank, preheader.instructions)});
      preheader.instructions.push_back(std::move(jump));
      return with_modifiers_of(hoisted.back().to, source);
    }
    if (recent_.size() == kReusedCopies) recent_.erase(recent_.begin());
    recent_.push_back({without_modifiers(source), copied(without_modifiers(source), bank, *ahead_)});
    return with_modifiers_of(recent_.back().to, source);
  }

  Operand copied(const Operand& source, Bank bank, std::vector<Instruction>& into) {
    if (traits_.loads_constants && source.kind == OperandKind::Constant && source.width == Width::Pair &&
        bank == Bank::Vector) {
      const ValueId low = function_.new_value(Width::Word).value();
      const Operand pair = pair_of(low, function_.new_value(Width::Word).value());
      into.push_back(make_instruction({.opcode = Opcode::Load, .type = Type::B64, .space = source.space}, {pair},
                                      {Operand::immediate(source.bits)}, location_));
      return with_modifiers_of(pair, source);
    }
    const auto word_in_bank = [&](int word) {
      Operand from = word_of(without_modifiers(source), word);
      if (is_in(from, bank)) return from.value();
      const Operand to =
          function_.new_value(Width::Word, from.is_value() ? value_of(function_, from.value()).name : "");
      value_of(function_, to.value()).bank = bank;
      if (from.is_value() && !constants_[from.value()].is_none()) from = constants_[from.value()];
      into.push_back(make_copy(to, from, location_));
      return to.value();
    };
    const ValueId low = word_in_bank(0);
    return with_modifiers_of(
        source.width == Width::Pair ? pair_of(low, word_in_bank(1)) : Operand::of(low, Width::Word), source);
  }

  Function& function_;
  const Traits& traits_;
  const Loops loops_;
  ValueMap<BlockId> defined_in_;
  ValueMap<Operand> constants_;
  BlockMap<std::vector<Copy>> hoisted_;  // by preheader
  std::vector<Copy> recent_;
  BlockId block_ = kEntryBlock;
  std::vector<Instruction>* ahead_ = nullptr;  // of the instruction at hand
  SourceLocation location_;
};

}  // namespace

void legalise(Function& function, const Traits& traits) { Legaliser(function, traits).run(); }

}  // namespace gpusim::isa
