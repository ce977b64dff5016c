// Streams, events, callbacks, host threads, and when printf appears. Also built with per-thread default streams.
#include <thread>

#include "show.cuh"

__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }
__global__ void say(int number) { printf("kernel %d\n", number); }

void properties() {
  cudaStream_t stream, other;
  int least = 9, greatest = 9, priority = 9;
  unsigned flags = 9;
  OK(cudaDeviceGetStreamPriorityRange(&least, &greatest)), VALUE(least), VALUE(greatest);
  OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100)), OK(cudaStreamCreate(&other));
  OK(cudaStreamGetPriority(stream, &priority)), OK(cudaStreamGetFlags(stream, &flags)), VALUE(priority), VALUE(flags);
  unsigned long long null_id = 0, legacy_id = 1, own_id = 2;
  OK(cudaStreamGetId(nullptr, &null_id)), OK(cudaStreamGetId(cudaStreamLegacy, &legacy_id));
  OK(cudaStreamGetId(cudaStreamPerThread, &own_id));
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  std::swap(legacy_id, own_id);
#endif
  VALUE(null_id == legacy_id), VALUE(null_id == own_id);
  cudaStreamAttrValue value{};
  value.accessPolicyWindow = {on_device<int>(1024), 4096, 1, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
  SHOW(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value));
  OK(cudaStreamCopyAttributes(other, stream)), value = {};
  OK(cudaStreamGetAttribute(other, cudaStreamAttributeAccessPolicyWindow, &value));
  VALUE(value.accessPolicyWindow.num_bytes);
  SHOW(cudaStreamDestroy(stream)), SHOW(cudaStreamDestroy(nullptr)), SHOW(cudaStreamCreateWithFlags(&stream, 8));
}

void events() {
  cudaStream_t first, second;
  cudaEvent_t start, stop, untimed;
  int* number = on_device<int>(1);
  float ms = 0;
  OK(cudaStreamCreate(&first)), OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  OK(cudaEventCreate(&start)), OK(cudaEventCreateWithFlags(&stop, cudaEventBlockingSync));
  OK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  SHOW(cudaEventQuery(start)), SHOW(cudaEventSynchronize(start)), SHOW(cudaEventElapsedTime(&ms, start, stop));
  SHOW(cudaStreamWaitEvent(first, start)), SHOW(cudaEventRecord(nullptr)), SHOW(cudaEventDestroy(nullptr));
  SHOW(cudaEventRecordWithFlags(start, first, cudaEventRecordExternal));
  OK(cudaEventRecord(start, first));
  append<<<1, 1, 0, first>>>(number, 1);
  OK(cudaEventRecord(untimed, first)), OK(cudaStreamWaitEvent(second, untimed));
  append<<<1, 1, 0, second>>>(number, 2);
  OK(cudaEventRecord(stop, second));
  while (cudaEventQuery(stop) == cudaErrorNotReady) continue;
  SHOW(cudaGetLastError()), SHOW(cudaStreamQuery(second)), VALUE(fetch(number));
  SHOW(cudaEventElapsedTime(&ms, start, stop)), VALUE(ms > 0);
  SHOW(cudaEventElapsedTime(&ms, stop, start)), VALUE(ms < 0);
  SHOW(cudaEventElapsedTime(&ms, start, untimed)), SHOW(cudaEventCreateWithFlags(&start, cudaEventInterprocess));
}

void callbacks() {
  cudaStream_t stream;
  int* number = nullptr;
  OK(cudaStreamCreate(&stream)), OK(cudaMallocHost(&number, sizeof(int)));
  *number = 0;
  append<<<1, 1, 0, stream>>>(number, 1);
  OK(cudaLaunchHostFunc(stream, [](void* at) { *static_cast<int*>(at) += 5; }, number));
  append<<<1, 1, 0, stream>>>(number, 2);
  say<<<1, 1, 0, stream>>>(0);
  const auto report = [](cudaStream_t, cudaError_t status, void* at) {
    void* memory;
    printf("callback: %d, %d, %s\n", status, *static_cast<int*>(at), cudaGetErrorName(cudaMalloc(&memory, 4)));
  };
  OK(cudaStreamAddCallback(stream, report, number, 0)), OK(cudaStreamSynchronize(stream));
  SHOW(cudaStreamAddCallback(stream, report, number, 1));
}

void threads() {
  int* numbers = on_device<int>(4);
  std::vector<std::thread> team;
  cudaSetDevice(7);
  for (int i = 0; i < 4; ++i) {
    team.emplace_back([=] {
      OK(cudaGetLastError());
      for (int digit = 1; digit <= 5; ++digit) append<<<1, 1, 0, cudaStreamPerThread>>>(numbers + i, digit + i);
      OK(cudaStreamSynchronize(cudaStreamPerThread)), OK(cudaFree(on_device<int>(100)));
    });
  }
  for (std::thread& thread : team) thread.join();
  SHOW(cudaGetLastError());
  for (int i = 0; i < 4; ++i) VALUE(fetch(numbers + i));
}

void printing() {
  int* number = on_device<int>(1);
  cudaEvent_t event;
  OK(cudaEventCreate(&event));
  say<<<1, 1>>>(1), puts("launched");
  OK(cudaDeviceSynchronize()), puts("device");
  say<<<1, 1>>>(2), OK(cudaStreamSynchronize(nullptr)), puts("stream");
  say<<<1, 1>>>(3), OK(cudaEventRecord(event)), OK(cudaEventSynchronize(event)), puts("event");
  say<<<1, 1>>>(4), fetch(number), puts("copy out");
  OK(cudaDeviceSynchronize());
  say<<<1, 1>>>(5), OK(cudaMemset(number, 0, 4)), puts("set");
  OK(cudaFree(number)), puts("free");
  say<<<1, 1>>>(6), OK(cudaDeviceReset()), puts("reset");
  say<<<1, 1>>>(7), puts("exit");
}

int main() { properties(), events(), callbacks(), threads(), printing(); }
