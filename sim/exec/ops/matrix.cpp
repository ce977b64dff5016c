#include "sim/exec/ops/matrix.hpp"

#include <cstring>

#include "sim/exec/addressing.hpp"
#include "sim/exec/ops/lanewise.hpp"
#include "sim/exec/small_floats.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;
using isa::Space;
using isa::Type;

constexpr int kTile = 8;
constexpr int kPieces = 4;
constexpr int kMaxDepth = 32;
constexpr Word kRowBytes = 16;

// An 8 x 8 matrix of 16-bit elements is one Row.
Row transposed(const Row& matrix) {
  const auto from = std::bit_cast<std::array<std::uint16_t, kTile * kTile>>(matrix);
  std::array<std::uint16_t, kTile * kTile> to;
  for (int column = 0; column < kTile; ++column) {
    for (int row = 0; row < kTile; ++row) to[column * kTile + row] = from[row * kTile + column];
  }
  return std::bit_cast<Row>(to);
}

// Lane 8m + r gives the address of row r of matrix m.
template <bool Loads>
Step move_matrices(const Op& op, Wave& wave, LaneMask lanes) {
  const std::span<const RowRef> refs = Loads ? op.outputs : op.inputs;
  const LaneMask addressing = lanes & ((LaneMask{1} << kTile * refs.size()) - 1) * (LaneMask{1} << kWarpLanes | 1);
  if (addressing == 0) return Step::Plain;
  const bool transposes = op.operation.flags.has(isa::Flag::Transpose);
  const auto move_half = [&](int half, Word, const WarpPlace& place) {
    for (std::size_t index = 0; index < refs.size(); ++index) {
      Word* registers = wave.row(refs[index], half);
      const auto row_at = [&](int row) { return place.host + place.offsets.lanes[index * kTile + row]; };
      Row matrix;
      if constexpr (Loads) {
        for (int row = 0; row < kTile; ++row) std::memcpy(&matrix.lanes[row * kPieces], row_at(row), kRowBytes);
        write_row(registers, transposes ? transposed(matrix) : matrix, half_of(lanes, half));
      } else {
        write_row(matrix.lanes.data(), registers, kWholeWarp);
        if (transposes) matrix = transposed(matrix);
        for (int row = 0; row < kTile; ++row) std::memcpy(row_at(row), &matrix.lanes[row * kPieces], kRowBytes);
      }
    }
  };
  if (access_by_warp(op, wave, addressing, Space::Shared, kRowBytes, move_half)) return Step::Memory;
  // Only a bad address leads here; this finds the lane.
  return access_lane_by_lane(op, wave, addressing, Space::Shared, [](int, LaneBytes) {});
}

// `Sum` is what products are added in, and `Count` how many elements a piece of A or B holds.
template <class Sum, int Count>
struct Product {
  static constexpr int kWords = sizeof(Sum) / 4;  // of a piece, and of an element of C
  static constexpr int kTileDepth = kPieces * Count;
  using Elements = std::array<std::array<Sum, kWarpLanes>, Count>;  // of one register: by position, then by lane
  using Columns [[gnu::vector_size(kTile * sizeof(Sum))]] = Sum;
  using Tile = std::array<Sum, kTile * kTile>;

  template <class Decode>
  static void unpack_with(Elements& to, const Word* row, const Decode& decode) {
    for (int i = 0; i < Count; ++i) {
      for (int lane = 0; lane < kWarpLanes; ++lane) to[i][lane] = decode(row[lane] >> (i * 32 / Count));
    }
  }

  static void unpack(Elements& to, const Wave& wave, const RowRef* refs, int half, Type type) {
    const Word* row = wave.row(refs[0], half);
    if constexpr (std::is_same_v<Sum, double>) {
      const Word* high = wave.row(refs[1], half);
      for (int lane = 0; lane < kWarpLanes; ++lane) {
        to[0][lane] = std::bit_cast<double>(std::uint64_t{high[lane]} << 32 | row[lane]);
      }
    } else if constexpr (std::is_integral_v<Sum>) {
      const Word sign = is_signed(type) ? 0x80 : 0;
      unpack_with(to, row, [&](Word bits) { return static_cast<Sum>(((bits & 0xFF) ^ sign) - sign); });
    } else if constexpr (Count == 1) {
      unpack_with(to, row, [](Word bits) { return TensorFloat::decode(bits >> kTensorShift); });
    } else if (type == Type::F16 || type == Type::E4M3) {
      unpack_with(to, row, [](Word bits) { return std::conditional_t<Count == 2, Half, Float8E4M3>::decode(bits); });
    } else {
      unpack_with(to, row,
                  [](Word bits) { return std::conditional_t<Count == 2, BrainFloat, Float8E5M2>::decode(bits); });
    }
  }

  // A tile of 8 rows of A * B, row by row. One tile's sum cannot overflow an integer.
  static Tile multiply(const Op& op, const Wave& wave, isa::MatrixShape shape, int half, int tile, const Columns* b) {
    Columns sums[kTile] = {};
    for (int step = 0; step < shape.depth / kTileDepth; ++step) {
      Elements a;
      unpack(a, wave, &op.inputs[(step * shape.rows / kTile + tile) * kWords], half, op.operation.source_type);
#pragma GCC unroll 1
      for (int piece = 0; piece < kPieces; ++piece) {
        for (int i = 0; i < Count; ++i) {
          const Columns& b_row = b[step * kTileDepth + piece * Count + i];
          for (int row = 0; row < kTile; ++row) sums[row] += a[i][row * kPieces + piece] * b_row;
        }
      }
    }
    Tile result;
    std::memcpy(result.data(), sums, sizeof result);
    return result;
  }

