
#include "isa/opt/fold.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <span>

#include "isa/ir/wgmma.hpp"

namespace gpusim::isa {
namespace {

std::uint64_t mask_of(Type type) { return ~std::uint64_t{0} >> (64 - bits_of(type)); }

// Extends to 64 bits, with the sign if the type is signed.
std::uint64_t extended(std::uint64_t bits, Type type) {
  const int spare = 64 - bits_of(type);
  return is_signed(type) ? static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << spare) >> spare)
                         : bits & mask_of(type);
}

bool is_foldable(const Instruction& instruction) {
  return is_plain_integer(instruction) || (instruction.type == Type::Pred && !instruction.flags.any());
}

std::optional<bool> compare(Mode mode, Type type, std::uint64_t a, std::uint64_t b) {
  const bool less = is_signed(type) ? static_cast<std::int64_t>(a) < static_cast<std::int64_t>(b) : a < b;
  switch (mode) {
    case Mode::Eq: return a == b;
    case Mode::Ne: return a != b;
    case Mode::Lt: return less;
    case Mode::Le: return less || a == b;
    case Mode::Gt: return !less && a != b;
    case Mode::Ge: return !less;
    default: return std::nullopt;
  }
}

std::optional<std::uint64_t> evaluate(const Instruction& instruction) {
  const Type type = instruction.type;
  const auto source = [&](std::size_t i) {
    return i < instruction.sources.size() ? extended(instruction.sources[i].bits, source_type(instruction, i)) : 1;
  };
  const std::uint64_t a = source(0);
  const std::uint64_t b = source(1);
  switch (instruction.opcode) {
    case Opcode::Mov: return a;
    case Opcode::Convert: return is_integer(instruction.source_type) ? std::optional(a) : std::nullopt;
    case Opcode::Add: return a + b;
    case Opcode::Sub: return a - b;
    case Opcode::Mul: return a * b;
    case Opcode::Mad: return a * b + source(2);
    case Opcode::MadWide: return bits_of(type) < 64 ? std::optional(a * b + source(2)) : std::nullopt;
    case Opcode::Neg: return 0 - a;
    case Opcode::And: return a & b;
    case Opcode::Or: return a | b;
    case Opcode::Xor: return a ^ b;
    case Opcode::Not: return ~a;
    case Opcode::ShiftLeft: return b < 64 ? a << b : 0;
    case Opcode::ShiftRight:
      if (is_signed(type)) return static_cast<std::int64_t>(a) >> std::min<std::uint64_t>(b, 63);
      return b < 64 ? a >> b : 0;
    case Opcode::Compare: {
      const std::optional<bool> holds = compare(instruction.mode, type, a, b);
      return holds ? std::optional<std::uint64_t>(*holds && source(2) != 0) : std::nullopt;
    }
    default: return std::nullopt;
  }
}

bool fold_constants(Rewriter& rewriter, const Instruction& instruction) {
  if (!std::ranges::all_of(instruction.sources, &Operand::is_immediate)) return false;
  const std::optional<std::uint64_t> bits = evaluate(instruction);
  const Operand& result = instruction.results[0];
  return bits &&
         rewriter.replace(result, Operand::immediate(extended(*bits, result_type(instruction, 0)), result.width));
}

bool fold_phi(Rewriter& rewriter, const Instruction& phi) {
  const Operand* only = nullptr;
  for (const Operand& source : phi.sources) {
    if (source == phi.results[0] || (only != nullptr && source == *only)) continue;
    if (only != nullptr) return false;
    only = &source;
  }
  return only != nullptr && rewriter.replace(phi.results[0], *only);
}

// Whether it is an `and` with a constant that leaves that many low bits alone.
bool keeps_low_bits(const Instruction& logic, int bits) {
  return logic.opcode == Opcode::And && logic.sources[1].is_immediate() &&
         std::countr_one(logic.sources[1].bits) >= bits;
}

// A narrow reader ignores the high bits, so it can look through whatever only clears or sets them.
void skip_narrowing(Rewriter& rewriter, Instruction& instruction) {
  for (std::size_t i = 0; i < instruction.sources.size(); ++i) {
    Operand& source = instruction.sources[i];
    const Instruction* from = source.width == Width::Word ? rewriter.definition(source) : nullptr;
    if (from == nullptr || !is_one_of(from->opcode, {Opcode::Mov, Opcode::Convert, Opcode::And}) || !is_foldable(*from))
      continue;
    const int bits = bits_of(source_type(instruction, i));
    if (from->opcode == Opcode::And && !keeps_low_bits(*from, bits)) continue;
    const Type inner = source_type(*from, 0);
    if (bits < 8 || bits > bits_of(from->type) || bits > bits_of(inner) || !is_integer(inner) || bits == 32) continue;
    if (from->sources[0].width != Width::Word || from->sources[0].kind == OperandKind::Special ||
        from->sources[0].is_symbol())
      continue;
    const bool joined = source.joined;
    source = from->sources[0];
    source.joined = joined;
  }
}

