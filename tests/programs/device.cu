// The device's properties, limits and flags, and the last error.
#include <cstring>

#include "show.cuh"

// Their header is in a package of its own.
extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();

#define BOTH(field, attribute) (VALUE(gpu.field), check_attribute(#attribute, cudaDevAttr##attribute, gpu.field))
#define SAME(field, attribute) check_attribute(#attribute, cudaDevAttr##attribute, gpu.field)

void check_attribute(const char* name, cudaDeviceAttr attribute, long long field) {
  int value = -7;
  OK(cudaDeviceGetAttribute(&value, attribute, 0));
  if (value != field) printf("%s is %d, but its field %lld\n", name, value, field);
}

void properties() {
  struct {
    cudaDeviceProp gpu;
    int after = 77;
  } room;
  cudaDeviceProp& gpu = room.gpu;
  memset(&gpu, 0xff, sizeof gpu);
  SHOW(cudaGetDeviceProperties(&gpu, 0));
  VALUE(room.after);
  VALUE(strstr(gpu.name, "H100") != nullptr);
  VALUE(gpu.totalGlobalMem >> 30);
  BOTH(major, ComputeCapabilityMajor), BOTH(minor, ComputeCapabilityMinor);
  BOTH(multiProcessorCount, MultiProcessorCount), BOTH(warpSize, WarpSize);
  BOTH(maxThreadsPerBlock, MaxThreadsPerBlock), BOTH(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor);
  BOTH(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor);
  BOTH(maxThreadsDim[0], MaxBlockDimX), BOTH(maxThreadsDim[2], MaxBlockDimZ);
  BOTH(maxGridSize[0], MaxGridDimX), BOTH(maxGridSize[2], MaxGridDimZ);
  BOTH(regsPerBlock, MaxRegistersPerBlock), BOTH(regsPerMultiprocessor, MaxRegistersPerMultiprocessor);
  BOTH(sharedMemPerBlock, MaxSharedMemoryPerBlock), BOTH(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin);
  BOTH(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor);
  BOTH(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock), BOTH(totalConstMem, TotalConstantMemory);
  BOTH(l2CacheSize, L2CacheSize), BOTH(persistingL2CacheMaxSize, MaxPersistingL2CacheSize);
  BOTH(accessPolicyMaxWindowSize, MaxAccessPolicyWindowSize), BOTH(memoryBusWidth, GlobalMemoryBusWidth);
  BOTH(memPitch, MaxPitch), BOTH(textureAlignment, TextureAlignment), BOTH(surfaceAlignment, SurfaceAlignment);
  BOTH(texturePitchAlignment, TexturePitchAlignment), BOTH(maxTexture1D, MaxTexture1DWidth);
  BOTH(maxTexture2D[1], MaxTexture2DHeight), BOTH(maxTexture2DLinear[2], MaxTexture2DLinearPitch);
  BOTH(maxTexture3D[2], MaxTexture3DDepth), BOTH(maxTexture3DAlt[2], MaxTexture3DDepthAlt);
  BOTH(integrated, Integrated), BOTH(canMapHostMemory, CanMapHostMemory), BOTH(concurrentKernels, ConcurrentKernels);
  BOTH(unifiedAddressing, UnifiedAddressing), BOTH(managedMemory, ManagedMemory);
  BOTH(concurrentManagedAccess, ConcurrentManagedAccess), BOTH(cooperativeLaunch, CooperativeLaunch);
  BOTH(streamPrioritiesSupported, StreamPrioritiesSupported), BOTH(memoryPoolsSupported, MemoryPoolsSupported);
  BOTH(hostRegisterSupported, HostRegisterSupported), BOTH(clusterLaunch, ClusterLaunch);
  BOTH(canUseHostPointerForRegisteredMem, CanUseHostPointerForRegisteredMem);
  SAME(asyncEngineCount, AsyncEngineCount), SAME(pageableMemoryAccess, PageableMemoryAccess);
  SAME(hostRegisterReadOnlySupported, HostRegisterReadOnlySupported), SAME(maxSurface1D, MaxSurface1DWidth);
#if CUDART_VERSION < 13000
  SAME(clockRate, ClockRate), SAME(memoryClockRate, MemoryClockRate), SAME(deviceOverlap, GpuOverlap);
  SAME(computeMode, ComputeMode), SAME(maxTexture1DLinear, MaxTexture1DLinearWidth);
  SAME(singleToDoublePrecisionPerfRatio, SingleToDoublePrecisionPerfRatio);
#else
  SAME(deviceNumaId, NumaId);
#endif
  int value = 0;
  SHOW(cudaGetDeviceProperties(&gpu, 1));
  SHOW(cudaDeviceGetAttribute(&value, cudaDeviceAttr(5000), 0));
  SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 1));
  OK(cudaRuntimeGetVersion(&value));
  VALUE(value / 1000 == CUDART_VERSION / 1000);
  OK(cudaDriverGetVersion(&value));
  VALUE(value);
}

