// Launching kernels.
#pragma once

#include "sim/api/runtime/core/operation.hpp"

namespace gpusim::runtime {

// Checks its shape and attributes against the GPU and the kernel, and sets its cluster from them.
void check_launch(KernelLaunch& launch);
// Zeros for none.
Dim3 cluster_of(const Function& function, const Attributes& attributes);
int most_cluster_blocks(const Function& function);
Attributes attributes_of(const LaunchConfiguration& configuration);

KernelLaunch kernel_launch(const KernelNodeParameters* parameters);
Time run_kernel(const KernelLaunch& launch, Time earliest);

void launch_kernel(const void* function, Dim3 grid, Dim3 block, void** arguments, size_t shared_bytes, Stream* stream);
void launch_cooperative_kernel(const void* function, Dim3 grid, Dim3 block, void** arguments, size_t shared_bytes,
                               Stream* stream);
void launch_configured_kernel(const LaunchConfiguration* configuration, const void* function, void** arguments);

// The two halves of <<<...>>>, between which the program evaluates the arguments.
void push_configuration(Dim3 grid, Dim3 block, size_t shared_bytes, Stream* stream);
void pop_configuration(Dim3* grid, Dim3* block, size_t* shared_bytes, Stream** stream);

}  // namespace gpusim::runtime
