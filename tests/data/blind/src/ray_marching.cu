// Sphere tracing through a field of blended spheres, with a normal from differences.
__device__ float distance_to(const float4* spheres, float x, float y, float z) {
  float d = y + 1;
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const float4 s = spheres[i];
    const float own = sqrtf((x - s.x) * (x - s.x) + (y - s.y) * (y - s.y) + (z - s.z) * (z - s.z)) - 0.3f - 0.1f * s.w;
    const float blend = fmaxf(0.3f - fabsf(d - own), 0);
    d = fminf(d, own) - blend * blend;
  }
  return d;
}
extern "C" __global__ void ray_marching(const float4* __restrict__ spheres, float* shade) {
  const int px = blockIdx.x * 16 + threadIdx.x, py = blockIdx.y * 8 + threadIdx.y;
  const float u = px / 512.0f - 0.5f, v = 0.375f - py / 512.0f, norm = rsqrtf(u * u + v * v + 1);
  float t = 0;
  for (int step = 0; step < 32 && t < 12; ++step) {
    const float d = distance_to(spheres, t * u * norm, t * v * norm, t * norm - 4);
    t += d;
    if (d < 0.01f) break;
  }
  float light = 0;
  if (t < 12) {
    const float x = t * u * norm, y = t * v * norm, z = t * norm - 4;
    light = 50 * (distance_to(spheres, x + 0.01f, y + 0.01f, z) - distance_to(spheres, x, y, z + 0.01f));
  }
  shade[py * 512 + px] = light;
}
