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
  [[gnu::flatten, gnu::target("avx2,fma,f16c,bmi,bmi2,popcnt")]] static Result avx2(Arguments... arguments) {
    return Function(arguments...);
  }
  [[gnu::flatten, gnu::target("avx512f,avx512vl,avx512bw,avx512dq,avx512cd,fma,f16c,bmi,bmi2,popcnt")]] static Result
  avx512(Arguments... arguments) {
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

// For code that differs between the instruction sets: `Code<simd>::run`, compiled for that one.
template <template <HostSimd> class Code>
auto specialised_for([[maybe_unused]] HostSimd simd) {
#ifdef __x86_64__
  if (simd == HostSimd::Avx512) return Versions<Code<HostSimd::Avx512>::run>::avx512;
  if (simd == HostSimd::Avx2) return Versions<Code<HostSimd::Avx2>::run>::avx2;
#endif
  return Versions<Code<HostSimd::Baseline>::run>::baseline;
}

constexpr int vector_bytes(HostSimd simd) { return 16 << static_cast<int>(simd); }

}  // namespace gpusim::sim
