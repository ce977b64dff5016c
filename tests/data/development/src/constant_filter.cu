// A 13 x 13 filter in constant memory over a tile in shared memory; a thread makes 2 x 2 pixels.
__constant__ float taps[169];
extern "C" __global__ void constant_filter(int pitch, const float* in, float* out) {
  __shared__ float tile[20][76];
  const int corner = blockIdx.y * 8 * pitch + blockIdx.x * 64;
  for (int y = threadIdx.y; y < 20; y += 4)
    for (int x = threadIdx.x; x < 76; x += 32) tile[y][x] = in[corner + y * pitch + x];
  __syncthreads();
  float sum[4] = {};
#pragma unroll
  for (int t = 0; t < 169; ++t)
    for (int i = 0; i < 4; ++i) sum[i] += taps[t] * tile[threadIdx.y + i / 2 * 4 + t / 13][threadIdx.x + i % 2 * 32 + t % 13];
  for (int i = 0; i < 4; ++i) out[corner + (threadIdx.y + i / 2 * 4) * pitch + threadIdx.x + i % 2 * 32] = sum[i];
}
