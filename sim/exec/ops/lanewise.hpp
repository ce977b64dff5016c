// Turns a function of one lane's values into a handler. The function's parameter and result types say how registers
// are read and written; it may take the Modifiers first, and give two results as a pair. It runs on idle lanes too, so
// it must accept any bits.
#pragma once

#include <cmath>
#include <type_traits>
#include <utility>

#include "sim/exec/host_simd.hpp"
#include "sim/exec/lanes.hpp"

namespace gpusim::sim {

// Hosts differ in which NaN they pass on, so every float result is replaced by the one that the GPU makes.
inline constexpr std::uint32_t kSingleNan = 0x7FFF'FFFF;
inline constexpr std::uint64_t kDoubleNan = 0xFFF8'0000'0000'0000;

inline std::uint32_t canonical_bits(float value) {
  return std::isnan(value) ? kSingleNan : std::bit_cast<std::uint32_t>(value);
}
inline std::uint64_t canonical_bits(double value) {
  return std::isnan(value) ? kDoubleNan : std::bit_cast<std::uint64_t>(value);
}

// A predicate, as wide as a lane, which vectorises better than bool.
struct Truth {
  std::uint32_t bit;
};
inline Truth truth(bool holds) { return {holds ? 1U : 0U}; }

template <class T>
class LaneReader {
 public:
  LaneReader(const Wave& wave, const SourceRef& source, int half)
      : row_(wave.row(source, half)), keep_(source.keep), flip_(source.flip) {}

  T operator[](int lane) const {
    const std::uint32_t low = row_[lane];
    if constexpr (std::is_same_v<T, Truth>) {
      return {truth(low != 0).bit ^ flip_};
    } else if constexpr (std::is_same_v<T, float>) {
      return std::bit_cast<float>((low & keep_) ^ flip_);
    } else if constexpr (std::is_same_v<T, double>) {
      return std::bit_cast<double>(std::uint64_t{(row_[kWarpLanes + lane] & keep_) ^ flip_} << 32 | low);
    } else if constexpr (sizeof(T) == 8) {
      return static_cast<T>(std::uint64_t{row_[kWarpLanes + lane]} << 32 | low);
    } else {
      return static_cast<T>(low);
    }
  }

 private:
  const std::uint32_t* row_;
  std::uint32_t keep_, flip_;
};

// Holds results until every source has been read, since they may share registers.
template <class T>
class LaneWriter {
 public:
  void set(int lane, T value) {
    if constexpr (std::is_same_v<T, Truth>) {
      set_bits(lane, value.bit);
    } else if constexpr (std::is_floating_point_v<T>) {
      set_bits(lane, canonical_bits(value));
    } else {
      set_bits(lane, value);
    }
  }
  void write(const Wave& wave, const RowRef* ref, int half, std::uint32_t mask) const {
    write_row(wave.row(*ref, half), rows_[0], mask);
    if constexpr (sizeof(T) == 8) write_row(wave.row(ref->next(), half), rows_[1], mask);
  }

 private:
  template <class Integer>
  void set_bits(int lane, Integer bits) {
    rows_[0].lanes[lane] = static_cast<std::uint32_t>(bits);  // NOLINT(bugprone-signed-char-misuse)
    if constexpr (sizeof(T) == 8) rows_[1].lanes[lane] = static_cast<std::uint32_t>(bits >> 32);
  }

  std::array<Row, sizeof(T) == 8 ? 2 : 1> rows_;
};

template <class First, class Second>
class LaneWriter<std::pair<First, Second>> {
 public:
  void set(int lane, std::pair<First, Second> values) {
    first_.set(lane, values.first);
    second_.set(lane, values.second);
  }
  void write(const Wave& wave, const RowRef* refs, int half, std::uint32_t mask) const {
    first_.write(wave, refs, half, mask);
    second_.write(wave, refs + 1, half, mask);
  }

 private:
  LaneWriter<First> first_;
  LaneWriter<Second> second_;
};

template <auto Function, bool TakesModifiers, class Result, class... Values>
struct LaneLoop {
  static Step run(const Op& op, Wave& wave, LaneMask lanes) {
    for_each_half(lanes, [&](int half, std::uint32_t mask) {
      run_half(op, wave, half, mask, std::index_sequence_for<Values...>());
    });
    return Step::Plain;
  }

  template <std::size_t... Index>
  static void run_half(const Op& op, Wave& wave, int half, std::uint32_t mask, std::index_sequence<Index...>) {
    LaneWriter<Result> results;
    compute(results, op.modifiers, LaneReader<Values>(wave, op.sources[Index], half)...);
    results.write(wave, op.results.data(), half, mask);
  }

  static void compute(LaneWriter<Result>& results, const Modifiers modifiers, LaneReader<Values>... sources) {
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      if constexpr (TakesModifiers) {
        results.set(lane, Function(modifiers, sources[lane]...));
      } else {
        results.set(lane, Function(sources[lane]...));
      }
    }
  }
};

template <auto Function, class Result, class... Values>
constexpr Handler lane_loop(Result (*)(Values...)) {
  return LaneLoop<Function, false, Result, Values...>::run;
}
template <auto Function, class Result, class... Values>
constexpr Handler lane_loop(Result (*)(const Modifiers&, Values...)) {
  return LaneLoop<Function, true, Result, Values...>::run;
}

// Compiled for each instruction set: for what kernels spend their time in.
template <auto Function>
Handler vectorised(HostSimd simd) {
  return version_for<lane_loop<Function>(Function)>(simd);
}

// Compiled once, which keeps the build short: for what is rare or gains nothing.
template <auto Function>
Handler portable() {
  return Versions<lane_loop<Function>(Function)>::baseline;
}

// `also` is the third source of a comparison.
template <class T>
Truth compare(const Modifiers& modifiers, T a, T b, Truth also) {
  std::uint32_t holds = a < b ? modifiers.if_less : a > b ? modifiers.if_greater : modifiers.if_equal;
  if constexpr (std::is_floating_point_v<T>) holds = std::isunordered(a, b) ? modifiers.if_unordered : holds;
  return {holds & also.bit};
}

}  // namespace gpusim::sim
