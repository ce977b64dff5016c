// Launches and their checks, the attributes of kernels, occupancy, and the device's heap.
#include <cooperative_groups.h>

#include "show.cuh"

namespace cg = cooperative_groups;

struct Mixed {
  char small;
  double large;
};

__global__ void nothing() {}
__global__ void __launch_bounds__(128) bounded() {}
__global__ void __launch_bounds__(256) bounded_and_hungry(volatile int* values) {
  int held[100];
#pragma unroll
  for (int i = 0; i < 100; ++i) held[i] = values[i];
#pragma unroll
  for (int i = 0; i < 100; ++i) values[i] = held[99 - i];
}
__global__ void mix(char a, Mixed b, short c, int* out) { *out = a + b.small + b.large + c; }
__global__ void tiled(int* out, int last) {
  __shared__ int fixed[256];
  extern __shared__ int dynamic[];
  fixed[threadIdx.x] = threadIdx.x, dynamic[last] = 1000;
  __syncthreads();
  *out = fixed[31] + dynamic[last];
}
__global__ void whole_grid(int* out) {
  if (threadIdx.x == 0) atomicAdd(out, 1);
  cg::this_grid().sync();
  if (cg::this_grid().thread_rank() == 0) out[1] = *static_cast<volatile int*>(out);
}
__global__ void clustered(int* out) { *out = cg::this_cluster().num_blocks(); }
__global__ void __cluster_dims__(2, 1, 1) paired(int* out) { *out = cg::this_cluster().num_blocks(); }
__global__ void use_heap(size_t bytes, int* out) {
  void* block = malloc(bytes);
  *out = block != nullptr;
  free(block);
}

int* out;

// The two runtimes differ here.
cudaError_t as_in_13(cudaError_t error) {
  if (CUDART_VERSION >= 13000) return error;
  return error == cudaErrorInvalidConfiguration ? cudaErrorInvalidValue : cudaErrorUnknown;
}

void shapes() {
  for (const dim3 block : {dim3(0), dim3(1025), dim3(32, 33), dim3(1, 1, 65)})
    nothing<<<1, block>>>(), show("a bad block", as_in_13(cudaGetLastError()));
  for (const dim3 grid : {dim3(0), dim3(1, 65536), dim3(1U << 31)})
    nothing<<<grid, 1>>>(), show("a bad grid", as_in_13(cudaGetLastError()));
  LAUNCH(bounded<<<1, 128>>>()), LAUNCH(bounded<<<1, 129>>>());
  LAUNCH(bounded_and_hungry<<<1, 1024>>>(on_device<int>(100)));
  SHOW(cudaLaunchKernel((void*)shapes, 1, 1, nullptr, 0, nullptr));
  SHOW(cudaLaunchKernel((void*)nullptr, 1, 1, nullptr, 0, nullptr));

  char a = 1;
  Mixed b{20, 300};
  short c = 4000;
  void* arguments[] = {&a, &b, &c, &out};
  SHOW(cudaLaunchKernel(mix, 1, 1, arguments)), VALUE(fetch(out));
  const auto launches_too = [] { return nothing<<<2, 2>>>(), short{5000}; };
  mix<<<1, 1>>>(a, b, launches_too(), out), VALUE(fetch(out));
  cudaKernel_t kernel;
  const char* name = "";
  OK(cudaGetKernel(&kernel, mix)), SHOW(cudaLaunchKernel((void*)kernel, 1, 1, arguments, 0, nullptr));
  OK(cudaFuncGetName(&name, mix)), puts(name);
  size_t offset = 0, bytes = 0;
  OK(cudaFuncGetParamInfo((void*)mix, 1, &offset, &bytes)), VALUE(offset), VALUE(bytes);
  SHOW(cudaFuncGetParamInfo((void*)mix, 4, &offset, &bytes));
}

