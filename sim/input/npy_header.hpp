// The Python dictionary that heads a .npy file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim::sim {

struct NpyHeader {
  std::string descriptor;  // such as "<f4"
  bool fortran_order = false;
  std::vector<std::uint64_t> shape;
};

// `name` stands in messages. Throws InputError.
NpyHeader parse_npy_header(std::string_view text, std::string_view name);

}  // namespace gpusim::sim
