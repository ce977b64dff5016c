#include "isa/front/amdgcn/matrices.hpp"

#include <algorithm>

#include "isa/support/words.hpp"

namespace gpusim::isa::amdgcn {
namespace {

// 32x32x8 is mode m32n32k8. Before gfx942, the type of the inputs follows it at once.
Mode take_shape(Translation& in, char first_letter) {
  std::vector<std::string> sizes = split(in.next_suffix(), 'x');
  if (sizes.size() != 3) in.refuse();
  const std::string input(std::ranges::find_if_not(sizes[2], is_digit), sizes[2].end());
  sizes[2].resize(sizes[2].size() - input.size());
  if (!input.empty()) in.source_type = find_type(input).value_or(Type::None);
  const auto mode = find_name<Mode>(kModeNames, first_letter + sizes[0] + "n" + sizes[1] + "k" + sizes[2]);
  if (!mode || *mode < Mode::M4N4K1) in.refuse();
  return *mode;
}

// A constant stands for every element.
Operands matrix_words(Translation& in, const Term& term, Type type, std::size_t count) {
  if (term.kind == TermKind::Register) return in.read_words(term, count);
  const Operand value = in.read(term, type);
  Operands words;
  while (words.size() < count)
    words.push_back(value.width == Width::Pair && words.size() % 2 == 1 ? high(value) : low(value));
  return words;
}

void take_from_lanes(Translation& in, Operands& words, Operand from) {
  for (Operand& one : words) one = in.compute({.opcode = Opcode::WavePermute, .mode = Mode::Any}, {one, from});
}

// cbsz and abid give one product's A to its neighbours; blgp rearranges the lanes of B.
void broadcast_factors(Translation& in, int rows, Operands& a, Operands& b) {
  const std::int64_t group_bits = in.take_number("cbsz").value_or(0), chosen = in.take_number("abid").value_or(0);
  const auto lane_with = [&](std::int64_t value, std::int64_t position, std::int64_t bits) {
    return in.u32(Opcode::BitInsert, {word(value), in.special(Special::WaveLane), word(position), word(bits)});
  };
  if (group_bits != 0)
    take_from_lanes(in, a, lane_with(chosen, std::countr_zero(static_cast<unsigned>(rows)), group_bits));
  const std::int64_t pattern = in.take_number("blgp").value_or(0);
  if (pattern == 0) return;
  take_from_lanes(in, b,
                  pattern < 3    ? lane_with(pattern - 1, 5, 1)
                  : pattern == 3 ? in.u32(Opcode::Add, {in.special(Special::WaveLane), word(16)})
                                 : lane_with(pattern - 4, 4, 2));
}

void flip_signs(Translation& in, Operands& words, std::size_t step, std::uint32_t signs) {
  for (std::size_t index = step - 1; index < words.size() && signs != 0; index += step)
    words[index] = in.u32(Opcode::Xor, {words[index], word(signs)});
}

void emit_product(Translation& in, const Operation& operation, const Operands& results, Operands a, const Operands& b,
                  const Operands& c) {
  a.insert(a.end(), b.begin(), b.end());
  a.insert(a.end(), c.begin(), c.end());
  in.emit(operation, results, a);
  in.cost = CostClass::Matrix;
}

void mfma(Translation& in) {
  Operation operation{.opcode = Opcode::WaveMatrixMad, .type = in.type, .mode = take_shape(in, 'm')};
  operation.source_type = in.source_type;
  // The registers tell how many products there are, and how many elements a lane has.
  for (const char* implied : {"2b", "4b", "16b", "1k"}) in.take_suffix(implied);
  if (in.line.text.find("_fp8_bf8") != std::string::npos || in.line.text.find("_bf8_fp8") != std::string::npos) {
    operation.flags = Flag::Mixed;
    operation.source_type = type_of_b(operation);
  }
  const Term &to = in.next(), &first = in.next(), &second = in.next();
  const MatrixShape shape = shape_of(operation.mode);
  const std::size_t factor_words =
      std::size_t{to.count} * shape.depth * bits_of(in.source_type) / shape.columns / std::max(bits_of(in.type), 1);
  Operands a = matrix_words(in, first, in.source_type, factor_words),
           b = matrix_words(in, second, in.source_type, factor_words);
  Operands c = matrix_words(in, in.next(), in.type, to.count);
  if (in.type == Type::F64) {
    std::size_t index = 0;
    for (Operands* words : {&a, &b, &c}) flip_signs(in, *words, 2, in.take_bit("neg", index++) ? 0x8000'0000 : 0);
  } else {
    broadcast_factors(in, shape.rows, a, b);
  }
  emit_product(in, operation, in.written_in_place(to), a, b, c);
}

// Sums of 16 bits lie in the half of each register that op_sel chooses.
void wmma(Translation& in) {
  constexpr std::size_t kSums = 8;
  Operation operation{.opcode = Opcode::WaveMatrixMad,
                      .type = in.type == Type::I32 ? in.type : Type::F32,
                      .source_type = in.source_type,
                      .mode = take_shape(in, 'w')};
  const bool is_integer = in.take_suffix("iu8");
  if (in.mode.lanes != kWarpLanes || is_integer != (in.type == Type::I32)) in.refuse();
  if (is_integer) {
    operation.source_type = with_sign(Type::U8, in.take_bit("neg_lo", 0));
    if (in.take_bit("neg_lo", 0) != in.take_bit("neg_lo", 1)) operation.flags = Flag::Mixed;
  }
  const Term& to = in.next();
  const std::size_t factor_words = bits_of(operation.source_type) / 2;
  const Operands a = in.read_words(in.next(), factor_words), b = in.read_words(in.next(), factor_words);
  Operands c = matrix_words(in, in.next(), in.type, kSums);
  if (bits_of(in.type) == 32) return emit_product(in, operation, in.written_in_place(to), a, b, c);
  const Operand position = word(in.take_bit("op_sel", 2) ? 16 : 0);
  for (Operand& sum : c) sum = in.convert(Type::F32, in.type, in.u32(Opcode::ShiftRight, {sum, position}));
  emit_product(in, operation, c, a, b, c);
  for (std::uint32_t index = 0; index < kSums; ++index)
    c[index] = in.u32(Opcode::BitInsert, {in.convert(in.type, Type::F32, c[index]),
                                          Operand::physical(to.bank, to.index + index), position, word(16)});
  in.write_words(to, c);
}

}  // namespace

Rules matrix_rules() { return {{"v_mfma", mfma}, {"v_wmma", wmma}}; }

}  // namespace gpusim::isa::amdgcn
