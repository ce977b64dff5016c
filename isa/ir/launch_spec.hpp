// How a kernel is launched, as a launch file or a .isa file describes it. It lives here because .isa files carry one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isa/support/error.hpp"

namespace gpusim::isa {

struct Dim3 {
  std::uint32_t x = 1, y = 1, z = 1;
  std::uint64_t count() const { return std::uint64_t{x} * y * z; }
  bool operator==(const Dim3&) const = default;
};

// One argument or initialised variable, still as text, so that one reader checks it whichever file it came from.
struct DataSpec {
  struct Field {
    std::string key;    // as in a launch file; nested keys are joined by a dot ("texture.width")
    std::string value;  // the items of a list are joined by commas
    Position position;
  };
  std::string name;
  std::vector<Field> fields;
  std::string origin;  // the file or option that gave it, for messages
  Position position;
};

struct LaunchSpec {
  std::string kernel;  // may be empty where there is one
  std::optional<Dim3> grid;
  std::optional<Dim3> block;
  std::uint32_t shared_bytes = 0;
  std::vector<DataSpec> arguments;  // in parameter order; `file` fields are paths that open from the working folder
  std::vector<DataSpec> globals;

  // For messages: the file that gave it, if any, and where the parts stand that no option has replaced.
  std::string origin;
  Position position, kernel_at, grid_at, block_at, arguments_at;
};

}  // namespace gpusim::isa