void shared_memory() {
  cudaFuncAttributes is;
  OK(cudaFuncGetAttributes(&is, tiled));
  VALUE(is.sharedSizeBytes), VALUE(is.maxDynamicSharedSizeBytes), VALUE(is.maxThreadsPerBlock);
  VALUE(is.localSizeBytes);
  VALUE(is.binaryVersion), VALUE(is.ptxVersion), VALUE(is.preferredShmemCarveout), VALUE(is.numRegs > 0);
  OK(cudaFuncGetAttributes(&is, bounded)), VALUE(is.maxThreadsPerBlock);
  LAUNCH(tiled<<<1, 32, 47 << 10>>>(out, 0)), LAUNCH(tiled<<<1, 32, (47 << 10) + 1>>>(out, 0));
  const auto blocks = [](auto kernel, int threads, size_t bytes) {
    int count = -1;
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, kernel, threads, bytes));
    return count;
  };
  VALUE(blocks(tiled, 32, 0)), VALUE(blocks(tiled, 96, 0)), VALUE(blocks(tiled, 256, 40000));
  VALUE(blocks(tiled, 256, 100000)), VALUE(blocks(tiled, 2048, 0)), VALUE(blocks(tiled, 0, 0));
  VALUE(blocks(bounded, 256, 0));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 << 10));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 226 << 10));
  VALUE(blocks(tiled, 256, 100000));
  LAUNCH(tiled<<<1, 32, 200000>>>(out, 49999)), VALUE(fetch(out));
  size_t bytes = 0;
  int grid = 0, block = 0;
  OK(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, tiled, 3, 256)), VALUE(bytes);
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, tiled)), VALUE(grid), VALUE(block);
  for (const auto preference : {cudaFuncCachePreferL1, cudaFuncCachePreferEqual, cudaFuncCachePreferShared}) {
    OK(cudaFuncSetCacheConfig(tiled, preference)), VALUE(blocks(tiled, 64, 10000));
    OK(cudaFuncSetCacheConfig(nothing, preference)), VALUE(blocks(nothing, 64, 0));
  }
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, 25));
  VALUE(blocks(tiled, 64, 10000));
}

void cooperative() {
  void* arguments[] = {&out};
  OK(cudaMemset(out, 0, 8));
  SHOW(cudaLaunchCooperativeKernel(whole_grid, 264, 64, arguments)), VALUE(fetch(out + 1));
  SHOW(cudaLaunchCooperativeKernel(whole_grid, 265, 1024, arguments));
}

void clusters() {
  cudaLaunchAttribute attribute{cudaLaunchAttributeClusterDimension};
  cudaLaunchConfig_t configuration{dim3(48), dim3(256), 0, nullptr, &attribute, 1};
  const auto in_clusters_of = [&](unsigned blocks) {
    attribute.val.clusterDim = {blocks, 1, 1};
    return &configuration;
  };
  int count = 0;
  SHOW(cudaLaunchKernelEx(in_clusters_of(4), clustered, out)), VALUE(fetch(out));
  SHOW(cudaLaunchKernelEx(in_clusters_of(5), clustered, out));
  SHOW(cudaLaunchKernelEx(in_clusters_of(16), clustered, out));
  SHOW(cudaLaunchKernelEx(in_clusters_of(4), paired, out));
  LAUNCH(paired<<<6, 32>>>(out)), VALUE(fetch(out)), LAUNCH(paired<<<3, 32>>>(out));
  SHOW(cudaOccupancyMaxActiveClusters(&count, clustered, in_clusters_of(2))), VALUE(count);
  SHOW(cudaOccupancyMaxActiveClusters(&count, clustered, in_clusters_of(16)));
  OK(cudaOccupancyMaxPotentialClusterSize(&count, clustered, in_clusters_of(2))), VALUE(count);
  OK(cudaFuncSetAttribute(clustered, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  OK(cudaOccupancyMaxPotentialClusterSize(&count, clustered, in_clusters_of(2))), VALUE(count);
  SHOW(cudaLaunchKernelEx(in_clusters_of(16), clustered, out)), VALUE(fetch(out));
  cudaFuncAttributes is;
  OK(cudaFuncGetAttributes(&is, paired)), VALUE(is.requiredClusterWidth), VALUE(is.clusterDimMustBeSet);
  SHOW(cudaFuncSetAttribute(paired, cudaFuncAttributeRequiredClusterWidth, 4));
  configuration.numAttrs = 0;
  SHOW(cudaOccupancyMaxActiveClusters(&count, clustered, &configuration)), VALUE(count);

  attribute = {cudaLaunchAttributeProgrammaticStreamSerialization};
  attribute.val.programmaticStreamSerializationAllowed = 1, configuration.numAttrs = 1;
  SHOW(cudaLaunchKernelEx(&configuration, nothing));
  attribute.id = cudaLaunchAttributeID(77);
  SHOW(cudaLaunchKernelEx(&configuration, nothing));
}

void heap() {
  size_t bytes = 0;
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1000));
  OK(cudaDeviceGetLimit(&bytes, cudaLimitMallocHeapSize)), VALUE(bytes);
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  use_heap<<<1, 1>>>(16 << 20, out), VALUE(fetch(out));
  use_heap<<<1, 1>>>(64 << 20, out), VALUE(fetch(out));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 128 << 20));
}

int main() { out = on_device<int>(2), shapes(), shared_memory(), cooperative(), clusters(), heap(); }
