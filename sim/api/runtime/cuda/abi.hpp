// The types of arguments that only CUDA has. tests/programs/layouts.cu checks them.
#pragma once

#include "sim/api/runtime/core/abi.hpp"

namespace gpusim::runtime::cuda {

// Of the driver, and of the newer runtime.
inline constexpr int kCudaVersion = 13000;

struct FatbinWrapper {
  std::uint32_t magic = 0, version = 0;
  const std::byte* fatbin = nullptr;
  const std::byte* const* linked = nullptr;  // in version 2, the fatbins of the linked files, and then null
};

struct PointerAttributes {
  int kind = 0, device = 0;
  void* on_device = nullptr;
  void* on_host = nullptr;
};

struct FunctionAttributes {
  size_t shared_bytes = 0, constant_bytes = 0, local_bytes = 0;
  int most_threads = 0, registers = 0, ptx_target = 0, binary_target = 0, caches_in_l1 = 0;
  int most_dynamic_shared_bytes = 0, shared_carveout = 0, needs_cluster = 0;
  Dim3 cluster;
  int cluster_scheduling = 0, allows_large_clusters = 0;
};

struct PeerCopyParameters {
  CopySide from;
  int from_device = 0;
  CopySide to;
  int to_device = 0;
  Extent extent;
};

// When a copy of a batch may read its source; the other fields are hints.
struct BatchAttributes {
  unsigned source_order = 0;
  Location from, to;
  unsigned flags = 0;
};

struct BatchOperand {
  enum class Kind : int { Pointer = 1, Array };
  Kind kind{};
  void* memory = nullptr;  // or the Array
  // An array's offset, or in x and y the elements of a pointer's rows and the rows of its slices.
  Position place;
};

struct BatchCopy {
  BatchOperand from, to;
  Extent extent;
  unsigned source_order = 0, flags = 0;
};

struct CopyNodeParameters {
  std::array<int, 4> flags{};
  CopyParameters copy;
};

struct ChildNodeParameters {
  Graph* graph = nullptr;
  int is_moved = 0;
};

// Followed by the parameters of its type.
struct NodeParameters {
  NodeType type{};
  std::array<int, 3> reserved{};
};

}  // namespace gpusim::runtime::cuda
