// A thread keeps its 16 nearest points in order, in registers.
extern "C" __global__ void nearest_sixteen(int points, const float4* __restrict__ cloud, const float4* query, int* nearest) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 q = query[id];
  float best[16];
  int which[16] = {};
  for (int k = 0; k < 16; ++k) best[k] = 1e30f;
  for (int i = 0; i < points; ++i) {
    const float4 p = cloud[i];
    float d = (p.x - q.x) * (p.x - q.x) + (p.y - q.y) * (p.y - q.y) + (p.z - q.z) * (p.z - q.z);
    if (d >= best[15]) continue;
    int j = i;
    for (int k = 0; k < 16; ++k)
      if (d < best[k]) {
        const float far = best[k];
        const int other = which[k];
        best[k] = d, which[k] = j, d = far, j = other;
      }
  }
  for (int k = 0; k < 16; ++k) nearest[id * 16 + k] = which[k];
}
