// The attributes of kernels, and their occupancy.
#pragma once

#include "sim/api/runtime/core/abi.hpp"
#include "sim/api/runtime/core/modules.hpp"

namespace gpusim::runtime {

enum class FunctionAttribute : int {
  MostDynamicSharedBytes = 8,
  SharedCarveout,
  ClusterWidth = 11,
  ClusterHeight,
  ClusterDepth,
  AllowsLargeClusters,
  ClusterScheduling
};

protocol::Residency query_residency(const Function& function, const protocol::Shape& shape);

void set_function_attribute(const void* function, FunctionAttribute attribute, int value);
void set_function_cache_preference(const void* function, unsigned preference);
void set_function_bank_size(const void* function, unsigned size);
void get_function_name(const char** name, const void* function);
void get_parameter_place(const void* function, size_t index, size_t* offset, size_t* bytes);

void get_resident_blocks(int* blocks, const void* function, int threads, size_t shared_bytes);
void get_resident_blocks_with_flags(int* blocks, const void* function, int threads, size_t shared_bytes,
                                    unsigned flags);
void get_available_shared_bytes(size_t* bytes, const void* function, int blocks, int threads);
void get_resident_clusters(int* clusters, const void* function, const LaunchConfiguration* configuration);
void get_largest_cluster(int* blocks, const void* function, const LaunchConfiguration* configuration);

}  // namespace gpusim::runtime
