// A thread transforms and quantises one 8 x 8 block of an image.
__device__ __forceinline__ void dct(float* v, int s) {
  float e[4], o[4];
  for (int i = 0; i < 4; ++i) e[i] = v[i * s] + v[(7 - i) * s], o[i] = v[i * s] - v[(7 - i) * s];
  v[0] = e[0] + e[1] + e[2] + e[3], v[4 * s] = e[0] - e[1] - e[2] + e[3];
  v[2 * s] = 1.307f * (e[0] - e[3]) + 0.541f * (e[1] - e[2]), v[6 * s] = 0.541f * (e[0] - e[3]) - 1.307f * (e[1] - e[2]);
  v[s] = 1.387f * o[0] + 1.176f * o[1] + 0.786f * o[2] + 0.276f * o[3];
  v[3 * s] = 1.176f * o[0] - 0.276f * o[1] - 1.387f * o[2] - 0.786f * o[3];
  v[5 * s] = 0.786f * o[0] - 1.387f * o[1] + 0.276f * o[2] + 1.176f * o[3];
  v[7 * s] = 0.276f * o[0] - 0.786f * o[1] + 1.176f * o[2] - 1.387f * o[3];
}
extern "C" __global__ void dct8x8(int width, const unsigned char* __restrict__ image, short* out) {
  const int at = blockIdx.y * 8 * width + (blockIdx.x * blockDim.x + threadIdx.x) * 8;
  float v[64];
  for (int i = 0; i < 64; ++i) v[i] = image[at + i / 8 * width + i % 8] - 128.f;
  for (int i = 0; i < 8; ++i) dct(v + 8 * i, 1);
  for (int i = 0; i < 8; ++i) dct(v + i, 8);
  for (int i = 0; i < 64; ++i) out[at + i / 8 * width + i % 8] = __float2int_rn(v[i] * (0.125f / (1 + i / 8 + i % 8)));
}
