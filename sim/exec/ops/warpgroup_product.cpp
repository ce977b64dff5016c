#include "sim/exec/ops/warpgroup_product.hpp"

#include <algorithm>
#include <cmath>

#include "sim/exec/ops/float_kinds.hpp"
#include "sim/exec/ops/wgmma_factors.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace gpusim::sim {
namespace {

using namespace wgmma;  // NOLINT(google-build-using-namespace)
using isa::Flag;
using isa::Type;

// A chain's part of a stays in the host's first cache, and its sums of 8-bit integers stay exact.
constexpr int kChainDepth = 64;
constexpr int kMostDepth = 8 * isa::kWgmmaDepthBytes;  // of single bits

using Tile = std::array<Column, kTile>;

// Eight columns of b.
struct TileOfB {
  alignas(64) std::array<float, std::size_t{kTile} * kMostDepth> values;
  std::size_t column_stride = 0, depth_stride = 0;

  float at(std::size_t step, std::size_t column) const { return values[step * depth_stride + column * column_stride]; }
};

#ifdef __x86_64__
[[gnu::target("avx2,fma")]] void fuse_scaled(__v8sf& sum, const __v8sf& a, float b) {
  sum = _mm256_fmadd_ps(a, _mm256_set1_ps(b), sum);
}
[[gnu::target("avx512f")]] void fuse_scaled(__v16sf& sum, const __v16sf& a, float b) {
  sum = _mm512_fmadd_ps(a, _mm512_set1_ps(b), sum);
}
#endif

// Adds a * b with one rounding on every host. `IsExact` says that the product is a float, so that nothing need be
// fused.
template <HostSimd Simd, bool IsExact, class Floats>
void add_scaled(Floats& sum, const Floats& a, float b) {
  if constexpr (Simd != HostSimd::Baseline) {
    fuse_scaled(sum, a, b);
  } else if constexpr (IsExact) {
    sum += a * b;
  } else {
    for (std::size_t lane = 0; lane < sizeof sum / sizeof b; ++lane) sum[lane] = short_fma(a[lane], b, sum[lane]);
  }
}

// `Floats` is a vector of the host.
template <HostSimd Simd, class Floats, bool IsExact>
void multiply_tile(std::span<const Column> a, const TileOfB& b, Tile& sums) {
  // So many vectors by so many columns fill the host's registers.
  constexpr int kHeight = Simd == HostSimd::Avx512 ? 4 : 2, kWidth = 4;
  constexpr int kLanes = sizeof(Floats) / sizeof(float);
  for (int column = 0; column < kTile; column += kWidth) {
    for (int row = 0; row < kRows; row += kHeight * kLanes) {
      Floats own[kWidth][kHeight] = {};
      for (std::size_t step = 0; step < a.size(); ++step) {
        Floats left[kHeight];
        for (int i = 0; i < kHeight; ++i) std::memcpy(&left[i], &a[step].rows[row + i * kLanes], sizeof(Floats));
        for (int j = 0; j < kWidth; ++j) {
          const float right = b.at(step, column + j);
          for (int i = 0; i < kHeight; ++i) add_scaled<Simd, IsExact>(own[j][i], left[i], right);
        }
      }
      for (int j = 0; j < kWidth; ++j) {
        for (int i = 0; i < kHeight; ++i)
          std::memcpy(&sums[column + j].rows[row + i * kLanes], &own[j][i], sizeof(Floats));
      }
    }
  }
}

// Hopper sums 8-bit floats coarsely: it cuts each term, and the sum, to 13 bits below the largest exponent [probe].
class CoarseSums {
 public:
  CoarseSums(const isa::Operation& operation, std::span<const Column> a)
      : a_(a), least_b_(least_normal(type_of_b(operation))), cuts_sum_(operation.type == Type::F32) {
    const float least = least_normal(operation.source_type);
    for (std::size_t step = 0; step < a.size(); ++step) {
      for (int row = 0; row < kRows; ++row) powers_[step].rows[row] = power_of(a[step].rows[row], least);
    }
  }

