#include "isa/front/ptx/video.hpp"

#include "isa/front/ptx/comparisons.hpp"

namespace gpusim::isa::ptx {
namespace {

// A register, and what follows its dot: b2, h10, b3210.
struct Selected {
  Term term;
  std::string_view selector;
};

Selected selected(Lowering& in, std::size_t index) {
  Selected operand{in.term(index)};
  operand.term.negated = false;
  const std::size_t dot = operand.term.name.find('.');
  if (dot == std::string_view::npos) return operand;
  operand.selector = operand.term.name.substr(dot + 1);
  operand.term.name = operand.term.name.substr(0, dot);
  const bool names_unit = operand.selector.starts_with('b') || operand.selector.starts_with('h');
  if (!names_unit || operand.selector.size() < 2 ||
      operand.selector.find_first_not_of("01234567", 1) != std::string_view::npos) {
    in.refuse(operand.term, "expected a selector such as .b0, .h1 or .b3210");
  }
  return operand;
}

Type take_word_type(Lowering& in) { return in.require_any({"u32", "s32"}) == "s32" ? Type::I32 : Type::U32; }

// The suffixes and the arithmetic that the scalar and the packed forms share. `wide` holds every intermediate value.
class Video {
 public:
  Video(Lowering& in, std::string_view name, Type wide)
      : in_(in),
        name_(name),
        wide_(wide),
        to_(name == "vset" ? Type::U32 : take_word_type(in)),
        a_(take_word_type(in)),
        b_(take_word_type(in)),
        saturates_(in.take("sat")),
        second_(in.take_any({"add", "min", "max"})) {
    if (name == "vset") comparison_ = take_comparison(in, wide);
    if (name.starts_with("vsh")) wraps_ = in.require_any({"clamp", "wrap"}) == "wrap";
  }

  void lower_scalar() {
    const Selected to = selected(in_, 0);
    Operand value = apply(scalar_source(1, a_), scalar_source(2, b_));
    const int bits = to.selector.empty() ? 32 : to.selector[0] == 'b' ? 8 : 16;
    if (saturates_ && bits < 32) {
      // The GPU gives a part of a word its largest value for a negative result too.
      value = in_.compute(Opcode::Min, Type::U64,
                          {value, constant(Type::U64, (1U << (is_signed(to_) ? bits - 1 : bits)) - 1)});
    } else {
      // With an unsigned 32-bit result, it clamps only at 0.
      value = saturates_ && !is_signed(to_) ? wide(Opcode::Max, {value, constant(wide_, 0)}) : saturated(value, bits);
    }
    if (in_.size() > 3) in_.term(3);
    if (!second_.empty()) {
      const Opcode opcode = second_ == "add" ? Opcode::Add : second_ == "min" ? Opcode::Min : Opcode::Max;
      const Type second = name_ == "vset" ? a_ : to_;
      if (name_ != "vabsdiff") value = in_.convert(wide_, second, low(value));
      value = wide(opcode, {value, in_.convert(wide_, second, in_.source(3, second))});
    } else if (!to.selector.empty()) {
      // Into .h1 the GPU merges the result's own high half.
      const Operand part = to.selector == "h1" ? in_.u32(Opcode::ShiftRight, {low(value), word(16)}) : low(value);
      value = in_.u32(Opcode::BitInsert, {part, in_.source(3, to_), word(bits * (to.selector[1] - '0')), word(bits)});
    }
    in_.assign(to.term, to_, low(value));
  }

  // Unlike the manual, the GPU takes every whole word as signed, whatever the types say.
  void lower_mad() {
    const bool negates = in_.term(1).negated != in_.term(2).negated;
    const bool is_signed_sum = is_signed(a_) || is_signed(b_) || negates || in_.term(3).negated;
    to_ = is_signed_sum ? Type::I32 : Type::U32;
    Operand value = wide(Opcode::Mul, {factor(1, a_), factor(2, b_)});
    if (negates) value = wide(Opcode::Neg, {value});
    value = wide(in_.term(3).negated ? Opcode::Sub : Opcode::Add, {value, scalar_source(3, Type::I32)});
    if (in_.take("po")) value = wide(Opcode::Add, {value, constant(wide_, 1)});
    const std::string_view scale = in_.take_any({"shr7", "shr15"});
    if (!scale.empty())
      value = in_.compute(Opcode::ShiftRight, is_signed_sum ? Type::I64 : Type::U64,
                          {value, word(scale == "shr7" ? 7 : 15)});
    in_.assign(in_.term(0), to_, low(saturated(value, 32)));
  }

