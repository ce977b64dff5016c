// What a kernel's printf writes.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace gpusim::sim {

// Each takes the next argument. Narrow integers are ints, and floats are doubles.
struct PrintfArguments {
  std::function<std::uint64_t(std::uint32_t bytes)> bits;
  std::function<std::string()> string;
};

std::string format_printf(std::string_view pattern, const PrintfArguments& arguments);

}  // namespace gpusim::sim
