#include "isa/front/ptx/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/front/ptx/access.hpp"
#include "isa/front/ptx/declarations.hpp"
#include "isa/front/ptx/special_registers.hpp"

namespace gpusim::isa::ptx {
namespace {

constexpr int kTile = 8;
constexpr int kPieces = 4;

struct Shape {
  int m = 0, n = 0, k = 0;
};

Shape take_shape(Lowering& in, Names shapes) {
  const std::string name(in.require_any(shapes));
  return {std::stoi(name.substr(1)), std::stoi(name.substr(name.find('n') + 1)),
          std::stoi(name.substr(name.find('k') + 1))};
}

void take_sync_aligned(Lowering& in) {
  in.take("sync");
  in.take("aligned");
}

// What A or B is made of. Integers of fewer than 8 bits count as bytes in `type`.
struct Element {
  Type type;
  int bits;
};

Element take_element(Lowering& in) {
  const std::string_view name =
      in.require_any({"f16", "bf16", "tf32", "f32", "f64", "e4m3", "e5m2", "s32", "s8", "u8", "s4", "u4", "b1"});
  if (const auto type = find_ptx_type(name)) return {*type, bits_of(*type)};
  return {name == "s4" ? Type::I8 : Type::U8, name == "b1" ? 1 : 4};
}

int words_in_fragment(int rows, int columns, Element element) { return rows * columns * element.bits / (32 * 32); }
Type register_type(Element element) {
  return element.bits == 64 ? Type::B64 : element.type == Type::F32 ? Type::F32 : Type::B32;
}

Operands read_fragment(Lowering& in, const Term& term, Element element, int words) {
  return words_of(in, in.elements(term, element.bits == 64 ? words / 2 : words), register_type(element));
}

void write_fragment(Lowering& in, const Term& term, Element element, const Operands& words) {
  assign_from_words(in, in.elements(term, element.bits == 64 ? words.size() / 2 : words.size()), register_type(element),
                    words);
}

Operands temporaries(Lowering& in, std::size_t count) {
  Operands words(count);
  std::ranges::generate(words, [&] { return in.temporary(Type::U32); });
  return words;
}

// The suffixes that mma and wmma.mma share.
struct Product {
  Element d, a, b, c;
  bool saturates = false;
  bool is_xor_popc = false;
};

Operands halves_to_singles(Lowering& in, const Operands& pairs) {
  Operands singles;
  for (const Operand& pair : pairs) {
    singles.push_back(in.convert(Type::F32, Type::F16, pair));
    singles.push_back(in.convert(Type::F32, Type::F16, in.u32(Opcode::ShiftRight, {pair, word(16)})));
  }
  return singles;
}

Operands singles_to_halves(Lowering& in, const Operands& singles) {
  Operands pairs;
  for (std::size_t i = 0; i < singles.size(); i += 2) {
    pairs.push_back(in.compute(
        {.opcode = Opcode::Convert, .type = Type::F16x2, .source_type = Type::F32, .rounding = Rounding::Nearest},
        {singles[i + 1], singles[i]}));
  }
  return pairs;
}

// Every (8 / bits)-th element from the `plane`-th, as bytes.
Operands bytes_of_plane(Lowering& in, Operands words, Element element, int plane, bool inverts) {
  if (element.bits >= 8) return words;
  for (Operand& bits : words) {
    if (inverts) bits = in.u32(Opcode::Not, {bits});
    bits = in.u32(Opcode::And, {in.u32(Opcode::ShiftRight, {bits, word(plane * element.bits)}),
                                word(element.bits == 4 ? 0x0F0F'0F0F : 0x0101'0101)});
    if (is_signed(element.type))
      bits = in.u32(Opcode::Mad, {in.u32(Opcode::And, {bits, word(0x0808'0808)}), word(0x1E), bits});
  }
  return words;
}

// A * B + C for 8 columns, and 8 or 16 rows.
Operands multiply(Lowering& in, const Product& product, int rows, int depth, const Operands& a, const Operands& b,
                  Operands sum) {
  const int planes = std::max(1, 8 / product.a.bits);
  const auto mode = find_name<Mode>(kModeNames, fmt::format("m{}n8k{}", rows, depth / planes));
  const bool widens = product.c.type != product.d.type;
  if (!mode || product.a.bits != product.b.bits || (widens && product.c.bits + product.d.bits != 48))
    throw Unsupported("has types that do not go with its shape");
  Operation operation{.opcode = Opcode::MatrixMad,
                      .type = widens ? Type::F32 : product.d.type,
                      .source_type = product.a.type,
                      .mode = *mode};
  if (product.a.type != product.b.type) operation.flags.set(Flag::Mixed);
  if (product.saturates) operation.flags.set(Flag::Finite);
  if (widens && product.c.type == Type::F16) sum = halves_to_singles(in, sum);
  for (int pass = 0; pass < (product.is_xor_popc ? 2 : 1) * planes; ++pass) {
    const bool inverts_a = product.is_xor_popc && pass < planes;
    Operands sources;
    for (const Operands& matrix : {bytes_of_plane(in, a, product.a, pass % planes, inverts_a),
                                   bytes_of_plane(in, b, product.b, pass % planes, pass >= planes), sum}) {
      std::ranges::copy(joined(matrix), std::back_inserter(sources));
    }
    sum = temporaries(in, sum.size());
    in.emit(operation, joined(sum), sources);
  }
  return widens && product.d.type == Type::F16 ? singles_to_halves(in, sum) : sum;
}

Product take_product(Lowering& in, bool may_omit_factors) {
  in.take_rounding();
  Product product{.d = take_element(in), .a = take_element(in)};
  if (may_omit_factors && (product.a.type == Type::F16 || product.a.type == Type::F32)) {
    product.c = product.a;
    product.a = product.b = {Type::F16, 16};
  } else {
    product.b = take_element(in);
    product.c = take_element(in);
  }
  product.saturates = in.take("satfinite");
  if (in.take("popc")) product.is_xor_popc = in.require_any({"and", "xor"}) == "xor";
  return product;
}

void lower_mma(Lowering& in) {
  if (in.has("sp") || in.has("sp::ordered_metadata")) throw Unsupported(needs_unmodelled("sparse matrices"));
  if (in.has("m8n8k4") && !in.has("f64")) throw Unsupported("is Volta's form for quad pairs; use m16n8k8 or m16n8k16");
  take_sync_aligned(in);
  const Shape shape = take_shape(in, {"m8n8k4", "m8n8k16", "m8n8k32", "m8n8k128", "m16n8k4", "m16n8k8", "m16n8k16",
                                      "m16n8k32", "m16n8k64", "m16n8k128", "m16n8k256"});
  in.require_any({"row"});
  in.require_any({"col"});
  const Product product = take_product(in, false);
  const Operands a = read_fragment(in, in.term(1), product.a, words_in_fragment(shape.m, shape.k, product.a));
  const Operands b = read_fragment(in, in.term(2), product.b, words_in_fragment(shape.k, shape.n, product.b));
  const Operands c = read_fragment(in, in.term(3), product.c, words_in_fragment(shape.m, shape.n, product.c));
  write_fragment(in, in.term(0), product.d, multiply(in, product, shape.m, shape.k, a, b, c));
}

// A "line" is a row of A, C or D, or a column of B, and a wmma fragment is made of tiles of 8 lines. Its words are
// ordered by position along the lines first, and by tile second. An f16 A or B repeats its words to fill 8 registers.
int registers_for(Element element, int words, bool is_factor) {
  return is_factor && element.type == Type::F16 ? 8 : words;
}

void lower_wmma_product(Lowering& in, Shape shape) {
  in.require_any({"row", "col"});
  in.require_any({"row", "col"});
  const Product product = take_product(in, true);
  const auto factor = [&](std::size_t index, Element element, int lines) {
    const int words = words_in_fragment(lines, shape.k, element);
    Operands fragment = read_fragment(in, in.term(index), element, registers_for(element, words, true));
    fragment.resize(words);
    return fragment;
  };
  const Operands a = factor(1, product.a, shape.m);
  const Operands b = factor(2, product.b, shape.n);
  const Operands c = read_fragment(in, in.term(3), product.c, words_in_fragment(shape.m, shape.n, product.c));
  const int piece_words = product.a.bits == 64 ? 2 : 1;
  const auto tiles_of = [](const Operands& words, int tiles, int words_each, int first, int count) {
    Operands chosen;
    for (std::size_t i = 0; i < words.size(); ++i) {
      const int tile = static_cast<int>(i) / words_each % tiles;
      if (tile >= first && tile < first + count) chosen.push_back(words[i]);
    }
    return chosen;
  };
  const int rows = std::min(shape.m, 2 * kTile);
  const std::size_t sum_words = words_in_fragment(rows, kTile, product.c);
  Operands d;
  auto next_sum = c.begin();
  for (int column = 0; column < shape.n; column += kTile) {
    for (int row = 0; row < shape.m; row += rows, next_sum += sum_words) {
      const Operands tile =
          multiply(in, product, rows, shape.k, tiles_of(a, shape.m / kTile, piece_words, row / kTile, rows / kTile),
                   tiles_of(b, shape.n / kTile, piece_words, column / kTile, 1), {next_sum, next_sum + sum_words});
      d.insert(d.end(), tile.begin(), tile.end());
    }
  }
  write_fragment(in, in.term(0), product.d, d);
}

// Moves a fragment between registers and memory, a lane's piece of a line at a time.
class FragmentMover {
 public:
  FragmentMover(Lowering& in, Shape shape, bool loads)
      : in_(in), loads_(loads), matrix_(in.require_any({"a", "b", "c", "d"})[0]), element_(take_element(in)) {
    lines_ = matrix_ == 'b' ? shape.n : shape.m;
    length_ = is_factor() ? shape.k : shape.n;
    is_contiguous_ = (in.require_any({"row", "col"}) == "row") == (matrix_ != 'b');
    if (!is_contiguous_ && element_.bits < 8) throw Unsupported("has a layout that its elements cannot have");
    piece_ = is_factor() ? std::max(1, 32 / element_.bits) : 2;
    at_ = address_of(in, in.term(loads ? 1 : 0), take_space(in));
    stride_ = in.size() > 2 ? in.source(2, Type::U32) : word(is_contiguous_ ? length_ : lines_);
  }

  void run() {
    const int words = words_in_fragment(lines_, length_, element_);
    const Term& fragment = in_.term(loads_ ? 0 : 1);
    words_ = loads_ ? Operands(words, word(0)) : read_fragment(in_, fragment, element_, words);
    const Operand lane = special_register(in_, "%laneid");
    const Operand own_line = in_.u32(Opcode::ShiftRight, {lane, word(2)});
    const Operand own_start = in_.u32(Opcode::Mul, {in_.u32(Opcode::And, {lane, word(kPieces - 1)}), word(piece_)});
    // In a contiguous line, the elements that share a word move in one access.
    const int together = is_contiguous_ ? std::max(1, 32 / element_.bits) : 1;
    int bit = 0;
    for (int start = 0; start < length_; start += kPieces * piece_) {
      for (int line = 0; line < lines_; line += kTile) {
        for (int i = 0; i < piece_; i += together, bit += together * element_.bits) {
          move(in_.u32(Opcode::Add, {own_line, word(line)}), in_.u32(Opcode::Add, {own_start, word(start + i)}), bit,
               together * element_.bits);
        }
      }
    }
    if (!loads_) return;
    for (int i = words; i < registers_for(element_, words, is_factor()); ++i) words_.push_back(words_[i - words]);
    write_fragment(in_, fragment, element_, words_);
  }

 private:
  bool is_factor() const { return matrix_ <= 'b'; }

  void move(Operand line, Operand position, int bit, int bits) {
    const Operand index = is_contiguous_ ? in_.u32(Opcode::Mad, {line, stride_, position})
                                         : in_.u32(Opcode::Mad, {position, stride_, line});
    const Operand offset = element_.bits < 8 ? in_.u32(Opcode::Div, {index, word(8 / element_.bits)})
                                             : in_.u32(Opcode::Mul, {index, word(element_.bits / 8)});
    const Operand address =
        at_.base.width == Width::Pair
            ? in_.compute(Opcode::Add, Type::U64, {at_.base, in_.convert(Type::U64, Type::U32, offset)})
            : in_.u32(Opcode::Add, {at_.base, offset});
    const Type type = bits == 8 ? Type::U8 : bits == 16 ? Type::U16 : Type::U32;
    const Operation access{.opcode = loads_ ? Opcode::Load : Opcode::Store, .type = type, .space = at_.space};
    for (int done = 0; done < bits; done += 32) {
      Operand& held = words_[(bit + done) / 32];
      const auto displacement = static_cast<std::int32_t>(at_.offset + done / 8U);
      if (!loads_) {
        in_.emit(access, {}, {address, in_.u32(Opcode::ShiftRight, {held, word(bit % 32)})}, displacement);
        continue;
      }
      const Operand loaded = in_.compute(access, {address}, displacement);
      held = bit % 32 == 0 ? loaded : in_.u32(Opcode::BitInsert, {loaded, held, word(bit % 32), word(bits)});
    }
  }

  Lowering& in_;
  bool loads_;
  char matrix_;
  Element element_;
  int lines_ = 0, length_ = 0, piece_ = 0;
  bool is_contiguous_ = true;  // whether a line's elements are adjacent in memory
  Address at_;
  Operand stride_;
  Operands words_;
};

void lower_wmma(Lowering& in) {
  take_sync_aligned(in);
  const std::string_view kind = in.require_any({"load", "store", "mma"});
  const Shape shape =
      take_shape(in, {"m16n16k16", "m32n8k16", "m8n32k16", "m16n16k8", "m8n8k4", "m8n8k32", "m8n8k128"});
  if (kind == "mma") return lower_wmma_product(in, shape);
  FragmentMover(in, shape, kind == "load").run();
}

template <bool Loads>
void lower_matrix_access(Lowering& in) {
  take_sync_aligned(in);
  in.require_any({"m8n8"});
  in.require_any({"b16"});
  const std::size_t count = in.require_any({"x1", "x2", "x4"})[1] - '0';
  const Operation operation{.opcode = Loads ? Opcode::LoadMatrix : Opcode::StoreMatrix,
                            .flags = in.take("trans") ? Flag::Transpose : Flags{}};
  const Address at = shared_address_of(in, in.term(Loads ? 1 : 0), take_space(in));
  Operands registers;
  for (const Term& term : in.elements(in.term(Loads ? 0 : 1), count))
    registers.push_back(Loads ? in.result(term, Type::B32) : in.source(term, Type::B32));
  registers = joined(registers);
  if (Loads) return in.emit(operation, registers, {at.base}, at.offset);
  registers.insert(registers.begin(), at.base);
  in.emit(operation, {}, registers, at.offset);
}

// Lane 4g + t needs element g of rows 2t and 2t + 1.
void lower_movmatrix(Lowering& in) {
  take_sync_aligned(in);
  for (const std::string_view suffix : {"m8n8", "trans", "b16"}) in.require_any({suffix});
  const Operand lane = special_register(in, "%laneid");
  const Operand holder =
      in.u32(Opcode::Mad, {in.u32(Opcode::And, {lane, word(3)}), word(8), in.u32(Opcode::ShiftRight, {lane, word(3)})});
  const auto from = [&](Operand other) {
    return in.compute({.opcode = Opcode::Shuffle, .mode = Mode::Index},
                      {in.source(1, Type::B32), other, word(kWarpLanes - 1), word(~0U)});
  };
  const Operand in_high_half = in.compare(Mode::Ne, Type::U32, in.u32(Opcode::And, {lane, word(4)}), word(0));
  in.emit_result({Opcode::Permute, Type::B32}, {from(holder), from(in.u32(Opcode::Add, {holder, word(4)})),
                                                in.select(Type::U32, in_high_half, word(0x7632), word(0x5410))});
}

}  // namespace

Rules matrix_rules() {
  return {{"mma", lower_mma},
          {"wmma", lower_wmma},
          {"ldmatrix", lower_matrix_access<true>},
          {"stmatrix", lower_matrix_access<false>},
          {"movmatrix", lower_movmatrix}};
}

}  // namespace gpusim::isa::ptx
