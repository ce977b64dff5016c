
#include "isa/select/fuse.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "isa/ir/comparisons.hpp"
#include "isa/opt/rewriter.hpp"

namespace gpusim::isa {
namespace {

bool is_real(Type type) { return type == Type::F32 || type == Type::F64; }

bool is_integer_of(const Instruction* instruction, int bits) {
  return instruction != nullptr && is_plain_integer(*instruction) && bits_of(instruction->type) == bits;
}

Operand negated(Operand operand) {
  if (operand.is_immediate()) return Operand::immediate(operand.bits ^ operand.sign_bit(), operand.width);
  operand.negate = !operand.negate;
  return operand;
}

Operand without_sign(Operand operand) {
  operand.negate = operand.absolute = false;
  return operand;
}

void absorb_signs(Rewriter& rewriter, Instruction& instruction) {
  if (has_fact(instruction.opcode, Fact::Copies)) return;
  for (std::size_t i = 0; i < instruction.sources.size(); ++i) {
    Operand& source = instruction.sources[i];
    const Instruction* sign = rewriter.definition(without_sign(source));
    if (sign == nullptr || (sign->opcode != Opcode::Neg && sign->opcode != Opcode::Abs)) continue;
    if (sign->type != source_type(instruction, i) || sign->sources[0].is_immediate()) continue;
    if (sign->flags.any() && sign->flags != instruction.flags) continue;
    Operand inner = sign->sources[0];
    inner.absolute |= sign->opcode == Opcode::Abs || source.absolute;
    inner.negate = source.negate != (sign->opcode == Opcode::Neg && !source.absolute && !inner.negate);
    source = inner;
  }
}

// Only operations that name no rounding may be fused.
void fuse_multiply_add(Rewriter& rewriter, Instruction& sum) {
  if ((sum.opcode != Opcode::Add && sum.opcode != Opcode::Sub) || sum.rounding != Rounding::Default) return;
  const std::array terms{sum.sources[0], sum.opcode == Opcode::Sub ? negated(sum.sources[1]) : sum.sources[1]};
  for (const int side : {0, 1}) {
    const Instruction* product = rewriter.defined_by(without_sign(terms[side]), Opcode::Mul);
    if (product == nullptr || terms[side].absolute || !rewriter.is_absorbable(terms[side])) continue;
    if (product->type != sum.type || product->rounding != Rounding::Default || product->flags != sum.flags) continue;
    if (sum.flags.has(Flag::Saturate)) continue;
    sum.opcode = Opcode::Mad;
    sum.sources = {terms[side].negate ? negated(product->sources[0]) : product->sources[0], product->sources[1],
                   terms[1 - side]};
    return;
  }
}

// A 64-bit value that is a word times a word.
struct WideProduct {
  Type type;
  Operand word;
  Operand factor;
};

std::optional<WideProduct> as_wide_product(const Rewriter& rewriter, const Operand& value) {
  const Instruction* from = rewriter.definition(value);
  if (from == nullptr || from->flags.any()) return std::nullopt;
  if (from->opcode == Opcode::Convert && is_integer_of(from, 64) && is_integer(from->source_type) &&
      bits_of(from->source_type) == 32) {
    return WideProduct{from->source_type, from->sources[0], Operand::immediate(1)};
  }
  if (from->opcode == Opcode::MadWide && is_integer_of(from, 32) &&
      from->sources[2] == Operand::immediate(0, Width::Pair)) {
    return WideProduct{from->type, from->sources[0], from->sources[1]};
  }
  return std::nullopt;
}

// (word * constant) << n, or times a constant, is one wide product while the constants' product fits.
bool fuse_wide_scale(Rewriter& rewriter, const Instruction& scale) {
  if ((scale.opcode != Opcode::ShiftLeft && scale.opcode != Opcode::Mul) || !scale.sources[1].is_immediate())
    return false;
  const std::uint64_t amount = scale.sources[1].bits;
  const std::uint64_t by =
      scale.opcode == Opcode::Mul ? amount : std::uint64_t{1} << std::min<std::uint64_t>(amount, 63);
  const std::optional<WideProduct> product = as_wide_product(rewriter, scale.sources[0]);
  constexpr std::uint64_t kLimit = std::uint64_t{1} << 31;
  if (!product || !product->factor.is_immediate() || by >= kLimit || product->factor.bits * by >= kLimit) return false;
  return rewriter.replace(
      scale.results[0],
      rewriter.build({Opcode::MadWide, product->type}, {product->word, Operand::immediate(product->factor.bits * by),
                                                        Operand::immediate(0, Width::Pair)}));
}

bool fuse_wide_add(Rewriter& rewriter, const Instruction& sum) {
  if (sum.opcode != Opcode::Add) return false;
  for (const int side : {1, 0}) {
    const std::optional<WideProduct> product = as_wide_product(rewriter, sum.sources[side]);
    if (!product || !(product->factor.is_immediate() || rewriter.is_absorbable(sum.sources[side]))) continue;
    return rewriter.replace(sum.results[0], rewriter.build({Opcode::MadWide, product->type},
                                                           {product->word, product->factor, sum.sources[1 - side]}));
  }
  return false;
}

// base + (index << n), which machines do with a carry between two shift-and-add instructions.
bool fuse_shifted_add(Rewriter& rewriter, Instruction& sum) {
  for (int side = 0; side < 2 && sum.opcode == Opcode::Add; ++side) {
    const Instruction* shift = rewriter.defined_by(sum.sources[side], Opcode::ShiftLeft);
    if (!is_integer_of(shift, 64) || !shift->sources[1].is_immediate() || shift->sources[1].bits >= 32 ||
        sum.sources[1 - side].is_immediate())
      continue;
    sum.opcode = Opcode::Mad;
    sum.sources = {shift->sources[0], Operand::immediate(std::uint64_t{1} << shift->sources[1].bits, Width::Pair),
                   sum.sources[1 - side]};
  }
  return false;
}

// The pairs of words of which both the low and the high half of the product are taken.
class WholeProducts {
 public:
  explicit WholeProducts(const Function& function) {
    for_each_instruction(function, [&](const Instruction& product) {
      if (!is_half(product)) return;
      Halves& halves = halves_[key_of(product)];
      halves.has_low |= product.opcode == Opcode::Mul;
      if (product.opcode == Opcode::MulHigh) halves.high_type = product.type;
    });
  }