void choosing() {
  int device = -1, count = 0;
  char bus[32];
  OK(cudaGetDeviceCount(&count)), OK(cudaGetDevice(&device));
  VALUE(count), VALUE(device);
  SHOW(cudaSetDevice(0)), SHOW(cudaSetDevice(1)), SHOW(cudaSetDevice(-1)), SHOW(cudaGetDeviceCount(nullptr));
  OK(cudaDeviceGetPCIBusId(bus, sizeof bus, 0)), SHOW(cudaDeviceGetByPCIBusId(&device, bus));
  SHOW(cudaDeviceCanAccessPeer(&count, 0, 0)), VALUE(count);
  SHOW(cudaDeviceEnablePeerAccess(0, 0)), SHOW(cudaDeviceDisablePeerAccess(0));
  SHOW(cudaDeviceGetP2PAttribute(&count, cudaDevP2PAttrAccessSupported, 0, 0));
  SHOW(cudaProfilerStart()), SHOW(cudaProfilerStop());
}

void settings() {
  unsigned flags = 0;
  OK(cudaGetDeviceFlags(&flags)), VALUE(flags);
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync | cudaDeviceMapHost));
  OK(cudaGetDeviceFlags(&flags)), VALUE(flags);
  SHOW(cudaSetDeviceFlags(3)), SHOW(cudaSetDeviceFlags(0x1000));
  cudaFuncCache cache;
  OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1)), OK(cudaDeviceGetCacheConfig(&cache)), VALUE(cache);
  for (const int limit : {0, 1, 2, 3, 4, 5, 99}) {
    size_t value = 0;
    const cudaError_t error = cudaDeviceGetLimit(&value, cudaLimit(limit));
    printf("limit %d: %zu, %s\n", limit, value, cudaGetErrorName(error));
  }
  size_t bytes = 0;
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 30));
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 4090)), OK(cudaDeviceGetLimit(&bytes, cudaLimitStackSize)), VALUE(bytes);
  SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 1 << 20)), SHOW(cudaCtxResetPersistingL2Cache());
}

void last_error() {
  cudaGetLastError();
  cudaSetDevice(5), cudaSetDevice(0);
  const cudaError_t peeked = cudaPeekAtLastError(), taken = cudaGetLastError(), after = cudaGetLastError();
  printf("peeked %d, taken %d, after %d\n", peeked, taken, after);
  for (const int code : {0, 1, 2, 9, 700, 710, 801, 12345})
    printf("%d %s: %s\n", code, cudaGetErrorName(cudaError_t(code)), cudaGetErrorString(cudaError_t(code)));
}

__device__ int counter = 5;
__global__ void count_up() { ++counter; }

void reset() {
  int* memory = on_device<int>(1);
  int value = 0;
  count_up<<<1, 1>>>();
  SHOW(cudaDeviceReset());
  SHOW(cudaFree(memory));
  count_up<<<1, 1>>>();
  OK(cudaMemcpyFromSymbol(&value, counter, sizeof value)), VALUE(value);
  size_t bytes = 0;
  OK(cudaDeviceGetLimit(&bytes, cudaLimitStackSize)), VALUE(bytes);
}

int main() { properties(), choosing(), settings(), last_error(), reset(); }
