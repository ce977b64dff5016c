
#include "isa/select/pairs.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "isa/ir/edit_code.hpp"
#include "isa/ir/prefetch.hpp"
#include "isa/opt/dead_code.hpp"
#include "isa/opt/rewriter.hpp"

namespace gpusim::isa {
namespace {

constexpr int kTruncationDepth = 6;

Operand constant(std::uint64_t bits) { return Operand::immediate(bits); }

void split_phis(Function& function) {
  BlockMap<std::vector<Instruction>> at_exit(function.blocks.size());
  for (Block& block : function.blocks) {
    const std::size_t count = count_phis(block);
    const auto is_pair = [](const Instruction& phi) { return phi.results[0].width == Width::Pair; };
    if (std::ranges::none_of(std::span(block.instructions).first(count), is_pair)) continue;
    std::vector<Instruction> phis;
    std::vector<Instruction> packs;
    for (std::size_t i = 0; i < count; ++i) {
      Instruction& phi = block.instructions[i];
      if (!is_pair(phi)) {
        phis.push_back(std::move(phi));
        continue;
      }
      const std::string name = value_of(function, phi.results[0].value()).name;
      const auto new_words = [&] {
        return std::vector{function.new_value(Width::Word, name), function.new_value(Width::Word, name)};
      };
      const std::vector<Operand> words = new_words();
      for (const Operand& word : words) phis.push_back(make_instruction({Opcode::Phi}, {word}, {}, phi.location));
      for (std::size_t side = 0; side < phi.sources.size(); ++side) {
        const std::vector<Operand> incoming = new_words();
        at_exit[block.predecessors[side]].push_back(
            make_instruction({Opcode::Unpack}, incoming, {phi.sources[side]}, phi.location));
        phis[phis.size() - 2].sources.push_back(incoming[0]);
        phis.back().sources.push_back(incoming[1]);
      }
      packs.push_back(make_instruction({Opcode::Pack}, phi.results, words, phi.location));
    }

    phis.insert(phis.end(), packs.begin(), packs.end());
    block.instructions.erase(block.instructions.begin(),
                             block.instructions.begin() + static_cast<std::ptrdiff_t>(count));
    block.instructions.insert(block.instructions.begin(), phis.begin(), phis.end());
  }
  for (const BlockId id : function.blocks.ids()) {
    std::vector<Instruction>& instructions = function.blocks[id].instructions;
    instructions.insert(instructions.end() - 1, at_exit[id].begin(), at_exit[id].end());
  }
}

// The low word of 64-bit arithmetic needs only the low words of its sources.
Operand truncated(Rewriter& rewriter, const Operand& pair, int depth) {
  const Instruction* from = rewriter.definition(pair);
  if (from == nullptr || depth == 0 || !is_plain_integer(*from) || !rewriter.is_absorbable(pair))
    return rewriter.low_word(pair);
  SourceList sources = from->sources;
  const Opcode opcode = from->opcode == Opcode::MadWide ? Opcode::Mad : from->opcode;
  if (opcode != Opcode::Add && opcode != Opcode::Sub && opcode != Opcode::Mul && opcode != Opcode::Mad)
    return rewriter.low_word(pair);
  for (Operand& source : sources) {
    if (source.width == Width::Pair) source = truncated(rewriter, source, depth - 1);
  }
  return rewriter.build({opcode, Type::U32}, sources);
}

bool replace_with_words(Rewriter& rewriter, const Instruction& instruction, const Operand& low, const Operand& high) {
  return rewriter.replace(instruction.results[0], rewriter.build({Opcode::Pack}, {low, high}));
}

bool narrow_conversion(Rewriter& rewriter, const Instruction& convert) {
  const Type from = convert.source_type;
  if (!is_integer(from) || !is_integer(convert.type)) return false;
  if (bits_of(from) == 64) {
    const Operand low = truncated(rewriter, convert.sources[0], kTruncationDepth);
    return rewriter.replace(convert.results[0], rewriter.build({Opcode::Convert, convert.type, Type::U32}, {low}));
  }
  if (bits_of(convert.type) != 64) return false;
  const Operand low =
      rewriter.build({Opcode::Convert, is_signed(from) ? Type::I32 : Type::U32, from}, {convert.sources[0]});
  return replace_with_words(
      rewriter, convert, low,
      is_signed(from) ? rewriter.build({Opcode::ShiftRight, Type::I32}, {low, constant(31)}) : constant(0));
}

bool narrow_shift(Rewriter& rewriter, const Instruction& shift) {
  if (!shift.sources[1].is_immediate()) return false;
  const std::uint64_t amount = shift.sources[1].bits;
  const Operand low = rewriter.low_word(shift.sources[0]);
  const Operand high = rewriter.high_word(shift.sources[0]);
  const Type type = is_signed(shift.type) ? Type::I32 : Type::U32;
  const auto shifted = [&](const Operand& word, std::uint64_t by) {
    return rewriter.build({shift.opcode, type}, {word, constant(by)});
  };
  const auto funnel = [&](Opcode opcode) { return rewriter.build({opcode}, {low, high, constant(amount)}); };
  // Each word is built in a statement of its own, since compilers differ in the order in which they evaluate arguments.
  if (shift.opcode == Opcode::ShiftLeft) {
    if (amount >= 32) return replace_with_words(rewriter, shift, constant(0), shifted(low, amount - 32));
    const Operand upper = funnel(Opcode::FunnelLeft);
    return replace_with_words(rewriter, shift, shifted(low, amount), upper);
  }
  const Operand upper = amount < 32 ? shifted(high, amount) : is_signed(type) ? shifted(high, 31) : constant(0);
  const Operand lower = amount < 32 ? funnel(Opcode::FunnelRight) : shifted(high, amount - 32);
  return replace_with_words(rewriter, shift, lower, upper);
}

bool narrow_by_word(Rewriter& rewriter, const Instruction& instruction) {
  std::array<std::vector<Operand>, 2> sources;
  for (const Operand& source : instruction.sources) {
    sources[0].push_back(source.width == Width::Pair ? rewriter.low_word(source) : source);
    sources[1].push_back(source.width == Width::Pair ? rewriter.high_word(source) : source);
  }
  const Operation operation{instruction.opcode, Type::B32};
  const Operand low = rewriter.build(operation, sources[0]);
  return replace_with_words(rewriter, instruction, low, rewriter.build(operation, sources[1]));
}

bool narrow(Rewriter& rewriter, Instruction& instruction) {
  if (effect_of(instruction) != Effect::Pure || !instruction.kept.empty() || instruction.flags.any()) return false;
  if (instruction.opcode == Opcode::Convert) {
    return std::max(bits_of(instruction.type), bits_of(instruction.source_type)) == 64 &&
           narrow_conversion(rewriter, instruction);
  }
  if (bits_of(instruction.type) != 64) return false;
  switch (instruction.opcode) {
    case Opcode::Select:
    case Opcode::And:
    case Opcode::Or:
    case Opcode::Xor:
    case Opcode::Not: return narrow_by_word(rewriter, instruction);
    case Opcode::ShiftLeft:
    case Opcode::ShiftRight: return narrow_shift(rewriter, instruction);
    default: return false;
  }
}

class PairSplitter {
 public:
  explicit PairSplitter(Function& function) : function_(function), words_(function, {kNoValue, kNoValue}) {}

