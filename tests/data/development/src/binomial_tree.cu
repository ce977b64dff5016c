// A block prices one option, folding its tree a level at a time.
extern "C" __global__ void binomial_tree(int steps, const float* strike, float* price) {
  __shared__ float edge[129];
  float v[9];
  for (int i = 0; i < 8; ++i) v[i] = fmaxf(30 * __expf(0.002f * (2.f * (threadIdx.x * 8 + i) - 1024)) - strike[blockIdx.x], 0);
  edge[128] = 0;
  for (int level = steps; level > 0; --level) {
    edge[threadIdx.x] = v[0];
    __syncthreads();
    v[8] = edge[threadIdx.x + 1];
    __syncthreads();
    if (threadIdx.x * 4 < level)
      for (int i = 0; i < 8; ++i) v[i] = 0.501f * v[i + 1] + 0.498f * v[i];
  }
  if (threadIdx.x == 0) price[blockIdx.x] = v[0];
}
