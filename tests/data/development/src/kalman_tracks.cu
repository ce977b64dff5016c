// A Kalman filter with five states and a full covariance, in doubles.
extern "C" __global__ void kalman_tracks(int hits, const double* __restrict__ measured, double* state) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  double x[5] = {}, p[5][5] = {};
  for (int i = 0; i < 5; ++i) p[i][i] = 10;
  for (int h = 0; h < hits; ++h) {
    for (int i = 0; i < 3; ++i) {
      x[i] += 0.1 * x[i + 2];
      for (int j = 0; j < 5; ++j) p[i][j] += 0.1 * p[i + 2][j];
    }
    for (int i = 0; i < 5; ++i)
      for (int j = 0; j < 3; ++j) p[i][j] += 0.1 * p[i][j + 2];
#pragma unroll
    for (int m = 0; m < 2; ++m) {
      const double miss = measured[(2 * h + m) * n + id] - x[m], weight = 1 / (p[m][m] + 0.04);
      double gain[5], row[5];
      for (int i = 0; i < 5; ++i) gain[i] = p[i][m] * weight, row[i] = p[m][i];
      for (int i = 0; i < 5; ++i) {
        x[i] += gain[i] * miss;
        for (int j = 0; j < 5; ++j) p[i][j] -= gain[i] * row[j];
      }
    }
  }
  for (int i = 0; i < 30; ++i) state[i * n + id] = i < 5 ? x[i] : p[i / 5 - 1][i % 5];
}
