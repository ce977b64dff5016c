// The method is Rodeheffer's, "Software Integer Division" (MSR-TR-2008-141): a float reciprocal, one Newton step in
// integers, and a quotient that is then at most two too small.
#include "isa/select/division.hpp"

#include <algorithm>
#include <bit>

#include "isa/opt/rewriter.hpp"

namespace gpusim::isa {
namespace {

// Just under 2^32, so that the estimate is never too large.
constexpr float kScale = 4294966784.0F;

class Divider {
 public:
  explicit Divider(Rewriter& rewriter) : rewriter_(rewriter) {}

  Operand divide(const Instruction& division) {
    const Operand& a = division.sources[0];
    const Operand& b = division.sources[1];
    const bool wants_quotient = division.opcode == Opcode::Div;
    Operand result;
    if (is_signed(division.type)) {
      // One statement builds one operand, since compilers differ in the order in which they evaluate arguments.
      const Operand divisor = absolute(b);
      const Operand magnitude = divide_unsigned(absolute(a), divisor, wants_quotient);
      const Operand sign = wants_quotient ? word(Opcode::Xor, {a, b}) : a;
      const Operand negated = rewriter_.build({Opcode::Neg, Type::I32}, {magnitude});
      result = select(compare(Mode::Lt, Type::I32, sign, constant(0)), negated, magnitude);
    } else {
      result = divide_unsigned(a, b, wants_quotient);
    }
    return select(compare(Mode::Eq, Type::U32, b, constant(0)), constant(~0U), result);
  }

 private:
  static Operand constant(std::uint64_t bits) { return Operand::immediate(bits); }
  Operand word(Opcode opcode, SourceList sources) { return rewriter_.build({opcode, Type::U32}, std::move(sources)); }
  Operand select(Operand test, Operand yes, Operand no) { return word(Opcode::Select, {test, yes, no}); }
  Operand compare(Mode mode, Type type, Operand a, Operand b) {
    return rewriter_.build({Opcode::Compare, type, Type::None, mode}, {a, b});
  }

  Operand absolute(const Operand& value) {
    if (!value.is_immediate()) return rewriter_.build({Opcode::Abs, Type::I32}, {value});
    return static_cast<std::int32_t>(value.bits) < 0 ? constant(0 - value.bits) : value;
  }

  // About 2^32 / divisor, from below.
  Operand reciprocal(const Operand& divisor, const Operand& negative) {
    if (divisor.is_immediate()) return constant(divisor.bits == 0 ? 0 : 0xFFFF'FFFF / divisor.bits);
    Operation invert{Opcode::Reciprocal, Type::F32};
    invert.flags.set(Flag::Approximate);
    invert.flags.set(Flag::FlushToZero);
    const Operand real =
        rewriter_.build({Opcode::Convert, Type::F32, Type::U32, Mode::None, Rounding::Nearest}, {divisor});
    const Operand scaled =
        rewriter_.build({Opcode::Mul, Type::F32, Type::None, Mode::None, Rounding::Nearest},
                        {rewriter_.build(invert, {real}), constant(std::bit_cast<std::uint32_t>(kScale))});
    const Operand estimate =
        rewriter_.build({Opcode::Convert, Type::U32, Type::F32, Mode::None, Rounding::Zero}, {scaled});
    return word(Opcode::Add, {estimate, word(Opcode::MulHigh, {estimate, word(Opcode::Mul, {negative, estimate})})});
  }

  Operand divide_unsigned(const Operand& a, const Operand& b, bool wants_quotient) {
    const Operand negative = rewriter_.build({Opcode::Neg, Type::I32}, {b});
    Operand quotient = word(Opcode::MulHigh, {a, reciprocal(b, negative)});
    Operand remainder = word(Opcode::Mad, {quotient, negative, a});
    for (int step = 0; step < (b.is_immediate() ? 1 : 2); ++step) {
      const Operand too_small = compare(Mode::Ge, Type::U32, remainder, b);
      quotient = select(too_small, word(Opcode::Add, {quotient, constant(1)}), quotient);
      remainder = select(too_small, word(Opcode::Add, {remainder, negative}), remainder);
    }
    return wants_quotient ? quotient : remainder;
  }

  Rewriter& rewriter_;
};

}  // namespace

void expand_division(Function& function) {
  const auto is_expanded = [](const Instruction& instruction) {
    const bool divides = instruction.opcode == Opcode::Div || instruction.opcode == Opcode::Rem;
    return divides && is_integer(instruction.type) && bits_of(instruction.type) == 32 && instruction.kept.empty();
  };
  if (std::ranges::none_of(function.blocks,
                           [&](const Block& block) { return std::ranges::any_of(block.instructions, is_expanded); }))
    return;
  Rewriter::run(function, [&](Rewriter& rewriter, Instruction& instruction) {
    return is_expanded(instruction) && rewriter.replace(instruction.results[0], Divider(rewriter).divide(instruction));
  });
}

}  // namespace gpusim::isa
