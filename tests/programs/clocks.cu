// Prints simulated times, in microseconds, for the test to relate to each other.
#include "show.cuh"

__global__ void work(float* out, int steps) {
  float value = threadIdx.x;
  for (int i = 0; i < steps; ++i) value = value * value + 0.25F;
  out[threadIdx.x] = value;
}

cudaStream_t first, second;
cudaEvent_t start, stop;

// Events on the legacy stream wait for both streams.
template <class Body>
void measure(const char* name, Body body) {
  float ms = 0;
  OK(cudaEventRecord(start)), body(), OK(cudaEventRecord(stop)), OK(cudaEventElapsedTime(&ms, start, stop));
  printf("%s %f\n", name, ms * 1000);
}

int main() {
  constexpr size_t kBytes = 8 << 20;
  char *device = on_device<char>(2 * kBytes), *pinned = nullptr;
  float* out = on_device<float>(1024);
  std::vector<char> pageable(kBytes);
  cudaStream_t apart;
  cudaEvent_t between;
  OK(cudaMallocHost(&pinned, 2 * kBytes)), OK(cudaStreamCreate(&first)), OK(cudaStreamCreate(&second));
  OK(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
  OK(cudaEventCreate(&start)), OK(cudaEventCreate(&stop)), OK(cudaEventCreate(&between));
  const auto in = [&](cudaStream_t on) { OK(cudaMemcpyAsync(device, pinned, kBytes, cudaMemcpyDefault, on)); };
  const auto back = [&](cudaStream_t on) {
    OK(cudaMemcpyAsync(pinned + kBytes, device + kBytes, kBytes, cudaMemcpyDefault, on));
  };
  const auto small = [&](cudaStream_t on) { work<<<1, 32, 0, on>>>(out, 20000); };
  const auto full = [&](cudaStream_t on) { work<<<264, 1024, 0, on>>>(out, 100); };

  measure("nothing", [] {});
  measure("in", [&] { in(first); });
  measure("pageable", [&] { OK(cudaMemcpy(device, pageable.data(), kBytes, cudaMemcpyDefault)); });
  measure("in_twice", [&] { in(first), in(second); });
  measure("in_and_back", [&] { in(first), back(second); });
  measure("in_then_back", [&] { in(first), back(first); });
  measure("in_event_back", [&] {
    in(first), OK(cudaEventRecord(between, first)), OK(cudaStreamWaitEvent(second, between)), back(second);
  });
  measure("in_wait_back", [&] { in(first), OK(cudaStreamSynchronize(first)), back(second); });
  measure("in_legacy_back", [&] { in(first), back(nullptr); });
  measure("non_blocking", [&] { in(apart); });
  OK(cudaDeviceSynchronize());
  measure("small", [&] { small(first); });
  measure("small_twice", [&] { small(first), small(second); });
  measure("full", [&] { full(first); });
  measure("full_twice", [&] { full(first), full(second); });

  cudaGraph_t graph;
  cudaGraphExec_t executable;
  OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  OK(cudaEventRecord(between, first)), OK(cudaStreamWaitEvent(second, between)), in(first), back(second);
  OK(cudaEventRecord(between, second)), OK(cudaStreamWaitEvent(first, between));
  OK(cudaStreamEndCapture(first, &graph)), OK(cudaGraphInstantiate(&executable, graph));
  measure("graph", [&] { OK(cudaGraphLaunch(executable, first)); });

  int polls = 0;
  measure("polled", [&] {
    for (int i = 0; i < 20; ++i) in(first);
    while (cudaStreamQuery(first) == cudaErrorNotReady) ++polls;
  });
  printf("polls %d\n", polls);
}
