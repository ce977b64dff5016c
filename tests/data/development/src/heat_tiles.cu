// Two steps of diffusion on overlapping tiles in shared memory.
extern "C" __global__ void heat_tiles(int pitch, const float* heat, const float* power, float* out) {
  __shared__ float t[16][16];
  const int x = threadIdx.x, y = threadIdx.y, at = (blockIdx.y * 12 + y) * pitch + blockIdx.x * 12 + x;
  float v = heat[at];
  const float p = power[at];
  bool inside = true;
  for (int step = 1; step <= 2; ++step) {
    t[y][x] = v;
    __syncthreads();
    inside = min(x, y) >= step && max(x, y) < 16 - step;
    if (inside) v += 0.1f * (p + (t[y - 1][x] + t[y + 1][x] - 2 * v) / (1.5f + p) + t[y][x - 1] + t[y][x + 1] - 2 * v);
    __syncthreads();
  }
  if (inside) out[at] = v;
}
