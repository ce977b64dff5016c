// The names and types of a kernel's parameters, for the launch files that gpusim writes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/input/input.hpp"
#include "sim/input/parameter_uses.hpp"
#include "sim/toolchain/debug_info.hpp"

namespace gpusim::sim {

// Each number, pointer and tensor map among its fields is aligned as C aligns it.
struct ParameterDescription {
  std::string name;
  std::uint32_t offset = 0, bytes = 0;
  std::vector<Field> fields;

  std::string name_of(const Field& field) const { return name + field.path; }
};

struct KernelDescription {
  std::vector<ParameterDescription> parameters;  // no two fields have one name
  std::map<std::uint32_t, ParameterUse> uses;
  std::map<std::string, isa::Type> variable_types;
  bool is_declared = false;  // debug information was at hand

  ParameterUse use_of(const ParameterDescription& parameter, const Field& field) const;
  // None if it is not known.
  isa::Type type_of(const isa::Variable& variable) const;
};

// A float's type, and else bits: code does not tell a signed integer from an unsigned one, nor from a float that it
// only copies.
isa::Type as_seen_in_code(isa::Type type);

// From the debug information of its source, which is compiled again for that, or of `binary`. Nothing if there is none.
std::optional<DeclaredKernel> find_declaration(const Input& input, const std::filesystem::path& binary);

// What the declaration leaves open comes from the kernel's symbol, and then from what its code does.
KernelDescription describe_kernel(const Input& input, const std::optional<DeclaredKernel>& declared);

}  // namespace gpusim::sim
