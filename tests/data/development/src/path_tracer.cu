// Paths that bounce between spheres, and end at different depths.
__device__ __forceinline__ float draw(unsigned& state) { return (state = state * 1664525 + 1013904223) * 4.6566e-10f - 1; }
extern "C" __global__ void path_tracer(int count, const float4* __restrict__ spheres, float* image) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  unsigned state = (y * 512 + x) * 2654435761u;
  float o[3] = {0, 0, -7}, d[3] = {x / 512.f - 0.5f, y / 512.f - 0.5f, 1}, tint[3] = {1, 1, 1};
  for (int bounce = 0; bounce < 6; ++bounce) {
    const float scale = rsqrtf(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
    for (int k = 0; k < 3; ++k) d[k] *= scale;
    float nearest = 1e9f;
    int hit = -1;
    for (int i = 0; i < count; ++i) {
      const float4 s = spheres[i];
      const float a = s.x - o[0], b = s.y - o[1], c = s.z - o[2], along = a * d[0] + b * d[1] + c * d[2];
      const float gap = along * along - a * a - b * b - c * c + 0.8f;
      if (gap < 0) continue;
      const float t = along - sqrtf(gap);
      if (t > 1e-3f && t < nearest) nearest = t, hit = i;
    }
    if (hit < 0) break;
    const float4 s = spheres[hit];
    float normal[3], dot = 0;
    for (int k = 0; k < 3; ++k) o[k] += nearest * d[k], normal[k] = (o[k] - (&s.x)[k]) * 1.118f, dot += normal[k] * d[k];
    if (s.w > 0) {
      for (int k = 0; k < 3; ++k) d[k] -= 2 * dot * normal[k], tint[k] *= 0.9f + 0.1f * powf(fabsf(dot), 1.5f + k);
    } else {
      const float z = draw(state), angle = 3.1416f * draw(state), r = sqrtf(fabsf(1 - z * z));
      d[0] = normal[0] + r * cosf(angle), d[1] = normal[1] + r * sinf(angle), d[2] = normal[2] + z;
      for (int k = 0; k < 3; ++k) tint[k] *= 0.5f + 0.1f * k;
    }
  }
  for (int k = 0; k < 3; ++k) image[(y * 512 + x) * 3 + k] = tint[k];
}
