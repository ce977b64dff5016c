// A kernel for each matrix instruction in FORMS, which adds two products of factors that the test lays out to ones.
#include <hip/hip_runtime.h>

#include <type_traits>

template <class T, int N>
using Vector __attribute__((vector_size(N * sizeof(T)))) = T;
using half4 = Vector<_Float16, 4>;
using half16 = Vector<_Float16, 16>;
using short2v = Vector<short, 2>;
using short4v = Vector<short, 4>;
using float2v = Vector<float, 2>;

#define PRODUCT(name, Factor, Sum, sums, ...)                                              \
  extern "C" __global__ void __launch_bounds__(64) name(Sum* out, const Factor* factors) { \
    std::conditional_t<sums == 1, Sum, Vector<Sum, sums>> total = {};                      \
    total += 1;                                                                            \
    for (unsigned turn = 0; turn <= blockDim.y; ++turn)                                    \
      total = __builtin_amdgcn_##name(factors[threadIdx.x], factors[warpSize + threadIdx.x], total, ##__VA_ARGS__); \
    __builtin_memcpy(out + threadIdx.x * sums, &total, sizeof total);                      \
  }

FORMS