  void lower_packed(int count) {
    const int bits = 32 / count;
    const Selected to = selected(in_, 0);
    Operand result = in_.source(3, Type::U32);
    for (int i = 0; i < count; ++i) {
      if (!to.selector.empty() && to.selector.find(static_cast<char>('0' + i)) == std::string_view::npos) continue;
      const Operand value = saturated(apply(packed_source(1, a_, i, count), packed_source(2, b_, i, count)), bits);
      result = second_.empty() ? in_.u32(Opcode::BitInsert, {value, result, word(i * bits), word(bits)})
                               : in_.u32(Opcode::Add, {value, result});
    }
    in_.assign(to.term, Type::U32, result);
  }

 private:
  Operand wide(Opcode opcode, SourceList sources) { return in_.compute(opcode, wide_, std::move(sources)); }
  Operand low(Operand value) { return value.width == Width::Pair ? in_.unpack(value).first : value; }

  Operand scalar_source(std::size_t index, Type type) {
    const Selected from = selected(in_, index);
    Operand value = in_.source(from.term, type);
    if (!from.selector.empty()) {
      const int bits = from.selector[0] == 'b' ? 8 : 16;
      value = in_.compute(Opcode::BitExtract, type, {value, word(bits * (from.selector[1] - '0')), word(bits)});
    }
    return in_.convert(wide_, type, value);
  }

  Operand factor(std::size_t index, Type type) {
    return scalar_source(index, selected(in_, index).selector.empty() ? Type::I32 : type);
  }

  // Selectors number the elements of a and then those of b, the last digit for element 0.
  Operand packed_source(std::size_t index, Type type, int element, int count) {
    const Selected from = selected(in_, index);
    if (!from.selector.empty() && from.selector.size() != count + 1U)
      in_.refuse(from.term, "expected a digit for each element");
    const int number =
        from.selector.empty() ? static_cast<int>(index - 1) * count + element : from.selector[count - element] - '0';
    const Operand holder = in_.source(selected(in_, number < count ? 1 : 2).term, type);
    return in_.compute(Opcode::BitExtract, type, {holder, word(number % count * 32 / count), word(32 / count)});
  }

  Operand apply(Operand a, Operand b) {
    if (name_ == "vadd" || name_ == "vsub") return wide(name_ == "vadd" ? Opcode::Add : Opcode::Sub, {a, b});
    if (name_ == "vmin" || name_ == "vmax") return wide(name_ == "vmin" ? Opcode::Min : Opcode::Max, {a, b});
    if (name_ == "vabsdiff") return wide(Opcode::Abs, {wide(Opcode::Sub, {a, b})});
    if (name_ == "vset")
      return in_.select(wide_, in_.compare(comparison_, wide_, a, b), constant(wide_, 1), constant(wide_, 0));
    if (name_ == "vavrg") {
      const Operand sum = wide(Opcode::Add, {a, b});
      const Operand away =
          in_.select(wide_, in_.compare(Mode::Lt, wide_, sum, word(0)), sum, wide(Opcode::Add, {sum, word(1)}));
      return wide(Opcode::ShiftRight, {away, word(1)});
    }
    const Operand amount = in_.u32(wraps_ ? Opcode::And : Opcode::Min, {low(b), word(wraps_ ? 31 : 32)});
    return wide(name_ == "vshl" ? Opcode::ShiftLeft : Opcode::ShiftRight, {a, amount});
  }

  Operand saturated(Operand value, int bits) {
    if (!saturates_) return value;
    const std::uint64_t most = (std::uint64_t{1} << (is_signed(to_) ? bits - 1 : bits)) - 1;
    return wide(Opcode::Max,
                {wide(Opcode::Min, {value, constant(wide_, most)}), constant(wide_, is_signed(to_) ? ~most : 0)});
  }

  Lowering& in_;
  std::string_view name_;
  Type wide_, to_, a_, b_;
  bool saturates_;
  std::string_view second_;
  Mode comparison_ = Mode::None;
  bool wraps_ = false;
};

void lower_video(Lowering& in) {
  const std::string_view name = in.name();
  if (name == "vmad") return Video(in, name, Type::I64).lower_mad();
  if (!name.ends_with('2') && !name.ends_with('4')) return Video(in, name, Type::I64).lower_scalar();
  Video(in, name.substr(0, name.size() - 1), Type::I32).lower_packed(name.back() - '0');
}

}  // namespace

Rules video_rules() {
  Rules rules;
  for (const std::string_view name : {"vadd",  "vsub",  "vabsdiff", "vmin",      "vmax",      "vshl",  "vshr",  "vmad",
                                      "vset",  "vadd2", "vsub2",    "vavrg2",    "vabsdiff2", "vmin2", "vmax2", "vset2",
                                      "vadd4", "vsub4", "vavrg4",   "vabsdiff4", "vmin4",     "vmax4", "vset4"}) {
    rules.push_back({name, lower_video});
  }
  return rules;
}

}  // namespace gpusim::isa::ptx
