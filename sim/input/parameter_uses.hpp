// What a kernel does with its parameters, since PTX does not say which are pointers, nor to what.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "isa/ir/program.hpp"

namespace gpusim::sim {

struct ParameterUse {
  isa::Type loaded_as = isa::Type::None;
  bool is_pointer = false;
  isa::Type element = isa::Type::None;  // of the accesses through it
  bool is_read = false;
  int texture_dimensions = 0;
  int tensor_axes = 0;  // if it is a tensor map, or points to one
  bool is_im2col = false;
  std::set<isa::Type> read_as;  // the elements of all loads and atomics through it
  std::uint32_t widest_access = 0;
  std::set<std::uint64_t> strides;         // the constant factors of the indices that are added to it
  std::optional<std::int64_t> first_case;  // the least of its constants, if it only chooses among several
  isa::Type declared = isa::Type::None;    // what it points to, where a C++ kernel's name gives a plain number
};

// By offset in the parameters, so a struct has an entry for each field that is used.
std::map<std::uint32_t, ParameterUse> parameter_uses(const isa::Function& kernel);

// What the kernel takes a buffer's elements for, if that is plainly not what they are; otherwise "".
std::string misreading(const ParameterUse& use, isa::Type held, bool is_from_file);

}  // namespace gpusim::sim
