#include "sim/exec/ops/wave_matrix.hpp"

#include <algorithm>

#include "isa/support/rounding.hpp"
#include "sim/exec/ops/lanewise.hpp"
#include "sim/exec/small_floats.hpp"

namespace gpusim::sim {
namespace {

using isa::Type;

constexpr int kMostSums = 32, kMostFactors = 16;  // of one lane

// Where the elements lie, as AMD's matrix instruction calculator gives it. An item is one element of a lane.
struct WaveLayout {
  WaveLayout(const isa::Operation& operation, std::size_t result_words)
      : size(shape_of(operation.mode).rows),
        depth(shape_of(operation.mode).depth),
        is_replicated(operation.mode == isa::Mode::W16N16K16),
        lanes(is_replicated ? kWarpLanes : kMaxLanes),
        sums(static_cast<int>(result_words) / (operation.type == Type::F64 ? 2 : 1)),
        products(sums * lanes / (size * size)),
        factors(is_replicated ? depth : size * depth * products / lanes),
        factor_words(factors * bits_of(operation.source_type) / 32),
        rows_in_run(is_replicated || operation.type == Type::F64 ? 1 : 4) {}

  // Of row 0 of A, or column 0 of B; the others follow.
  int factor_lane(int product, int k) const { return size * (product + products * (k / factors)); }

  // The item and the lane of column 0 of D.
  std::pair<int, int> sum_place(int product, int row) const {
    const int runs = lanes / size, side_by_side = divide_up(lanes * rows_in_run, size * size);
    return {product * (size * size / lanes) + row / (rows_in_run * runs) * rows_in_run + row % rows_in_run,
            size * (product % side_by_side + row / rows_in_run % runs * side_by_side)};
  }

  int size, depth;
  bool is_replicated;  // each lane holds a whole row of A, and the upper 16 repeat the lower
  int lanes, sums, products, factors, factor_words, rows_in_run;
};

template <class Sum>
struct WaveProduct {
  using Item = std::array<Sum, kMaxLanes>;

  static void unpack(std::span<Item> items, const Wave& wave, const RowRef* refs, Type type) {
    const auto with = [&](const auto& decode) {
      for (std::size_t item = 0; item < items.size(); ++item) {
        const std::size_t bit = item * bits_of(type);
        for (std::uint32_t half = 0; half < wave.warps; ++half) {
          const Word* low = wave.row(refs[bit / 32], static_cast<int>(half));
          const Word* high = wave.row(refs[bit / 32 + sizeof(Sum) / 8], static_cast<int>(half));
          for (int lane = 0; lane < kWarpLanes; ++lane)
            items[item][half * kWarpLanes + lane] = decode(low[lane] >> bit % 32, high[lane]);
        }
      }
    };
    if constexpr (std::is_same_v<Sum, double>) {
      with([](Word low, Word high) { return std::bit_cast<double>(Pair{high} << 32 | low); });
    } else if constexpr (std::is_integral_v<Sum>) {
      const Word sign = type == Type::I8 ? 0x80 : 0, kept = type == Type::I32 ? ~0U : 0xFF;
      with([&](Word bits, Word) { return ((bits & kept) ^ sign) - sign; });
    } else {
      switch (type) {
        case Type::F16: return with([](Word bits, Word) { return Half::decode(bits); });
        case Type::BF16: return with([](Word bits, Word) { return BrainFloat::decode(bits); });
        case Type::TF32: return with([](Word bits, Word) { return TensorFloat::decode(bits >> kTensorShift); });
        case Type::E4M3Z: return with([](Word bits, Word) { return Float8Fnuz<3>::decode(bits); });
        case Type::E5M2Z: return with([](Word bits, Word) { return Float8Fnuz<2>::decode(bits); });
        default: return with([](Word bits, Word) { return std::bit_cast<float>(bits); });
      }
    }
  }

  template <int Size>
  static Step run(const Op& op, Wave& wave, LaneMask lanes) {
    if (lanes == 0) return Step::Plain;
    const WaveLayout layout(op.operation, op.outputs.size());
    std::array<Item, kMostFactors> a, b;
    std::array<Item, kMostSums> d;
    unpack(std::span(a).first(layout.factors), wave, op.inputs.data(), op.operation.source_type);
    unpack(std::span(b).first(layout.factors), wave, &op.inputs[layout.factor_words], type_of_b(op.operation));
    unpack(std::span(d).first(layout.sums), wave, op.inputs.last(op.outputs.size()).data(), op.operation.type);
    for (int product = 0; product < layout.products; ++product) {
      for (int row = 0; row < Size; ++row) {
        const auto [item, first] = layout.sum_place(product, row);
        std::array<Sum, Size> sums;
        std::copy_n(&d[item][first], Size, sums.begin());
        for (int k = 0; k < layout.depth; k += layout.factors) {
          const int lane = layout.factor_lane(product, k);
          for (int factor = 0; factor < layout.factors; ++factor) {
            for (int column = 0; column < Size; ++column)
              sums[column] += a[factor][lane + row] * b[factor][lane + column];
          }
        }
        std::ranges::copy(sums, &d[item][first]);
      }
    }
    for (int item = 0; item < layout.sums; ++item) {
      for_each_half(lanes, [&](int half, Word mask) {
        LaneWriter<Sum> results;
        for (int lane = 0; lane < kWarpLanes; ++lane) results.set(lane, d[item][half * kWarpLanes + lane]);
        results.write(wave, &op.outputs[item * sizeof(Sum) / kWordBytes], half, mask);
      });
    }
    return Step::Plain;
  }

  static Handler handler(int size, HostSimd simd) {
    return size == 32 ? version_for<run<32>>(simd) : size == 16 ? version_for<run<16>>(simd) : run<4>;
  }
};

}  // namespace

Handler wave_matrix_handler(const isa::Instruction& instruction, HostSimd simd) {
  if (instruction.opcode != isa::Opcode::WaveMatrixMad) return nullptr;
  const WaveLayout layout(instruction, instruction.results.size());
  const Type input = instruction.source_type;
  const bool fits = layout.sums <= kMostSums && layout.factor_words > 0 && layout.factors <= kMostFactors &&
                    std::has_single_bit(instruction.results.size()) &&
                    (layout.is_replicated ? layout.products == 1 : layout.size * layout.products <= layout.lanes) &&
                    (layout.size > 4 || layout.sums == layout.rows_in_run) &&
                    instruction.sources.size() == 2 * layout.factor_words + instruction.results.size();
  if (!fits || (instruction.flags.has(isa::Flag::Mixed) && bits_of(input) != 8)) return nullptr;
  constexpr std::array kReals{Type::F32, Type::TF32, Type::F16, Type::BF16, Type::E4M3Z, Type::E5M2Z};
  switch (instruction.type) {
    case Type::F32:
      return std::ranges::count(kReals, input) != 0 ? WaveProduct<float>::handler(layout.size, simd) : nullptr;
    case Type::F64: return input == Type::F64 ? WaveProduct<double>::handler(layout.size, simd) : nullptr;
    case Type::I32:
      return input == Type::I8 || input == Type::U8 ? WaveProduct<Word>::handler(layout.size, simd) : nullptr;
    default: return nullptr;
  }
}

}  // namespace gpusim::sim
