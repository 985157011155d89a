// The part of the C library that CUDA offers to device code, served by the host's.
#ifndef STANDIN_LIBC_CUH
#define STANDIN_LIBC_CUH

// The double function, its float twin, and the overload for float.
#define STANDIN_MATH(result, name, parameters, arguments)                                          \
  namespace standin::of_double {                                                                   \
  using real = double;                                                                             \
  extern "C" result name parameters noexcept;                                                      \
  }                                                                                                \
  namespace standin::of_float {                                                                    \
  using real = float;                                                                              \
  extern "C" result name##f parameters noexcept;                                                   \
  inline result name parameters { return name##f arguments; }                                      \
  }                                                                                                \
  using standin::of_double::name, standin::of_float::name, standin::of_float::name##f;
#define STANDIN_UNARY(name) STANDIN_MATH(real, name, (real x), (x))
#define STANDIN_BINARY(name) STANDIN_MATH(real, name, (real x, real y), (x, y))

// clang-format off
STANDIN_UNARY(acos) STANDIN_UNARY(acosh) STANDIN_UNARY(asin) STANDIN_UNARY(asinh)
STANDIN_UNARY(atan) STANDIN_UNARY(atanh) STANDIN_UNARY(cbrt) STANDIN_UNARY(ceil)
STANDIN_UNARY(cos) STANDIN_UNARY(cosh) STANDIN_UNARY(erf) STANDIN_UNARY(erfc)
STANDIN_UNARY(exp) STANDIN_UNARY(exp10) STANDIN_UNARY(exp2) STANDIN_UNARY(expm1)
STANDIN_UNARY(fabs) STANDIN_UNARY(floor) STANDIN_UNARY(j0) STANDIN_UNARY(j1)
STANDIN_UNARY(lgamma) STANDIN_UNARY(log) STANDIN_UNARY(log10) STANDIN_UNARY(log1p)
STANDIN_UNARY(log2) STANDIN_UNARY(logb) STANDIN_UNARY(nearbyint) STANDIN_UNARY(rint)
STANDIN_UNARY(round) STANDIN_UNARY(sin) STANDIN_UNARY(sinh) STANDIN_UNARY(sqrt)
STANDIN_UNARY(tan) STANDIN_UNARY(tanh) STANDIN_UNARY(tgamma) STANDIN_UNARY(trunc)
STANDIN_UNARY(y0) STANDIN_UNARY(y1)
STANDIN_BINARY(atan2) STANDIN_BINARY(copysign) STANDIN_BINARY(fdim) STANDIN_BINARY(fmax)
STANDIN_BINARY(fmin) STANDIN_BINARY(fmod) STANDIN_BINARY(hypot) STANDIN_BINARY(nextafter)
STANDIN_BINARY(pow) STANDIN_BINARY(remainder)
STANDIN_MATH(real, fma, (real x, real y, real z), (x, y, z))
STANDIN_MATH(real, frexp, (real x, int *exponent), (x, exponent))
STANDIN_MATH(real, jn, (int n, real x), (n, x))
STANDIN_MATH(real, yn, (int n, real x), (n, x))
STANDIN_MATH(real, ldexp, (real x, int n), (x, n))
STANDIN_MATH(real, scalbn, (real x, int n), (x, n))
STANDIN_MATH(real, scalbln, (real x, long n), (x, n))
STANDIN_MATH(real, modf, (real x, real *whole), (x, whole))
STANDIN_MATH(real, remquo, (real x, real y, int *quotient), (x, y, quotient))
STANDIN_MATH(void, sincos, (real x, real *sine, real *cosine), (x, sine, cosine))
STANDIN_MATH(int, ilogb, (real x), (x))
STANDIN_MATH(long, lrint, (real x), (x))
STANDIN_MATH(long, lround, (real x), (x))
STANDIN_MATH(long long, llrint, (real x), (x))
STANDIN_MATH(long long, llround, (real x), (x))
    // clang-format on

    extern "C" {
  double nan(const char *tag) noexcept;
  float nanf(const char *tag) noexcept;
  void *malloc(size_t bytes) noexcept __asm__("standin_malloc");
  void free(void *pointer) noexcept __asm__("standin_free");
  int printf(const char *format, ...) __asm__("standin_printf");
}

namespace standin::inlined {
inline void *memcpy(void *to, const void *from, size_t count) {
  return __builtin_memcpy(to, from, count);
}
inline void *memset(void *to, int value, size_t count) {
  return __builtin_memset(to, value, count);
}
} // namespace standin::inlined
using standin::inlined::memcpy, standin::inlined::memset;

template <class A, class B> inline auto min(A a, B b) { return b < a || a != a ? b : a; }
template <class A, class B> inline auto max(A a, B b) { return b > a || a != a ? b : a; }

#endif
