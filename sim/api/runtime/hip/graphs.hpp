// The calls about graphs whose arguments HIP lays out in its own way.
#pragma once

#include "sim/api/runtime/core/operation.hpp"

namespace gpusim::runtime::hip {

struct KernelNode {
  Dim3 block;
  void** extra = nullptr;
  const void* function = nullptr;
  Dim3 grid;
  void** arguments = nullptr;
  unsigned shared_bytes = 0;
};

// hipMemsetParams before HIP 7, which took CUDA's order.
struct OldFillNode {
  void* to = nullptr;
  unsigned element_bytes = 0;
  size_t height = 0, pitch = 0;
  unsigned value = 0;
  size_t width = 0;
};

struct Instantiation {
  Node* failed_node = nullptr;
  std::uint64_t flags = 0;
  int result = 0;
  Stream* upload_stream = nullptr;
};

// The union is only so long before HIP 7, and no member is longer.
using NodeAttribute = std::array<std::byte, 32>;

KernelLaunch kernel_node(const KernelNode* parameters);
void get_kernel_node(Node* node, KernelNode* parameters);
Fill fill_node(const void* parameters);
void get_fill_node(Node* node, void* parameters);
void get_node_attribute(Node* node, AttributeId id, NodeAttribute* value);
void set_node_attribute(Node* node, AttributeId id, const NodeAttribute* value);
void copy_attributes_to(Node* from, Node* to);

void instantiate_with_log(Executable** executable, Graph* graph, Node** failed_node, char* log, size_t room);
void instantiate_with_parameters(Executable** executable, Graph* graph, Instantiation* parameters);
void update_executable(Executable* executable, Graph* graph, Node** failed_node, UpdateResult* result);

}  // namespace gpusim::runtime::hip
