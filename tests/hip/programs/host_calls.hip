// The calls whose arguments or results are HIP's own, through HIP's headers.
#include <hip/hip_ext.h>

#include <cstring>
#include <thread>

#include "check.cuh"

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int* cursor = nullptr;
__managed__ int tally = 5;
__managed__ int other[2] = {7, 8};

__global__ void __launch_bounds__(256) add(int* out, int amount) { out[threadIdx.x] += amount; }
__global__ void use_variables() { atomicAdd(&tally, cursor[threadIdx.x] = table[threadIdx.x] + other[1]); }
__global__ void reverse(int* out) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

void properties() {
  hipDeviceProp_t gpu;
  OK(hipGetDeviceProperties(&gpu, 0));
  std::printf("%s %d.%d, %d CUs of %d lanes\n", gpu.gcnArchName, gpu.major, gpu.minor, gpu.multiProcessorCount,
              gpu.warpSize);
  CHECK(gpu.sharedMemPerBlock == 65536 && gpu.maxThreadsDim[2] == 1024 && gpu.arch.hasDoubles && gpu.managedMemory &&
        gpu.concurrentManagedAccess && !gpu.pageableMemoryAccess && gpu.cooperativeLaunch);
  int value = 0, blocks = 0, threads = 0;
  OK(hipDeviceGetAttribute(&value, hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, 0));
  CHECK(value == gpu.maxSharedMemoryPerMultiProcessor);
  GIVES(hipErrorInvalidDevice, hipGetDeviceProperties(&gpu, 1));

  hipFuncAttributes attributes;
  OK(hipFuncGetAttributes(&attributes, reinterpret_cast<const void*>(add)));
  CHECK(attributes.maxThreadsPerBlock == 256 && attributes.numRegs > 0 && attributes.sharedSizeBytes == 0);
  OK(hipOccupancyMaxPotentialBlockSize(&blocks, &threads, add));
  CHECK(threads == 256 && blocks == gpu.multiProcessorCount * gpu.maxThreadsPerMultiProcessor / 256);
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, 64, 32768));
  CHECK(blocks == gpu.maxSharedMemoryPerMultiProcessor / 32768);
}

void memory() {
  int *device = on_gpu<int>(4), *pinned = nullptr, *managed = nullptr, *pooled = nullptr;
  OK(hipHostMalloc(&pinned, 16, hipHostMallocNonCoherent));
  OK(hipMallocManaged(&managed, 16));
  OK(hipMallocAsync(reinterpret_cast<void**>(&pooled), 16, nullptr));
  Ints own(4);
  OK(hipHostRegister(own.data(), 16, hipHostRegisterMapped));
  int* registered = nullptr;
  OK(hipHostGetDevicePointer(reinterpret_cast<void**>(&registered), own.data(), 0));
  for (int* pointer : {device, pinned, managed, pooled, registered}) {
    OK(hipMemsetD32(pointer, 0x10203, 4));
    OK(hipMemsetD16(pointer, 9, 1));
    add<<<1, 2>>>(pointer, 1);
    CHECK(fetched(pointer, 3) == Ints({0x1000A, 0x10204, 0x10203}));
  }
  CHECK(pinned[1] == 0x10204 && managed[1] == 0x10204 && own[1] == 0x10204);

  int value = 0;
  OK(hipMemcpy(&value, device + 2, 4, hipMemcpyHostToDevice));
  CHECK(value == 0x10203);
  void* first = nullptr;
  size_t bytes = 0;
  OK(hipMemGetAddressRange(&first, &bytes, device + 3));
  CHECK(first == device && bytes == 16);
  hipPointerAttribute_t attributes;
  OK(hipPointerGetAttributes(&attributes, managed + 1));
  CHECK(attributes.isManaged && attributes.hostPointer == managed + 1);
  OK(hipMemAdvise(managed, 16, hipMemAdviseSetCoarseGrain, 0));
  OK(hipHostUnregister(own.data()));
  OK(hipFree(pinned));
  GIVES(hipErrorInvalidValue, hipFree(device + 1));
}

