// A warp ranks its keys by one digit, with votes, and scatters them to its part of each bucket.
extern "C" __global__ void radix_scatter(const unsigned* keys, unsigned* out) {
  __shared__ unsigned counts[8][16];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  unsigned key[8];
  for (int i = 0; i < 8; ++i) key[i] = keys[(blockIdx.x * 8 + i) * 256 + threadIdx.x];
  if (lane < 16) counts[warp][lane] = 0;
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const unsigned digit = key[i] & 15;
    unsigned peers = ~0u;
    for (int b = 0; b < 4; ++b) peers &= __ballot_sync(~0u, digit >> b & 1) ^ (digit >> b & 1 ? 0 : ~0u);
    __syncwarp();
    const unsigned rank = counts[warp][digit] + __popc(peers & ((1u << lane) - 1));
    __syncwarp();
    if (peers >> lane == 1) counts[warp][digit] = rank + 1;
    if (rank < 32) out[((digit * gridDim.x + blockIdx.x) * 8 + warp) * 32 + rank] = key[i];
  }
}