  // `plain` has the products' exact sums, which stand where something is not finite.
  void add(const TileOfB& b, const Tile& plain, Tile& sums) const {
    for (int column = 0; column < kTile; ++column) {
      std::array<float, kRows>& c = sums[column].rows;
      alignas(64) std::array<float, kRows> scale;
      alignas(64) std::array<std::int32_t, kRows> total;
      for (int row = 0; row < kRows; ++row) scale[row] = std::max(power_of(c[row], kLeastPower), kLeastPower);
      for (std::size_t step = 0; step < a_.size(); ++step) {
        const float right = power_of(b.at(step, column), least_b_);
        for (int row = 0; row < kRows; ++row) scale[row] = std::max(scale[row], powers_[step].rows[row] * right);
      }
      for (int row = 0; row < kRows; ++row) total[row] = cut(c[row] * (scale[row] = kUnitsInOne / scale[row]));
      for (std::size_t step = 0; step < a_.size(); ++step) {
        const float right = b.at(step, column);
        for (int row = 0; row < kRows; ++row) total[row] += cut(a_[step].rows[row] * right * scale[row]);
      }
      const Word kept = cuts_sum_ ? ~0U << (23 - kBits) : ~0U;
      for (int row = 0; row < kRows; ++row) {
        const float exact = c[row] + plain[column].rows[row];
        const auto coarse =
            std::bit_cast<float>(std::bit_cast<Word>(static_cast<float>(total[row]) / scale[row]) & kept);
        c[row] = std::isfinite(exact) ? coarse : exact;
      }
    }
  }

 private:
  static constexpr int kBits = 13;
  static constexpr float kUnitsInOne = 1 << kBits;
  static constexpr float kLeastPower = 0x1p-100F;  // below every product, and its reciprocal is finite

