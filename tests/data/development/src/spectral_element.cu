// The Laplacian on an element of 8^3 points; a thread holds a column of them.
extern "C" __global__ void spectral_element(const double* derivative, const double* __restrict__ u, const double* __restrict__ metric, double* out) {
  __shared__ double d[8][8], slice[8][8], dr[8][8], ds[8][8];
  const int i = threadIdx.x, j = threadIdx.y, at = blockIdx.x * 512 + j * 8 + i;
  double column[8], sum[8] = {};
  d[j][i] = derivative[j * 8 + i];
  for (int k = 0; k < 8; ++k) column[k] = u[at + 64 * k];
#pragma unroll
  for (int k = 0; k < 8; ++k) {
    slice[j][i] = column[k];
    __syncthreads();
    double r = 0, s = 0, t = 0;
    for (int m = 0; m < 8; ++m) r += d[i][m] * slice[j][m], s += d[j][m] * slice[m][i], t += d[k][m] * column[m];
    const double* g = metric + blockIdx.x * 1024 + at + 64 * k;
    dr[j][i] = g[0] * r, ds[j][i] = g[512] * s, t *= g[1024];
    __syncthreads();
    for (int m = 0; m < 8; ++m) sum[k] += d[m][i] * dr[j][m] + d[m][j] * ds[m][i], sum[m] += d[k][m] * t;
  }
  for (int k = 0; k < 8; ++k) out[at + 64 * k] = sum[k];
}
