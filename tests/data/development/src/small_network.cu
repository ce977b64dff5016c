// Three layers of 32 neurons for each thread, with the weights in shared memory.
extern "C" __global__ void small_network(const float* input, const float* weights, float* output) {
  __shared__ float w[3 * 1024];
  const int id = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  for (int i = threadIdx.x; i < 3 * 1024; i += blockDim.x) w[i] = weights[i];
  float x[32], y[32];
  for (int i = 0; i < 32; ++i) x[i] = input[i * n + id];
  __syncthreads();
#pragma unroll 1
  for (int layer = 0; layer < 3; ++layer) {
#pragma unroll
    for (int o = 0; o < 32; ++o) {
      y[o] = 0;
      for (int i = 0; i < 32; ++i) y[o] += w[layer * 1024 + o * 32 + i] * x[i];
    }
    for (int o = 0; o < 32; ++o) x[o] = tanhf(y[o]);
  }
  for (int i = 0; i < 32; ++i) output[i * n + id] = x[i];
}
