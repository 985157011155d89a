// The parts of <math.h> that CUDA lacks, or where its results differ from C's by more than
// rounding. A template serves both float and double: the translator has converted the arguments
// already.
#ifndef KPAR_DEVICE_REAL_MATH_CUH
#define KPAR_DEVICE_REAL_MATH_CUH

#include "traits.cuh"

namespace kpar::c {

// Classification. It looks at bits, so that no compiler option can change an answer.

template <class T> inline constexpr int fraction_width = sizeof(T) == 4 ? 23 : 52;
template <class T> inline constexpr traits::bits<T> magnitude_mask = ~traits::bits<T>(0) >> 1;
template <class T>
inline constexpr traits::bits<T> least_normal_bits = traits::bits<T>(1) << fraction_width<T>;
template <class T>
inline constexpr traits::bits<T> infinity_bits = magnitude_mask<T> & ~(least_normal_bits<T> - 1);

template <class T> __device__ inline traits::bits<T> magnitude_bits(T x) {
  static_assert(traits::is_floating<T>);
  return traits::bits_of(x) & magnitude_mask<T>;
}

__device__ inline double inf() { return traits::bit_cast<double>(infinity_bits<double>); }
__device__ inline float inff() { return traits::bit_cast<float>(infinity_bits<float>); }
__device__ inline double nan(const void *tag) { return ::nan(static_cast<const char *>(tag)); }
__device__ inline float nanf(const void *tag) { return ::nanf(static_cast<const char *>(tag)); }

template <class T> __device__ inline int signbit(T x) {
  return traits::bits_of(x) > magnitude_mask<T>;
}
template <class T> __device__ inline int isnan(T x) { return magnitude_bits(x) > infinity_bits<T>; }
template <class T> __device__ inline int isinf(T x) {
  return magnitude_bits(x) == infinity_bits<T>;
}
template <class T> __device__ inline int isinf_sign(T x) { return isinf(x) * (1 - 2 * signbit(x)); }
template <class T> __device__ inline int isfinite(T x) {
  return magnitude_bits(x) < infinity_bits<T>;
}
template <class T> __device__ inline int isnormal(T x) {
  return isfinite(x) && magnitude_bits(x) >= least_normal_bits<T>;
}
template <class T> __device__ inline int issignaling(T x) {
  return isnan(x) && !(magnitude_bits(x) & least_normal_bits<T> >> 1);
}

template <class T>
__device__ inline int fpclassify(int if_nan, int if_infinite, int if_normal, int if_subnormal,
                                 int if_zero, T x) {
  if (!isfinite(x)) return isnan(x) ? if_nan : if_infinite;
  if (isnormal(x)) return if_normal;
  return magnitude_bits(x) ? if_subnormal : if_zero;
}
// With glibc's FP_ numbers.
template <class T> __device__ inline int fpclassify(T x) { return fpclassify(0, 1, 4, 3, 2, x); }

// A GPU raises no floating-point exceptions, so the quiet comparisons are the plain ones.
template <class A, class B> __device__ inline int isgreater(A a, B b) { return a > b; }
template <class A, class B> __device__ inline int isgreaterequal(A a, B b) { return a >= b; }
template <class A, class B> __device__ inline int isless(A a, B b) { return a < b; }
template <class A, class B> __device__ inline int islessequal(A a, B b) { return a <= b; }
template <class A, class B> __device__ inline int islessgreater(A a, B b) { return a < b || a > b; }
template <class A, class B> __device__ inline int isunordered(A a, B b) {
  return !(a < b || a >= b);
}

// Powers and logarithms. CUDA's may be an ulp off where the true result is a small integer, and C
// programs truncate those: (int)pow(10, k), (int)log2(n). So the exact cases are found first.

template <class T> __device__ inline T powi(T x, int n) {
  unsigned count = n < 0 ? 0u - unsigned(n) : unsigned(n);
  T power = count & 1 ? x : 1;
  while (count >>= 1) {
    x *= x;
    if (count & 1) power *= x;
  }
  return n < 0 ? 1 / power : power;
}

template <class T> __device__ inline T pow(T x, T y) {
  if (y == 2) return x * x;
  if (y == 1) return x;
  if (y == ::trunc(y) && ::fabs(y) <= 1100 && x == ::trunc(x)) {
    if (x == 2) return ::ldexp(T(1), int(y));
    double power = powi(double(x), int(::fabs(y)));
    if (::fabs(power) < 0x1p53 || (x == 10 && power <= 1e22)) return T(y < 0 ? 1 / power : power);
  }
  return ::pow(x, y);
}

template <class T> __device__ inline T log2(T x) {
  int exponent;
  return ::frexp(x, &exponent) == T(0.5) ? T(exponent - 1) : ::log2(x);
}

template <class T> __device__ inline T log10(T x) {
  T result = ::log10(x), whole = ::rint(result);
  bool close = ::fabs(result - whole) < T(1e-5) && ::fabs(whole) <= 22;
  return close && T(powi(10.0, int(whole))) == x ? whole : result;
}

// FP_ILOGB0 and FP_ILOGBNAN are the host's to choose. CUDA's are those of x86.
template <class T> __device__ inline int ilogb(T x) {
#ifndef __x86_64__
  if (x == 0 || isnan(x)) return x == 0 ? -0x7fffffff : 0x7fffffff;
#endif
  return ::ilogb(x);
}

template <class T> __device__ inline T significand(T x) {
  return isfinite(x) && x != 0 ? ::scalbn(x, -::ilogb(x)) : x;
}

// CUDA gives NaN for a negative order.
template <class T> __device__ inline T jn(int n, T x) {
  T value = ::jn(n < 0 ? -n : n, x);
  return n < 0 && n % 2 ? -value : value;
}
template <class T> __device__ inline T yn(int n, T x) {
  T value = ::yn(n < 0 ? -n : n, x);
  return n < 0 && n % 2 ? -value : value;
}

template <class T> __device__ inline T lgamma_r(T x, int *sign) {
  T below = ::floor(x);
  bool negative = x == 0 ? signbit(x) : x < 0 && x != below && ::fmod(below, T(2)) != 0;
  *sign = negative ? -1 : 1;
  return ::lgamma(x);
}

template <class T> __device__ inline T nextup(T x) { return ::nextafter(x, T(inff())); }
template <class T> __device__ inline T nextdown(T x) { return -nextup(-x); }

template <class T> __device__ inline T fmaximum(T x, T y) {
  if (isunordered(x, y)) return x + y;
  return x > y || (x == y && signbit(y)) ? x : y;
}
template <class T> __device__ inline T fminimum(T x, T y) { return -fmaximum(-x, -y); }

template <class T> __device__ inline T fmaxmag(T x, T y) {
  if (!islessgreater(::fabs(x), ::fabs(y))) return ::fmax(x, y);
  return ::fabs(x) > ::fabs(y) ? x : y;
}
template <class T> __device__ inline T fminmag(T x, T y) {
  if (!islessgreater(::fabs(x), ::fabs(y))) return ::fmin(x, y);
  return ::fabs(x) < ::fabs(y) ? x : y;
}

} // namespace kpar::c

#endif
