// C's _Complex types and their operators (C17 Annex G.5), which nvcc does not translate.
#ifndef KPAR_DEVICE_COMPLEX_CUH
#define KPAR_DEVICE_COMPLEX_CUH

#include "real_math.cuh"

namespace kpar {

template <class T> struct complex {
  T re, im;
};

// `To` is the type of the result's parts, or the complex type itself.
template <class To> struct complex_of : traits::identity<complex<To>> {};
template <class To> struct complex_of<complex<To>> : traits::identity<complex<To>> {};

template <class To, class From>
__device__ constexpr typename complex_of<To>::type complex_cast(complex<From> z) {
  using part = decltype(complex_of<To>::type::re);
  return {part(z.re), part(z.im)};
}

template <class T> __device__ constexpr complex<T> conjugate(complex<T> z) {
  return {z.re, T(-z.im)};
}

namespace annex_g {

template <class T> __device__ inline bool is_infinite(complex<T> z) {
  return c::isinf(z.re) || c::isinf(z.im);
}
template <class T> __device__ inline bool is_finite(complex<T> z) {
  return c::isfinite(z.re) && c::isfinite(z.im);
}
template <class T> __device__ inline bool is_lost(complex<T> z) {
  return z.re != z.re && z.im != z.im;
}

// An infinity as a finite number that points the same way; any other number without its NaNs.
template <class T> __device__ inline complex<T> direction(complex<T> z) {
  bool infinite = is_infinite(z);
  auto part = [infinite](T x) {
    return infinite || c::isnan(x) ? ::copysign(T(c::isinf(x)), x) : x;
  };
  return {part(z.re), part(z.im)};
}

template <class T> __device__ constexpr complex<T> plain_product(complex<T> z, complex<T> w) {
  return {T(z.re * w.re - z.im * w.im), T(z.re * w.im + z.im * w.re)};
}

template <class T> __device__ constexpr complex<T> scaled(complex<T> z, T factor) {
  return {T(z.re * factor), T(z.im * factor)};
}

// For a product that came out as two NaNs: an infinity, if an operand or a term is one.
template <class T>
__device__ __noinline__ complex<T> recover_product(complex<T> z, complex<T> w, complex<T> lost) {
  bool infinite = is_infinite(z) || is_infinite(w) || is_infinite(scaled(z, w.re)) ||
                  is_infinite(scaled(z, w.im));
  return infinite ? scaled(plain_product(direction(z), direction(w)), T(c::inff())) : lost;
}

// For a quotient that came out as two NaNs: x / 0, infinite / finite and finite / infinite.
template <class T>
__device__ __noinline__ complex<T> recover_quotient(complex<T> z, complex<T> w, complex<T> lost) {
  if (w.re == 0 && w.im == 0 && !is_lost(z)) return scaled(z, ::copysign(T(c::inff()), w.re));
  if (is_infinite(z) && is_finite(w))
    return scaled(plain_product(direction(z), conjugate(w)), T(c::inff()));
  if (is_infinite(w) && is_finite(z))
    return scaled(plain_product(z, conjugate(direction(w))), T(0));
  return lost;
}

// Smith's method, as on the host. __dmul_rn is never fused with a sum, so that the quotients that
// are exact there are exact here.
__device__ inline complex<double> plain_quotient(complex<double> z, complex<double> w) {
  if (::fabs(w.re) < ::fabs(w.im)) {
    z = {z.im, -z.re};
    w = {w.im, -w.re};
  }
  double top = ::fmax(::fabs(z.re), ::fabs(z.im)), bottom = ::fabs(w.re);
  if (::fmax(top, bottom) >= 0x1p1022 && bottom >= 1) { // the sums below would overflow
    z = scaled(z, 0.5);
    w = scaled(w, 0.5);
  } else if (::fmin(top, bottom) < 0x1p-960 && ::fmax(top, bottom) < 0x1p900) { // or lose digits
    z = scaled(z, 0x1p106);
    w = scaled(w, 0x1p106);
  }
  double ratio = w.im / w.re, divisor = __dmul_rn(w.im, ratio) + w.re;
  auto times_ratio = [=](double x) {
    bool underflowed = ::fabs(ratio) <= 0x1p-1022 && w.im != 0;
    return underflowed ? __dmul_rn(w.im, x / w.re) : __dmul_rn(x, ratio);
  };
  return {(times_ratio(z.im) + z.re) / divisor, (z.im - times_ratio(z.re)) / divisor};
}

// In double, products of floats are exact and cannot overflow.
__device__ inline complex<float> plain_quotient(complex<float> z, complex<float> w) {
  complex<double> wide = complex_cast<double>(w);
  complex<double> top = plain_product(complex_cast<double>(z), conjugate(wide));
  double bottom = wide.re * wide.re + wide.im * wide.im;
  return {float(top.re / bottom), float(top.im / bottom)};
}

} // namespace annex_g

template <class T> __device__ constexpr complex<T> operator+(complex<T> z) { return z; }
template <class T> __device__ constexpr complex<T> operator-(complex<T> z) {
  return {T(-z.re), T(-z.im)};
}

template <class T> __device__ constexpr complex<T> operator+(complex<T> z, complex<T> w) {
  return {T(z.re + w.re), T(z.im + w.im)};
}
template <class T> __device__ constexpr complex<T> operator-(complex<T> z, complex<T> w) {
  return {T(z.re - w.re), T(z.im - w.im)};
}
template <class T> __device__ inline complex<T> operator*(complex<T> z, complex<T> w) {
  complex<T> product = annex_g::plain_product(z, w);
  if constexpr (traits::is_floating<T>)
    if (annex_g::is_lost(product)) return annex_g::recover_product(z, w, product);
  return product;
}
template <class T> __device__ inline complex<T> operator/(complex<T> z, complex<T> w) {
  static_assert(traits::is_floating<T>, "GCC and Clang divide complex integers differently");
  complex<T> quotient = annex_g::plain_quotient(z, w);
  return annex_g::is_lost(quotient) ? annex_g::recover_quotient(z, w, quotient) : quotient;
}
template <class T> __device__ constexpr bool operator==(complex<T> z, complex<T> w) {
  return z.re == w.re && z.im == w.im;
}
template <class T> __device__ constexpr bool operator!=(complex<T> z, complex<T> w) {
  return !(z == w);
}

// -fcx-fortran-rules: no infinity is recovered from NaNs.
namespace scaled_range {

template <class T> __device__ inline complex<T> multiply(complex<T> z, complex<T> w) {
  return annex_g::plain_product(z, w);
}
template <class T> __device__ inline complex<T> divide(complex<T> z, complex<T> w) {
  return annex_g::plain_quotient(z, w);
}

} // namespace scaled_range

// -fcx-limited-range: nor does division avoid overflow.
namespace limited_range {

using scaled_range::multiply;

template <class T> __device__ inline complex<T> divide(complex<T> z, complex<T> w) {
  complex<T> top = annex_g::plain_product(z, conjugate(w));
  T bottom = w.re * w.re + w.im * w.im;
  return {top.re / bottom, top.im / bottom};
}

} // namespace limited_range

// A real operand has no imaginary part, rather than one of zero: 2 * (inf + i) holds no NaN.

template <class T> __device__ constexpr complex<T> operator+(complex<T> z, traits::undeduced<T> x) {
  return {T(z.re + x), z.im};
}
template <class T> __device__ constexpr complex<T> operator+(traits::undeduced<T> x, complex<T> z) {
  return z + x;
}
template <class T> __device__ constexpr complex<T> operator-(complex<T> z, traits::undeduced<T> x) {
  return {T(z.re - x), z.im};
}
template <class T> __device__ constexpr complex<T> operator-(traits::undeduced<T> x, complex<T> z) {
  return {T(x - z.re), T(-z.im)};
}
template <class T> __device__ constexpr complex<T> operator*(complex<T> z, traits::undeduced<T> x) {
  return annex_g::scaled(z, x);
}
template <class T> __device__ constexpr complex<T> operator*(traits::undeduced<T> x, complex<T> z) {
  return z * x;
}
template <class T> __device__ constexpr complex<T> operator/(complex<T> z, traits::undeduced<T> x) {
  return {T(z.re / x), T(z.im / x)};
}
template <class T> __device__ inline complex<T> operator/(traits::undeduced<T> x, complex<T> z) {
  return complex<T>{x, 0} / z;
}
template <class T> __device__ constexpr bool operator==(complex<T> z, traits::undeduced<T> x) {
  return z.re == x && z.im == 0;
}
template <class T> __device__ constexpr bool operator==(traits::undeduced<T> x, complex<T> z) {
  return z == x;
}
template <class T> __device__ constexpr bool operator!=(complex<T> z, traits::undeduced<T> x) {
  return !(z == x);
}
template <class T> __device__ constexpr bool operator!=(traits::undeduced<T> x, complex<T> z) {
  return !(z == x);
}

} // namespace kpar

#endif
