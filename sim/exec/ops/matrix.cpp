#include "sim/exec/ops/matrix.hpp"

#include <cmath>
#include <cstring>
#include <utility>

#include "sim/exec/ops/fused.hpp"
#include "sim/exec/ops/lanewise.hpp"
#include "sim/exec/ops/packed_halves.hpp"
#include "sim/exec/ops/warp_access.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;
using isa::Space;
using isa::Type;

constexpr int kTile = 8;
constexpr int kPieces = 4;
constexpr Word kRowBytes = 16;

// Lane 8m + r gives the address of row r of matrix m.
template <bool Loads, HostSimd Simd>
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
        RowMoves<Simd>::load_matrix(matrix, row_at, transposes);
        write_row(registers, matrix, half_of(lanes, half));
      } else {
        const auto* own = reinterpret_cast<const std::uint8_t*>(registers);
        RowMoves<Simd>::load_matrix(
            matrix, [&](int row) { return own + row * kRowBytes; }, transposes);
        for (int row = 0; row < kTile; ++row) std::memcpy(row_at(row), &matrix.lanes[row * kPieces], kRowBytes);
      }
    }
  };
  if (access_by_warp<Simd>(op, wave, addressing, Space::Shared, kRowBytes, move_half)) return Step::Memory;
  // Only a bad address leads here; this finds the lane.
  return access_lane_by_lane(op, wave, addressing, Space::Shared, [](int, LaneBytes) {});
}

template <bool Loads>
struct MatrixMove {
  template <HostSimd Simd>
  struct On {
    static constexpr Handler run = move_matrices<Loads, Simd>;
  };
};

#ifdef __x86_64__
[[gnu::target("avx2,fma")]] void fuse(__v8sf& sum, const __v8sf& a, const float* quad) {
  sum = _mm256_fmadd_ps(a, _mm256_broadcast_ps(reinterpret_cast<const __m128*>(quad)), sum);
}
[[gnu::target("avx512f")]] void fuse(__v16sf& sum, const __v16sf& a, const float* quad) {
  sum = _mm512_fmadd_ps(a, _mm512_maskz_broadcast_f32x4(0xFFFF, _mm_load_ps(quad)), sum);
}
#endif

// Multiplies each four lanes of `a` by the quad, and adds with one rounding on every host.
template <HostSimd Simd, class Vector, class Real>
void add_product(Vector& sum, const Vector& a, const Real* quad) {
#ifdef __x86_64__
  if constexpr (Simd != HostSimd::Baseline && std::is_same_v<Real, float>) return fuse(sum, a, quad);
#endif
  for (std::size_t lane = 0; lane < sizeof sum / sizeof(Real); ++lane) {
    if constexpr (has_fma(Simd)) {
      sum[lane] = std::fma(a[lane], quad[lane % kPieces], sum[lane]);
    } else if constexpr (std::is_same_v<Real, float>) {
      sum[lane] = short_fma(a[lane], quad[lane % kPieces], sum[lane]);
    } else {
      sum[lane] = portable_fma(a[lane], quad[lane % kPieces], sum[lane]);
    }
  }
}

// Four lanes hold a row of a tile of A, or a column of B, in a piece each. `Count` is how many elements a piece has,
// and `Sum` what products are added in: one instruction's products of integers are exact in a float.
template <class Sum, int Count>
struct Product {
  static constexpr int kWords = sizeof(Sum) / 4;  // of a piece, and of an element of C
  static constexpr int kTileDepth = kPieces * Count;
  static constexpr int kMostSteps = Count == 4 ? 2 : 4;
  using Lanes = std::array<Sum, kWarpLanes>;
  // Of one register: by position in the piece, then by lane.
  struct alignas(64) Elements {
    std::array<Sum, std::size_t{Count} * kWarpLanes> at;
  };

  template <class Decode>
  static void unpack_with(Elements& to, const Word* row, const Decode& decode) {
    for (int i = 0; i < Count; ++i) {
      for (int lane = 0; lane < kWarpLanes; ++lane)
        to.at[i * kWarpLanes + lane] = decode(row[lane] >> (i * 32 / Count));
    }
  }

