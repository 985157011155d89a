/* <tgmath.h> for files with directives. The system's needs a builtin that only GCC has, or
 * overloads that only Clang has. Here each macro selects a library function and calls it.
 *
 * An argument is written out twice. A type that is not listed, such as _Float128, is an error. */
#ifndef _TGMATH_H
#define _TGMATH_H 1
#pragma GCC system_header

#include <complex.h>
#include <math.h>

/* clang-format off */
/* Adding 0ULL gives every integer one type, and leaves the floating types alone. */
#define __KPAR_SELECT(x, ...) __extension__ _Generic((x) + 0ULL, __VA_ARGS__)
#define __KPAR_REALS(name) \
  float: name##f, double: name, unsigned long long: name, long double: name##l
#define __KPAR_COMPLEXES(name) \
  float _Complex: name##f, double _Complex: name, long double _Complex: name##l

/* A constant of the type that `x` counts as, so that a sum has the type of the call. */
#define __KPAR_LIKE(x) \
  __KPAR_SELECT(x, float: 0.f, double: (double)0, unsigned long long: (double)0, long double: 0.L, \
                float _Complex: (float _Complex)0, double _Complex: (double _Complex)0, \
                long double _Complex: (long double _Complex)0)
/* clang-format on */

#define __KPAR_REAL(name, x) (__KPAR_SELECT(x, __KPAR_REALS(name)))
#define __KPAR_EITHER(real, imaginary, x)                                                          \
  (__KPAR_SELECT(x, __KPAR_REALS(real), __KPAR_COMPLEXES(imaginary)))
#define __KPAR_BINARY(name, x, y) __KPAR_REAL(name, __KPAR_LIKE(x) + __KPAR_LIKE(y))(x, y)

#define acos(x) __KPAR_EITHER(acos, cacos, x)(x)
#define acosh(x) __KPAR_EITHER(acosh, cacosh, x)(x)
#define asin(x) __KPAR_EITHER(asin, casin, x)(x)
#define asinh(x) __KPAR_EITHER(asinh, casinh, x)(x)
#define atan(x) __KPAR_EITHER(atan, catan, x)(x)
#define atanh(x) __KPAR_EITHER(atanh, catanh, x)(x)
#define cos(x) __KPAR_EITHER(cos, ccos, x)(x)
#define cosh(x) __KPAR_EITHER(cosh, ccosh, x)(x)
#define exp(x) __KPAR_EITHER(exp, cexp, x)(x)
#define log(x) __KPAR_EITHER(log, clog, x)(x)
#define sin(x) __KPAR_EITHER(sin, csin, x)(x)
#define sinh(x) __KPAR_EITHER(sinh, csinh, x)(x)
#define sqrt(x) __KPAR_EITHER(sqrt, csqrt, x)(x)
#define tan(x) __KPAR_EITHER(tan, ctan, x)(x)
#define tanh(x) __KPAR_EITHER(tanh, ctanh, x)(x)
#ifdef __clang__ /* which warns if fabs gets an integer */
#define fabs(x) __KPAR_EITHER(fabs, cabs, x)((__typeof__(__KPAR_LIKE(x)))(x))
#else
#define fabs(x) __KPAR_EITHER(fabs, cabs, x)(x)
#endif
#define pow(x, y) __KPAR_EITHER(pow, cpow, __KPAR_LIKE(x) + __KPAR_LIKE(y))(x, y)

#define carg(x) __KPAR_EITHER(carg, carg, x)(x)
#define cimag(x) __KPAR_EITHER(cimag, cimag, x)(x)
#define conj(x) __KPAR_EITHER(conj, conj, x)(x)
#define cproj(x) __KPAR_EITHER(cproj, cproj, x)(x)
#define creal(x) __KPAR_EITHER(creal, creal, x)(x)

