// Python's values as entries of a launch, with the types that the kernel declares.
#pragma once

#include <string>
#include <vector>

#include "python/native/given_launch.hpp"
#include "python/native/parameters.hpp"

namespace gpusim::python {

// An entry whose memory is still to be filled in, since the first in the launch that uses it owns it.
struct Entry {
  isa::DataSpec spec;
  std::optional<std::size_t> memory;
};

// Everything here throws InputError.

// One for each field of the parameter, with any padding. `written` is the type that a launch file gives it, or None.
std::vector<Entry> parameter_entries(Parameters& parameters, std::size_t index, const std::string& name,
                                     const GivenArgument& given, isa::Type written);
// In place of a launch file's entry that is no whole parameter.
Entry replacing_entry(const isa::DataSpec& old, const GivenArgument& given);
Entry variable_entry(Parameters& parameters, const isa::Variable* variable, const GivenArgument& given);

void read_keys(isa::DataSpec& spec, const Keys& keys);

}  // namespace gpusim::python
