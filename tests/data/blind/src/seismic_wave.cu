// An acoustic wave of 16th order in space: a tile in shared memory, and a queue of registers along z.
extern "C" __global__ void seismic_wave(int n, int depth, const float* __restrict__ weights, const float* __restrict__ now, const float* __restrict__ speed, float* next) {
  __shared__ float tile[24][48];
  const int tx = threadIdx.x, ty = threadIdx.y, plane = n * n;
  int at = (blockIdx.z * depth + 8) * plane + (blockIdx.y * 8 + ty + 8) * n + blockIdx.x * 32 + tx + 32;
  float column[17], w[9];
  for (int i = 0; i < 9; ++i) w[i] = weights[i];
  for (int i = 1; i < 17; ++i) column[i] = now[at + (i - 9) * plane];
  for (int z = 0; z < depth; ++z, at += plane) {
    for (int i = 0; i < 16; ++i) column[i] = column[i + 1];
    column[16] = now[at + 8 * plane];
    __syncthreads();
    tile[ty + 8][tx + 8] = column[8];
    tile[ty][tx + 8] = now[at - 8 * n], tile[ty + 16][tx + 8] = now[at + 8 * n];
    if (tx < 8) tile[ty + 8][tx] = now[at - 8], tile[ty + 8][tx + 40] = now[at + 32];
    __syncthreads();
    float sum = w[0] * column[8];
    for (int i = 1; i < 9; ++i)
      sum += w[i] * (column[8 - i] + column[8 + i] + tile[ty + 8 - i][tx + 8] + tile[ty + 8 + i][tx + 8] + tile[ty + 8][tx + 8 - i] + tile[ty + 8][tx + 8 + i]);
    next[at] = 2 * column[8] + speed[at] * sum;
  }
}
