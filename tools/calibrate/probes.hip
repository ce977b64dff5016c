// Microbenchmarks for AMD GPUs, each bound by one mechanism. amd_launches.py says how they are launched.
#include <hip/hip_runtime.h>

#define PROBE(name) extern "C" __global__ void name(unsigned* data, unsigned turns, unsigned step)

constexpr int kUnrolled = 32;

__device__ inline unsigned thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

// The compiler must have the value in a register here, and knows nothing of it afterwards.
template <class T>
__device__ inline void keep(T& value) {
  asm volatile("" : "+v"(value));
}

// With one wave it shows the latency of `next`, and with many its rate.
template <class T, class Next>
__device__ inline void chain(unsigned* data, unsigned turns, T value, Next next) {
#pragma unroll 1
  for (unsigned turn = 0; turn < turns; ++turn) {
#pragma unroll
    for (int i = 0; i < kUnrolled; ++i) {
      value = next(value);
      keep(value);
    }
  }
  data[0] = static_cast<unsigned>(value);
}

PROBE(nothing) {}

PROBE(f32) {
  chain<float>(data, turns, threadIdx.x, [=](float x) { return x * x + step; });
}
PROBE(f64) {
  chain<double>(data, turns, threadIdx.x, [=](double x) { return x * x + step; });
}
PROBE(int_mul) {
  chain<unsigned>(data, turns, threadIdx.x, [](unsigned x) { return x * x; });
}
PROBE(transcendental) {
  chain<float>(data, turns, threadIdx.x, [](float x) { return __builtin_amdgcn_rcpf(x); });
}
PROBE(shuffle) {
  chain<int>(data, turns, threadIdx.x, [](int x) { return __builtin_amdgcn_ds_bpermute(x, x); });
}

PROBE(barriers) {
  chain<unsigned>(data, turns, 0, [](unsigned x) {
    __builtin_amdgcn_s_barrier();
    return x;
  });
}

PROBE(branch) {
#pragma unroll 1
  for (unsigned turn = 0; turn < turns; ++turn) keep(step);
}

// One product of 16 x 16 x 16 halves after another.
PROBE(matrix) {
#ifdef __GFX11__
  typedef _Float16 Halves __attribute__((ext_vector_type(16)));
  typedef float Floats __attribute__((ext_vector_type(8)));
#define PRODUCT(sum) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(operand, operand, sum)
#else
  typedef _Float16 Halves __attribute__((ext_vector_type(4)));
  typedef float Floats __attribute__((ext_vector_type(4)));
#define PRODUCT(sum) __builtin_amdgcn_mfma_f32_16x16x16f16(operand, operand, sum, 0, 0, 0)
#endif
  const Halves operand = step;
  Floats sums[4] = {0, 1, 2, 3};
#pragma unroll 1
  for (unsigned turn = 0; turn < turns; ++turn) {
#pragma unroll
    for (int i = 0; i < kUnrolled; ++i) sums[i % 4] = PRODUCT(sums[i % 4]);
  }
  data[0] = (sums[0] + sums[1] + sums[2] + sums[3])[0];
}

PROBE(shared_chase) {
  __shared__ unsigned offsets[1024];
  offsets[threadIdx.x] = 4 * threadIdx.x + step;
  __syncthreads();
  chain<unsigned>(data, turns, 4 * threadIdx.x,
                  [&](unsigned at) { return *reinterpret_cast<unsigned*>(reinterpret_cast<char*>(offsets) + at); });
}

PROBE(shared_store) {
  __shared__ unsigned words[1024];
  chain<unsigned>(data, turns, step, [&](unsigned x) {
    words[threadIdx.x] = x;
    asm volatile("" : : "v"(words) : "memory");
    return x;
  });
}

// Each word of `data` holds the index of the next.
PROBE(chase) {
  chain<unsigned>(data, turns, step, [=](unsigned at) { return data[at]; });
}

// The index is the same in all lanes and the memory is constant, so the scalar cache serves it.
PROBE(scalar_chase) {
  const auto* constants = (const __attribute__((address_space(4))) unsigned*)data;
#pragma unroll kUnrolled
  for (unsigned turn = 0; turn < turns * kUnrolled; ++turn) step = constants[step];
  data[1] = step;
}

// The grid goes round `step` vectors, a power of two, and a block does not meet its own again while L1 could hold them.
__device__ inline unsigned vector_of(unsigned turn, unsigned step) {
  return (thread_number() + turn * (gridDim.x | 1) * blockDim.x) & (step - 1);
}

PROBE(reads) {
  unsigned sum = 0;
#pragma unroll 4
  for (unsigned turn = 0; turn < turns; ++turn) {
    const uint4 vector = reinterpret_cast<const uint4*>(data)[vector_of(turn, step)];
    sum += vector.x + vector.y + vector.z + vector.w;
  }
  if (sum != 0) data[0] = sum;
}

PROBE(writes) {
  for (unsigned turn = 0; turn < turns; ++turn)
    reinterpret_cast<uint4*>(data)[vector_of(turn, step)] = make_uint4(turn, turn, turn, turn);
}

// From the first `step` vectors to the next.
PROBE(copies) {
  uint4* vectors = reinterpret_cast<uint4*>(data);
  vectors[step + thread_number()] = vectors[thread_number()];
}

// Every lane has a word of its own, in one line.
PROBE(atomics) {
  for (unsigned turn = 0; turn < turns; ++turn) atomicAdd(&data[threadIdx.x % 16], step);
}
