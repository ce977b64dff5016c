// What ordinary kernels use. Both nvcc and clang, with gpusim's prelude, compile it.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <vector>

#include "frame.cuh"

KERNEL(integers) {
  const unsigned a = in[thread_number()], b = in[thread_number() + 512];
  keep(out, __popc(a) + __clz(b >> a % 32) + __ffs(a << b % 32) + __brev(b));
  keep(out, __umulhi(a, b) + __mulhi(a, b) + __mul24(a, b) + __umul24(a, b) + __byte_perm(a, b, a) + __sad(a, b, 1));
  keep(out, min(a, b) + max(int(a), int(b)) + abs(int(a)) + __funnelshift_l(a, b, b) + __funnelshift_r(a, b, a));
  const uint64_t wide = uint64_t{a} << 32 | b;
  keep_wide(out, wide / (b | 1) + wide % 1000003 + __umul64hi(wide, wide) + __popcll(wide) + __clzll(wide >> a % 64));
  keep_wide(out, int64_t(wide) / int16_t(a | 1) + int8_t(a) * uint8_t(b));
}

KERNEL(floats) {
  const float x = int(in[thread_number()]) / 65536.0f, y = in[thread_number() + 512] % 1000 + 1;
  const float results[] = {floorf(x), ceilf(x), truncf(x), roundf(x), rintf(x), sqrtf(y), x / y, fminf(x, y), fmodf(x, y),
                           fmaf(x, x, y), copysignf(y, x), __fmul_rd(x, x), __saturatef(x), ldexpf(x, 3), float(sqrt(double(y)))};
  for (const float result : results) keep(out, __float_as_uint(result));
  keep(out, __float2int_rn(x) + __float2int_rd(x) + isnan(x) + isfinite(x));
  const __half half = __float2half(x / 1024);
  keep(out, __half_as_ushort(__hadd(half, half)) + __half_as_ushort(__hfma(half, half, half)));
  keep(out, __float_as_uint(__high2float(__hmul2(__floats2half2_rn(1, y), __half2half2(half)))));
}

KERNEL(cooperation) {
  __shared__ unsigned counts[8];
  __shared__ float total;
  const unsigned value = in[thread_number()];
  if (threadIdx.x < 8) counts[threadIdx.x] = 0;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  atomicAdd(&counts[value % 4], 1);
  atomicMax(&counts[4], value);
  atomicXor(&counts[5], value);
  atomicMin(reinterpret_cast<int*>(&counts[6]), int(value));
  atomicInc(&counts[7], 50);
  atomicAdd(&total, float(value % 16));
  keep(out, __syncthreads_count(value & 1));
  keep(out, counts[threadIdx.x % 8] + unsigned(total));
  double sum = value;
  for (int offset = warpSize / 2; offset > 0; offset /= 2) sum += __shfl_xor_sync(~0u, sum, offset);
  keep_wide(out, sum);
  keep(out, __shfl_up_sync(~0u, value, 3, 8) + __shfl_down_sync(~0u, value, 5, 16) + __shfl_sync(~0u, value, value, 4));
  keep(out, __ballot_sync(~0u, value & 2) + __any_sync(~0u, value < 1 << 27) + __match_any_sync(~0u, value % 5));
}

struct Shape {
  __device__ virtual unsigned area(unsigned side) const = 0;
};
struct Square : Shape {
  __device__ unsigned area(unsigned side) const override { return side * side; }
};
struct Strip : Shape {
  unsigned width = 7;
  __device__ unsigned area(unsigned side) const override { return side * width; }
};
struct Record {
  char tag;
  double weight;
  short items[5];
};

__device__ __noinline__ Record shuffled(Record record, unsigned by) {
  record.items[by % 5] += record.tag;
  record.weight *= 2;
  return record;
}
__device__ __noinline__ unsigned area_of(const Shape& shape, unsigned side) { return shape.area(side); }
__device__ unsigned ackermann(unsigned m, unsigned n) {
  return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}

__constant__ int kPrimes[] = {2, 3, 5, 7, 11};
__device__ const char* kNames[] = {"zero", "one", "two"};

KERNEL(calls) {
  const unsigned value = in[thread_number()];
  Square square;
  Strip strip;
  keep(out, area_of(value & 1 ? static_cast<Shape&>(square) : strip, value));
  const Record record = shuffled({char(value), 1.5, {1, 2, 3, 4, short(value)}}, value);
  keep(out, record.items[value / 8 % 5] + unsigned(record.weight) + record.tag);
  keep(out, ackermann(value % 3, value / 4 % 3) + kPrimes[value % 5] + kNames[value % 3][1]);
}

KERNEL(control) {
  unsigned state = in[thread_number()];
  unsigned char sorted[12];
  for (int i = 0; i < 12; ++i) {
    const unsigned char item = in[thread_number() + 100 * i];
    int at = i;
    for (; at > 0 && sorted[at - 1] > item; --at) sorted[at] = sorted[at - 1];
    sorted[at] = item;
  }
  for (const unsigned char item : sorted) {
    switch (item % 8) {
      case 0: state += 3; break;
      case 1: state *= 5; [[fallthrough]];
      case 2: state ^= item; break;
      case 3: continue;
      case 4: state = state >> 3 | state << 29; break;
      case 5: if (state % 7 == 0) goto done; break;
      default: state -= sorted[state % 12];
    }
    ++state;
  }
done:
  const uint4 four = reinterpret_cast<const uint4*>(in)[thread_number()];
  const uchar4 bytes = reinterpret_cast<const uchar4*>(in)[thread_number()];
  assert(sorted[0] <= sorted[11]);
  keep(out, state + four.x * four.w + bytes.y * bytes.z + __ldg(in + 7));
}

int main() {
  std::vector<unsigned> host(4096);
  unsigned* buffer = nullptr;
  if (cudaMalloc(&buffer, 4 * host.size()) != cudaSuccess) std::puts(cudaGetErrorString(cudaGetLastError()));
  cudaMemcpy(buffer, host.data(), 4 * host.size(), cudaMemcpyHostToDevice);
  integers<<<dim3(4), 128>>>(buffer, buffer + 2048);
  return cudaDeviceSynchronize();
}
