// A 7 x 7 filter straight from global memory; a thread makes 4 x 4 pixels.
extern "C" __global__ void filter7x7(int pitch, const float* __restrict__ image, const float* __restrict__ taps, float* out) {
  const int x = (blockIdx.x * 32 + threadIdx.x) * 4, y = (blockIdx.y * 4 + threadIdx.y) * 4;
  float sums[4][4] = {};
#pragma unroll
  for (int row = 0; row < 10; ++row) {
    float line[10];
    for (int i = 0; i < 10; ++i) line[i] = image[(y + row) * pitch + x + i];
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      if (row - j < 0 || row - j > 6) continue;
      for (int t = 0; t < 7; ++t)
        for (int i = 0; i < 4; ++i) sums[j][i] += taps[(row - j) * 7 + t] * line[i + t];
    }
  }
  for (int j = 0; j < 4; ++j)
    *reinterpret_cast<float4*>(out + (y + j) * pitch + x) = make_float4(sums[j][0], sums[j][1], sums[j][2], sums[j][3]);
}
