// Turns a function of vectors of lanes into a handler, as ../ops/lanewise.hpp does for one lane. Like the forms, it is
// compiled once for each width of vector, after the definitions in avx2.cpp or avx512.cpp.
#pragma once

namespace gpusim::sim {
namespace {

constexpr int kVectorLanes = sizeof(Words) / sizeof(Word);
constexpr int kRowVectors = kWarpLanes / kVectorLanes;
constexpr Word kSignBit = 0x8000'0000;

template <class To, class From>
To as(From from) {
  return reinterpret_cast<To>(from);
}

template <class Vector>
auto is_nan(Vector reals) {
  return reals != reals;  // NOLINT(misc-redundant-expression)
}

// All bits in the lanes where a predicate holds.
struct Truths {
  Ints mask;
};
// A 64-bit value as its registers hold it.
struct Pairs {
  Words low, high;
};
// 64-bit values to compute with. Of each four lanes, `first` has the first two: no shuffle then crosses 16 bytes, which
// is slow on some hosts.
template <class T>
struct Wide {
  using Vector [[gnu::vector_size(sizeof(Words))]] = T;
  Vector first, second;
};
using Longs = Wide<std::uint64_t>;
using Doubles = Wide<double>;
struct Carried {
  Words sum;
  Truths carry;
};

template <int From, std::size_t... Lane>
Words interleaved(Words a, Words b, std::index_sequence<Lane...>) {
  return __builtin_shufflevector(a, b, (Lane / 4 * 4 + From + Lane % 4 / 2 + Lane % 2 * kVectorLanes)...);
}
template <int From, std::size_t... Lane>
Words alternate(Floats a, Floats b, std::index_sequence<Lane...>) {
  return as<Words>(
      __builtin_shufflevector(a, b, (Lane / 4 * 4 + From + Lane % 2 * 2 + Lane % 4 / 2 * kVectorLanes)...));
}

template <class T>
Wide<T> joined(Pairs pairs) {
  constexpr auto kLanes = std::make_index_sequence<kVectorLanes>();
  using Vector = typename Wide<T>::Vector;
  return {as<Vector>(interleaved<0>(pairs.low, pairs.high, kLanes)),
          as<Vector>(interleaved<2>(pairs.low, pairs.high, kLanes))};
}
template <class Vector>
Pairs split(Vector first, Vector second) {
  constexpr auto kLanes = std::make_index_sequence<kVectorLanes>();
  return {alternate<0>(as<Floats>(first), as<Floats>(second), kLanes),
          alternate<1>(as<Floats>(first), as<Floats>(second), kLanes)};
}

// What a float's sources and result need: nothing, their signs changed, or that and .ftz.
enum class Care : std::uint8_t { None, Signs, Flush };

Words flushed(Words bits) { return bits & ~(as<Words>((bits & 0x7F80'0000) == 0) >> 1); }
Pairs flushed(Pairs bits) {
  const Words is_tiny = as<Words>((bits.high & 0x7FF0'0000) == 0);
  return {bits.low & ~is_tiny, bits.high & ~(is_tiny >> 1)};
}
template <Care Needs, class Bits>
Bits flushed_if_asked(Bits bits) {
  return Needs == Care::Flush ? flushed(bits) : bits;
}

// A source of type Word is one that is the same in every lane.
template <class T, Care Needs>
class VectorReader {
 public:
  VectorReader(const Wave& wave, const SourceRef& source, int half)
      : row_(reinterpret_cast<const Words*>(wave.row(source, half))), keep_(source.keep), flip_(source.flip) {}

  T operator[](int part) const {
    if constexpr (std::is_same_v<T, Word>) {
      return row_[0][0];
    } else if constexpr (std::is_same_v<T, Truths>) {
      return {(row_[part] == 0) ^ static_cast<std::int32_t>(flip_ - 1)};
    } else if constexpr (std::is_same_v<T, Floats>) {
      return as<Floats>(flushed_if_asked<Needs>(with_sign(row_[part])));
    } else if constexpr (std::is_same_v<T, Doubles>) {
      return joined<double>(flushed_if_asked<Needs>(Pairs{row_[part], with_sign(row_[kRowVectors + part])}));
    } else if constexpr (std::is_same_v<T, Pairs>) {
      return {row_[part], row_[kRowVectors + part]};
    } else if constexpr (sizeof(T) == sizeof(Longs)) {
      return joined<std::remove_cvref_t<decltype(T{}.first[0])>>({row_[part], row_[kRowVectors + part]});
    } else {
      return as<T>(row_[part]);
    }
  }

 private:
  Words with_sign(Words top) const { return Needs == Care::None ? top : (top & keep_) ^ flip_; }

  const Words* row_;
  Word keep_, flip_;
};

// NaNs are rare, so they are looked for in a whole row at once.
template <class T>
void make_nans_canonical(T (&results)[kRowVectors]) {
  Word unordered = 0;
  if constexpr (std::is_same_v<T, Floats>) {
    for (int part = 0; part < kRowVectors; part += 2) unordered |= unordered_lanes(results[part], results[part + 1]);
    if (unordered == 0) [[likely]]
      return;
    for (Floats& own : results) own = is_nan(own) ? as<Floats>(Words{} + kSingleNan) : own;
  } else if constexpr (std::is_same_v<T, Doubles>) {
    for (const Doubles& own : results) unordered |= unordered_lanes(own.first, own.second);
    if (unordered == 0) [[likely]]
      return;
    const auto nan = as<Doubles::Vector>(Longs::Vector{} + kDoubleNan);
    for (Doubles& own : results) own = {is_nan(own.first) ? nan : own.first, is_nan(own.second) ? nan : own.second};
  }
}

template <Care Needs, bool IsWhole>
class VectorWriter {
 public:
  VectorWriter(const Op& op, const Wave& wave, int half, Word mask)
      : row_(reinterpret_cast<Words*>(wave.row(op.results[0], half))),
        second_(reinterpret_cast<Words*>(wave.row(op.results[1], half))),
        mask_(mask) {}

  void set(int part, Words value) const { store(row_, part, value); }
  void set(int part, Ints value) const { set(part, as<Words>(value)); }
  void set(int part, Floats value) const { set(part, flushed_if_asked<Needs>(as<Words>(value))); }
  void set(int part, Truths value) const { set(part, value.mask & 1); }
  void set(int part, Pairs value) const {
    store(row_, part, value.low);
    store(row_ + kRowVectors, part, value.high);
  }
  template <class T>
  void set(int part, Wide<T> value) const {
    set(part, flushed_if_asked<Needs>(split(value.first, value.second)));
  }
  void set(int part, Carried value) const {
    store(row_, part, value.sum);
    store(second_, part, as<Words>(value.carry.mask & 1));
  }

 private:
  void store(Words* row, int part, Words value) const {
    if constexpr (IsWhole) {
      row[part] = value;
    } else {
      store_where(row[part], value, mask_ >> part * kVectorLanes);
    }
  }

  Words* row_;
  Words* second_;
  Word mask_;
};

template <auto Function, Care Needs = Care::None>
struct VectorLoop;

template <Care Needs, class Result, class... Values, Result (*Function)(Values...)>
struct VectorLoop<Function, Needs> {
  // `Otherwise` serves any lanes but those of one whole warp.
  template <Handler Otherwise>
  [[gnu::flatten]] static Step run_warp(const Op& op, Wave& wave, LaneMask lanes) {
    if (lanes != kWholeWarp) return Otherwise(op, wave, lanes);
    run_half<true>(op, wave, 0, kWholeWarp, std::index_sequence_for<Values...>());
    return Step::Plain;
  }

  [[gnu::flatten, gnu::noinline]] static Step run_masked(const Op& op, Wave& wave, LaneMask lanes) {
#pragma GCC unroll 1
    for (int half = 0; lanes != 0; ++half, lanes >>= kWarpLanes) {
      const auto mask = static_cast<Word>(lanes);
      if (mask == kWholeWarp) {
        run_half<true>(op, wave, half, mask, std::index_sequence_for<Values...>());
      } else if (mask != 0) {
        run_half<false>(op, wave, half, mask, std::index_sequence_for<Values...>());
      }
    }
    return Step::Plain;
  }

 private:
  template <bool IsWhole, std::size_t... Index>
  static void run_half(const Op& op, Wave& wave, int half, Word mask, std::index_sequence<Index...>) {
    compute(VectorWriter<Needs, IsWhole>(op, wave, half, mask),
            VectorReader<Values, Needs>(wave, op.sources[Index], half)...);
  }

  // Every source is read before a result is written, since they may share registers.
  template <class Writer>
  static void compute(const Writer writer, const VectorReader<Values, Needs>... sources) {
    Result results[kRowVectors];
#pragma GCC unroll 4
    for (int part = 0; part < kRowVectors; ++part) results[part] = Function(sources[part]...);
    make_nans_canonical(results);
#pragma GCC unroll 4
    for (int part = 0; part < kRowVectors; ++part) writer.set(part, results[part]);
  }
};

template <auto Function, Care Needs = Care::None>
constexpr Handler kForm = VectorLoop<Function, Needs>::template run_warp<VectorLoop<Function, Needs>::run_masked>;

}  // namespace
}  // namespace gpusim::sim
