// Thomas's algorithm down columns of 40 levels, with the sweep's coefficients in registers.
extern "C" __global__ void tridiagonal(const float* __restrict__ mixing, const float* __restrict__ heat, float* solved) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  float upper[40], right[40], below = 0;
#pragma unroll
  for (int z = 0; z < 40; ++z) {
    const float above = mixing[z * n + id], pivot = 1 / (1 + above + below - (z > 0 ? below * upper[z - 1] : 0));
    upper[z] = above * pivot;
    right[z] = (heat[z * n + id] + (z > 0 ? below * right[z - 1] : 0)) * pivot;
    below = above;
  }
  float value = 0;
#pragma unroll
  for (int z = 39; z >= 0; --z) solved[z * n + id] = value = right[z] + upper[z] * value;
}
