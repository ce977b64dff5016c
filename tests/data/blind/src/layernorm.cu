// Layer normalisation with a residual: a warp keeps a row of 2,048 in registers.
extern "C" __global__ void layernorm(const float4* x, const float4* residual, const float4* scale, float4* y) {
  const int row = blockIdx.x * 4 + threadIdx.x / 32, lane = threadIdx.x % 32;
  float4 v[16];
  float sum = 0, squares = 0;
  for (int i = 0; i < 16; ++i) {
    const float4 a = x[row * 512 + i * 32 + lane], b = residual[row * 512 + i * 32 + lane];
    v[i] = make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
    sum += v[i].x + v[i].y + v[i].z + v[i].w;
  }
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
  const float mean = sum / 2048;
  for (float4& e : v) {
    e = make_float4(e.x - mean, e.y - mean, e.z - mean, e.w - mean);
    squares += e.x * e.x + e.y * e.y + e.z * e.z + e.w * e.w;
  }
  for (int step = 16; step > 0; step /= 2) squares += __shfl_xor_sync(~0u, squares, step);
  const float r = rsqrtf(squares / 2048 + 1e-5f);
#pragma unroll
  for (int i = 0; i < 16; ++i) {
    const float4 g = scale[i * 32 + lane];
    y[row * 512 + i * 32 + lane] = make_float4(v[i].x * r * g.x, v[i].y * r * g.y, v[i].z * r * g.z, v[i].w * r * g.w);
  }
}
