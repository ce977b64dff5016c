// One radix-16 pass of a number-theoretic transform over a 62-bit prime, with Shoup's products.
typedef unsigned long long u64;
extern "C" __global__ void ntt_pass(u64 prime, const ulonglong2* __restrict__ twiddles, const u64* in, u64* out) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x, first = id / 256 * 4096 + id % 256;
  u64 v[16];
  for (int i = 0; i < 16; ++i) v[i] = in[first + 256 * i];
#pragma unroll
  for (int gap = 8; gap > 0; gap /= 2)
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      if (i & gap) continue;
      const ulonglong2 w = twiddles[(id / 256 % 16 + 16) * (8 / gap) + i / (2 * gap)];
      const u64 t = v[i | gap] * w.x - __umul64hi(v[i | gap], w.y) * prime, u = v[i] >= 2 * prime ? v[i] - 2 * prime : v[i];
      v[i] = u + t, v[i | gap] = u - t + 2 * prime;
    }
  for (int i = 0; i < 16; ++i) out[first + 256 * i] = v[i];
}