  // Writes the words of one tile of D.
  static void accumulate(const Op& op, const Wave& wave, int half, const Tile& products, const RowRef* c, Row* d) {
    if (std::is_same_v<Sum, float> && op.operation.type == Type::F16) {
      const Word* pairs = wave.row(c[0], half);
      for (int lane = 0; lane < kWarpLanes; ++lane) {
        const auto sum = [&](int side) {
          return Half::encode(Half::decode(pairs[lane] >> 16 * side) + static_cast<float>(products[2 * lane + side]));
        };
        d->lanes[lane] = sum(1) << 16 | sum(0);
      }
      return;
    }
    const Word* left = wave.row(c[0], half);
    const Word* left_high = wave.row(c[kWords - 1], half);
    const Word* right = wave.row(c[kWords], half);
    const Word* right_high = wave.row(c[2 * kWords - 1], half);
    const bool finite = op.modifiers.finite != 0;
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      add_element(d, lane, products[2 * lane], left[lane], left_high[lane], finite);
      add_element(d + kWords, lane, products[2 * lane + 1], right[lane], right_high[lane], finite);
    }
  }

  static void add_element(Row* d, int lane, Sum product, Word low, Word high, bool finite) {
    if constexpr (std::is_same_v<Sum, double>) {
      const std::uint64_t bits = canonical_bits(std::bit_cast<double>(std::uint64_t{high} << 32 | low) + product);
      d[0].lanes[lane] = static_cast<Word>(bits);
      d[1].lanes[lane] = static_cast<Word>(bits >> 32);
    } else if constexpr (std::is_same_v<Sum, float>) {
      d->lanes[lane] = canonical_bits(std::bit_cast<float>(low) + product);
    } else {
      const std::int64_t sum = std::int64_t{static_cast<Sum>(low)} + product;
      d->lanes[lane] = static_cast<Word>(finite ? std::clamp<std::int64_t>(sum, INT32_MIN, INT32_MAX) : sum);
    }
  }

  static Step run(const Op& op, Wave& wave, LaneMask lanes) {
    const isa::MatrixShape shape = shape_of(op.operation.mode);
    const int tiles = shape.rows / kTile;
    const int steps = shape.depth / kTileDepth;
    const std::size_t tile_words = op.outputs.size() / tiles;
    for_each_half(lanes, [&](int half, Word mask) {
      Columns b[kMaxDepth];
      for (int step = 0; step < steps; ++step) {
        Elements elements;
        unpack(elements, wave, &op.inputs[(steps * tiles + step) * kWords], half, type_of_b(op.operation));
        for (int i = 0; i < Count; ++i) {
          std::array<std::array<Sum, kTile>, kPieces> rows;
          for (int column = 0; column < kTile; ++column) {
            for (int piece = 0; piece < kPieces; ++piece) rows[piece][column] = elements[i][column * kPieces + piece];
          }
          for (int piece = 0; piece < kPieces; ++piece) {
            std::memcpy(&b[step * kTileDepth + piece * Count + i], &rows[piece], sizeof(Columns));
          }
        }
      }
      std::array<Row, 4 * kWords> d;
      const RowRef* c = op.inputs.last(op.outputs.size()).data();
#pragma GCC unroll 1
      for (int tile = 0; tile < tiles; ++tile) {
        accumulate(op, wave, half, multiply(op, wave, shape, half, tile, b), c + tile * tile_words,
                   &d[tile * tile_words]);
      }
      for (std::size_t i = 0; i < op.outputs.size(); ++i) write_row(wave.row(op.outputs[i], half), d[i], mask);
    });
    return Step::Plain;
  }

  // None unless the types go together and the operands are as many as the shape needs.
  static Handler handler(const isa::Instruction& instruction, Type accumulator, HostSimd simd) {
    const isa::MatrixShape shape = shape_of(instruction.mode);
    const std::size_t tiles = shape.rows / kTile;
    const std::size_t d_words = tiles * 2 * bits_of(accumulator) / 32;
    const bool fits = instruction.type == accumulator && shape.depth % kTileDepth == 0 &&
                      instruction.results.size() == d_words &&
                      instruction.sources.size() == (tiles + 1) * (shape.depth / kTileDepth) * kWords + d_words;
    return fits ? version_for<run>(simd) : nullptr;
  }
};

Handler product_handler(const isa::Instruction& instruction, HostSimd simd) {
  const Type real = instruction.type == Type::F16 ? Type::F16 : Type::F32;
  switch (instruction.source_type) {
    case Type::F16:
    case Type::BF16: return Product<float, 2>::handler(instruction, real, simd);
    case Type::E4M3:
    case Type::E5M2: return Product<float, 4>::handler(instruction, real, simd);
    case Type::TF32: return Product<float, 1>::handler(instruction, Type::F32, simd);
    case Type::F64: return Product<double, 1>::handler(instruction, Type::F64, simd);
    case Type::I8:
    case Type::U8: return Product<std::int32_t, 4>::handler(instruction, Type::I32, simd);
    default: return nullptr;
  }
}

}  // namespace

Handler matrix_handler(const isa::Instruction& instruction, HostSimd simd) {
  constexpr std::size_t kMostMatrices = kWarpLanes / kTile;
  switch (instruction.opcode) {
    case Opcode::LoadMatrix:
      return instruction.results.size() <= kMostMatrices ? version_for<move_matrices<true>>(simd) : nullptr;
    case Opcode::StoreMatrix: return instruction.sources.size() <= kMostMatrices + 1 ? move_matrices<false> : nullptr;
    case Opcode::MatrixMad: return product_handler(instruction, simd);
    default: return nullptr;
  }
}

}  // namespace gpusim::sim
