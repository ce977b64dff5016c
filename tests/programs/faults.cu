// A kernel's fault is sticky. Each is made in a child, forked before the first call, which has a GPU of its own.
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>

#include "show.cuh"

__global__ void store(int* at) { *at = 1; }
__global__ void check(int* at) {
  printf("before the assertion\n");
  assert(at == nullptr);
}
__global__ void trap(int*) { __trap(); }

template <class Body>
void in_child(Body body) {
  fflush(stdout);
  if (fork() == 0) body(), fflush(stdout), _exit(0);
  wait(nullptr);
}

void after_a_fault() {
  int *memory = on_device<int>(4), value = 0;
  cudaStream_t stream;
  cudaEvent_t event;
  cudaDeviceProp gpu;
  OK(cudaStreamCreate(&stream)), OK(cudaEventCreate(&event));
  LAUNCH(store<<<1, 1>>>(nullptr));
  const int copied = cudaMemcpy(&value, memory, 4, cudaMemcpyDeviceToHost);
  const int peeked = cudaPeekAtLastError(), taken = cudaGetLastError(), again = cudaGetLastError();
  printf("copied %d, peeked %d, taken %d, again %d\n", copied, peeked, taken, again);
  LAUNCH(store<<<1, 1>>>(memory));
  SHOW(cudaDeviceSynchronize()), SHOW(cudaMalloc(&memory, 4)), SHOW(cudaFree(nullptr)), SHOW(cudaStreamQuery(stream));
  SHOW(cudaEventRecord(event)), SHOW(cudaEventCreate(&event)), SHOW(cudaStreamDestroy(stream));
  SHOW(cudaGetDevice(&value)), SHOW(cudaGetDeviceCount(&value)), SHOW(cudaSetDevice(0));
  SHOW(cudaGetDeviceProperties(&gpu, 0)), SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 0));
  SHOW(cudaDeviceReset()), SHOW(cudaGetDeviceCount(&value)), SHOW(cudaSetDevice(0)), SHOW(cudaMalloc(&memory, 4));
}

int main() {
  in_child(after_a_fault);
  in_child([] { store<<<1, 1>>>((int*)(on_device<char>(8) + 1)), SHOW(cudaDeviceSynchronize()); });
  in_child([] { check<<<1, 1>>>(on_device<int>(1)), SHOW(cudaDeviceSynchronize()), SHOW(cudaDeviceSynchronize()); });
  in_child([] { trap<<<1, 1>>>(nullptr), SHOW(cudaStreamSynchronize(nullptr)); });

  int* memory = on_device<int>(1);
  in_child([&] { SHOW(cudaMemset(memory, 0, 4)); });
  store<<<1, 1>>>(memory), VALUE(fetch(memory));
}
