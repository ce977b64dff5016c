// With callee.cu, for separate compilation. Each file has a static variable of the same name.
#include <cstdio>

static __device__ long own = 1;
extern __device__ long factor;
__device__ long scaled(long value);

static __global__ void combine(long value, long* out) { *out = scaled(value) + own++; }

int main() {
  long *out, seven = 7;
  cudaMallocManaged(&out, sizeof *out);
  cudaMemcpyToSymbol(factor, &seven, sizeof seven);
  combine<<<1, 1>>>(1, out);
  combine<<<1, 1>>>(1000, out);
  cudaDeviceSynchronize();
  printf("combine %ld\n", *out);
}
