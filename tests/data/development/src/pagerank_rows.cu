// A warp gathers the ranks along one vertex's edges.
extern "C" __global__ void pagerank_rows(const int* degree, const int* edges, const float* rank, float* next) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, count = degree[row];
  float sum = 0;
  for (int e = threadIdx.x % 32; e < count; e += 32) sum += rank[edges[row * 120 + e]];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
  if (threadIdx.x % 32 == 0) next[row] = 0.15f + 0.85f * sum;
}
