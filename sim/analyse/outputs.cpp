#include "sim/analyse/outputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "isa/support/symbol_names.hpp"
#include "sim/exec/small_floats.hpp"
#include "sim/input/staging.hpp"

namespace gpusim::sim {
namespace {

using isa::Type;

Type unpacked(Type type) {
  switch (type) {
    case Type::U16x2: return Type::U16;
    case Type::I16x2: return Type::I16;
    case Type::F16x2: return Type::F16;
    case Type::BF16x2: return Type::BF16;
    case Type::E4M3x2: return Type::E4M3;
    case Type::E5M2x2: return Type::E5M2;
    default: return type;
  }
}

// Long sums in another order keep about half of the digits of f32 and f64. The narrow types are summed in f32 and then
// rounded, so they differ by a few units in the last place, and the 8-bit ones by one.
double usual_tolerance(Type type) {
  switch (type) {
    case Type::F64: return 1e-8;
    case Type::F32: return 3e-4;
    case Type::TF32:
    case Type::F16: return 1e-2;
    case Type::BF16: return 3e-2;
    case Type::E4M3:
    case Type::E4M3Z: return 0.125;
    default: return 0.25;
  }
}

class Elements {
 public:
  Elements(Type type, std::span<const std::uint8_t> bytes) : type_(type), width_(bytes_of(type)), bytes_(bytes) {}

  std::uint64_t size() const { return bytes_.size() / width_; }

  std::uint64_t bits(std::uint64_t index) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes_[index * width_], width_);
    return bits;
  }

  double real(std::uint64_t index) const {
    const std::uint64_t wide = bits(index);
    const auto code = static_cast<std::uint32_t>(wide);
    switch (type_) {
      case Type::F64: return std::bit_cast<double>(wide);
      case Type::F16: return Half::decode(code);
      case Type::BF16: return BrainFloat::decode(code);
      case Type::E4M3: return Float8E4M3::decode(code);
      case Type::E5M2: return Float8E5M2::decode(code);
      case Type::E4M3Z: return Float8Fnuz<3>::decode(code);
      case Type::E5M2Z: return Float8Fnuz<2>::decode(code);
      default: return std::bit_cast<float>(code);
    }
  }

  std::string text(std::uint64_t index) const {
    if (type_ == Type::F64) return fmt::to_string(real(index));
    if (is_float(type_)) return fmt::to_string(static_cast<float>(real(index)));
    const int spare = 64 - bits_of(type_);
    return is_signed(type_) ? fmt::to_string(static_cast<std::int64_t>(bits(index) << spare) >> spare)
                            : fmt::to_string(bits(index));
  }

 private:
  Type type_;
  std::size_t width_;
  std::span<const std::uint8_t> bytes_;
};

// The non-zero values that lie between two neighbouring powers of two.
struct Binade {
  double sum = 0;  // of their magnitudes
  double count = 0;
  bool is_inexact = false;  // the other array has other bits for one of them

  double mean() const { return count == 0 ? 0 : sum / count; }
};

// The occupied ones, from the smallest.
std::vector<Binade> binades_of(const Elements& wanted, const Elements& own) {
  constexpr double kLeastSentinel = 1e30;  // such as FLT_MAX for "no distance yet"
  constexpr int kLowest = -1074, kHighest = 99;
  std::vector<Binade> binades(kHighest - kLowest + 1);
  for (std::uint64_t index = 0; index < wanted.size(); ++index) {
    if (const double magnitude = std::abs(wanted.real(index)); magnitude > 0 && magnitude < kLeastSentinel) {
      Binade& binade = binades[std::ilogb(magnitude) - kLowest];
      binade.sum += magnitude;
      ++binade.count;
      binade.is_inexact |= own.bits(index) != wanted.bits(index);
    }
  }
  std::erase_if(binades, [](const Binade& binade) { return binade.count == 0; });
  return binades;
}

// Whether the values of `upper` are masks or outliers among the smaller ones, and not the usual results beside sums
// that cancel. Results vary, and show the rounding that makes those sums differ.
bool stand_apart(std::span<const Binade> upper, const Binade& smaller, double relative) {
  constexpr double kGap = 16, kLeastMask = 8192;
  constexpr double kFewestSmaller = 4;  // fewer may be small by chance
  const double least = upper.front().mean();
  const auto inexact = std::ranges::count_if(upper, &Binade::is_inexact);
  if (smaller.count == 0) return upper.size() == 1 && inexact == 0 && least >= kLeastMask;
  const bool is_far =
      smaller.count >= kFewestSmaller ? least > kGap * smaller.mean() : least * relative * relative > smaller.mean();
  return is_far && (inexact == 0 || (inexact <= 2 && least >= kLeastMask));
}

// A sum that nearly cancels is no more exact than its terms, for whose size this stands.
double typical_magnitude(const Elements& wanted, const Elements& own, double relative) {
  const std::vector<Binade> binades = binades_of(wanted, own);
  Binade smaller;
  for (std::span upper(binades); !upper.empty() && !stand_apart(upper, smaller, relative); upper = upper.subspan(1)) {
    smaller.sum += upper.front().sum;
    smaller.count += upper.front().count;
  }
  return smaller.mean();
}