  static float least_normal(Type type) { return type == Type::E4M3 ? 0x1p-6F : 0x1p-14F; }
  static float power_of(float value, float least) {
    return value == 0 ? 0 : std::max(std::bit_cast<float>(std::bit_cast<Word>(value) & 0x7F80'0000), least);
  }
  static std::int32_t cut(float units) {
    return static_cast<std::int32_t>(std::abs(units) <= 4 * kUnitsInOne ? units : 0);
  }

  std::span<const Column> a_;
  float least_b_;
  bool cuts_sum_;
  std::array<Column, kChainDepth> powers_;
};

// Consecutive products that add to the same registers, as one of greater depth.
class Chain {
 public:
  Chain(std::span<Wave> warpgroup, std::size_t first)
      : warpgroup_(warpgroup), block_(*warpgroup.front().block), first_(first) {
    for (std::size_t wave = 0; wave < heads_.size(); ++wave)
      heads_[wave] = &block_.warpgroups.uncommitted(warpgroup[wave])[first];
    operation_ = heads_[0]->op->operation;
    depth_ = wgmma_shape(operation_, heads_[0]->op->outputs.size()).depth;
    // The others round or saturate after each product.
    const bool sums_freely = operation_.type != Type::F16 && !is_coarse() && !operation_.flags.has(Flag::Finite);
    while (sums_freely && (length_ + 1) * depth_ <= kChainDepth && goes_on()) ++length_;
  }

  std::size_t length() const { return length_; }

  template <HostSimd Simd, class Floats>
  void run() const {
    std::array<Column, kMostDepth> columns;
    const std::span<Column> a(columns.data(), length_ * depth_);
    for (std::size_t link = 0; link < length_; ++link)
      decode_a(warpgroup_, first_ + link, static_cast<int>(depth_), &a[link * depth_]);
    std::optional<CoarseSums> coarse;
    if (is_coarse()) coarse.emplace(operation_, a);
    TileOfB b;
    Tile products, sums;
    for (std::uint32_t tile = 0; tile < heads_[0]->b.tiles(); ++tile) {
      prefetch_sums(tile);
      decode_b(tile, b);
      if (Simd == HostSimd::Baseline && has_exact_products()) {
        multiply_tile<Simd, Floats, true>(a, b, products);
      } else {
        multiply_tile<Simd, Floats, false>(a, b, products);
      }
      if (coarse) {
        read_sums(tile, sums);
        coarse->add(b, products, sums);
      }
      write_sums(tile, coarse ? sums : products, !coarse);
    }
  }

 private:
  // A tile as registers hold it: the even columns and the odd, each with a quad of lanes for each row.
  using Fragments = std::array<std::array<float, std::size_t{kRows} * kQuad>, 2>;

  bool is_coarse() const { return operation_.source_type == Type::E4M3 || operation_.source_type == Type::E5M2; }
  // The products of types with a float's own range may overflow or underflow.
  bool has_exact_products() const {
    return operation_.source_type != Type::BF16 && operation_.source_type != Type::TF32;
  }
  std::size_t words_per_tile() const { return operation_.type == Type::F16 ? 2 : 4; }

  bool goes_on() const {
    return std::ranges::all_of(warpgroup_, [&](const Wave& wave) {
      const std::span<const Product> products = block_.warpgroups.uncommitted(wave);
      if (first_ + length_ == products.size()) return false;
      const Op &head = *products[first_].op, &next = *products[first_ + length_].op;
      const auto are_results = [&](std::span<const RowRef> refs) {
        return std::ranges::equal(refs, head.outputs, {}, &RowRef::offset, &RowRef::offset) &&
               refs[0].area == Area::PerLane;
      };
      const isa::Operation& other = next.operation;
      const auto agrees = [&](Flag flag) { return other.flags.has(flag) == operation_.flags.has(flag); };
      return products[first_ + length_].accumulates && other.type == operation_.type &&
             other.source_type == operation_.source_type &&
             std::ranges::all_of(std::array{Flag::TransposeB, Flag::Mixed, Flag::Sparse, Flag::Finite}, agrees) &&
             are_results(next.outputs) && are_results(next.inputs.last(next.outputs.size()));
    });
  }

  void decode_b(std::uint32_t tile, TileOfB& b) const {
    alignas(64) std::array<std::uint8_t, std::size_t{kTile} * kChainDepth * kWordBytes> bytes;
    const std::span<const Product> links(heads_[0], length_);
    const bool is_transposed = links[0].b.is_transposed();
    const std::size_t link_bytes = std::size_t{links[0].b.chunks_per_tile()} * kChunkBytes;
    for (std::size_t link = 0; link < length_; ++link) {
      gather_tile(block_, links[link].b, tile, &bytes[link * (is_transposed ? link_bytes : link_bytes / kTile)],
                  is_transposed ? kChunkBytes : length_ * link_bytes / kTile);
    }
    decode_run(type_of_b(operation_), std::span(bytes).first(length_ * link_bytes), b.values.data());
    b.column_stride = is_transposed ? 1 : length_ * depth_;
    b.depth_stride = is_transposed ? kTile : 1;
  }

  // Calls `action(c, d, odd, first)` for each register of the tile in each wave. `c` is null if it does not accumulate,
  // and the last two say where its lanes lie among the Fragments.
  template <class Action>
  void for_each_register(std::uint32_t tile, const Action& action) const {
    const std::size_t words = words_per_tile();
    for (std::size_t wave = 0; wave < heads_.size(); ++wave) {
      const Op& op = *heads_[wave]->op;
      for (std::size_t word = 0; word < words; ++word) {
        const std::size_t index = tile * words + word;
        const Word* c =
            heads_[wave]->accumulates ? warpgroup_[wave].row(op.inputs.last(op.outputs.size())[index], 0) : nullptr;
        action(c, warpgroup_[wave].row(op.outputs[index], 0), word % (words / 2),
               (2 * wave + word / (words / 2)) * kWarpLanes);
      }
    }
  }

  // A whole GPU's accumulators outgrow the host's caches.
  void prefetch_sums(std::uint32_t tile) const {
    for_each_register(tile, [](const Word*, const Word* d, std::size_t, std::size_t) {
      __builtin_prefetch(d, 1);
      __builtin_prefetch(d + kWarpLanes / 2, 1);
    });
  }

  void read_sums(std::uint32_t tile, Tile& sums) const {
    alignas(64) Fragments fragments{};
    for_each_register(tile, [&](const Word* c, Word*, std::size_t odd, std::size_t first) {
      if (c == nullptr) return;
      if (operation_.type == Type::F32) return static_cast<void>(std::memcpy(&fragments[odd][first], c, sizeof(Row)));
      for (int side = 0; side < 2; ++side) {
        for (int lane = 0; lane < kWarpLanes; ++lane)
          fragments[side][first + lane] = Half::decode(c[lane] >> 16 * side);
      }
    });
    for (int odd = 0; odd < 2; ++odd) {
      for (int row = 0; row < kRows; ++row) {
        for (int lane = 0; lane < kQuad; ++lane) sums[2 * lane + odd].rows[row] = fragments[odd][row * kQuad + lane];
      }
    }
  }

  void write_sums(std::uint32_t tile, const Tile& sums, bool adds) const {
    static constexpr Row kZeros{};
    alignas(64) Fragments fragments;
    for (int odd = 0; odd < 2; ++odd) {
      for (int row = 0; row < kRows; ++row) {
        for (int lane = 0; lane < kQuad; ++lane) fragments[odd][row * kQuad + lane] = sums[2 * lane + odd].rows[row];
      }
    }
    const bool saturates = operation_.flags.has(Flag::Finite);
    for_each_register(tile, [&](const Word* c, Word* d, std::size_t odd, std::size_t first) {
      if (c == nullptr || !adds) c = kZeros.lanes.data();
      const float* own = &fragments[odd][first];
      Row row;
      if (operation_.type == Type::F32) {
        for (int lane = 0; lane < kWarpLanes; ++lane)
          row.lanes[lane] = canonical_bits(std::bit_cast<float>(c[lane]) + own[lane]);
      } else if (operation_.type == Type::F16) {
        for (int lane = 0; lane < kWarpLanes; ++lane) {
          row.lanes[lane] = Half::encode(Half::decode(c[lane] >> 16) + fragments[1][first + lane]) << 16 |
                            Half::encode(Half::decode(c[lane]) + own[lane]);
        }
      } else {
        for (int lane = 0; lane < kWarpLanes; ++lane) {
          const std::int64_t sum =
              std::int64_t{static_cast<std::int32_t>(c[lane])} + static_cast<std::int32_t>(own[lane]);
          row.lanes[lane] = static_cast<Word>(saturates ? std::clamp<std::int64_t>(sum, INT32_MIN, INT32_MAX) : sum);
        }
      }
      write_row(d, row, kWholeWarp);
    });
  }

  std::span<Wave> warpgroup_;
  ThreadBlock& block_;
  std::size_t first_;
  std::array<const Product*, isa::kWarpgroupWarps> heads_{};
  isa::Operation operation_;
  std::size_t depth_ = 0;  // of each link
  std::size_t length_ = 1;
};

template <HostSimd Simd>
struct Uncommitted {
  static void run(std::span<Wave> warpgroup) {
    using Floats [[gnu::vector_size(vector_bytes(Simd))]] = float;
    const std::size_t count = warpgroup.front().block->warpgroups.uncommitted(warpgroup.front()).size();
    for (std::size_t first = 0; first < count;) {
      const Chain chain(warpgroup, first);
      chain.run<Simd, Floats>();
      first += chain.length();
    }
  }
};

}  // namespace

void multiply_uncommitted(std::span<Wave> warpgroup, HostSimd simd) { specialised_for<Uncommitted>(simd)(warpgroup); }

}  // namespace gpusim::sim