bool fold_unpack(Rewriter& rewriter, const Instruction& unpack) {
  const Operand& pair = unpack.sources[0];
  const Instruction* pack = rewriter.defined_by(pair, Opcode::Pack);
  if (pack == nullptr && !pair.is_immediate() && pair.kind != OperandKind::Constant) return false;
  for (const int word : {0, 1})
    rewriter.replace(unpack.results[word], pack != nullptr ? pack->sources[word] : word_of(pair, word));
  return true;
}

bool fold_pack(Rewriter& rewriter, const Instruction& pack) {
  const Operand& low = pack.sources[0];
  const Operand& high = pack.sources[1];
  if (low.is_immediate() && high.is_immediate()) {
    return rewriter.replace(pack.results[0], Operand::immediate(high.bits << 32 | low.bits, Width::Pair));
  }
  const Instruction* unpack = rewriter.defined_by(low, Opcode::Unpack);
  const bool restores = unpack != nullptr && high.is_value() && unpack->results[0].index == low.index &&
                        unpack->results[1].index == high.index;
  return restores && rewriter.replace(pack.results[0], unpack->sources[0]);
}

// A shift by a constant needs no mask of the bits that it drops, and one that undoes a right shift is only a mask.
bool fold_left_shift(Rewriter& rewriter, const Instruction& shift) {
  const Instruction* inner = rewriter.definition(shift.sources[0]);
  const Operand& amount = shift.sources[1];
  if (amount.bits >= 32 || bits_of(shift.type) != 32 || inner == nullptr || !is_foldable(*inner) ||
      bits_of(inner->type) != 32)
    return false;
  const auto becomes = [&](Opcode opcode, const Operand& second) {
    return rewriter.replace(shift.results[0], rewriter.build({opcode, shift.type}, {inner->sources[0], second}));
  };
  if (keeps_low_bits(*inner, 32 - static_cast<int>(amount.bits))) return becomes(Opcode::ShiftLeft, amount);
  return inner->opcode == Opcode::ShiftRight && inner->sources[1] == amount &&
         becomes(Opcode::And, Operand::immediate(~0U << amount.bits));
}

// A constant field at either end of a word is a shift or a mask.
bool fold_extract(Rewriter& rewriter, const Instruction& extract) {
  if (extract.type != Type::U32 || !extract.sources[2].is_immediate()) return false;
  const std::uint64_t first = extract.sources[1].bits;
  const std::uint64_t length = extract.sources[2].bits;
  const auto becomes = [&](Opcode opcode, std::uint64_t bits) {
    return rewriter.replace(extract.results[0],
                            rewriter.build({opcode, Type::U32}, {extract.sources[0], Operand::immediate(bits)}));
  };
  if (first < 32 && first + length == 32) return becomes(Opcode::ShiftRight, first);
  return first == 0 && length < 32 && becomes(Opcode::And, (1U << length) - 1);
}

// For integers of 32 or 64 bits and predicates, with a constant second source.
bool fold_identity(Rewriter& rewriter, Instruction& instruction) {
  const Type type = instruction.type;
  const Operand result = instruction.results[0];
  const Operand a = instruction.sources[0];
  const std::uint64_t b = instruction.sources[1].bits;
  const auto constant = [&](std::uint64_t bits) { return Operand::immediate(bits, result.width); };
  const auto becomes = [&](Opcode opcode, SourceList sources) {
    return rewriter.replace(result, rewriter.build({opcode, type}, std::move(sources)));
  };
  switch (instruction.opcode) {
    case Opcode::Sub: return becomes(Opcode::Add, {a, constant(0 - b)});
    case Opcode::Add: {
      const Instruction* inner = rewriter.defined_by(a, Opcode::Add);
      if (inner != nullptr && is_foldable(*inner) && bits_of(inner->type) == bits_of(type) &&
          inner->sources[1].is_immediate()) {
        return becomes(Opcode::Add, {inner->sources[0], constant(inner->sources[1].bits + b)});
      }
      return b == 0 && rewriter.replace(result, a);
    }
    case Opcode::Mul:
      if (b == 0) return rewriter.replace(result, constant(0));
      return std::has_single_bit(b) && becomes(Opcode::ShiftLeft, {a, Operand::immediate(std::countr_zero(b))});
    case Opcode::Mad:
      if (b == 0) return rewriter.replace(result, instruction.sources[2]);
      if (a.is_immediate()) return becomes(Opcode::Add, {instruction.sources[2], constant(a.bits * b)});
      return b == 1 && becomes(Opcode::Add, {a, instruction.sources[2]});
    case Opcode::MadWide:
      if (b == 0) return rewriter.replace(result, instruction.sources[2]);
      if (!a.is_immediate() || bits_of(type) != 32) return false;
      return rewriter.replace(
          result, rewriter.build({Opcode::Add, Type::U64},
                                 {instruction.sources[2], constant(extended(a.bits, type) * extended(b, type))}));
    case Opcode::Div:
      return !is_signed(type) && std::has_single_bit(b) &&
             becomes(Opcode::ShiftRight, {a, Operand::immediate(std::countr_zero(b))});
    case Opcode::Rem: return !is_signed(type) && std::has_single_bit(b) && becomes(Opcode::And, {a, constant(b - 1)});
    case Opcode::And: return (b == 0 || b == mask_of(type)) && rewriter.replace(result, b == 0 ? constant(0) : a);
    case Opcode::Or: return (b == 0 || b == mask_of(type)) && rewriter.replace(result, b == 0 ? a : constant(b));
    case Opcode::Xor: return b == 0 ? rewriter.replace(result, a) : b == mask_of(type) && becomes(Opcode::Not, {a});
    case Opcode::ShiftLeft: return b == 0 ? rewriter.replace(result, a) : fold_left_shift(rewriter, instruction);
    case Opcode::ShiftRight: return b == 0 && rewriter.replace(result, a);
    case Opcode::BitExtract: return fold_extract(rewriter, instruction);
    default: return false;
  }
}