  template <HostSimd Simd>
  static void unpack(Elements& to, const Word* row, const Word* high, Type type) {
    if constexpr (std::is_same_v<Sum, double>) {
      for (int lane = 0; lane < kWarpLanes; ++lane)
        to.at[lane] = std::bit_cast<double>(std::uint64_t{high[lane]} << 32 | row[lane]);
    } else if constexpr (Count == 1) {
      unpack_with(to, row, [](Word bits) { return TensorFloat::decode(bits >> kTensorShift); });
    } else if constexpr (Count == 2) {
      if (type != Type::F16) return unpack_with(to, row, [](Word bits) { return BrainFloat::decode(bits); });
      PackedHalves<Simd>::widen_apart(row, to.at);
    } else if (isa::is_integer(type)) {
      const std::int32_t sign = is_signed(type) ? 0x80 : 0;
      unpack_with(to, row,
                  [&](Word bits) { return static_cast<Sum>((static_cast<std::int32_t>(bits & 0xFF) ^ sign) - sign); });
    } else if (type == Type::E4M3) {
      unpack_with(to, row, [](Word bits) { return Float8E4M3::decode(bits); });
    } else {
      unpack_with(to, row, [](Word bits) { return Float8E5M2::decode(bits); });
    }
  }

  // Writes the words of one tile of D, whose lanes have an even column and an odd one.
  static void accumulate(const Op& op, const Wave& wave, int half, const std::array<Lanes, 2>& products,
                         const RowRef* c, Row* d) {
    if (Count >= 2 && op.operation.type == Type::F16) {
      const Word* pairs = wave.row(c[0], half);
      for (int lane = 0; lane < kWarpLanes; ++lane) {
        const auto sum = [&](int side) {
          return Half::encode(Half::decode(pairs[lane] >> 16 * side) + static_cast<float>(products[side][lane]));
        };
        d->lanes[lane] = sum(1) << 16 | sum(0);
      }
      return;
    }
    for (int side = 0; side < 2; ++side, c += kWords, d += kWords) {
      const Word* low = wave.row(c[0], half);
      if constexpr (std::is_same_v<Sum, double>) {
        const Word* high = wave.row(c[1], half);
        for (int lane = 0; lane < kWarpLanes; ++lane) {
          const Pair bits =
              canonical_bits(std::bit_cast<double>(Pair{high[lane]} << 32 | low[lane]) + products[side][lane]);
          d[0].lanes[lane] = static_cast<Word>(bits);
          d[1].lanes[lane] = static_cast<Word>(bits >> 32);
        }
      } else if (Count == 4 && op.operation.type == Type::I32) {
        const Word saturates = op.modifiers.finite;
        for (int lane = 0; lane < kWarpLanes; ++lane) {
          const Word term = static_cast<std::int32_t>(products[side][lane]), sum = low[lane] + term;
          const Word overflows = static_cast<std::int32_t>((sum ^ term) & (sum ^ low[lane])) >> 31;
          d->lanes[lane] = blend(overflows & saturates, INT32_MAX + (term >> 31), sum);
        }
      } else {
        for (int lane = 0; lane < kWarpLanes; ++lane)
          d->lanes[lane] = canonical_bits(std::bit_cast<float>(low[lane]) + products[side][lane]);
      }
    }
  }

  template <HostSimd Simd>
  struct On {
    static constexpr int kLanes = std::max<int>(kPieces, vector_bytes(Simd) / sizeof(Sum));
    static constexpr int kVectors = kWarpLanes / kLanes;
    using Vector [[gnu::vector_size(kLanes * sizeof(Sum))]] = Sum;
    using Sums = Vector[2][kVectors];

    // Each lane takes its row's element from the lane with the piece, and its two columns' from B.
    template <int Piece, std::size_t... Lane>
    static void add_products(Sums& sums, const Sum* a, const Sum* b, std::index_sequence<Lane...>) {
      for (int v = 0; v < kVectors; ++v) {
        Vector rows;
        std::memcpy(&rows, a + v * kLanes, sizeof rows);
        const Vector left = __builtin_shufflevector(rows, rows, (Lane / kPieces * kPieces + Piece)...);
        for (int side = 0; side < 2; ++side) add_product<Simd>(sums[side][v], left, b + Piece * kTile + side * kPieces);
      }
    }

