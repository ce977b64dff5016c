#include "sim/input/contents.hpp"

#include <cstring>
#include <functional>

#include "isa/support/numbers.hpp"
#include "sim/exec/host_simd.hpp"
#include "sim/exec/small_floats.hpp"

namespace gpusim::sim {
namespace {

using isa::Type;

// SplitMix64's output function, of the seed and the index.
std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t z = (seed << 32) + index + 0x9E37'79B9'7F4A'7C15;
  z = (z ^ z >> 30) * 0xBF58'476D'1CE4'E5B9;
  z = (z ^ z >> 27) * 0x94D0'49BB'1331'11EB;
  return z ^ z >> 31;
}

// The two kinds of span of RandomIntegers, so that a loop has no choice to make and no division.
struct MaskedIntegers {
  std::uint64_t seed, min, mask;
};
struct ReducedIntegers {
  std::uint64_t seed, min, span;
  std::uint64_t reciprocal = UINT64_MAX / span;
};

std::uint64_t element(const MaskedIntegers& rule, std::uint64_t index) {
  return rule.min + (random_bits(rule.seed, index) & rule.mask);
}

// Barrett's reduction: the quotient is at most one short.
std::uint64_t element(const ReducedIntegers& rule, std::uint64_t index) {
  __extension__ using Product = unsigned __int128;
  const std::uint64_t bits = random_bits(rule.seed, index);
  const std::uint64_t rest = bits - static_cast<std::uint64_t>(Product{bits} * rule.reciprocal >> 64) * rule.span;
  return rule.min + std::min(rest, rest - rule.span);
}

// A rule with an infinity may make a NaN, whose sign would be the host's. One that the rule starts from is kept.
double with_known_nan(double value, double start) {
  return chosen(std::isnan(value), std::isnan(start) ? start : std::numeric_limits<double>::quiet_NaN(), value);
}

// The top 53 bits, as a fraction. Few hosts convert vectors of 64-bit integers, so 52 are put into a double as they
// are, and the last is added.
double random_fraction(std::uint64_t bits) {
  const double high = std::bit_cast<double>(std::bit_cast<std::uint64_t>(1.0) | bits >> 12) - 1;
  return high + std::bit_cast<double>(-(bits >> 11 & 1) & std::bit_cast<std::uint64_t>(0x1p-53));
}

// RandomReals that make no NaN.
struct FiniteReals {
  std::uint64_t seed;
  double min, width;
};

double element(const FiniteReals& rule, std::uint64_t index) {
  return rule.min + random_fraction(random_bits(rule.seed, index)) * rule.width;
}

double element(const RandomReals& rule, std::uint64_t index) {
  return with_known_nan(element(FiniteReals{rule.seed, rule.min, rule.max - rule.min}, index), rule.min);
}

std::uint64_t element(const IntegerSteps& rule, std::uint64_t index) {
  const WideInt value = rule.start + rule.step * index;
  if (rule.modulo == 0 || (value >= 0 && value < rule.modulo)) return static_cast<std::uint64_t>(value);
  const WideInt remainder = value % rule.modulo;
  return static_cast<std::uint64_t>(remainder < 0 ? remainder + rule.modulo : remainder);
}

double element(const RealSteps& rule, std::uint64_t index) {
  const double value = rule.start + rule.step * static_cast<double>(index);
  return with_known_nan(rule.modulo == 0 ? value : value - rule.modulo * std::floor(value / rule.modulo), rule.start);
}

std::uint16_t half_bits(double value) { return Half::encode(static_cast<float>(value)); }
std::uint16_t brain_float_bits(double value) { return nearest_brain_float(static_cast<float>(value)); }
std::uint32_t single_bits(double value) { return std::bit_cast<std::uint32_t>(static_cast<float>(value)); }
std::uint64_t double_bits(double value) { return std::bit_cast<std::uint64_t>(value); }
template <class Format>
std::uint8_t byte_float_bits(double value) {
  return Format::encode(static_cast<float>(value));
}
template <class T>
T low_bits(std::uint64_t value) {
  return static_cast<T>(value);
}

template <auto ToBits, class Rule>
void fill_elements(Rule rule, std::uint64_t offset, std::span<std::uint8_t> bytes) {
  constexpr std::size_t kSize = sizeof(ToBits({}));
  for (std::size_t i = 0; i < bytes.size() / kSize; ++i) {
    const auto bits = ToBits(element(rule, offset / kSize + i));
    std::memcpy(&bytes[i * kSize], &bits, kSize);
  }
}

template <class Rule>
void fill_typed(Rule rule, Type type, std::uint64_t offset, std::span<std::uint8_t> bytes) {
  if constexpr (std::is_floating_point_v<decltype(element(rule, 0))>) {
    if (type == Type::F16) return fill_elements<half_bits>(rule, offset, bytes);
    if (type == Type::BF16) return fill_elements<brain_float_bits>(rule, offset, bytes);
    if (type == Type::E4M3) return fill_elements<byte_float_bits<Float8E4M3>>(rule, offset, bytes);
    if (type == Type::E5M2) return fill_elements<byte_float_bits<Float8E5M2>>(rule, offset, bytes);
    if (type == Type::E4M3Z) return fill_elements<byte_float_bits<Float8Fnuz<3>>>(rule, offset, bytes);
    if (type == Type::E5M2Z) return fill_elements<byte_float_bits<Float8Fnuz<2>>>(rule, offset, bytes);
    if (type == Type::F32) return fill_elements<single_bits>(rule, offset, bytes);
    return fill_elements<double_bits>(rule, offset, bytes);
  } else {
    if (bits_of(type) == 8) return fill_elements<low_bits<std::uint8_t>>(rule, offset, bytes);
    if (bits_of(type) == 16) return fill_elements<low_bits<std::uint16_t>>(rule, offset, bytes);
    if (bits_of(type) == 32) return fill_elements<low_bits<std::uint32_t>>(rule, offset, bytes);
    return fill_elements<low_bits<std::uint64_t>>(rule, offset, bytes);
  }
}

template <class Rule>
Generator generator_for(const Rule& rule, Type type) {
  return std::bind_front(version_for<fill_typed<Rule>>(best_host_simd()), rule, type);
}

}  // namespace