  // Takes either half from one wide product, which the rewriter then shares between them.
  bool fuse(Rewriter& rewriter, const Instruction& product) const {
    const auto found = is_half(product) ? halves_.find(key_of(product)) : halves_.end();
    if (found == halves_.end() || !found->second.has_low || found->second.high_type == Type::None) return false;
    const bool is_low = product.opcode == Opcode::Mul;
    const auto [a, b] = std::minmax(product.sources[0], product.sources[1], [](const Operand& x, const Operand& y) {
      return std::tuple(x.kind, x.index, x.bits) < std::tuple(y.kind, y.index, y.bits);
    });
    const Operand whole = rewriter.build({Opcode::MadWide, is_low ? found->second.high_type : product.type},
                                         {a, b, Operand::immediate(0, Width::Pair)});
    return rewriter.replace(product.results[0], is_low ? rewriter.low_word(whole) : rewriter.high_word(whole));
  }

 private:
  struct Halves {
    bool has_low = false;
    Type high_type = Type::None;
  };
  using Key = std::tuple<std::uint32_t, std::uint32_t, std::uint64_t>;

  static bool is_half(const Instruction& product) {
    return is_one_of(product.opcode, {Opcode::Mul, Opcode::MulHigh}) && is_integer_of(&product, 32);
  }
  // Two products that share a key by chance are only made wide without need.
  static Key key_of(const Instruction& product) {
    const auto [first, second] = std::minmax(product.sources[0].index, product.sources[1].index);
    return {first, second, product.sources[0].bits ^ product.sources[1].bits};
  }

