// The arguments that a Python call gives a kernel, before its parameters are known.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "isa/front/launch_spec.hpp"

namespace gpusim::python {

// Keys of a launch file's entry, with their text.
using Keys = std::vector<std::pair<std::string, std::string>>;

// One allocation: the host's, or one that its keys generate.
struct GivenMemory {
  Keys keys;
  std::optional<isa::HostArray> array;
};

enum class PieceKind : std::uint8_t {
  Integer,  // Python's, which takes the parameter's type
  Real,     // the same
  Scalar,   // NumPy's, which keeps its type if that has the parameter's size
  Bytes,
  Null,
  Array,    // whose type must be what the kernel reads
  Address,  // of memory that may hold any type
};

// An argument, or one field of a struct.
struct GivenPiece {
  PieceKind kind = PieceKind::Null;
  Keys keys;
  std::optional<std::size_t> memory;  // an index into GivenLaunch::memories
};

struct GivenArgument {
  std::string name;  // empty if it goes by position
  std::vector<GivenPiece> pieces;
};

struct GivenLaunch {
  std::vector<GivenMemory> memories;
  std::optional<std::vector<GivenArgument>> by_position;
  std::vector<GivenArgument> by_name;
  std::vector<GivenArgument> globals;
};

}  // namespace gpusim::python