    // A tile of 8 rows of A * B.
    static void multiply(std::array<Lanes, 2>& products, const Op& op, const Wave& wave, int half, const RowRef* a_refs,
                         int stride, std::span<const Elements> b) {
      std::array<Elements, kMostSteps> rows;
      for (std::size_t step = 0; step < b.size(); ++step, a_refs += stride)
        unpack<Simd>(rows[step], wave.row(a_refs[0], half), wave.row(a_refs[kWords - 1], half),
                     op.operation.source_type);
      // Unrolled, here and below, so that the sums never leave the host's registers.
      Sums sums;
#pragma GCC unroll 16
      for (int v = 0; v < 2 * kVectors; ++v) sums[v / kVectors][v % kVectors] = Vector{};
      for (std::size_t step = 0; step < b.size(); ++step) {
        const Elements &a = rows[step], &columns = b[step];
        [&]<int... Piece>(std::integer_sequence<int, Piece...>) {
          const auto add_piece = [&]<int One>() {
            // Otherwise the compiler keeps A in registers from piece to piece, and spills the sums.
            if constexpr (Simd == HostSimd::Avx2) asm("" : "+m"(rows));
            for (int i = 0; i < Count; ++i)
              add_products<One>(sums, &a.at[i * kWarpLanes], &columns.at[i * kWarpLanes],
                                std::make_index_sequence<kLanes>());
          };
          (add_piece.template operator()<Piece>(), ...);
        }
        (std::make_integer_sequence<int, kPieces>());
      }
#pragma GCC unroll 16
      for (int v = 0; v < 2 * kVectors; ++v)
        reinterpret_cast<Vector*>(products[v / kVectors].data())[v % kVectors] = sums[v / kVectors][v % kVectors];
    }

    static Step run(const Op& op, Wave& wave, LaneMask lanes) {
      // The shape follows from the counts of operands that handler() has checked; shape_of() parses a name.
      const int tiles = op.outputs.size() * 32 == 2U * bits_of(op.operation.type) ? 1 : 2;
      const auto factors = static_cast<int>(op.inputs.size() - op.outputs.size()) / kWords;
      const int steps = tiles == 1 ? factors / 2 : factors / 3;
      const Type b_type = Count == 4 ? type_of_b(op.operation) : op.operation.source_type;
      const std::size_t tile_words = tiles == 1 ? op.outputs.size() : op.outputs.size() / 2;
      for_each_half(lanes, [&](int half, Word mask) {
        std::array<Elements, kMostSteps> b;
        for (int step = 0; step < steps; ++step) {
          const RowRef* refs = &op.inputs[(steps * tiles + step) * kWords];
          // From a column's pieces side by side, to for each piece the four even columns and then the four odd ones.
          std::array<Row, kWords> words;
          for (int i = 0; i < kWords; ++i) RowMoves<Simd>::transpose_quads(words[i], wave.row(refs[i], half));
          unpack<Simd>(b[step], words.front().lanes.data(), words.back().lanes.data(), b_type);
        }
        std::array<Row, 4 * kWords> d;
        const RowRef* c = op.inputs.last(op.outputs.size()).data();
#pragma GCC unroll 1
        for (int tile = 0; tile < tiles; ++tile) {
          alignas(Row) std::array<Lanes, 2> products;
          multiply(products, op, wave, half, &op.inputs[tile * kWords], tiles * kWords, std::span(b).first(steps));
          accumulate(op, wave, half, products, c + tile * tile_words, &d[tile * tile_words]);
        }
        for (std::size_t i = 0; i < op.outputs.size(); ++i) write_row(wave.row(op.outputs[i], half), d[i], mask);
      });
      return Step::Plain;
    }
  };

  // None unless the types go together and the operands are as many as the shape needs.
  static Handler handler(const isa::Instruction& instruction, Type accumulator, HostSimd simd) {
    const isa::MatrixShape shape = shape_of(instruction.mode);
    const std::size_t tiles = shape.rows / kTile;
    const std::size_t d_words = tiles * 2 * bits_of(accumulator) / 32;
    const bool fits = instruction.type == accumulator && shape.depth % kTileDepth == 0 &&
                      shape.depth <= kMostSteps * kTileDepth && tiles <= 2 && instruction.results.size() == d_words &&
                      instruction.sources.size() == (tiles + 1) * (shape.depth / kTileDepth) * kWords + d_words;
    return fits ? specialised_for<On>(simd) : nullptr;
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
    case Type::U8: return Product<float, 4>::handler(instruction, Type::I32, simd);
    default: return nullptr;
  }
}

}  // namespace

Handler matrix_handler(const isa::Instruction& instruction, HostSimd simd) {
  constexpr std::size_t kMostMatrices = kWarpLanes / kTile;
  switch (instruction.opcode) {
    case Opcode::LoadMatrix:
      return instruction.results.size() <= kMostMatrices ? specialised_for<MatrixMove<true>::On>(simd) : nullptr;
    case Opcode::StoreMatrix:
      return instruction.sources.size() <= kMostMatrices + 1 ? specialised_for<MatrixMove<false>::On>(simd) : nullptr;
    case Opcode::MatrixMad: return product_handler(instruction, simd);
    default: return nullptr;
  }
}

}  // namespace gpusim::sim
