// A warp sums a bag of rows of half-precision embeddings; bags differ in length.
#include <cuda_fp16.h>
extern "C" __global__ void embedding_bag(const int* lengths, const int* rows, const uint2* __restrict__ table, float4* pooled) {
  const int bag = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  const int own = rows[bag * 32 + lane], length = lengths[bag];
  float4 sum = {};
#pragma unroll 8
  for (int i = 0; i < length; ++i) {
    const uint2 bits = table[__shfl_sync(~0u, own, i) * 32 + lane];
    const float2 a = __half22float2(reinterpret_cast<const __half2&>(bits.x)), b = __half22float2(reinterpret_cast<const __half2&>(bits.y));
    sum.x += a.x, sum.y += a.y, sum.z += b.x, sum.w += b.y;
  }
  pooled[bag * 32 + lane] = sum;
}
