// Pair forces over a list of nearby atoms.
extern "C" __global__ void lennard_jones(int neighbours, const float4* __restrict__ position, const int* __restrict__ list, float4* force) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  const float4 p = position[id];
  float4 f = {};
#pragma unroll 8
  for (int j = 0; j < neighbours; ++j) {
    const float4 q = position[id + list[j * n + id]];
    const float x = p.x - q.x, y = p.y - q.y, z = p.z - q.z, r2 = x * x + y * y + z * z + 1;
    if (r2 > 200) continue;
    const float s2 = 1 / r2, s6 = s2 * s2 * s2, k = s2 * s6 * (48 * s6 - 24);
    f.x += k * x, f.y += k * y, f.z += k * z, f.w += s6 * (s6 - 1);
  }
  force[id] = f;
}
