// Ten rounds of a table-driven block cipher in counter mode, four blocks a thread, with the tables in shared memory.
extern "C" __global__ void aes_tables(const unsigned* tables, const unsigned* __restrict__ keys, const uint4* in, uint4* out) {
  __shared__ unsigned t[4][256];
  for (int i = 0; i < 4; ++i) t[i][threadIdx.x] = tables[i * 256 + threadIdx.x];
  __syncthreads();
  const unsigned first = blockIdx.x * 1024 + threadIdx.x;
  unsigned s[4][4];
  for (int b = 0; b < 4; ++b)
    for (int c = 0; c < 4; ++c) s[b][c] = keys[c] ^ (c == 3 ? first + 256 * b : c);
#pragma unroll 2
  for (int r = 1; r <= 10; ++r)
#pragma unroll
    for (auto& v : s) {
      unsigned next[4];
      for (int c = 0; c < 4; ++c)
        next[c] = t[0][v[c] >> 24] ^ t[1][v[(c + 1) % 4] >> 16 & 255] ^ t[2][v[(c + 2) % 4] >> 8 & 255] ^ t[3][v[(c + 3) % 4] & 255] ^ keys[4 * r + c];
      for (int c = 0; c < 4; ++c) v[c] = next[c];
    }
  for (int b = 0; b < 4; ++b) {
    const uint4 p = in[first + 256 * b];
    out[first + 256 * b] = make_uint4(p.x ^ s[b][0], p.y ^ s[b][1], p.z ^ s[b][2], p.w ^ s[b][3]);
  }
}