// A narrow load fills its whole register, with zeros or with the sign.
bool is_extended_by_load(const Rewriter& rewriter, const Instruction& convert) {
  const Instruction* load = rewriter.defined_by(convert.sources[0], Opcode::Load);
  if (load == nullptr || !is_integer(load->type) || bits_of(convert.type) != 32 ||
      convert.sources[0].width != Width::Word)
    return false;
  const int spare = bits_of(convert.source_type) - bits_of(load->type);
  return is_signed(load->type) == is_signed(convert.source_type) ? spare >= 0 : !is_signed(load->type) && spare > 0;
}

bool fold_integer(Rewriter& rewriter, Instruction& instruction) {
  if (fold_constants(rewriter, instruction)) return true;
  SourceList& sources = instruction.sources;
  const Operand& result = instruction.results[0];
  if (bits_of(instruction.type) < 32 && instruction.type != Type::Pred) return false;
  if (instruction.opcode == Opcode::Not && instruction.type == Type::Pred)
    return rewriter.replace(result, inverted(sources[0]));
  if (instruction.opcode == Opcode::Convert) {
    if (!is_integer(instruction.source_type)) return false;
    return (bits_of(instruction.source_type) == bits_of(instruction.type) ||
            is_extended_by_load(rewriter, instruction)) &&
           rewriter.replace(result, sources[0]);
  }
  if (has_fact(instruction.opcode, Fact::Commutes) && sources[0].is_immediate() && !sources[1].is_immediate())
    std::swap(sources[0], sources[1]);
  if (instruction.opcode == Opcode::Mad && sources[2] == Operand::immediate(0, result.width)) {
    instruction.opcode = Opcode::Mul;
    sources.pop_back();
  }
  return sources.size() > 1 && sources[1].is_immediate() && fold_identity(rewriter, instruction);
}

// Sums that a wgmma does not add to need not be live, nor in any register.
void drop_unread_sums(Instruction& product) {
  if (product.sources[wgmma_accumulates_source(product.opcode)] == Operand::boolean(false))
    std::ranges::fill(std::span(product.sources).last(product.results.size()), Operand::immediate(0));
}

}  // namespace

bool fold(Rewriter& rewriter, Instruction& instruction) {
  if (instruction.opcode == Opcode::Phi) return fold_phi(rewriter, instruction);
  if (is_wgmma(instruction.opcode)) drop_unread_sums(instruction);
  skip_narrowing(rewriter, instruction);
  if (effect_of(instruction) != Effect::Pure) return false;
  const SourceList& sources = instruction.sources;
  switch (instruction.opcode) {
    case Opcode::Pack: return fold_pack(rewriter, instruction);
    case Opcode::Unpack: return fold_unpack(rewriter, instruction);
    case Opcode::Select:
      if (!sources[0].is_immediate() && sources[1] != sources[2]) return false;
      return rewriter.replace(instruction.results[0],
                              rewriter.build({Opcode::Mov, instruction.type}, {sources[sources[0].bits != 0 ? 1 : 2]}));
    case Opcode::Mov:
      if (sources[0].kind == OperandKind::Special || sources[0].is_symbol()) return false;
      if (bits_of(instruction.type) >= 32 || instruction.type == Type::Pred)
        return rewriter.replace(instruction.results[0], sources[0]);
      break;
    default: break;
  }
  return is_foldable(instruction) && fold_integer(rewriter, instruction);
}

}  // namespace gpusim::isa
