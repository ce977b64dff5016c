// A warp multiplies four rows of 4-bit weights by a vector.
extern "C" __global__ void gemv_int4(int words, const unsigned* __restrict__ weights, const float* __restrict__ scale, const float4* __restrict__ x, float* y) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * 4;
  float sum[4] = {};
#pragma unroll 2
  for (int w = threadIdx.x % 32; w < words; w += 32) {
    const float4 v[2] = {x[2 * w], x[2 * w + 1]};
    for (int r = 0; r < 4; ++r) {
      const unsigned packed = weights[(row + r) * words + w];
      float dot = 0;
      for (int i = 0; i < 8; ++i) dot += (int(packed >> 4 * i & 15) - 8) * (&v[0].x)[i];
      sum[r] += dot * scale[(row + r) * 32 + w / 32];
    }
  }
  for (int r = 0; r < 4; ++r) {
    for (int d = 16; d > 0; d /= 2) sum[r] += __shfl_xor_sync(~0u, sum[r], d);
    if (threadIdx.x % 32 == 0) y[row + r] = sum[r];
  }
}
