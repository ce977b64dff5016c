// The nearest of some centres to each point of 48 dimensions; points are stored row by row.
extern "C" __global__ void kmeans_assign(int count, const float4* points, const float4* centres, int* nearest) {
  __shared__ float4 near[32 * 12];
  for (int i = threadIdx.x; i < count * 12; i += blockDim.x) near[i] = centres[i];
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  float4 p[12];
  for (int d = 0; d < 12; ++d) p[d] = points[id * 12 + d];
  __syncthreads();
  float least = 1e30f;
  int best = 0;
  for (int c = 0; c < count; ++c) {
    float distance = 0;
#pragma unroll
    for (int d = 0; d < 12; ++d) {
      const float4 q = near[c * 12 + d];
      const float a = p[d].x - q.x, b = p[d].y - q.y, e = p[d].z - q.z, f = p[d].w - q.w;
      distance += a * a + b * b + e * e + f * f;
    }
    if (distance < least) least = distance, best = c;
  }
  nearest[id] = best;
}
