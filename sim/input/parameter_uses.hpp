// What a kernel does with its parameters, since PTX does not say which are pointers, nor to what.
#pragma once

#include <cstdint>
#include <map>

#include "isa/ir/program.hpp"

namespace gpusim::sim {

struct ParameterUse {
  isa::Type loaded_as = isa::Type::None;
  bool is_pointer = false;
  isa::Type element = isa::Type::None;  // of the accesses through it
  bool is_read = false;
  int texture_dimensions = 0;
};

// By offset in the parameters, so a struct has an entry for each field that is used.
std::map<std::uint32_t, ParameterUse> parameter_uses(const isa::Function& kernel);

}  // namespace gpusim::sim
