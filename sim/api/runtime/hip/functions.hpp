// What HIP says of a kernel.
#pragma once

#include "sim/api/runtime/core/functions.hpp"

namespace gpusim::runtime::hip {

struct FunctionAttributes {
  int binary_version = 0, caches_globals = 0;
  size_t constant_bytes = 0, local_bytes = 0;
  int most_dynamic_shared_bytes = 0, most_threads = 0, registers = 0, shared_carveout = 0, ptx_version = 0;
  size_t static_shared_bytes = 0;
};

void get_function_attributes(FunctionAttributes* attributes, const void* function);
void get_function_attribute(int* value, int attribute, const void* function);
void get_function_by_symbol(const void** function, const void* host_function);

// The largest block that can be resident, up to `most_threads` unless that is 0, and the grid that fills the GPU.
void get_best_block(int* blocks, int* threads, const void* function, size_t shared_bytes, int most_threads);

}  // namespace gpusim::runtime::hip
