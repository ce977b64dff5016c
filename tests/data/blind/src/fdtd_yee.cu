// The electric half of a step on Yee's grid, with a material for each cell.
extern "C" __global__ void fdtd_yee(int n, const unsigned char* material, const float2* __restrict__ loss, const float* __restrict__ h, const float* __restrict__ e, float* next) {
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, z = blockIdx.z;
  if (x == 0 || y == 0 || z == 0) return;
  const int cells = n * n * gridDim.z, at = (z * n + y) * n + x, step[3] = {1, n, n * n};
  const float2 c = loss[material[at]];
  for (int a = 0; a < 3; ++a) {
    const int b = (a + 1) % 3, d = (a + 2) % 3;
    const float curl = h[d * cells + at] - h[d * cells + at - step[b]] - h[b * cells + at] + h[b * cells + at - step[d]];
    next[a * cells + at] = c.x * e[a * cells + at] + c.y * curl;
  }
}