  void run() {
    for (const BlockId block : Prefetched(function_.blocks))
      edit_code(function_.blocks[block].instructions,
                [&](Instruction& instruction, auto& ahead) { return split(instruction, ahead); });
    for (Block& block : function_.blocks) {
      for (Instruction& phi : std::span(block.instructions).first(count_phis(block)))
        for_each_input(phi, [&](Operand& source) { rename(source); });
    }
  }

 private:
  void rename(Operand& operand) {
    if (!operand.is_value() || words_[operand.value()][0] == kNoValue) return;
    const auto [low, high] = words_[operand.value()];
    operand.index = index_of(low);
    operand.set_high(high);
  }

  ValueId in_value(const Operand& word, SourceLocation location, std::vector<Instruction>& out) {
    if (word.is_value()) return word.value();
    return out.emplace_back(make_copy(function_.new_value(Width::Word), word, location)).results[0].value();
  }

  // Gives whether the instruction stays.
  bool split(Instruction& instruction, std::vector<Instruction>& out) {
    if (instruction.opcode != Opcode::Phi) for_each_input(instruction, [&](Operand& source) { rename(source); });
    const auto word = [&](const Operand& operand) { return in_value(operand, instruction.location, out); };
    if (instruction.opcode == Opcode::Pack) {
      words_[instruction.results[0].value()] = {word(instruction.sources[0]), word(instruction.sources[1])};
      return false;
    }
    if (instruction.opcode == Opcode::Unpack) {
      for (const int i : {0, 1})
        words_[instruction.results[i].value()] = {word(word_of(instruction.sources[0], i)), kNoValue};
      return false;
    }
    for (Operand& result : instruction.results) {
      if (result.width != Width::Pair) continue;
      const std::string name = value_of(function_, result.value()).name;
      words_[result.value()] = {function_.new_value(Width::Word, name).value(),
                                function_.new_value(Width::Word, name).value()};
      rename(result);
    }
    return true;
  }

  Function& function_;
  ValueMap<std::array<ValueId, 2>> words_;
};

}  // namespace

void narrow_pairs(Function& function) {
  split_phis(function);
  Rewriter::run(function, narrow);
}

void split_pairs(Function& function) {
  PairSplitter(function).run();
  remove_dead_code(function);
}

}  // namespace gpusim::isa
