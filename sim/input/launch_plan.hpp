// A launch that has been checked against its kernel. It holds no device memory, so many runs can share one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isa/front/launch_spec.hpp"
#include "isa/ir/program.hpp"
#include "sim/device/heap.hpp"
#include "sim/device/tensor_map.hpp"
#include "sim/input/buffer_plan.hpp"

namespace gpusim::sim {

inline constexpr std::size_t kMaxBuffers = 1024;
inline constexpr std::uint64_t kMaxLaunchBytes = std::uint64_t{512} << 30;  // more than any GPU holds

struct BufferArgument {
  BufferPlan plan;
  std::optional<std::size_t> offset;  // of its address among the parameters, unless it is an entry of `memory`
};

// An argument that is a tensor map of a buffer, or a further pointer into one.
struct BufferView {
  std::string name;
  std::size_t buffer = 0;   // an index into LaunchPlan::buffers
  std::uint64_t start = 0;  // the byte at which it starts
  std::optional<TensorMap> map;
  bool is_map_in_memory = false;  // and the kernel is given its address
  std::size_t offset = 0;         // among the parameters
};

// Many small allocations whose contents follow one another in one file; or the heap, and the blocks of it that are in
// use.
struct PiecesPlan {
  std::string name;
  Heap::Blocks pieces;
  FileBytes contents;
  std::optional<std::uint64_t> heap_bytes, heap_address;
};

// A variable that other data points to, as it is at first. A build that has no such global variable still has this.
struct PinnedVariable {
  std::string name;
  std::uint64_t address = 0, bytes = 0;
  FileBytes initial;
};

struct LaunchPlan {
  isa::Dim3 grid;
  isa::Dim3 block;
  std::uint32_t shared_bytes = 0;        // dynamic
  std::vector<std::uint8_t> parameters;  // with zeros for the addresses of buffers
  std::vector<BufferArgument> buffers;
  std::vector<BufferPlan> globals;  // by the variable's exact name
  std::vector<BufferView> views;
  std::optional<isa::Dim3> cluster;
  std::vector<PinnedVariable> pinned;
  std::vector<PiecesPlan> pieces;
  std::vector<TexturePlan> textures;
};

// `spec.kernel` is exact or empty, as load_input leaves it. Throws InputError.
LaunchPlan resolve_launch(const isa::Program& program, const isa::LaunchSpec& spec);

// The launch's, or else the kernel's. Throws InputError if it goes against the kernel or does not divide the grid.
std::optional<isa::Dim3> cluster_of(const isa::Function& kernel, const isa::LaunchSpec& spec);

// Throws InputError, which quotes the launch's file if `at` is a place in it.
[[noreturn]] void refuse_launch(const isa::LaunchSpec& spec, Position at, const Diagnostic& message);

}  // namespace gpusim::sim
