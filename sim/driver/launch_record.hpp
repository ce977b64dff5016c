// One launch of a user's program, with all that it takes to run it again.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <numeric>
#include <string>
#include <vector>

#include "isa/ir/program.hpp"
#include "sim/device/context.hpp"
#include "sim/input/input.hpp"

namespace gpusim::sim {

// A module as the program registered it.
struct ModuleImage {
  std::filesystem::path file;       // the executable or library
  std::string code;                 // a fatbin, or a bundle of AMD's code objects
  std::vector<std::string> linked;  // after separate compilation, the fatbin of each file

  // As an executable's section holds them.
  std::string joined() const { return std::accumulate(linked.begin(), linked.end(), code); }
};

// One of a module's variables, and where the context has it: in global memory, whatever its own space.
struct PlacedVariable {
  isa::Variable variable;
  std::uint64_t address = 0;
};

// Whether the bytes are the variable's initial contents.
inline bool is_as_at_first(const isa::Variable& variable, std::span<const std::uint8_t> now) {
  const std::size_t given = std::min(variable.initial.size(), now.size());
  return std::ranges::equal(now.first(given), std::span(variable.initial).first(given)) &&
         std::ranges::all_of(now.subspan(given), [](std::uint8_t byte) { return byte == 0; });
}

struct LaunchRecord {
  std::shared_ptr<const ModuleImage> image;
  // The module, from its PTX where it has that. `launch` has the kernel and the shape, and no arguments.
  Input input;
  std::vector<std::vector<std::uint8_t>> arguments;  // by parameter
  Context memory;                                    // as the launch found it
  std::vector<PlacedVariable> variables;
  std::vector<std::uint64_t> touched;  // the address of each buffer that it read or wrote
};

}  // namespace gpusim::sim
