// Motion search: a thread tries one displacement of a 16 x 16 block.
extern "C" __global__ void block_matching(int pitch, const unsigned char* frame, const unsigned char* before, unsigned* best) {
  __shared__ unsigned char block[16][16], window[32][32];
  const int x = threadIdx.x, y = threadIdx.y, at = (blockIdx.y * 16 + y) * pitch + blockIdx.x * 16 + x;
  block[y][x] = frame[at];
  for (int i = 0; i < 4; ++i) window[y + i / 2 * 16][x + i % 2 * 16] = before[at + i / 2 * 16 * pitch + i % 2 * 16];
  __syncthreads();
  unsigned cost = 0;
#pragma unroll 2
  for (int r = 0; r < 16; ++r)
    for (int c = 0; c < 16; ++c) cost = __sad(block[r][c], window[y + r][x + c], cost);
  const unsigned top = __reduce_max_sync(~0u, ~(cost << 8 | y * 16 + x));
  if ((y * 16 + x) % 32 == 0) atomicMax(best + blockIdx.y * gridDim.x + blockIdx.x, top);
}
