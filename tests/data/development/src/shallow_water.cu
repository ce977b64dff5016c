// A finite-volume step with limited slopes.
__device__ __forceinline__ float minmod(float a, float b) { return a * b <= 0 ? 0 : fabsf(a) < fabsf(b) ? a : b; }
extern "C" __global__ void shallow_water(int pitch, const float* __restrict__ q, float* next) {
  const int plane = pitch * (gridDim.y * blockDim.y + 4), at = (blockIdx.y * blockDim.y + threadIdx.y + 2) * pitch + blockIdx.x * blockDim.x + threadIdx.x + 2;
  float change[3] = {};
#pragma unroll
  for (int face = 0; face < 4; ++face) {
    const int axis = face / 2, s = axis ? pitch : 1, left = at - face % 2 * s;
    float l[3], r[3];
    for (int k = 0; k < 3; ++k) {
      const float* c = q + k * plane + left;
      l[k] = c[0] + 0.5f * minmod(c[0] - c[-s], c[s] - c[0]), r[k] = c[s] - 0.5f * minmod(c[s] - c[0], c[2 * s] - c[s]);
    }
    const float ul = l[1 + axis] / l[0], ur = r[1 + axis] / r[0], speed = fmaxf(fabsf(ul) + sqrtf(9.8f * l[0]), fabsf(ur) + sqrtf(9.8f * r[0]));
    for (int k = 0; k < 3; ++k) {
      const float f = ul * l[k] + ur * r[k] + (k == 1 + axis ? 4.9f * (l[0] * l[0] + r[0] * r[0]) : 0) - speed * (r[k] - l[k]);
      change[k] += face % 2 ? f : -f;
    }
  }
  for (int k = 0; k < 3; ++k) next[k * plane + at] = q[k * plane + at] + 0.01f * change[k];
}
