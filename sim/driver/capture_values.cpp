#include "sim/driver/capture_values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cstring>
#include <optional>
#include <vector>

#include "isa/support/numbers.hpp"
#include "sim/exec/small_floats.hpp"
#include "sim/input/contents.hpp"

namespace gpusim::sim {
namespace {

using isa::Type;

Type unsigned_as_wide_as(Type type) { return isa::find_type(fmt::format("u{}", bits_of(type))).value_or(Type::U8); }

std::string digits_of(Type type, std::uint64_t bits) {
  const int unused = 64 - bits_of(type);
  switch (type) {
    case Type::F16: return fmt::format("{}", Half::decode(static_cast<std::uint16_t>(bits)));
    case Type::BF16: return fmt::format("{}", BrainFloat::decode(static_cast<std::uint16_t>(bits)));
    case Type::F32: return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    case Type::F64: return fmt::format("{}", std::bit_cast<double>(bits));
    default:
      return is_signed(type) ? std::to_string(static_cast<std::int64_t>(bits << unused) >> unused)
                             : std::to_string(bits);
  }
}

// Nothing if a launch file would read other bits from them, as for a NaN with a payload.
std::optional<std::vector<std::string>> spell(Type type, std::span<const std::uint8_t> bytes) {
  std::vector<std::string> values;
  for (std::size_t at = 0; at < bytes.size(); at += bytes_of(type)) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[at], bytes_of(type));
    const std::string& digits = values.emplace_back(digits_of(type, bits));
    const std::optional<double> read = isa::is_float(type) ? parse_real(digits) : std::nullopt;
    if (isa::is_float(type) && (!read || real_bits(type, *read) != bits)) return std::nullopt;
  }
  return values;
}

}  // namespace

Type type_to_write(Type type) {
  return type == Type::None || info(type).kind == isa::TypeKind::Bits ? unsigned_as_wide_as(type) : type;
}

bool has_exact_digits(Type type, std::span<const std::uint8_t> bytes) { return spell(type, bytes).has_value(); }

std::string value_keys(Type type, std::span<const std::uint8_t> bytes) {
  type = type_to_write(type);
  if (!has_exact_digits(type, bytes)) type = unsigned_as_wide_as(type);
  const std::vector<std::string> values = spell(type, bytes).value();
  return values.size() == 1 ? fmt::format("type: {}, value: {}", name_of(type), values[0])
                            : fmt::format("type: {}, value: [{}]", name_of(type), fmt::join(values, ", "));
}

}  // namespace gpusim::sim