  std::map<Key, Halves> halves_;
};

bool fuse_rotate(Rewriter& rewriter, const Instruction& join) {
  if (join.opcode != Opcode::Or && join.opcode != Opcode::Add && join.opcode != Opcode::Xor) return false;
  const int bits = bits_of(join.type);
  for (const int side : {0, 1}) {
    const Instruction* left = rewriter.defined_by(join.sources[side], Opcode::ShiftLeft);
    const Instruction* right = rewriter.defined_by(join.sources[1 - side], Opcode::ShiftRight);
    if (!is_integer_of(left, bits) || !is_integer_of(right, bits) || is_signed(right->type) ||
        left->sources[0] != right->sources[0])
      continue;
    if (!left->sources[1].is_immediate() || !right->sources[1].is_immediate()) continue;
    const std::uint64_t amount = left->sources[1].bits;
    if (amount + right->sources[1].bits != static_cast<std::uint64_t>(bits) || amount % bits == 0) continue;
    const auto funnel = [&](const Operand& low, const Operand& high) {
      return amount == 32 ? high : rewriter.build({Opcode::FunnelLeft}, {low, high, Operand::immediate(amount % 32)});
    };
    const Operand value = left->sources[0];
    if (bits == 32) return rewriter.replace(join.results[0], funnel(value, value));
    Operand low = rewriter.low_word(value);
    Operand high = rewriter.high_word(value);
    if (amount >= 32) std::swap(low, high);
    return rewriter.replace(join.results[0], rewriter.build({Opcode::Pack}, {funnel(high, low), funnel(low, high)}));
  }
  return false;
}

// A function of up to three words, as the table that logic3 takes.
class TruthTable {
 public:
  explicit TruthTable(const Rewriter& rewriter) : rewriter_(rewriter) {}

  // Looks into the sources that `opened` has a bit for. Nothing if that takes over three inputs.
  std::optional<std::uint8_t> of(const Instruction& logic, unsigned opened) {
    std::array<std::uint8_t, 3> in{};
    for (std::size_t i = 0; i < std::min<std::size_t>(logic.sources.size(), 3); ++i) {
      const auto table =
          (opened >> i & 1) != 0 ? of(*rewriter_.definition(logic.sources[i]), 0) : input(logic.sources[i]);
      if (!table) return std::nullopt;
      in[i] = *table;
    }
    if (logic.opcode == Opcode::Not) return ~in[0];
    if (logic.opcode == Opcode::And) return in[0] & in[1];
    if (logic.opcode != Opcode::Logic3) return logic.opcode == Opcode::Or ? in[0] | in[1] : in[0] ^ in[1];
    std::uint8_t table = 0;
    for (int bit = 0; bit < 8; ++bit) {
      const int row = (in[0] >> bit & 1) << 2 | (in[1] >> bit & 1) << 1 | (in[2] >> bit & 1);
      table |= (logic.sources[3].bits >> row & 1) << bit;
    }
    return table;
  }

  std::vector<Operand> inputs;

 private:
  std::optional<std::uint8_t> input(const Operand& operand) {
    constexpr std::array<std::uint8_t, 3> kColumns{0xF0, 0xCC, 0xAA};
    if (operand == Operand::immediate(0)) return 0;
    const auto index = static_cast<std::size_t>(std::ranges::find(inputs, operand) - inputs.begin());
    if (index == kColumns.size()) return std::nullopt;
    if (index == inputs.size()) inputs.push_back(operand);
    return kColumns[index];
  }

