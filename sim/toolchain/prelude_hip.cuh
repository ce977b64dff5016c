// HIP's names, in terms of CUDA's. For an AMD GPU, prelude_amd.cuh has the rest.
#ifdef GPUSIM_HIP
#include <assert.h>

#define __HIPCC__ 1
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(name) name
#define hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, ...) \
  kernel<<<grid, block, shared_bytes, stream>>>(__VA_ARGS__)

#define hipError_t cudaError_t
#define hipSuccess cudaSuccess
#define hipGetErrorString cudaGetErrorString
#define hipGetErrorName cudaGetErrorName
#define hipStream_t cudaStream_t
#define hipEvent_t cudaEvent_t
#define hipDeviceProp_t cudaDeviceProp
#define hipTextureObject_t cudaTextureObject_t
#define hipMemcpyHostToDevice cudaMemcpyHostToDevice
#define hipMemcpyDeviceToHost cudaMemcpyDeviceToHost
#define hipMemcpyDeviceToDevice cudaMemcpyDeviceToDevice
#define hipMemcpyDefault cudaMemcpyDefault

#ifndef GPUSIM_AMD_LANES
#define __HIP_PLATFORM_NVIDIA__ 1
#define __HIP_DEVICE_COMPILE__ 1
// HIP's shuffles wait for no lane, so the member mask is empty.
#define GPUSIM_HIP_SHUFFLE(name)                                                           \
  template <class T>                                                                       \
  __device__ __forceinline__ T gpusim##name(T value, int lane, int width = 32) {           \
    return name##_sync(0u, value, lane, width);                                            \
  }
GPUSIM_HIP_SHUFFLE(__shfl)
GPUSIM_HIP_SHUFFLE(__shfl_up)
GPUSIM_HIP_SHUFFLE(__shfl_down)
GPUSIM_HIP_SHUFFLE(__shfl_xor)
#define __shfl gpusim__shfl
#define __shfl_up gpusim__shfl_up
#define __shfl_down gpusim__shfl_down
#define __shfl_xor gpusim__shfl_xor
#define __ballot(holds) static_cast<unsigned long long>(__ballot_sync(__activemask(), holds))
#define __any(holds) __any_sync(__activemask(), holds)
#define __all(holds) __all_sync(__activemask(), holds)

__device__ __forceinline__ unsigned __lane_id() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}
#endif
#endif
