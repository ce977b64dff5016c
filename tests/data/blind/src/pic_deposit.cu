// Particles, sorted by cell, add their charge to 27 nodes each with atomics.
extern "C" __global__ void pic_deposit(int side, const float4* particles, unsigned* charge) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 p = particles[id];
  const float place[3] = {p.x, p.y, p.z};
  float shape[3][3];
  int cell = id / 4;
  for (int d = 0; d < 3; ++d) {
    const float t = place[d] - floorf(place[d]) - 0.5f;
    shape[d][0] = 0.5f * (0.5f - t) * (0.5f - t), shape[d][1] = 0.75f - t * t, shape[d][2] = 0.5f * (0.5f + t) * (0.5f + t);
    cell += int(place[d]) * (d == 0 ? 1 : d == 1 ? side : side * side);
  }
#pragma unroll
  for (int i = 0; i < 27; ++i)
    atomicAdd(&charge[cell + i % 3 + i / 3 % 3 * side + i / 9 * side * side], unsigned(1000 * p.w * shape[0][i % 3] * shape[1][i / 3 % 3] * shape[2][i / 9]));
}
