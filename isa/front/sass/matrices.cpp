#include "isa/front/sass/matrices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "isa/front/sass/memory.hpp"

namespace gpusim::isa::sass {
namespace {

using Words = std::vector<Operand>;

// Written as 16816 or as 16x8x16.
MatrixShape take_shape(Translation& in) {
  for (const int rows : {8, 16}) {
    for (int depth = 4; depth <= 256; depth *= 2) {
      if (in.take(fmt::format("{}8{}", rows, depth)) || in.take(fmt::format("{}x8x{}", rows, depth)))
        return {rows, 8, depth};
    }
  }
  in.refuse();
}

Mode mode_of(Translation& in, MatrixShape shape) {
  const auto mode = find_name<Mode>(kModeNames, "m" + std::to_string(shape.rows) + "n8k" + std::to_string(shape.depth));
  if (!mode) in.refuse();
  return *mode;
}

struct Fragments {
  Term* result;
  Words a, b, c;
};

// Floats of 16 bits or more may be negated.
Words read_factor(Translation& in, Term& term, int count, int bits) {
  const bool negates = bits >= 16 && std::exchange(term.negate, false);
  Words words = in.read_words(term, count);
  for (int index = bits == 64 ? 1 : 0; negates && index < count; index += bits == 64 ? 2 : 1)
    words[index] = in.u32(Opcode::Xor, {words[index], word(bits == 16 ? 0x8000'8000 : 0x8000'0000)});
  return words;
}

Fragments read_fragments(Translation& in, MatrixShape shape, int input_bits, int sum_bits) {
  constexpr int kWarpBits = 32 * kWarpLanes;
  if (shape.columns * shape.depth * input_bits < kWarpBits) in.refuse();
  Term &result = in.next(), &a = in.next(), &b = in.next();
  Translation::take_suffix(a, "ROW");
  Translation::take_suffix(b, "COL");
  return {&result, read_factor(in, a, shape.rows * shape.depth * input_bits / kWarpBits, input_bits),
          read_factor(in, b, shape.columns * shape.depth * input_bits / kWarpBits, input_bits),
          in.read_words(in.next(), shape.rows * shape.columns * sum_bits / kWarpBits)};
}

Words product(Translation& in, const Operation& operation, Words a, const Words& b, const Words& c) {
  a.insert(a.end(), b.begin(), b.end());
  a.insert(a.end(), c.begin(), c.end());
  Words d = in.temporary_words(static_cast<int>(c.size()));
  in.emit(operation, d, a);
  return d;
}

void plain_product(Translation& in, MatrixShape shape, Operation operation) {
  operation.opcode = Opcode::MatrixMad;
  operation.mode = mode_of(in, shape);
  const Fragments parts = read_fragments(in, shape, bits_of(operation.source_type), bits_of(operation.type));
  in.write_words(*parts.result, product(in, operation, parts.a, parts.b, parts.c));
}

// Volta's product: each quarter of the warp, lanes 4q to 4q + 3 and those 16 higher, multiplies 8 x 4 by 4 x 8. The
// PTX manual gives the layout of mma.m8n8k4, of whose accumulators a step computes two registers.
class QuadProduct {
 public:
  explicit QuadProduct(Translation& in) : in_(in), lane_(in.special(Special::Lane)) {}

  void run(Type sum_type, int step) {
    Term &result = in_.next(), &a = in_.next(), &b = in_.next();
    const bool a_by_depth = Translation::take_suffix(a, "ROW") || !Translation::take_suffix(a, "COL");
    const bool b_by_depth = Translation::take_suffix(b, "COL") || !Translation::take_suffix(b, "ROW");
    const Words a_words = in_.read_words(a, 2), b_words = in_.read_words(b, 2), c = in_.read_words(in_.next(), 2);
    const bool is_single = sum_type == Type::F32;
    const int count = is_single ? 2 : 4;
    Words sums;
    for (int own = 0; own < count; ++own) {
      const int index = step * count + own;
      const Operand row = in_.u32(Opcode::Add3, {lane_bits(is_single ? 1 : 3), word(is_single ? index & 2 : 0),
                                                 in_.u32(Opcode::ShiftRight, {lane_bits(16), word(2)})});
      const Operand column = is_single ? in_.u32(Opcode::Add, {lane_bits(2), word(index & 5)}) : word(index);
      Operand sum = is_single ? c[own] : widen(c[own / 2], word(16 * (own % 2)));
      for (int depth = 0; depth < 4; ++depth) {
        sum = in_.compute({Opcode::Mad, Type::F32},
                          {element(a_words, a_by_depth, row, depth), element(b_words, b_by_depth, column, depth), sum});
      }
      sums.push_back(sum);
    }
    const Operation narrow{Opcode::Convert, Type::F16x2, Type::F32};
    in_.write_words(
        result,
        is_single ? sums : Words{in_.compute(narrow, {sums[1], sums[0]}), in_.compute(narrow, {sums[3], sums[2]})});
  }

