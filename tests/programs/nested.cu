// Dynamic parallelism, beside a kernel without it.
#include <cstdio>

__global__ void child(int* count) { ++*count; }
__global__ void parent(int* count) { child<<<1, 1>>>(count); }

int main() {
  int* count;
  cudaMallocManaged(&count, sizeof(int));
  child<<<1, 1>>>(count);
  const cudaError_t plain = cudaDeviceSynchronize();
  parent<<<1, 1>>>(count);
  printf("%s %s %d\n", cudaGetErrorName(plain), cudaGetErrorName(cudaGetLastError()), *count);
}
