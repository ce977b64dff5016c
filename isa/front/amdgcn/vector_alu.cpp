#include "isa/front/amdgcn/vector_alu.hpp"

#include <utility>

namespace gpusim::isa::amdgcn {
namespace {

constexpr std::uint32_t kHalfBits = 16;

struct Field {
  std::uint32_t position, bits;
};

std::optional<Field> take_field(Translation& in, const std::string& modifier) {
  static const std::map<std::string_view, Field> kFields{{"BYTE_0", {0, 8}},  {"BYTE_1", {8, 8}},
                                                         {"BYTE_2", {16, 8}}, {"BYTE_3", {24, 8}},
                                                         {"WORD_0", {0, 16}}, {"WORD_1", {16, 16}}};
  const std::string name = in.take_text(modifier).value_or("DWORD");
  if (name == "DWORD") return std::nullopt;
  if (!kFields.contains(name)) in.refuse();
  return kFields.at(name);
}

CostClass cost_by_types(const Translation& in) {
  if (in.type == Type::F64 || in.source_type == Type::F64) return CostClass::F64;
  if (is_float(in.type)) return in.type == Type::F32 ? CostClass::F32 : CostClass::F16;
  return info(in.type).kind == TypeKind::Bits ? CostClass::Logic : CostClass::IntAdd;
}

}  // namespace

VectorAlu::VectorAlu(Translation& translation, std::optional<Term> implied_result)
    : in(translation), result_type(in.type), keeps_other_half(in.mode.is_rdna), pattern_(take_lane_pattern(in)) {
  terms_.push_back(implied_result ? *implied_result : in.next());
  while (in.left() > 0) terms_.push_back(in.next());
  in.cost = cost_by_types(in);
}

Operand VectorAlu::from_other_lane(Operand value, const LanePattern& pattern) {
  if (value.width == Width::Pair)
    return in.pack(from_other_lane(low(value), pattern), from_other_lane(high(value), pattern));
  const auto among = [&](std::uint64_t lanes) {
    return lanes == ~0ULL ? Operand::boolean(true) : in.in_mask(constant_of(in.mask_type(), lanes));
  };
  const auto [moved, is_active] = in.compute_two(
      {.opcode = Opcode::WavePermute, .mode = pattern.reads_inactive ? Mode::Any : Mode::Index}, {value, pattern.from});
  if (pattern.reads_zero) {
    is_written_ = among(pattern.enabled);
    return in.select(among(pattern.in_range), moved, word(0));
  }
  is_written_ = among(pattern.enabled & pattern.in_range);
  if (!pattern.reads_inactive) is_written_ = in.combine(Opcode::And, is_written_, is_active);
  return moved;
}

Operand VectorAlu::part_of(Term term, Type as, std::size_t index) {
  const bool extends_sign = std::exchange(term.extends_sign, false);
  const bool is_high = std::exchange(term.is_high, false) || (bits_of(as) <= 16 && in.take_bit("op_sel", index));
  Operand value = in.read(term, as);
  if (index == 0 && pattern_) value = from_other_lane(value, *pattern_);
  if (const std::optional<Field> field = take_field(in, "src" + std::to_string(index) + "_sel"))
    return in.compute({Opcode::BitExtract, extends_sign ? Type::I32 : Type::U32},
                      {value, word(field->position), word(field->bits)});
  return is_high ? in.u32(Opcode::ShiftRight, {value, word(kHalfBits)}) : value;
}

// A constant fills the low element only.
Operand VectorAlu::packed_element(Term term, Type as, std::size_t index) {
  const bool low_takes_high = in.take_bit("op_sel", index), high_takes_high = in.take_bit("op_sel_hi", index, true);
  if (element_ == Element::Both) {
    const std::uint32_t selector = (low_takes_high ? 0x32 : 0x10) | (high_takes_high ? 0x3200 : 0x1000);
    const std::uint32_t signs =
        (in.take_bit("neg_lo", index) ? 0x8000 : 0) | (in.take_bit("neg_hi", index) ? 0x8000'0000 : 0);
    Operand pair = in.read(term, as == Type::F16x2 ? Type::F16 : as);
    if (selector != 0x3210) pair = in.u32(Opcode::Permute, {pair, word(0), word(selector)});
    return signs == 0 ? pair : in.u32(Opcode::Xor, {pair, word(signs)});
  }
  const bool takes_high = element_ == Element::High ? high_takes_high : low_takes_high;
  if (bits_of(as) == 16) {
    const Operand pair = in.read(term, as);
    return takes_high ? in.u32(Opcode::ShiftRight, {pair, word(kHalfBits)}) : pair;
  }
  if (term.kind != TermKind::Register)
    return !takes_high ? in.read(term, as) : word(term.kind == TermKind::Integer ? term.bits >> 32 : 0);
  if (term.count != 2) in.refuse();
  term.index += takes_high ? 1 : 0;
  term.count = 1;
  return in.read(term, as);
}

Operand VectorAlu::source(Type as) {
  if (next_ == terms_.size()) in.refuse();
  Term term = terms_[next_++];
  const std::size_t index = source_++;
  bool negate = std::exchange(term.negate, false);
  const bool absolute = std::exchange(term.absolute, false);
  if (element_ == Element::Low || element_ == Element::High)
    negate |= in.take_bit(element_ == Element::Low ? "neg_lo" : "neg_hi", index);
  Operand value = element_ == Element::None ? part_of(term, as, index) : packed_element(term, as, index);
  if ((negate || absolute) && !is_float(as)) in.refuse();
  value.negate = negate;
  value.absolute = absolute;
  return bits_of(as) == 16 ? with_signs_applied(value, as) : value;
}

Operand VectorAlu::with_signs_applied(Operand value, Type as) {
  const std::uint64_t sign = std::uint64_t{1} << (std::max(bits_of(as), 1) - 1);
  const Type bits = bits_of(as) == 64 ? Type::B64 : Type::B32;
  const bool negate = take_negate(value);
  if (take_absolute(value)) value = in.compute({Opcode::And, bits}, {value, constant_of(bits, ~sign)});
  return negate ? in.compute({Opcode::Xor, bits}, {value, constant_of(bits, sign)}) : value;
}

Operands VectorAlu::sources(int count) {
  Operands all;
  while (std::ssize(all) < count) all.push_back(source());
  return all;
}

Operand VectorAlu::accumulator(Type as) {
  Term term = result();
  const bool is_high = std::exchange(term.is_high, false);
  const Operand value = in.read(term, as);
  return is_high ? in.u32(Opcode::ShiftRight, {value, word(kHalfBits)}) : value;
}

Term VectorAlu::other_operand() { return next_ == terms_.size() ? in.special_mask(kVcc) : terms_[next_++]; }

void VectorAlu::read_element(Element which, std::size_t from_source) {
  element_ = which;
  next_ = 1 + from_source;
  source_ = from_source;
}

Operand VectorAlu::finished(Operand value) {
  if (!is_float(result_type)) return value;
  const std::int64_t times = in.take_number("mul").value_or(1), over = in.take_number("div").value_or(1);
  if (times != over) {
    const Term factor{.kind = TermKind::Real, .real = static_cast<double>(times) / static_cast<double>(over)};
    value = in.compute({Opcode::Mul, result_type}, {value, in.read(factor, result_type)});
  }
  return in.take("clamp")
             ? in.compute({.opcode = Opcode::Max, .type = result_type, .flags = Flag::Saturate}, {value, value})
             : value;
}

// A result that is narrower than its register.
Operand VectorAlu::merged(Operand value) {
  std::optional<Field> field = take_field(in, "dst_sel");
  std::string rest = in.take_text("dst_unused").value_or("UNUSED_PRESERVE");
  if (bits_of(result_type) == 16 && element_ == Element::None && !field) {
    const std::vector<std::uint32_t> halves = in.take_list("op_sel");
    const bool is_high = result().is_high || (halves.size() > source_ && halves.back() != 0);
    field = {is_high ? kHalfBits : 0, kHalfBits};
    rest = keeps_other_half || !halves.empty() ? "UNUSED_PRESERVE" : "UNUSED_PAD";
  }
  if (!field) return value;
  if (rest != "UNUSED_SEXT") {
    const Operand others = rest == "UNUSED_PAD" ? word(0) : in.kept(result());
    return in.u32(Opcode::BitInsert, {value, others, word(field->position), word(field->bits)});
  }
  const Operand extended = in.compute({Opcode::BitExtract, Type::I32}, {value, word(0), word(field->bits)});
  return in.u32(Opcode::ShiftLeft, {extended, word(field->position)});
}

void VectorAlu::write(Operand value) {
  if (next_ != terms_.size() || result().bank == Bank::Scalar) in.refuse();
  value = merged(value);
  in.write(result(), in.select(is_written_, value, in.kept(result())));
}

void VectorAlu::write_mask(const Term& to, Operand holds) {
  if (next_ != terms_.size() || (to.kind == TermKind::Register && to.bank != Bank::Scalar)) in.refuse();
  in.write(to, in.ballot(in.combine(Opcode::And, holds, is_written_)));
}

void translate_lanes(Translation& in, LaneRule rule) {
  VectorAlu alu(in);
  alu.write(alu.finished(rule(alu)));
}

void translate_packed(Translation& in, LaneRule rule) {
  VectorAlu alu(in);
  const auto element = [&](VectorAlu::Element which) {
    alu.read_element(which);
    return alu.finished(rule(alu));
  };
  if (in.type == Type::F16) {
    in.type = in.source_type = alu.result_type = Type::F16x2;
    return alu.write(element(VectorAlu::Element::Both));
  }
  const Operand first = element(VectorAlu::Element::Low), second = element(VectorAlu::Element::High);
  if (bits_of(in.type) == 16) return alu.write(in.join_halves(first, second));
  in.write_words(alu.result(), {first, second});
}

}  // namespace gpusim::isa::amdgcn
