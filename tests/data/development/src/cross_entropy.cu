// A block reads its row three times: for the maximum, the sum and the gradient.
template <class Op>
__device__ __forceinline__ float over_block(float v, Op op) {
  __shared__ float parts[8];
  for (int d = 16; d > 0; d /= 2) v = op(v, __shfl_xor_sync(~0u, v, d));
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = v;
  __syncthreads();
  v = parts[0];
  for (int w = 1; w < 8; ++w) v = op(v, parts[w]);
  return v;
}
extern "C" __global__ void cross_entropy(int classes, const float* logits, float* gradient) {
  const float* row = logits + blockIdx.x * classes;
  float top = -1e30f, sum = 0;
  for (int c = threadIdx.x; c < classes; c += 256) top = fmaxf(top, row[c]);
  top = over_block(top, [](float a, float b) { return fmaxf(a, b); });
  for (int c = threadIdx.x; c < classes; c += 256) sum += expf(row[c] - top);
  sum = over_block(sum, [](float a, float b) { return a + b; });
  for (int c = threadIdx.x; c < classes; c += 256) gradient[blockIdx.x * classes + c] = expf(row[c] - top) / sum - (c == blockIdx.x);
}
