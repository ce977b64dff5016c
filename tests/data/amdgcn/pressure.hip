// Keeps more values alive than most budgets hold, beside an array that is indexed at run time, and LDS.
#include <hip/hip_runtime.h>

extern "C" __global__ void pressure(double* out, const double* in, int turns) {
  __shared__ double staged[1024];
  double live[44];
  float picked[40];
#pragma unroll
  for (int i = 0; i < 44; ++i) live[i] = in[threadIdx.x + 256 * i];
  for (int i = 0; i < 40; ++i) picked[i] = in[i];
  for (int turn = 0; turn < turns; ++turn) {
    staged[(threadIdx.x + turn) % 1024] = live[0];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 44; ++i) live[i] = live[i] * live[(i + 7) % 44] + staged[threadIdx.x];
    picked[(threadIdx.x + turn) % 40] += live[1];
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 44; ++i) out[threadIdx.x + 256 * i] = live[i] + picked[(turns + i) % 40];
}
