// A thread enciphers one block of 64 bytes.
__device__ __forceinline__ void quarter(unsigned& a, unsigned& b, unsigned& c, unsigned& d) {
  a += b, d = __funnelshift_l(d ^ a, d ^ a, 16), c += d, b = __funnelshift_l(b ^ c, b ^ c, 12);
  a += b, d = __funnelshift_l(d ^ a, d ^ a, 8), c += d, b = __funnelshift_l(b ^ c, b ^ c, 7);
}
extern "C" __global__ void chacha20(const unsigned* key, const uint4* text, uint4* out) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned s[16], x[16];
  for (int i = 0; i < 16; ++i) x[i] = s[i] = i < 12 ? key[i] : id * i;
#pragma unroll 2
  for (int r = 0; r < 10; ++r) {
    for (int i = 0; i < 4; ++i) quarter(x[i], x[4 + i], x[8 + i], x[12 + i]);
    for (int i = 0; i < 4; ++i) quarter(x[i], x[4 + (i + 1) % 4], x[8 + (i + 2) % 4], x[12 + (i + 3) % 4]);
  }
  for (int i = 0; i < 16; ++i) x[i] += s[i];
  for (int i = 0; i < 4; ++i) {
    const uint4 t = text[4 * id + i];
    out[4 * id + i] = make_uint4(t.x ^ x[4 * i], t.y ^ x[4 * i + 1], t.z ^ x[4 * i + 2], t.w ^ x[4 * i + 3]);
  }
}
