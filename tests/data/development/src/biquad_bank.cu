// Eight second-order filters in series for each channel.
extern "C" __global__ void biquad_bank(int samples, const float* taps, const float* in, float* out) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  float k[8][5], s[8][2] = {};
  for (int i = 0; i < 40; ++i) k[i / 5][i % 5] = taps[i * n + id];
#pragma unroll 2
  for (int t = 0; t < samples; ++t) {
    float x = in[t * n + id];
    for (int f = 0; f < 8; ++f) {
      const float y = (1 + k[f][0]) * x + s[f][0];
      s[f][0] = k[f][1] * x - k[f][3] * y + s[f][1], s[f][1] = k[f][2] * x - k[f][4] * y, x = y;
    }
    out[t * n + id] = x;
  }
}
