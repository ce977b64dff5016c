// A second module of kernels.hip, which shares its heap, and a code object for it to load.
#include <hip/hip_runtime.h>

__device__ int offset = 12;

struct Pair {
  int a, b;
};

extern "C" __global__ void combine(int* out, int first, Pair rest) { *out = offset + first + rest.a + rest.b; }

__global__ void read_and_free(int** block, int* out) {
  *out = **block + offset;
  free(*block);
}

void release_block(int** block, int* out) { read_and_free<<<1, 1>>>(block, out); }