 private:
  Operand lane_bits(std::uint32_t mask) { return in_.u32(Opcode::And, {lane_, word(mask)}); }

  Operand widen(const Operand& halves, const Operand& shift) {
    return in_.compute({Opcode::Convert, Type::F32, Type::F16}, {in_.u32(Opcode::ShiftRight, {halves, shift})});
  }

  // A lane holds four elements along the depth, or else four of one depth. `outer` is a row of A or a column of B.
  Operand element(const Words& words, bool by_depth, const Operand& outer, int depth) {
    const Operand within = in_.u32(Opcode::And, {outer, word(3)});
    const Operand half = in_.u32(Opcode::ShiftLeft, {in_.u32(Opcode::And, {outer, word(4)}), word(2)});
    const Operand holder = in_.u32(Opcode::Add3, {lane_bits(12), half, by_depth ? within : word(depth)});
    const auto fetched = [&](const Operand& own) {
      return in_.compute({.opcode = Opcode::Shuffle, .mode = Mode::Index}, {own, holder});
    };
    if (by_depth) return widen(fetched(words[depth / 2]), word(16 * (depth % 2)));
    const Operand first = fetched(words[0]), all = in_.pack(first, fetched(words[1]));
    return widen(
        low(in_.compute({Opcode::ShiftRight, Type::U64}, {all, in_.u32(Opcode::ShiftLeft, {within, word(4)})})),
        word(0));
  }

