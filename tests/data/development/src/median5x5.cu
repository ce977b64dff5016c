// The median of 25 pixels, by a partial exchange sort.
extern "C" __global__ void median5x5(int pitch, const unsigned short* __restrict__ image, unsigned short* out) {
  const int at = (blockIdx.y * blockDim.y + threadIdx.y) * pitch + blockIdx.x * blockDim.x + threadIdx.x;
  unsigned v[25];
  for (int i = 0; i < 25; ++i) v[i] = image[at + i / 5 * pitch + i % 5];
#pragma unroll
  for (int i = 0; i < 13; ++i)
#pragma unroll
    for (int j = i + 1; j < 25; ++j) {
      const unsigned low = min(v[i], v[j]);
      v[j] = max(v[i], v[j]), v[i] = low;
    }
  out[at] = v[12];
}
