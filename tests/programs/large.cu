// Most of the GPU in one allocation, and registered memory whose pages the simulator shares.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <cstdio>
#include <vector>

__global__ void increment(char* bytes, size_t count) {
  for (size_t i = threadIdx.x; i < count; i += blockDim.x) ++bytes[i];
}

void run(char* bytes, size_t count) {
  increment<<<1, 256>>>(bytes, count);
  assert(cudaDeviceSynchronize() == cudaSuccess);
}

void pool() {
  size_t free = 0, total = 0;
  char *pool = nullptr, last = 0;
  cudaMemGetInfo(&free, &total);
  const size_t bytes = free / 10 * 9;
  assert(cudaMalloc(&pool, bytes) == cudaSuccess);
  run(pool + bytes - 1, 1);
  cudaMemcpy(&last, pool + bytes - 1, 1, cudaMemcpyDeviceToHost);
  assert(last == 1 && cudaFree(pool) == cudaSuccess);
}

// The two halves meet within a page.
void registered() {
  constexpr size_t kHalf = 100'001;
  std::vector<char> host(2 * kHalf, 1);
  char *first = host.data(), *second = first + kHalf;
  const auto holds = [](char* half, char value) { return std::count(half, half + kHalf, value) == kHalf; };
  for (char* half : {first, second}) assert(cudaHostRegister(half, kHalf, cudaHostRegisterMapped) == cudaSuccess);
  run(first, kHalf), run(second, kHalf);
  assert(holds(first, 2) && holds(second, 2));

  if (fork() == 0) std::fill(host.begin(), host.end(), 0), _exit(0);
  wait(nullptr);
  cudaHostUnregister(first);
  run(second, kHalf);
  assert(holds(first, 2) && holds(second, 3));

  std::fill_n(first, kHalf, 7);
  cudaHostRegister(first, kHalf, cudaHostRegisterDefault);
  run(first, kHalf);
  cudaDeviceReset();
  assert(holds(first, 8) && holds(second, 3));
}

int main() {
  pool();
  registered();
  puts("done");
}
