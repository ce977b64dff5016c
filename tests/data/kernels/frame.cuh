// Every kernel here runs as 4 blocks of 128 threads on 4096 random words, and leaves a hash of each thread's results.
#pragma once

#define KERNEL(name) extern "C" __global__ void name(const unsigned* __restrict__ in, unsigned* out)

__device__ inline unsigned thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline void keep(unsigned* out, unsigned value) { out[thread_number()] = out[thread_number()] * 31 + value; }
__device__ inline void keep_wide(unsigned* out, unsigned long long value) {
  keep(out, value);
  keep(out, value >> 32);
}
