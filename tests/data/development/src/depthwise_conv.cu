// A 5 x 5 filter for each channel; a thread makes eight rows.
extern "C" __global__ void depthwise_conv(const float* __restrict__ in, const float* __restrict__ weights, float* out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = (blockIdx.y * blockDim.y + threadIdx.y) * 8, c = blockIdx.z;
  float w[25], sum[8] = {};
  for (int i = 0; i < 25; ++i) w[i] = weights[c * 25 + i];
#pragma unroll
  for (int r = 0; r < 12; ++r)
#pragma unroll
    for (int dx = 0; dx < 5; ++dx) {
      const float v = in[(c * 132 + y + r) * 132 + x + dx];
      for (int o = 0; o < 8; ++o)
        if (r >= o && r - o < 5) sum[o] += v * w[(r - o) * 5 + dx];
    }
  for (int o = 0; o < 8; ++o) out[(c * 128 + y + o) * 128 + x] = fmaxf(sum[o], 0);
}