Generator generator_of(const Contents& contents, Type type) {
  const auto generator = [type]<class Rule>(const Rule& rule) -> Generator {
    if constexpr (std::is_same_v<Rule, Zeros>) {
      return {};
    } else if constexpr (std::is_same_v<Rule, FileBytes>) {
      return [rule](std::uint64_t offset, std::span<std::uint8_t> bytes) {
        if (offset < rule->size()) rule->copy(reinterpret_cast<char*>(bytes.data()), bytes.size(), offset);
      };
    } else if constexpr (std::is_same_v<Rule, isa::HostArray>) {
      return [rule](std::uint64_t offset, std::span<std::uint8_t> bytes) {
        std::memcpy(bytes.data(), rule.data + offset, bytes.size());
      };
    } else if constexpr (std::is_same_v<Rule, RandomIntegers>) {
      if ((rule.span & (rule.span - 1)) != 0)
        return generator_for(ReducedIntegers{rule.seed, rule.min, rule.span}, type);
      return generator_for(MaskedIntegers{rule.seed, rule.min, rule.span - 1}, type);
    } else if constexpr (std::is_same_v<Rule, RandomReals>) {
      if (!std::isfinite(rule.max - rule.min)) return std::bind_front(fill_typed<Rule>, rule, type);
      return generator_for(FiniteReals{rule.seed, rule.min, rule.max - rule.min}, type);
    } else {
      return generator_for(rule, type);
    }
  };
  return std::visit(generator, contents);
}

std::uint64_t real_bits(Type type, double value) {
  switch (type) {
    case Type::E4M3: return byte_float_bits<Float8E4M3>(value);
    case Type::E5M2: return byte_float_bits<Float8E5M2>(value);
    case Type::E4M3Z: return byte_float_bits<Float8Fnuz<3>>(value);
    case Type::E5M2Z: return byte_float_bits<Float8Fnuz<2>>(value);
    case Type::F16: return half_bits(value);
    case Type::BF16: return brain_float_bits(value);
    case Type::F32: return single_bits(value);
    default: return double_bits(value);
  }
}

}  // namespace gpusim::sim