  const Rewriter& rewriter_;
};

bool is_logic(const Instruction* instruction) {
  if (instruction != nullptr && instruction->opcode == Opcode::Logic3) return instruction->sources[3].is_immediate();
  return is_integer_of(instruction, 32) &&
         is_one_of(instruction->opcode, {Opcode::And, Opcode::Or, Opcode::Xor, Opcode::Not});
}

void fuse_logic(Rewriter& rewriter, Instruction& logic) {
  unsigned openable = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(logic.sources.size(), 3); ++i) {
    const Instruction* from = rewriter.definition(logic.sources[i]);
    if (is_logic(from) && (from->opcode == Opcode::Not || rewriter.is_absorbable(logic.sources[i])))
      openable |= 1U << i;
  }
  for (unsigned opened = openable; opened != 0; opened = (opened - 1) & openable) {
    TruthTable truth(rewriter);
    const std::optional<std::uint8_t> table = truth.of(logic, opened);
    if (!table) continue;
    static_cast<Operation&>(logic) = {Opcode::Logic3};
    logic.sources = truth.inputs;
    logic.sources.resize(3, Operand::immediate(0));
    logic.sources.push_back(Operand::immediate(*table));
    return;
  }
}

void fuse_integer_add(Rewriter& rewriter, Instruction& sum, const Traits& traits) {
  for (const Opcode wanted : {Opcode::Mul, Opcode::ShiftLeft, Opcode::Add}) {
    for (const int side : {0, 1}) {
      const Instruction* inner = rewriter.defined_by(sum.sources[side], wanted);
      if (!is_integer_of(inner, 32) || !rewriter.is_absorbable(sum.sources[side])) continue;
      Operand second = inner->sources[1];
      if (wanted == Opcode::Add && !traits.has_add3) continue;
      if (wanted == Opcode::ShiftLeft) {
        if (!second.is_immediate() || second.bits >= 32) continue;
        second = Operand::immediate(std::uint64_t{1} << second.bits);
      }
      sum.opcode = wanted == Opcode::Add ? Opcode::Add3 : Opcode::Mad;
      sum.sources = {inner->sources[0], second, sum.sources[1 - side]};
      return;
    }
  }
}

// a and (x < y) is one comparison, and a or (x < y) is the inverse of one.
bool fuse_comparison(Rewriter& rewriter, const Instruction& logic) {
  const bool is_or = logic.opcode == Opcode::Or;
  if (!is_or && logic.opcode != Opcode::And) return false;
  for (const int side : {1, 0}) {
    const Operand& tested = logic.sources[side];
    const Instruction* compare = rewriter.defined_by(without_sign(tested), Opcode::Compare);
    if (compare == nullptr || compare->sources.size() != 2 || !rewriter.is_absorbable(tested)) continue;
    Operation operation = *compare;
    if (is_or != tested.negate) operation.mode = opposite(operation.mode, operation.type);
    const Operand other = is_or ? inverted(logic.sources[1 - side]) : logic.sources[1 - side];
    const Operand both = rewriter.build(operation, {compare->sources[0], compare->sources[1], other});
    return rewriter.replace(logic.results[0], is_or ? inverted(both) : both);
  }
  return false;
}

}  // namespace

void fuse_arithmetic(Function& function) {
  const WholeProducts products(function);
  Rewriter::run(function, [&](Rewriter& rewriter, Instruction& instruction) {
    if (effect_of(instruction) != Effect::Pure) return false;
    if (is_real(instruction.type)) {
      absorb_signs(rewriter, instruction);
      fuse_multiply_add(rewriter, instruction);
      return false;
    }
    if (!instruction.kept.empty()) return false;
    if (is_integer_of(&instruction, 32))
      return products.fuse(rewriter, instruction) || fuse_rotate(rewriter, instruction);
    return is_integer_of(&instruction, 64) &&
           (fuse_rotate(rewriter, instruction) || fuse_wide_scale(rewriter, instruction) ||
            fuse_wide_add(rewriter, instruction) || fuse_shifted_add(rewriter, instruction));
  });
}

void fuse_words(Function& function, const Traits& traits) {
  Rewriter::run(function, [&](Rewriter& rewriter, Instruction& instruction) {
    if (is_logic(&instruction) && traits.has_logic3) fuse_logic(rewriter, instruction);
    if (instruction.opcode == Opcode::Add && is_integer_of(&instruction, 32))
      fuse_integer_add(rewriter, instruction, traits);
    return instruction.type == Type::Pred && traits.predication && instruction.kept.empty() &&
           fuse_comparison(rewriter, instruction);
  });
}

}  // namespace gpusim::isa
