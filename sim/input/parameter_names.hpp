// The names in a kernel's list of parameters, from its source, for binaries that give only the place of that list.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim::sim {

// `kernel` is its name without scopes, and stands on that line. A parameter without a name gives an empty one. None at
// all if the list is not there, or depends on the preprocessor.
std::vector<std::string> parameter_names(std::string_view source, std::uint32_t line, std::string_view kernel);

}  // namespace gpusim::sim