void variables() {
  for (int round = 0; round < 2; ++round) {
    int* out = on_gpu<int>(4);
    const int value = 20;
    OK(hipMemcpyToSymbol(HIP_SYMBOL(cursor), &out, sizeof out));
    OK(hipMemcpyToSymbol(HIP_SYMBOL(table), &value, 4, 4));
    CHECK(tally == 5 && other[0] == 7);
    other[1] = 100;
    use_variables<<<1, 4>>>();
    CHECK(fetched(out, 4) == Ints({101, 120, 103, 104}) && tally == 433);
    OK(hipDeviceReset());
  }
}

void launches() {
  int* out = on_gpu<int>(256);
  const auto error_of = [&](dim3 grid, dim3 block) {
    add<<<grid, block>>>(out, 1);
    return hipGetLastError();
  };
  GIVES(hipErrorInvalidValue, error_of(0, 1));
  GIVES(hipErrorLaunchFailure, error_of(1, 257));
  GIVES(hipErrorInvalidConfiguration, error_of(1 << 24, 256));
  OK(error_of(1, 256));

  hipStream_t stream;
  hipEvent_t start, stop;
  OK(hipStreamCreateWithPriority(&stream, hipStreamNonBlocking, 1));
  OK(hipEventCreateWithFlags(&start, hipEventReleaseToDevice));
  OK(hipEventCreate(&stop));
  hipExtLaunchKernelGGL(add, 1, 1, 0, stream, start, stop, 0, out, 2);
  OK(hipEventSynchronize(stop));
  float milliseconds = 0;
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  CHECK(milliseconds > 0.0005 && milliseconds < 0.05);
  std::thread([&] { reverse<<<1, 3, 12, hipStreamPerThread>>>(out); }).join();
  CHECK(fetched(out, 3) == Ints({1, 1, 3}));
}

void graphs() {
  int *out = on_gpu<int>(4), amount = 3;
  hipGraph_t graph;
  hipGraphNode_t fill, kernel;
  hipGraphExec_t executable;
  OK(hipGraphCreate(&graph, 0));
  hipMemsetParams filling{};
  filling.dst = out, filling.elementSize = 4, filling.width = 3, filling.height = 1, filling.value = 10;
  OK(hipGraphAddMemsetNode(&fill, graph, nullptr, 0, &filling));
  void* arguments[] = {&out, &amount};
  hipKernelNodeParams adding{}, read{};
  adding.func = reinterpret_cast<void*>(add), adding.gridDim = 1, adding.blockDim = 2, adding.kernelParams = arguments;
  OK(hipGraphAddKernelNode(&kernel, graph, &fill, 1, &adding));
  OK(hipGraphKernelNodeGetParams(kernel, &read));
  CHECK(read.blockDim.x == 2 && read.func == adding.func && *static_cast<int*>(read.kernelParams[1]) == 3);
  OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  OK(hipGraphLaunch(executable, nullptr));
  CHECK(fetched(out, 4) == Ints({13, 13, 10, 0}));

  hipStream_t stream;
  OK(hipStreamCreate(&stream));
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  add<<<1, 4, 0, stream>>>(out, 1);
  OK(hipStreamEndCapture(stream, &graph));
  hipGraphExecUpdateResult result;
  GIVES(hipErrorGraphExecUpdateFailure, hipGraphExecUpdate(executable, graph, &kernel, &result));
  CHECK(result == hipGraphExecUpdateErrorTopologyChanged);
  OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  for (int round = 0; round < 2; ++round) OK(hipGraphLaunch(executable, stream));
  CHECK(fetched(out, 4) == Ints({15, 15, 12, 2}));
}

int main() {
  properties(), memory(), variables(), launches(), graphs();
  return failures;
}
