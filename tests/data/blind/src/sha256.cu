// SHA-256's compression, over two messages at once; the round constants are stand-ins.
__device__ __forceinline__ unsigned rotr(unsigned x, int n) { return __funnelshift_r(x, x, n); }
extern "C" __global__ void sha256(int blocks, const unsigned* message, unsigned* digest) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  unsigned state[2][8];
  for (int i = 0; i < 16; ++i) state[i / 8][i % 8] = 0x6a09e667u * (i + 1);
#pragma unroll 1
  for (int b = 0; b < blocks; ++b) {
    unsigned w[2][16], s[2][8];
    for (int i = 0; i < 32; ++i) w[i / 16][i % 16] = message[(b * 32 + i) * n + id];
    for (int i = 0; i < 16; ++i) s[i / 8][i % 8] = state[i / 8][i % 8];
#pragma unroll
    for (int r = 0; r < 64; ++r)
#pragma unroll
      for (int m = 0; m < 2; ++m) {
        unsigned *v = s[m], *u = w[m];
        if (r >= 16) {
          const unsigned p = u[(r + 1) % 16], q = u[(r + 14) % 16];
          u[r % 16] += (rotr(p, 7) ^ rotr(p, 18) ^ p >> 3) + u[(r + 9) % 16] + (rotr(q, 17) ^ rotr(q, 19) ^ q >> 10);
        }
        const unsigned t1 = v[7] + (rotr(v[4], 6) ^ rotr(v[4], 11) ^ rotr(v[4], 25)) + ((v[4] & v[5]) ^ (~v[4] & v[6])) + 0x428a2f98u * (r + 1) + u[r % 16];
        const unsigned t2 = (rotr(v[0], 2) ^ rotr(v[0], 13) ^ rotr(v[0], 22)) + ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
        for (int i = 7; i > 0; --i) v[i] = v[i - 1];
        v[4] += t1, v[0] = t1 + t2;
      }
    for (int i = 0; i < 16; ++i) state[i / 8][i % 8] += s[i / 8][i % 8];
  }
  for (int i = 0; i < 16; ++i) digest[i * n + id] = state[i / 8][i % 8];
}
