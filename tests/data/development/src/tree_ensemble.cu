// Decision trees of depth ten, over features in a local array.
extern "C" __global__ void tree_ensemble(int trees, const unsigned char* __restrict__ feature, const float* __restrict__ threshold, const float* rows, float* score) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  float row[16], sum = 0;
  for (int i = 0; i < 16; ++i) row[i] = rows[i * n + id];
#pragma unroll 2
  for (int t = 0; t < trees; ++t) {
    int node = 1;
    for (int depth = 0; depth < 10; ++depth) node = 2 * node + (row[feature[t * 1024 + node]] > threshold[t * 2048 + node]);
    sum += threshold[t * 2048 + node];
  }
  score[id] = sum;
}
