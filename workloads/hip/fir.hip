// A filter of 48 taps over doubles. Each thread keeps a window of the signal in registers, so HIP's default budget on
// an MI100, which is that of a workgroup of 1,024 threads, is too small for it.
#include <hip/hip_runtime.h>

constexpr int kTaps = 48, kOutputs = 32;

extern "C" __global__ void fir(double* __restrict__ out, const double* __restrict__ in,
                               const double* __restrict__ taps) {
  const unsigned stream = blockIdx.x * blockDim.x + threadIdx.x, streams = gridDim.x * blockDim.x;
  double window[kTaps + kOutputs];
#pragma unroll
  for (int i = 0; i < kTaps + kOutputs; ++i) window[i] = in[stream + i * streams];
#pragma unroll
  for (int i = 0; i < kOutputs; ++i) {
    double sum = 0;
#pragma unroll
    for (int tap = 0; tap < kTaps; ++tap) sum += taps[tap] * window[i + tap];
    out[stream + i * streams] = sum;
  }
}
