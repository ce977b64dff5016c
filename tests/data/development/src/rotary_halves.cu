// Rotary position embedding of 32 heads of 128 halves.
#include <cuda_fp16.h>
extern "C" __global__ void rotary_halves(const __half2* in, __half2* out) {
  float s, c;
  sincosf(blockIdx.x * exp2f(threadIdx.x % 64 * -0.2f), &s, &c);
  for (int head = threadIdx.x / 64; head < 32; head += 4) {
    const int at = (blockIdx.x * 32 + head) * 64 + threadIdx.x % 64;
    const float2 v = __half22float2(in[at]);
    out[at] = __floats2half2_rn(v.x * c - v.y * s, v.x * s + v.y * c);
  }
}
