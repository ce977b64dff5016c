// A sum of spherical harmonics to degree 27: long code that each warp runs once.
extern "C" __global__ void harmonics(const float2* direction, const float2* __restrict__ weights, float* potential) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  const float2 d = direction[id];
  const float ring = sqrtf(1 - d.x * d.x), c1 = cosf(d.y), s1 = sinf(d.y);
  float diagonal = 1, c = 1, s = 0, sum = 0;
#pragma unroll
  for (int m = 0; m < 28; ++m) {
    float p = diagonal, before = 0;
#pragma unroll
    for (int l = m; l < 28; ++l) {
      const float2 w = weights[m * 32 + l];
      sum += p * (w.x * c + w.y * s);
      const float next = (2 * l + 1.f) / (l + 1) * d.x * p - float(l) / (l + m + 1) * before;
      before = p, p = next;
    }
    const float turned = c * c1 - s * s1;
    s = s * c1 + c * s1, c = turned, diagonal *= ring;
  }
  potential[id] = sum;
}
