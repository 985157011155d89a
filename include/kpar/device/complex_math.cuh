// <complex.h> on the device, with the branch cuts and special values of C17 Annex G.6.
// The inverse functions follow Kahan, "Branch Cuts for Complex Elementary Functions".
// The long ones stay out of line, which saves nvcc seconds on a kernel that uses many.
#ifndef KPAR_DEVICE_COMPLEX_MATH_CUH
#define KPAR_DEVICE_COMPLEX_MATH_CUH

#include "complex.cuh"

namespace kpar::c {

template <class T> __device__ constexpr complex<T> make_complex(T re, T im) { return {re, im}; }
template <class T> __device__ inline T creal(complex<T> z) { return z.re; }
template <class T> __device__ inline T cimag(complex<T> z) { return z.im; }
template <class T> __device__ inline T cabs(complex<T> z) { return ::hypot(z.re, z.im); }
template <class T> __device__ inline T carg(complex<T> z) { return ::atan2(z.im, z.re); }
template <class T> __device__ inline complex<T> conj(complex<T> z) { return conjugate(z); }

template <class T> __device__ inline complex<T> cproj(complex<T> z) {
  return annex_g::is_infinite(z) ? complex<T>{inff(), ::copysign(T(0), z.im)} : z;
}

namespace support {

template <class T> inline constexpr T half_pi = T(1.57079632679489661923);
template <class T> inline constexpr T ln_2 = T(0.69314718055994530942);
template <class T> inline constexpr T epsilon = T(1) / least_normal_bits<T>;
// exp of less than this is finite.
template <class T> inline constexpr T exp_limit = sizeof(T) == 4 ? 88 : 709;
// Between this and its reciprocal, squares neither overflow nor underflow.
template <class T> inline constexpr T square_limit = T(sizeof(T) == 4 ? 0x1p60 : 0x1p500);

template <class T> __device__ inline complex<T> times_i(complex<T> z) { return {-z.im, z.re}; }
template <class T> __device__ inline complex<T> over_i(complex<T> z) { return {z.im, -z.re}; }

template <class T> __device__ inline T larger_part(complex<T> z) {
  return ::fmax(::fabs(z.re), ::fabs(z.im));
}

template <class T> __device__ inline complex<T> unit(T angle) {
  complex<T> z;
  ::sincos(angle, &z.im, &z.re);
  return z;
}

// z * exp(x), which may be finite although exp(x) is not.
template <class T> __device__ inline complex<T> times_exp(complex<T> z, T x) {
  for (int step = 0; step < 2 && x > exp_limit<T>; step++) {
    z = z * ::exp(exp_limit<T>);
    x -= exp_limit<T>;
  }
  return z * ::exp(x);
}

// (a cosh x, b sinh x) for z = (a, b).
template <class T> __device__ inline complex<T> times_cosh_sinh(complex<T> z, T x) {
  if (!(::fabs(x) > exp_limit<T>)) return {z.re * ::cosh(x), z.im * ::sinh(x)};
  return times_exp(x < 0 ? conjugate(z) : z, ::fabs(x) - 1) * T(1.35914091422952261768); // e / 2
}

template <class T> __device__ __noinline__ T log_abs(complex<T> z) {
  T large = larger_part(z), small = ::fmin(::fabs(z.re), ::fabs(z.im));
  if (!annex_g::is_finite(z)) return cabs(z);
  if (large > square_limit<T>) return ::log(cabs(z * T(0.5))) + ln_2<T>;
  if (large < 1 / square_limit<T>) return ::log(cabs(z * T(0x1p60))) - 60 * ln_2<T>;
  if (large < T(0.5) || large > 2) return ::log(cabs(z));
  // Near the unit circle |z|^2 - 1 cancels, so no square is rounded before the sum.
  T square = small * small;
  return ::log1p((::fma(large, large, T(-1)) + square) + ::fma(small, small, -square)) / 2;
}

} // namespace support

template <class T> __device__ inline complex<T> cexp(complex<T> z) {
  if (z.im == 0) return {::exp(z.re), z.im};
  if (isinf(z.re) && !isfinite(z.im))
    return z.re < 0 ? complex<T>{0, ::copysign(T(0), z.im)} : complex<T>{z.re, z.im - z.im};
  return support::times_exp(support::unit(z.im), z.re);
}

template <class T> __device__ inline complex<T> clog(complex<T> z) {
  return {support::log_abs(z), carg(z)};
}
template <class T> __device__ inline complex<T> clog10(complex<T> z) {
  return clog(z) * T(0.43429448190325182765);
}
template <class T> __device__ inline complex<T> cpow(complex<T> z, complex<T> w) {
  return cexp(w * clog(z));
}

template <class T> __device__ __noinline__ complex<T> csqrt(complex<T> z) {
  if (isinf(z.im)) return {inff(), z.im};
  if (z.re == 0 && z.im == 0) return {0, z.im};
  T large = support::larger_part(z), scale = 1; // a power of two that keeps the sum in range
  if (large > support::square_limit<T>) scale = T(0.5);
  if (large < 1 / support::square_limit<T>) scale = T(0x1p30);
  complex<T> w = z * (scale * scale);
  T major = ::sqrt((::fabs(w.re) + cabs(w)) / 2) / scale, minor = ::fabs(z.im) / (2 * major);
  if (z.re < 0) return {minor, ::copysign(major, z.im)};
  return {major, ::copysign(minor, z.im)};
}

template <class T> __device__ __noinline__ complex<T> ccosh(complex<T> z) {
  if (z.im == 0) return {::cosh(z.re), signbit(z.re) ? -z.im : z.im};
  if (!isfinite(z.im) && z.re == 0) return {z.im - z.im, 0};
  if (!isfinite(z.im) && isinf(z.re)) return {inff(), z.im - z.im};
  return support::times_cosh_sinh(support::unit(z.im), z.re);
}

template <class T> __device__ __noinline__ complex<T> csinh(complex<T> z) {
  if (z.im == 0) return {::sinh(z.re), z.im};
  if (!isfinite(z.im) && (z.re == 0 || isinf(z.re))) return {z.re, z.im - z.im};
  complex<T> turn = support::unit(z.im);
  complex<T> swapped = support::times_cosh_sinh(complex<T>{turn.im, turn.re}, z.re);
  return {swapped.im, swapped.re};
}

template <class T> __device__ __noinline__ complex<T> ctanh(complex<T> z) {
  if (z.im == 0) return {::tanh(z.re), z.im};
  if (!isfinite(z.im) && z.re == 0) return {z.re, z.im - z.im};
  if (!isfinite(z.im) && isinf(z.re)) return {::copysign(T(1), z.re), ::copysign(T(0), z.im)};
  complex<T> turn = support::unit(z.im);
  if (::fabs(z.re) > 22 && isfinite(z.im))
    return {::copysign(T(1), z.re), 4 * turn.re * turn.im * ::exp(-2 * ::fabs(z.re))};
  T sine = ::sinh(z.re);
  return complex<T>{sine * ::cosh(z.re), turn.re * turn.im} / (sine * sine + turn.re * turn.re);
}

template <class T> __device__ __noinline__ complex<T> casin(complex<T> z) {
  if (z.re == 0) return {z.re, ::asinh(z.im)};
  if (support::larger_part(z) > 1 / support::epsilon<T>)
    return {::atan2(z.re, ::fabs(z.im)), ::copysign(support::log_abs(z) + support::ln_2<T>, z.im)};
  complex<T> below = csqrt(T(1) - z), above = csqrt(T(1) + z);
  return {::atan2(z.re, below.re * above.re - below.im * above.im),
          ::asinh(below.re * above.im - below.im * above.re)};
}

template <class T> __device__ inline complex<T> cacos(complex<T> z) {
  T im = -casin(z).im;
  if (z.re == 0) return {support::half_pi<T>, im};
  if (support::larger_part(z) > 1 / support::epsilon<T>) return {::atan2(::fabs(z.im), z.re), im};
  return {2 * ::atan2(csqrt(T(1) - z).re, csqrt(T(1) + z).re), im};
}

template <class T> __device__ inline complex<T> cacosh(complex<T> z) {
  complex<T> w = cacos(z);
  return {::fabs(w.im), ::copysign(w.re, z.im)};
}

template <class T> __device__ __noinline__ complex<T> catanh(complex<T> z) {
  if (z.re == 0) return {z.re, ::atan(z.im)};
  if (isnan(z.re) && !isinf(z.im)) return {z.re, z.re};
  if (support::larger_part(z) > 1 / support::epsilon<T>) {
    T half = cabs(z * T(0.5));
    return {isinf(half) ? ::copysign(T(0), z.re) : z.re / half / 4 / half,
            isnan(z.im) ? z.im : ::copysign(support::half_pi<T>, z.im)};
  }
  T x = ::fabs(z.re), y = z.im;
  T re = x == 1 && ::fabs(y) < support::epsilon<T>
             ? (support::ln_2<T> - ::log(::fabs(y))) / 2
             : ::log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
  return {::copysign(re, z.re), ::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

// The rest are these functions turned by a right angle.

template <class T> __device__ inline complex<T> ccos(complex<T> z) {
  return ccosh(support::times_i(z));
}
template <class T> __device__ inline complex<T> csin(complex<T> z) {
  return support::over_i(csinh(support::times_i(z)));
}
template <class T> __device__ inline complex<T> ctan(complex<T> z) {
  return support::over_i(ctanh(support::times_i(z)));
}
template <class T> __device__ inline complex<T> catan(complex<T> z) {
  return support::over_i(catanh(support::times_i(z)));
}
template <class T> __device__ inline complex<T> casinh(complex<T> z) {
  return support::over_i(casin(support::times_i(z)));
}

} // namespace kpar::c

#endif
