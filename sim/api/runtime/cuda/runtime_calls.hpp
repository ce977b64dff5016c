// The calls of CUDA's runtime API whose arguments are not those of the core.
#pragma once

#include "sim/api/runtime/core/operation.hpp"
#include "sim/api/runtime/cuda/abi.hpp"

namespace gpusim::runtime::cuda {

// Each of the two runtimes defines these.
extern const int kRuntimeVersion;
extern const Library kLibrary;

void initialize_device(int device, unsigned device_flags, unsigned flags);
void get_peer_attribute(int* value, int attribute, int device, int peer);
void get_pointer_attributes(PointerAttributes* attributes, const void* pointer);

// A kernel's handle is the address of its host function.
void get_kernel(const void** kernel, const void* function);
void get_kernel_unchecked(const void** kernel, const void* function);
void get_function_attributes(FunctionAttributes* attributes, const void* function);
void set_kernel_attribute(const void* kernel, int attribute, int value, int device);

void get_default_pool_at(Pool** pool, const Location* location, int allocation_kind);
void get_current_pool_at(Pool** pool, const Location* location, int allocation_kind);
void set_current_pool_at(const Location* location, int allocation_kind, Pool* pool);

Copy copy_3d_peer(const PeerCopyParameters* parameters);
void copy_batch(void* const* to, const void* const* from, const size_t* bytes, size_t count,
                const BatchAttributes* attributes, const size_t* first_copies, size_t attribute_count, Stream* stream);
void copy_3d_batch(size_t count, const BatchCopy* copies, std::uint64_t flags, Stream* stream);
void prefetch_batch(void* const* pointers, const size_t* bytes, size_t count, const Location* locations,
                    const size_t* first_ranges, size_t location_count, std::uint64_t flags, Stream* stream);
// CUDA 12's also say which copy was refused.
void copy_batch_12(void* const* to, const void* const* from, const size_t* bytes, size_t count,
                   const BatchAttributes* attributes, const size_t* first_copies, size_t attribute_count,
                   size_t* refused, Stream* stream);
void copy_3d_batch_12(size_t count, const BatchCopy* copies, size_t* refused, std::uint64_t flags, Stream* stream);

Operation any_operation(NodeParameters* parameters);
void add_any_node(Node** node, Graph* graph, Node* const* dependencies, const EdgeData* edges, size_t count,
                  NodeParameters* parameters);
void add_any_plain_node(Node** node, Graph* graph, Node* const* dependencies, size_t count, NodeParameters* parameters);

}  // namespace gpusim::runtime::cuda
