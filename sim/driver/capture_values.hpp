// Bytes as the `type` and `value` of an entry.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "isa/ir/types.hpp"

namespace gpusim::sim {

// The type itself if launch files have it, and else the unsigned one of its size: that passes for any other.
isa::Type type_to_write(isa::Type type);

// Such as "type: f32, value: 0.5". They give exactly these bytes, as unsigned integers where a float's digits cannot.
std::string value_keys(isa::Type type, std::span<const std::uint8_t> bytes);

// Whether value_keys keeps the type.
bool has_exact_digits(isa::Type type, std::span<const std::uint8_t> bytes);

}  // namespace gpusim::sim
