// A thread factors and solves one 8 x 8 system, stored by rows.
extern "C" __global__ void cholesky_batch(const float* __restrict__ matrices, const float* __restrict__ right, float* solution) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  float a[8][8], b[8];
  for (int i = 0; i < 8; ++i) {
    b[i] = right[id * 8 + i];
    for (int j = 0; j <= i; ++j) a[i][j] = matrices[id * 64 + i * 8 + j] + (i == j ? 2 : 0);
  }
#pragma unroll
  for (int j = 0; j < 8; ++j) {
    a[j][j] = sqrtf(a[j][j]), b[j] /= a[j][j];
#pragma unroll
    for (int i = j + 1; i < 8; ++i) {
      a[i][j] /= a[j][j], b[i] -= a[i][j] * b[j];
      for (int k = j + 1; k <= i; ++k) a[i][k] -= a[i][j] * a[k][j];
    }
  }
#pragma unroll
  for (int j = 7; j >= 0; --j) {
    solution[id * 8 + j] = b[j] /= a[j][j];
    for (int i = 0; i < j; ++i) b[i] -= a[j][i] * b[j];
  }
}
