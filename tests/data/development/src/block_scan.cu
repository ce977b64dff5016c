// Prefix sums within each block; a thread holds eight neighbouring values.
extern "C" __global__ void block_scan(const int* in, int* out) {
  __shared__ int totals[8];
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * 8, lane = threadIdx.x % 32;
  int v[8];
  for (int i = 0; i < 8; ++i) v[i] = in[first + i] + (i > 0 ? v[i - 1] : 0);
  int sum = v[7];
  for (int d = 1; d < 32; d *= 2) {
    const int before = __shfl_up_sync(~0u, sum, d);
    if (lane >= d) sum += before;
  }
  if (lane == 31) totals[threadIdx.x / 32] = sum;
  __syncthreads();
  for (int w = 0; w < threadIdx.x / 32; ++w) sum += totals[w];
  for (int i = 0; i < 8; ++i) out[first + i] = v[i] + sum - v[7];
}
