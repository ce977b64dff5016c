#include "sim/exec/host_simd.hpp"

namespace gpusim::sim {

HostSimd best_host_simd() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2")) {
    return HostSimd::Baseline;
  }
  const bool wide = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd");
  return wide ? HostSimd::Avx512 : HostSimd::Avx2;
#else
  return HostSimd::Baseline;
#endif
}

}  // namespace gpusim::sim