#define cbrt(x) __KPAR_REAL(cbrt, x)(x)
#define ceil(x) __KPAR_REAL(ceil, x)(x)
#define erf(x) __KPAR_REAL(erf, x)(x)
#define erfc(x) __KPAR_REAL(erfc, x)(x)
#define exp2(x) __KPAR_REAL(exp2, x)(x)
#define expm1(x) __KPAR_REAL(expm1, x)(x)
#define floor(x) __KPAR_REAL(floor, x)(x)
#define ilogb(x) __KPAR_REAL(ilogb, x)(x)
#define lgamma(x) __KPAR_REAL(lgamma, x)(x)
#define llrint(x) __KPAR_REAL(llrint, x)(x)
#define llround(x) __KPAR_REAL(llround, x)(x)
#define log1p(x) __KPAR_REAL(log1p, x)(x)
#define log2(x) __KPAR_REAL(log2, x)(x)
#define logb(x) __KPAR_REAL(logb, x)(x)
#define lrint(x) __KPAR_REAL(lrint, x)(x)
#define lround(x) __KPAR_REAL(lround, x)(x)
#define nearbyint(x) __KPAR_REAL(nearbyint, x)(x)
#define rint(x) __KPAR_REAL(rint, x)(x)
#define round(x) __KPAR_REAL(round, x)(x)
#define tgamma(x) __KPAR_REAL(tgamma, x)(x)
#define trunc(x) __KPAR_REAL(trunc, x)(x)

#define atan2(x, y) __KPAR_BINARY(atan2, x, y)
#define copysign(x, y) __KPAR_BINARY(copysign, x, y)
#define fdim(x, y) __KPAR_BINARY(fdim, x, y)
#define fmax(x, y) __KPAR_BINARY(fmax, x, y)
#define fmin(x, y) __KPAR_BINARY(fmin, x, y)
#define fmod(x, y) __KPAR_BINARY(fmod, x, y)
#define hypot(x, y) __KPAR_BINARY(hypot, x, y)
#define nextafter(x, y) __KPAR_BINARY(nextafter, x, y)
#define remainder(x, y) __KPAR_BINARY(remainder, x, y)

#define frexp(x, y) __KPAR_REAL(frexp, x)(x, y)
#define ldexp(x, y) __KPAR_REAL(ldexp, x)(x, y)
#define nexttoward(x, y) __KPAR_REAL(nexttoward, x)(x, y)
#define scalbln(x, y) __KPAR_REAL(scalbln, x)(x, y)
#define scalbn(x, y) __KPAR_REAL(scalbn, x)(x, y)
#define remquo(x, y, quotient) __KPAR_REAL(remquo, __KPAR_LIKE(x) + __KPAR_LIKE(y))(x, y, quotient)
#define fma(x, y, z) __KPAR_REAL(fma, __KPAR_LIKE(x) + __KPAR_LIKE(y) + __KPAR_LIKE(z))(x, y, z)

/* What glibc's header adds on request. Clang uses a header of its own, which does not. */
#if defined __USE_GNU && !defined __clang__
#define log10(x) __KPAR_EITHER(log10, clog10, x)(x)
#else
#define log10(x) __KPAR_REAL(log10, x)(x)
#endif

#if defined __GLIBC__ && !defined __clang__
#if __GLIBC_USE(IEC_60559_FUNCS_EXT_C2X) || __GLIBC_USE(IEC_60559_FUNCS_EXT_C23)
#define exp10(x) __KPAR_REAL(exp10, x)(x)
#endif
#if __GLIBC_USE(IEC_60559_BFP_EXT_C2X) || __GLIBC_USE(IEC_60559_BFP_EXT_C23)
#define llogb(x) __KPAR_REAL(llogb, x)(x)
#define nextdown(x) __KPAR_REAL(nextdown, x)(x)
#define nextup(x) __KPAR_REAL(nextup, x)(x)
#define roundeven(x) __KPAR_REAL(roundeven, x)(x)
#endif
#if __GLIBC_USE(IEC_60559_BFP_EXT)
#define fmaxmag(x, y) __KPAR_BINARY(fmaxmag, x, y)
#define fminmag(x, y) __KPAR_BINARY(fminmag, x, y)
#endif
#if __GLIBC_USE(ISOC2X) || __GLIBC_USE(ISOC23)
#define fmaximum(x, y) __KPAR_BINARY(fmaximum, x, y)
#define fmaximum_mag(x, y) __KPAR_BINARY(fmaximum_mag, x, y)
#define fmaximum_mag_num(x, y) __KPAR_BINARY(fmaximum_mag_num, x, y)
#define fmaximum_num(x, y) __KPAR_BINARY(fmaximum_num, x, y)
#define fminimum(x, y) __KPAR_BINARY(fminimum, x, y)
#define fminimum_mag(x, y) __KPAR_BINARY(fminimum_mag, x, y)
#define fminimum_mag_num(x, y) __KPAR_BINARY(fminimum_mag_num, x, y)
#define fminimum_num(x, y) __KPAR_BINARY(fminimum_num, x, y)
#endif
#ifdef __USE_MISC
#define scalb(x, y) __KPAR_BINARY(scalb, x, y)
#endif
#endif

#endif
