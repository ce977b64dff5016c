// Fluxes between the cells of an unstructured mesh; a negative neighbour is a wall.
struct Gas { float q[5], u[3], pressure, speed; };
__device__ __forceinline__ Gas gas_at(const float* cell, int i, int n) {
  Gas g;
  for (int k = 0; k < 5; ++k) g.q[k] = cell[k * n + i];
  float u2 = 0;
  for (int d = 0; d < 3; ++d) g.u[d] = g.q[1 + d] / g.q[0], u2 += g.u[d] * g.u[d];
  g.pressure = 0.4f * (8 * g.q[4] - 0.5f * g.q[0] * u2);
  g.speed = sqrtf(u2) + sqrtf(1.4f * fabsf(g.pressure) / g.q[0]);
  return g;
}
extern "C" __global__ void euler_flux(const int* neighbour, const float* normal, const float* cell, float* flux) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  const Gas a = gas_at(cell, id, n);
  float f[5] = {};
#pragma unroll
  for (int face = 0; face < 4; ++face) {
    float s[3];
    for (int d = 0; d < 3; ++d) s[d] = normal[(face * 3 + d) * n + id];
    const int other = neighbour[face * n + id];
    if (other < 0) {
      for (int d = 0; d < 3; ++d) f[1 + d] += s[d] * a.pressure;
      continue;
    }
    const Gas b = gas_at(cell, (id + other) % n, n);
    const float damping = 0.1f * sqrtf(s[0] * s[0] + s[1] * s[1] + s[2] * s[2]) * (a.speed + b.speed);
    const float va = s[0] * a.u[0] + s[1] * a.u[1] + s[2] * a.u[2], vb = s[0] * b.u[0] + s[1] * b.u[1] + s[2] * b.u[2];
    for (int k = 0; k < 5; ++k) f[k] += 0.5f * (va * a.q[k] + vb * b.q[k]) + damping * (b.q[k] - a.q[k]);
    for (int d = 0; d < 3; ++d) f[1 + d] += 0.5f * s[d] * (a.pressure + b.pressure);
    f[4] += 0.5f * (va * a.pressure + vb * b.pressure);
  }
  for (int k = 0; k < 5; ++k) flux[k * n + id] = f[k];
}
