// C++ types as far as a launch can give them values.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/ir/types.hpp"

namespace gpusim::sim {

// Unknown is bytes such as a union's.
enum class FieldKind : std::uint8_t { Numbers, Pointer, TensorMap, Unknown };

// A type is a list of these, in the order of their offsets. What lies between them is padding.
struct Field {
  std::string path;  // such as ".graph.nodes"; empty for a plain number or pointer
  FieldKind kind = FieldKind::Unknown;
  std::uint32_t offset = 0, bytes = 0;
  // Of the numbers, or of those that the pointer leads to in the end. None if they differ, and bits if only their
  // size is known.
  isa::Type type = isa::Type::None;
  FieldKind pointee = FieldKind::Unknown;  // Pointer if it holds any
  bool points_to_const = false;
  std::optional<std::int64_t> first_enumerator;

  std::uint32_t end() const { return offset + bytes; }
  std::uint32_t alignment() const;
};

// The one type of all the fields, if they are all numbers; otherwise None.
isa::Type uniform_type(std::span<const Field> fields);

Field pointer_to(std::span<const Field> pointee, bool is_const);

// For a type as a demangler spells it: numbers, CUDA's and HIP's vectors and small floats, tensor maps, and pointers to
// anything. None for other types.
std::vector<Field> fields_of_type(std::string_view name);

}  // namespace gpusim::sim
