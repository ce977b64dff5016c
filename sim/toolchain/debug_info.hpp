// What DWARF says of a kernel: that of its own code in a cubin, or of its stub in the host's code.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/toolchain/declared_types.hpp"

namespace gpusim::sim {

struct DeclaredParameter {
  std::string name;  // may be empty, as in nvcc's stubs
  std::uint64_t bytes = 0;
  std::vector<Field> fields;
};

struct DeclaredKernel {
  std::vector<DeclaredParameter> parameters;
  std::string file;  // where it is defined
  std::uint32_t line = 0;
  // Of those beside it that hold one type of number, by their names without scopes.
  std::map<std::string, isa::Type> variables;
};

// Nothing if the ELF file cannot be read, or has no debug information on that kernel.
std::optional<DeclaredKernel> read_declared_kernel(const std::filesystem::path& file, const std::string& symbol);

}  // namespace gpusim::sim
