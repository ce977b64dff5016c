// The math library, for clang. Each function reduces its argument and sums a Taylor series, at about the cost of
// CUDA's own; the rarer float functions go through double. They come before <cmath>, so that std:: finds them too.
#ifndef __NVCC__

// Functions that are a single instruction.
#define GPUSIM_BUILTIN(name)                                            \
  GPUSIM_DEVICE double name(double a) { return __builtin_##name(a); }   \
  GPUSIM_DEVICE float name(float a) { return __builtin_##name##f(a); }  \
  GPUSIM_DEVICE float name##f(float a) { return name(a); }              \
  namespace std { using ::name; }
GPUSIM_BUILTIN(fabs) GPUSIM_BUILTIN(sqrt) GPUSIM_BUILTIN(floor) GPUSIM_BUILTIN(ceil) GPUSIM_BUILTIN(trunc)
GPUSIM_BUILTIN(rint) GPUSIM_BUILTIN(nearbyint)
#define GPUSIM_BUILTIN2(name)                                                      \
  GPUSIM_DEVICE double name(double a, double b) { return __builtin_##name(a, b); } \
  GPUSIM_DEVICE float name(float a, float b) { return __builtin_##name##f(a, b); } \
  GPUSIM_DEVICE float name##f(float a, float b) { return name(a, b); }             \
  GPUSIM_MIXED(name)
#define GPUSIM_MIXED(name)                                                                   \
  template <class A, class B, class = decltype(double(A()) + double(B()))>                   \
  GPUSIM_DEVICE double name(A a, B b) { return name(static_cast<double>(a), static_cast<double>(b)); } \
  namespace std { using ::name; }
GPUSIM_BUILTIN2(fmin) GPUSIM_BUILTIN2(fmax) GPUSIM_BUILTIN2(copysign)
GPUSIM_DEVICE double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
GPUSIM_DEVICE float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
GPUSIM_DEVICE float fmaf(float a, float b, float c) { return fma(a, b, c); }
#define GPUSIM_TEST(name)                                              \
  GPUSIM_DEVICE bool name(float a) { return __builtin_##name(a); }     \
  GPUSIM_DEVICE bool name(double a) { return __builtin_##name(a); }    \
  namespace std { using ::name; }
GPUSIM_TEST(isnan) GPUSIM_TEST(isinf) GPUSIM_TEST(isfinite) GPUSIM_TEST(signbit)

GPUSIM_DEVICE int abs(int a) { return a < 0 ? -a : a; }
GPUSIM_DEVICE long abs(long a) { return a < 0 ? -a : a; }
GPUSIM_DEVICE long long abs(long long a) { return a < 0 ? -a : a; }
GPUSIM_DEVICE float abs(float a) { return fabs(a); }
GPUSIM_DEVICE double abs(double a) { return fabs(a); }
GPUSIM_DEVICE long labs(long a) { return abs(a); }
GPUSIM_DEVICE long long llabs(long long a) { return abs(a); }
#define GPUSIM_EXTREMES(A, B, T)                                        \
  GPUSIM_BOTH T min(A a, B b) { return T(a) < T(b) ? T(a) : T(b); }     \
  GPUSIM_BOTH T max(A a, B b) { return T(a) > T(b) ? T(a) : T(b); }
#define GPUSIM_INTEGER_EXTREMES(T)                                                                   \
  GPUSIM_EXTREMES(T, T, T) GPUSIM_EXTREMES(gpusim_u##T, gpusim_u##T, gpusim_u##T)                    \
  GPUSIM_EXTREMES(T, gpusim_u##T, gpusim_u##T) GPUSIM_EXTREMES(gpusim_u##T, T, gpusim_u##T)
typedef unsigned gpusim_uint;
typedef unsigned long gpusim_ulong;
typedef long long gpusim_wide;
typedef unsigned long long gpusim_ugpusim_wide;
GPUSIM_INTEGER_EXTREMES(int) GPUSIM_INTEGER_EXTREMES(long) GPUSIM_INTEGER_EXTREMES(gpusim_wide)
#define GPUSIM_REAL_EXTREMES(A, B, T)                                   \
  GPUSIM_BOTH T min(A a, B b) { return __builtin_fmin(a, b); }          \
  GPUSIM_BOTH T max(A a, B b) { return __builtin_fmax(a, b); }
GPUSIM_REAL_EXTREMES(float, float, float) GPUSIM_REAL_EXTREMES(double, double, double)
GPUSIM_REAL_EXTREMES(float, double, double) GPUSIM_REAL_EXTREMES(double, float, double)

// Intrinsics.
GPUSIM_DEVICE float __saturatef(float a) { return __nvvm_saturate_f(a); }
GPUSIM_DEVICE float __fdividef(float a, float b) { return __nvvm_div_approx_f(a, b); }
GPUSIM_DEVICE float fdividef(float a, float b) { return a / b; }
GPUSIM_DEVICE float __sinf(float a) { return __nvvm_sin_approx_f(a); }
GPUSIM_DEVICE float __cosf(float a) { return __nvvm_cos_approx_f(a); }
GPUSIM_DEVICE float __tanf(float a) { return __fdividef(__sinf(a), __cosf(a)); }
GPUSIM_DEVICE void __sincosf(float a, float* sine, float* cosine) { *sine = __sinf(a), *cosine = __cosf(a); }
GPUSIM_DEVICE float __log2f(float a) { return __nvvm_lg2_approx_f(a); }
GPUSIM_DEVICE float __logf(float a) { return __log2f(a) * 0.69314718f; }
GPUSIM_DEVICE float __log10f(float a) { return __log2f(a) * 0.30103f; }
GPUSIM_DEVICE float __expf(float a) { return __nvvm_ex2_approx_f(a * 1.44269504f); }
GPUSIM_DEVICE float __powf(float a, float b) { return __nvvm_ex2_approx_f(b * __log2f(a)); }
GPUSIM_DEVICE float rsqrtf(float a) { return __nvvm_rsqrt_approx_f(a); }
GPUSIM_DEVICE float rsqrt(float a) { return rsqrtf(a); }
GPUSIM_DEVICE double rsqrt(double a) { return 1 / sqrt(a); }
#define GPUSIM_ROUNDED_FOR(letter, T, cuda, ptx)                                                                  \
  GPUSIM_DEVICE T __##letter##add_##cuda(T a, T b) { return __nvvm_add_##ptx##_##letter(a, b); }                  \
  GPUSIM_DEVICE T __##letter##sub_##cuda(T a, T b) { return __nvvm_add_##ptx##_##letter(a, -b); }                 \
  GPUSIM_DEVICE T __##letter##mul_##cuda(T a, T b) { return __nvvm_mul_##ptx##_##letter(a, b); }                  \
  GPUSIM_DEVICE T __##letter##div_##cuda(T a, T b) { return __nvvm_div_##ptx##_##letter(a, b); }                  \
  GPUSIM_DEVICE T __##letter##rcp_##cuda(T a) { return __nvvm_rcp_##ptx##_##letter(a); }                          \
  GPUSIM_DEVICE T __##letter##sqrt_##cuda(T a) { return __nvvm_sqrt_##ptx##_##letter(a); }                        \
  GPUSIM_DEVICE int __##T##2int_##cuda(T a) { return __nvvm_##letter##2i_##ptx(a); }                              \
  GPUSIM_DEVICE unsigned __##T##2uint_##cuda(T a) { return __nvvm_##letter##2ui_##ptx(a); }                       \
  GPUSIM_DEVICE long long __##T##2ll_##cuda(T a) { return __nvvm_##letter##2ll_##ptx(a); }                        \
  GPUSIM_DEVICE T __int2##T##_##cuda(int a) { return __nvvm_i2##letter##_##ptx(a); }                              \
  GPUSIM_DEVICE T __uint2##T##_##cuda(unsigned a) { return __nvvm_ui2##letter##_##ptx(a); }
#define GPUSIM_ROUNDED(cuda, ptx)                                                                                 \
  GPUSIM_ROUNDED_FOR(f, float, cuda, ptx) GPUSIM_ROUNDED_FOR(d, double, cuda, ptx)                                \
  GPUSIM_DEVICE float __fmaf_##cuda(float a, float b, float c) { return __nvvm_fma_##ptx##_f(a, b, c); }          \
  GPUSIM_DEVICE double __fma_##cuda(double a, double b, double c) { return __nvvm_fma_##ptx##_d(a, b, c); }       \
  GPUSIM_DEVICE float __double2float_##cuda(double a) { return __nvvm_d2f_##ptx(a); }
GPUSIM_ROUNDED(rn, rn) GPUSIM_ROUNDED(rz, rz) GPUSIM_ROUNDED(rd, rm) GPUSIM_ROUNDED(ru, rp)

namespace gpusim_math {

constexpr double kPi = 3.141592653589793, kLn2 = 0.6931471805599453, kLn2Rest = 2.3190468138462996e-17;
constexpr double kLn10 = 2.302585092994046, kInfinity = __builtin_inf(), kNan = __builtin_nan("");

constexpr double inverse_factorial(int n) { return n <= 1 ? 1 : inverse_factorial(n - 1) / n; }
constexpr double inverse(int n) { return 1.0 / n; }

// The sum of Coefficient(First + i * Step) * x^i, up to Coefficient(Last).
template <double (*Coefficient)(int), int First, int Step, int Last, class T>
GPUSIM_DEVICE T series(T x) {
  constexpr T kCoefficient = Coefficient(First);
  if constexpr (First >= Last) {
    return kCoefficient;
  } else {
    return fma(series<Coefficient, First + Step, Step, Last>(x), x, kCoefficient);
  }
}

GPUSIM_DEVICE double power_of_two(int n) { return __hiloint2double((n + 1023) << 20, 0); }
GPUSIM_DEVICE double scaled(double a, int n) {
  n = max(-2200, min(n, 2200));
  return a * power_of_two(n / 3) * power_of_two(n / 3) * power_of_two(n - n / 3 * 2);
}

// a = result * 2^exponent, with the result from `least` up to twice that.
GPUSIM_DEVICE double split(double a, double least, int& exponent) {
  const bool tiny = a < 0x1p-1000;
  const long long bits = __double_as_longlong(tiny ? a * 0x1p100 : a);
  const long long steps = (bits - __double_as_longlong(least)) >> 52;
  exponent = static_cast<int>(steps) - (tiny ? 100 : 0);
  return __longlong_as_double(bits - steps * (1LL << 52));
}

// e^(high + low).
GPUSIM_DEVICE double exponential(double high, double low) {
  const double k = rint(high * (1 / kLn2));
  const double r = fma(-k, kLn2Rest, fma(-k, kLn2, high)) + low;
  const double result = scaled(series<inverse_factorial, 0, 1, 13>(r), __double2int_rn(k));
  return high > 800 ? kInfinity : high < -800 ? 0 : result;
}

// The logarithm, with its rounding error in `low`.
GPUSIM_DEVICE double logarithm(double a, double& low) {
  int exponent;
  const double m = split(a, 0.7071067811865476, exponent), e = exponent;
  const double sum = __dadd_rn(m, 1), s = (m - 1) / sum;
  const double s_rest = fma(-s, m - (sum - 1), fma(-s, sum, m - 1)) / sum;
  const double tail = 2 * s * s * s * series<inverse, 3, 2, 23>(s * s) + 2 * s_rest + e * kLn2Rest;
  const double whole = __dmul_rn(e, kLn2), head = __dadd_rn(whole, 2 * s);
  const double rest = (whole - head) + 2 * s + fma(e, kLn2, -whole) + tail;
  const double result = head + rest;
  const bool ordinary = a > 0 && a < kInfinity;
  low = ordinary ? (head - result) + rest : 0;
  return ordinary ? result : a == 0 ? -kInfinity : a > 0 ? a : kNan;
}

// The sine of r plus that many quarter turns.
template <class T>
GPUSIM_DEVICE T sine_in_quadrant(T r, int quadrant) {
  constexpr int kLast = sizeof(T) == 4 ? 9 : 17;
  const T value = quadrant & 1 ? series<inverse_factorial, 0, 2, kLast>(-r * r) : r * series<inverse_factorial, 1, 2, kLast>(-r * r);
  return quadrant & 2 ? -value : value;
}

// Accurate up to about 1e15, beyond which neighbouring doubles are a good part of a turn apart.
GPUSIM_DEVICE double sine(double a, int quadrant) {
  const double k = rint(a * (2 / kPi));
  const double r = fma(-k, -1.4973849048591698e-33, fma(-k, 6.123233995736766e-17, fma(-k, kPi / 2, a)));
  if (fabs(a) >= 0x1p53 && fabs(a) <= 0x1.fffffffffffffp1023)
    __assertfail("sin and cos of 2^53 or more need nvcc", __FILE__, __LINE__, "", 1);
  return fabs(a) < 0x1p53 ? sine_in_quadrant(r, static_cast<int>(__double2ll_rn(k)) + quadrant) : kNan;
}
GPUSIM_DEVICE float sine(float a, int quadrant) {
  if (!(fabs(a) < 1e5f)) return sine(static_cast<double>(a), quadrant);
  const float k = rint(a * 0.63661977f);
  const float r = fma(-k, -1.7151245e-15f, fma(-k, -4.371139e-8f, fma(-k, 1.5707964f, a)));
  return sine_in_quadrant(r, __float2int_rn(k) + quadrant);
}
template <class T>
GPUSIM_DEVICE T sine_of_half_turns(T a, int quadrant) {
  const T k = rint(2 * a);
  return sine_in_quadrant((a - k / 2) * T(kPi), static_cast<int>(k - 4 * floor(k / 4)) + quadrant);
}

// erf for small arguments, and its complement, by a continued fraction, for the rest.
GPUSIM_DEVICE double near_erf(double a) {
  double sum = 1;
  for (int n = 30; n > 0; --n) sum = 1 + sum * 2 * a * a / (2 * n + 1);
  return 1.1283791670955126 * a * sum * exponential(-a * a, 0);
}
GPUSIM_DEVICE double far_erfc(double a) {
  double fraction = a;
  for (int n = 100; n > 0; --n) fraction = a + 0.5 * n / fraction;
  const double square = __dmul_rn(a, a);
  return a > 30 ? 0 : 0.5641895835477563 * exponential(-square, fma(-a, a, square)) / fraction;
}

}  // namespace gpusim_math

#define GPUSIM_FUNCTION(name, for_double, for_float)                                                     \
  GPUSIM_DEVICE double name(double a) { using namespace gpusim_math; return for_double; }                \
  GPUSIM_DEVICE float name(float a) { using namespace gpusim_math; return for_float; }                   \
  GPUSIM_DEVICE float name##f(float a) { return name(a); }                                               \
  GPUSIM_DEVICE double name(int a) { return name(static_cast<double>(a)); }                              \
  namespace std { using ::name; }
#define GPUSIM_IN_DOUBLE(name, expression) GPUSIM_FUNCTION(name, expression, name(static_cast<double>(a)))
#define GPUSIM_IN_BOTH(name, expression) GPUSIM_FUNCTION(name, expression, expression)
#define GPUSIM_FUNCTION2(name)                                                                                     \
  GPUSIM_DEVICE float name(float a, float b) { return name(static_cast<double>(a), static_cast<double>(b)); }      \
  GPUSIM_DEVICE float name##f(float a, float b) { return name(a, b); }                                             \
  GPUSIM_MIXED(name)

namespace gpusim_math {

GPUSIM_DEVICE double logarithm(double a) {
  double low;
  return logarithm(a, low);
}
GPUSIM_DEVICE float logarithm(float a) {
  const float s = __fdividef(a - 1, a + 1);
  return a > 0.5f && a < 2 ? 2 * s * series<inverse, 1, 2, 13>(s * s) : __logf(a);
}
GPUSIM_DEVICE float exponential(float a) {
  const float k = rint(fmin(fmax(a * 1.442695f, -126.0f), 126.0f));
  const float result = __nvvm_ex2_approx_f(fma(a, 1.925963e-8f, fma(a, 1.442695f, -k)));
  return result * __int_as_float((__float2int_rn(k) + 127) << 23);
}
GPUSIM_DEVICE double arctangent(double a) {
  double t = fabs(a) > 1 ? 1 / fabs(a) : fabs(a);
  for (int halving = 0; halving < 2; ++halving) t /= 1 + sqrt(fma(t, t, 1.0));
  const double angle = 4 * t * series<inverse, 1, 2, 23>(-t * t);
  return copysign(fabs(a) > 1 ? kPi / 2 - angle : angle, a);
}
GPUSIM_DEVICE double cube_root(double a) {
  const double guess = exponential(logarithm(a) / 3, 0);
  return a == 0 || a == kInfinity ? a : guess - (guess - a / (guess * guess)) / 3;
}
// Stirling's series, for a positive argument that is first raised above 15.
GPUSIM_DEVICE double log_gamma(double a) {
  double product = 1;
  for (; a < 15; ++a) product *= a;
  const double t = 1 / (a * a);
  const double tail = (1.0 / 12 - t * (1.0 / 360 - t * (1.0 / 1260 - t * (1.0 / 1680 - t / 1188)))) / a;
  return a == kInfinity ? a : (a - 0.5) * logarithm(a) - a + 0.9189385332046728 + tail - logarithm(product);
}

}  // namespace gpusim_math

GPUSIM_IN_BOTH(round, fabs(a - trunc(a)) >= 0.5f ? trunc(a) + (a < 0 ? -1 : 1) : trunc(a))
GPUSIM_FUNCTION(exp, exponential(a, 0), exponential(a))
GPUSIM_FUNCTION(exp2, exponential(a * kLn2, fma(a, kLn2Rest, fma(a, kLn2, -__dmul_rn(a, kLn2)))), __nvvm_ex2_approx_f(a))
GPUSIM_IN_BOTH(expm1, (fabs(a) < 0.5f ? a * series<inverse_factorial, 1, 1, sizeof a == 4 ? 8 : 15>(a) : exp(a) - 1))
GPUSIM_IN_BOTH(log, logarithm(a))
GPUSIM_FUNCTION(log2, log(a) / kLn2, a > 0.5f && a < 2 ? log(a) * 1.442695f : __log2f(a))
GPUSIM_IN_BOTH(log10, log(a) / decltype(a)(kLn10))
GPUSIM_IN_BOTH(log1p, 1 + a == 1 || a == kInfinity ? a : log(1 + a) * (a / ((1 + a) - 1)))
GPUSIM_IN_BOTH(sin, sine(a, 0))
GPUSIM_IN_BOTH(cos, sine(a, 1))
GPUSIM_IN_BOTH(tan, sin(a) / cos(a))
GPUSIM_IN_BOTH(sinpi, sine_of_half_turns(a, 0))
GPUSIM_IN_BOTH(cospi, sine_of_half_turns(a, 1))
GPUSIM_IN_DOUBLE(atan, arctangent(a))
GPUSIM_IN_DOUBLE(asin, atan(a / sqrt((1 - a) * (1 + a))))
GPUSIM_IN_DOUBLE(acos, 2 * atan(sqrt((1 - a) / (1 + a))))
GPUSIM_IN_BOTH(sinh, (expm1(a) - expm1(-a)) / 2)
GPUSIM_IN_BOTH(cosh, (exp(a) + exp(-a)) / 2)
GPUSIM_IN_BOTH(tanh, copysign(-expm1(-2 * fabs(a)) / (2 + expm1(-2 * fabs(a))), a))
GPUSIM_IN_DOUBLE(asinh, copysign(fabs(a) > 1e9 ? log(fabs(a)) + kLn2 : log1p(fabs(a) + a * a / (1 + sqrt(1 + a * a))), a))
GPUSIM_IN_DOUBLE(acosh, a > 1e9 ? log(a) + kLn2 : a < 1 ? kNan : log1p(a - 1 + sqrt((a - 1) * (a + 1))))
GPUSIM_IN_DOUBLE(atanh, (log1p(a) - log1p(-a)) / 2)
GPUSIM_IN_DOUBLE(cbrt, copysign(cube_root(fabs(a)), a))
GPUSIM_IN_DOUBLE(erf, fabs(a) < 1.5 ? near_erf(a) : copysign(1 - far_erfc(fabs(a)), a))
GPUSIM_IN_DOUBLE(erfc, a >= 1.5 ? far_erfc(a) : 1 - erf(a))
GPUSIM_IN_DOUBLE(normcdf, erfc(a * -0.7071067811865476) / 2)
GPUSIM_IN_DOUBLE(lgamma, a > 0 ? log_gamma(a) : log(kPi / fabs(sinpi(a))) - log_gamma(1 - a))
GPUSIM_IN_DOUBLE(tgamma, a > 0 ? exp(log_gamma(a)) : a == 0 ? 1 / a : a == rint(a) ? kNan : kPi / sinpi(a) / exp(log_gamma(1 - a)))

GPUSIM_DEVICE double pow(double a, double b) {
  double low;
  const double high = gpusim_math::logarithm(fabs(a), low), product = __dmul_rn(high, b);
  const double magnitude = gpusim_math::exponential(product, fma(low, b, fma(high, b, -product)));
  if (b == 0 || a == 1 || (a == -1 && isinf(b))) return 1;
  if (b != rint(b)) return a < 0 && isfinite(a) ? gpusim_math::kNan : magnitude;
  return b / 2 != rint(b / 2) ? copysign(magnitude, a) : magnitude;
}
GPUSIM_DEVICE double atan2(double y, double x) {
  const double angle = atan(y == 0 && x == 0 ? 0 : isinf(x) && isinf(y) ? 1 : fabs(y / x));
  return copysign(signbit(x) ? gpusim_math::kPi - angle : angle, y);
}
GPUSIM_DEVICE double hypot(double a, double b) {
  const double larger = fmax(fabs(a), fabs(b)), scale = larger > 0x1p500 ? 0x1p-600 : larger < 0x1p-500 ? 0x1p600 : 1;
  return isinf(larger) ? larger : sqrt(fma(a * scale, a * scale, b * scale * (b * scale))) / scale;
}
// Long division, in which every subtraction is exact.
GPUSIM_DEVICE double fmod(double a, double b) {
  if (!isfinite(a) || !(fabs(b) > 0)) return gpusim_math::kNan;
  double rest = fabs(a), step = fabs(b);
  while (2 * step <= rest) step *= 2;
  for (; step >= fabs(b) && rest >= fabs(b); step /= 2) rest -= rest >= step ? step : 0;
  return copysign(rest, a);
}
GPUSIM_DEVICE double fdim(double a, double b) { return a <= b ? 0 : a - b; }
GPUSIM_FUNCTION2(pow) GPUSIM_FUNCTION2(atan2) GPUSIM_FUNCTION2(hypot) GPUSIM_FUNCTION2(fmod) GPUSIM_FUNCTION2(fdim)
GPUSIM_IN_DOUBLE(exp10, pow(10.0, a))

#define GPUSIM_FOR_TYPE(T, f)                                                                            \
  GPUSIM_DEVICE T ldexp##f(T a, int n) { return gpusim_math::scaled(a, n); }                             \
  GPUSIM_DEVICE T scalbn##f(T a, int n) { return gpusim_math::scaled(a, n); }                            \
  GPUSIM_DEVICE T frexp##f(T a, int* n) {                                                                \
    *n = 0;                                                                                              \
    return a == 0 || !isfinite(a) ? a : copysign(T(gpusim_math::split(fabs(a), 0.5, *n)), a);            \
  }                                                                                                      \
  GPUSIM_DEVICE T modf##f(T a, T* whole) { return *whole = trunc(a), copysign(isinf(a) ? 0 : a - *whole, a); } \
  GPUSIM_DEVICE void sincos##f(T a, T* sine, T* cosine) { *sine = sin(a), *cosine = cos(a); }            \
  GPUSIM_DEVICE void sincospi##f(T a, T* sine, T* cosine) { *sine = sinpi(a), *cosine = cospi(a); }      \
  GPUSIM_DEVICE long lrint##f(T a) { return rint(a); }                                                   \
  GPUSIM_DEVICE long long llrint##f(T a) { return rint(a); }                                             \
  GPUSIM_DEVICE long lround##f(T a) { return round(a); }                                                 \
  GPUSIM_DEVICE long long llround##f(T a) { return round(a); }
GPUSIM_FOR_TYPE(double, )
GPUSIM_FOR_TYPE(float, f)
namespace std {
using ::abs, ::fma, ::frexp, ::ldexp, ::llrint, ::llround, ::lrint, ::lround, ::modf, ::scalbn;
}

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// The standard library spells an attribute this way, so what uses it has to come first.
#if __is_identifier(__noinline__)
#include <memory>
#define __noinline__ __attribute__((noinline))
#endif

#endif
