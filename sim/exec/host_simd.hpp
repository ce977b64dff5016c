// Compiles a function once for each of the host's vector instruction sets, to choose among at run time.
#pragma once

#include <cstdint>

namespace gpusim::sim {

// Every level gives the same results.
enum class HostSimd : std::uint8_t { Baseline, Avx2, Avx512 };

HostSimd best_host_simd();

template <auto Function>
struct Versions;

// `flatten` pulls everything that the function calls into each version, where it is vectorised for that target.
template <class Result, class... Arguments, Result (*Function)(Arguments...)>
struct Versions<Function> {
  using Pointer = Result (*)(Arguments...);

  [[gnu::flatten]] static Result baseline(Arguments... arguments) { return Function(arguments...); }
#ifdef __x86_64__
  [[gnu::flatten, gnu::target("avx2,fma,bmi,bmi2,popcnt")]] static Result avx2(Arguments... arguments) {
    return Function(arguments...);
  }
  [[gnu::flatten, gnu::target("avx512f,avx512vl,avx512bw,avx512dq,avx512cd,fma,bmi,bmi2,popcnt")]] static Result avx512(
      Arguments... arguments) {
    return Function(arguments...);
  }
  static Pointer choose(HostSimd simd) {
    return simd == HostSimd::Avx512 ? avx512 : simd == HostSimd::Avx2 ? avx2 : baseline;
  }
#else
  static Pointer choose(HostSimd) { return baseline; }
#endif
};

template <auto Function>
auto version_for(HostSimd simd) {
  return Versions<Function>::choose(simd);
}

}  // namespace gpusim::sim
