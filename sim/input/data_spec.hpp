// Checks one argument or variable of a launch, and turns its text into bytes or a plan for a buffer.
#pragma once

#include <string>
#include <string_view>

#include "sim/input/launch.hpp"

namespace gpusim::sim {

// Whether it has a `count` or a `file`.
bool is_buffer(const isa::DataSpec& spec);

// What is not a buffer comes back as FileBytes that hold its values. `assumed` serves where no type is given, unless it
// is None. Throws InputError.
BufferPlan read_data(const isa::DataSpec& spec, isa::Type assumed = isa::Type::None);

// Throws an InputError that shows the place.
[[noreturn]] void refuse_data(const isa::DataSpec& spec, Position at, std::string_view message);

}  // namespace gpusim::sim
