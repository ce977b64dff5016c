// A first matrix-vector product: a thread walks along its own row, on too few threads to fill the GPU.
extern "C" __global__ void gemv_rows(int n, const float* a, const float* x, float* y) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int j = 0; j < n; ++j) sum += a[row * n + j] * x[j];
  y[row] = sum;
}
