// HIP's ways to launch a kernel. A hipFunction_t is what the kernel is registered under, as a host function is.
#pragma once

#include "sim/api/runtime/core/launch.hpp"

namespace gpusim::runtime::hip {

// Checks the shape with HIP's error codes, and gives a pointer to each argument: `arguments`, or into the buffer that
// `extra` names.
std::vector<void*> checked_arguments(const void* function, Dim3 grid, Dim3 block, void** arguments, void** extra);

void launch_kernel(const void* function, Dim3 grid, Dim3 block, void** arguments, size_t shared_bytes, Stream* stream);
void launch_cooperative_kernel(const void* function, Dim3 grid, Dim3 block, void** arguments, unsigned shared_bytes,
                               Stream* stream);
// Either event may be null.
void launch_between_events(const void* function, Dim3 grid, Dim3 block, void** arguments, size_t shared_bytes,
                           Stream* stream, Event* start, Event* stop, unsigned flags);

void launch_module_kernel(const void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                          unsigned block_y, unsigned block_z, unsigned shared_bytes, Stream* stream, void** arguments,
                          void** extra);
void launch_cooperative_module_kernel(const void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                      Stream* stream, void** arguments);
// The grid is counted in threads.
void launch_threads(const void* function, unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned block_x,
                    unsigned block_y, unsigned block_z, size_t shared_bytes, Stream* stream, void** arguments,
                    void** extra, Event* start, Event* stop);

}  // namespace gpusim::runtime::hip