  Translation& in_;
  Operand lane_;
};

void half_product(Translation& in) {
  const MatrixShape shape = take_shape(in);
  const Type sum_type = in.take_type().value_or(Type::None), second = in.take_type().value_or(Type::F16);
  if (sum_type != Type::F16 && sum_type != Type::F32) in.refuse();
  if (shape.rows == 16) return plain_product(in, shape, {.type = sum_type, .source_type = second});
  const int step = in.require_one<int>({{"STEP0", 0}, {"STEP1", 1}, {"STEP2", 2}, {"STEP3", 3}});
  if (second != sum_type) in.refuse();
  QuadProduct(in).run(sum_type, step);
}

void double_product(Translation& in) {
  plain_product(in, take_shape(in), {.type = Type::F64, .source_type = Type::F64});
}

void byte_float_product(Translation& in) {
  const MatrixShape shape = take_shape(in);
  const Type sum_type = in.take_type().value_or(Type::None);
  const Type first = in.take_type().value_or(Type::None), second = in.take_type().value_or(Type::None);
  if (bits_of(first) != 8 || bits_of(second) != 8) in.refuse();
  plain_product(in, shape, {.type = sum_type, .source_type = first, .flags = first != second ? Flag::Mixed : Flags()});
}

// Elements of under 8 bits go a plane at a time: one field of each byte, made a byte. The order along the depth does
// not matter, as long as both matrices share it.
Words plane_of(Translation& in, Words words, int bits, int plane, bool is_signed) {
  constexpr std::uint32_t kEachByte = 0x0101'0101;
  for (Operand& one : words) {
    one = in.u32(Opcode::And,
                 {in.u32(Opcode::ShiftRight, {one, word(bits * plane)}), word(kEachByte * ((1U << bits) - 1))});
    if (is_signed) one = in.u32(Opcode::Mad, {in.u32(Opcode::And, {one, word(kEachByte * 8)}), word(0xF0 / 8), one});
  }
  return words;
}

// The width of an input's elements, negative if they are signed.
int take_input(Translation& in) {
  const std::array<std::pair<std::string_view, int>, 4> inputs{{{"S8", -8}, {"U8", 8}, {"S4", -4}, {"U4", 4}}};
  const auto found = std::ranges::find(inputs, in.next_modifier(), &std::pair<std::string_view, int>::first);
  if (found == inputs.end()) in.refuse();
  in.take(found->first);
  return found->second;
}

void integer_product(Translation& in) {
  const MatrixShape shape = take_shape(in);
  const int first = take_input(in), second = take_input(in);
  if (std::abs(first) != std::abs(second)) in.refuse();
  Operation operation{Opcode::MatrixMad, Type::I32, first < 0 ? Type::I8 : Type::U8};
  if (first != second) operation.flags.set(Flag::Mixed);
  if (in.take("SAT")) operation.flags.set(Flag::Finite);
  if (std::abs(first) == 8) return plain_product(in, shape, operation);
  const Fragments parts = read_fragments(in, shape, 4, 32);
  operation.mode = mode_of(in, {shape.rows, shape.columns, shape.depth / 2});
  // The planes' sum cannot overflow, so only adding it to C saturates.
  const bool saturates = operation.flags.has(Flag::Finite);
  Words sums = saturates ? Words(parts.c.size(), word(0)) : parts.c;
  for (int plane = 0; plane < 2; ++plane)
    sums = product(in, operation, plane_of(in, parts.a, 4, plane, first < 0),
                   plane_of(in, parts.b, 4, plane, second < 0), sums);
  for (std::size_t index = 0; saturates && index < sums.size(); ++index)
    sums[index] =
        in.compute({.opcode = Opcode::Add, .type = Type::I32, .flags = Flag::Saturate}, {sums[index], parts.c[index]});
  in.write_words(*parts.result, sums);
}

// The bits in which a and b differ are those of a and not b, and those of b and not a.
void bit_product(Translation& in) {
  const MatrixShape shape = take_shape(in);
  const bool counts_differences = in.require_one<bool>({{"XOR", true}, {"AND", false}});
  in.ignore({"POPC"});
  const Fragments parts = read_fragments(in, shape, 1, 32);
  const Operation operation{Opcode::MatrixMad, Type::I32, Type::U8,
                            mode_of(in, {shape.rows, shape.columns, shape.depth / 8})};
  const auto opposite = [&](Words words) {
    for (Operand& one : words) one = in.u32(Opcode::Not, {one});
    return words;
  };
  Words sums = parts.c;
  const auto count_common = [&](const Words& a, const Words& b) {
    for (int plane = 0; plane < 8; ++plane)
      sums = product(in, operation, plane_of(in, a, 1, plane, false), plane_of(in, b, 1, plane, false), sums);
  };
  count_common(parts.a, counts_differences ? opposite(parts.b) : parts.b);
  if (counts_differences) count_common(opposite(parts.a), parts.b);
  in.write_words(*parts.result, sums);
}

template <Opcode Kind>
void access_matrices(Translation& in) {
  const Operation operation{.opcode = Kind, .flags = in.require_one<Flags>({{"M88", {}}, {"MT88", Flag::Transpose}})};
  const int count = in.take_one<int>({{"2", 2}, {"4", 4}}).value_or(1);
  if (!in.take("16")) in.refuse();
  Term* result = Kind == Opcode::LoadMatrix ? &in.next() : nullptr;
  const Address address = address_in(in, in.next(), false);
  Words results(result != nullptr ? count : 0), sources = result != nullptr ? Words() : in.read_words(in.next(), count);
  for (Operand& one : results) one = in.temporary(Width::Word);
  sources.insert(sources.begin(), address.base);
  in.emit(operation, results, sources).offset = address.offset;
  if (result != nullptr) in.write_words(*result, results);
}

// Lane 4r + p holds elements 2p and 2p + 1 of row r.
void transpose_matrix(Translation& in) {
  if (!in.take("16") || !in.take("MT88")) in.refuse();
  Term& result = in.next();
  const Operand matrix = in.source(), lane = in.special(Special::Lane);
  const Operand pair = in.u32(Opcode::And, {lane, word(3)});
  const Operand holder = in.u32(Opcode::Mad, {pair, word(8), in.u32(Opcode::ShiftRight, {lane, word(3)})});
  const Operation shuffle{.opcode = Opcode::Shuffle, .mode = Mode::Index};
  const Operand even = in.compute(shuffle, {matrix, holder}),
                odd = in.compute(shuffle, {matrix, in.u32(Opcode::Add, {holder, word(4)})});
  const Operand is_odd_row = in.compare(Mode::Ne, Type::U32, in.u32(Opcode::And, {lane, word(4)}), word(0));
  in.write(result, in.u32(Opcode::Permute, {even, odd, in.select(is_odd_row, word(0x7632), word(0x5410))}));
}

}  // namespace

Rules matrix_rules() {
  using enum CostClass;
  return {{"HMMA", {half_product, Matrix}},
          {"DMMA", {double_product, Matrix}},
          {"QMMA", {byte_float_product, Matrix}},
          {"IMMA", {integer_product, Matrix}},
          {"BMMA", {bit_product, Matrix}},
          {"LDSM", {access_matrices<Opcode::LoadMatrix>, Shared}},
          {"STSM", {access_matrices<Opcode::StoreMatrix>, Shared}},
          {"MOVM", {transpose_matrix, Shuffle}}};
}

}  // namespace gpusim::isa::sass
