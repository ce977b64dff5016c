// What AMD's device libraries do with the help of ROCm's runtime.
#include <hip/hip_runtime.h>

#include <cassert>

#define KERNEL extern "C" __global__ void

extern "C" __device__ void __ockl_grid_sync();

// The format and the string each take more than one packet, and so do the arguments.
KERNEL prints(int* out) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const char* word = thread % 2 ? "odd" : "a word that is too long for the fifty-six bytes of one packet";
  if (thread % 3 == 0)
    out[thread] = printf("thread %d: %.8s|%5.2f|%c|%llx|%*d|%d %d %d, and the format is long too%%\n", thread, word,
                         thread / 4.0f, 'a' + thread % 26, 1ULL << 40, 4, -thread % 7, 1, 2, 3);
}

KERNEL asserts(int* out) {
  assert(out[0] >= 0);
  assert(blockIdx.x * blockDim.x + threadIdx.x != 70 || out[0] == 1);
}

// Blocks from several kinds of slab, and one in eight too large for any.
KERNEL allocates(int* out) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x, count = thread % 8 == 7 ? 1000 : 4 << thread % 4;
  int* volatile block = static_cast<int*>(malloc(count * sizeof(int)));
  for (int i = 0; i < count; i += count / 4) block[i] = thread + i;
  __threadfence();
  for (int i = 0; i < count; i += count / 4) out[thread] += block[i];
  free(block);
}

KERNEL exhausts(int* out) {
  void* volatile block = malloc(size_t{1} << 32);
  out[0] = block == nullptr;
}

KERNEL rotates(int* out) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x, all = gridDim.x * blockDim.x;
  out[thread] = thread;
  for (int round = 0; round < 3; ++round) {
    __ockl_grid_sync();
    const int next = out[(thread + blockDim.x) % all];
    __ockl_grid_sync();
    out[thread] = next;
  }
}