// Also calls `visit` with the index of each element that differs.
template <class Visit>
std::optional<Difference> visit_differences(Type type, std::span<const std::uint8_t> values,
                                            std::span<const std::uint8_t> expected, const Tolerance& tolerance,
                                            const Visit& visit) {
  if (std::ranges::equal(values, expected)) return std::nullopt;
  const Elements own(type, values), wanted(type, expected);
  const bool is_coarser = type == Type::F32 && tolerance.allows_for_matrix_units;
  const double relative = tolerance.relative.value_or(usual_tolerance(is_coarser ? Type::TF32 : type));
  const double absolute = tolerance.absolute ? *tolerance.absolute
                          : is_float(type)   ? relative * typical_magnitude(wanted, own, usual_tolerance(type))
                                             : 0;
  const auto agrees = [&](std::uint64_t index) {
    if (own.bits(index) == wanted.bits(index)) return true;
    if (!is_float(type)) return false;
    const double a = own.real(index), b = wanted.real(index);
    if (!std::isfinite(a) || !std::isfinite(b)) return std::isnan(a) && std::isnan(b);
    return std::abs(a - b) <= absolute + relative * std::abs(b);
  };
  std::optional<Difference> difference;
  for (std::uint64_t index = 0; index < own.size(); ++index) {
    if (agrees(index)) continue;
    if (!difference) difference = {"", index, own.text(index), wanted.text(index)};
    ++difference->count;
    visit(index);
  }
  return difference;
}

}  // namespace

std::optional<Difference> first_difference(Type type, std::span<const std::uint8_t> values,
                                           std::span<const std::uint8_t> expected, const Tolerance& tolerance) {
  return visit_differences(unpacked(type), values, expected, tolerance, [](std::uint64_t) {});
}

Outputs::Outputs(const Context& before, const Context& after, std::span<const std::string> names)
    : start_(before.snapshot()), memory_(after.snapshot()) {
  for (const std::string& name : names) names_.push_back(buffer_named(memory_, name).info().name);
  if (!names.empty()) return;
  for (const Buffer* buffer : memory_.memory().named_buffers()) {
    // A snapshot shares a buffer's pages until it writes them.
    const Buffer* original = before.memory().find(buffer->address());
    if (buffer->kind() == BufferKind::Allocation && original != nullptr &&
        &original->pages_to_read() != &buffer->pages_to_read())
      names_.push_back(buffer->info().name);
  }
}

const Buffer* Outputs::find(const std::string& name) const {
  const std::vector<const Buffer*> buffers = memory_.memory().named_buffers();
  const auto found = std::ranges::find(buffers, name, [](const Buffer* buffer) { return buffer->info().name; });
  return found == buffers.end() ? nullptr : *found;
}

std::span<const std::uint8_t> Outputs::bytes_in(const Buffer& buffer) const {
  return buffer.pages_to_read().range(0, buffer.bytes());
}

std::span<const std::uint8_t> Outputs::bytes_at_start(const Buffer& buffer) const {
  const Buffer* original = start_.memory().find(buffer.address());
  if (original == nullptr || original->bytes() != buffer.bytes()) return {};
  return bytes_in(*original);
}

Digest Outputs::digest() const {
  std::string parts;
  for (const std::string& name : names_) {
    const std::span<const std::uint8_t> bytes = bytes_in(*find(name));
    parts += fmt::format("{} {} ", name, digest_of({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
  }
  return digest_of(parts);
}

Outputs::Comparison Outputs::compare_with(const Outputs& expected, const Tolerance& tolerance) const {
  std::vector<std::string> names = expected.names_;
  std::ranges::copy_if(names_, std::back_inserter(names),
                       [&](const std::string& name) { return std::ranges::count(expected.names_, name) == 0; });
  Comparison comparison;
  bool own_left_all = true, other_left_all = true;
  for (const std::string& name : names) {
    const Buffer *own = find(name), *other = expected.find(name);
    if (own == nullptr || other == nullptr || own->info().type != other->info().type ||
        own->bytes() != other->bytes()) {
      comparison.incomparable.push_back(plain_name(name));
      continue;
    }
    comparison.compared_any = true;
    if (std::ranges::equal(bytes_in(*own), expected.bytes_in(*other))) continue;
    const Type type = unpacked(own->info().type);
    const Elements own_end(type, bytes_in(*own)), own_start(type, bytes_at_start(*own));
    const Elements other_end(type, expected.bytes_in(*other)), other_start(type, expected.bytes_at_start(*other));
    const std::optional<Difference> difference =
        visit_differences(type, bytes_in(*own), expected.bytes_in(*other), tolerance, [&](std::uint64_t index) {
          own_left_all &= index < own_start.size() && own_start.bits(index) == own_end.bits(index);
          other_left_all &= index < other_start.size() && other_start.bits(index) == other_end.bits(index);
          ++comparison.differing;
        });
    if (difference && !comparison.difference) comparison.difference.emplace(*difference).buffer = plain_name(name);
  }
  comparison.writes_less = own_left_all && !other_left_all;
  comparison.writes_more = other_left_all && !own_left_all;
  return comparison;
}

}  // namespace gpusim::sim
