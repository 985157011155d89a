// Every function of <math.h> gives the host's result in a kernel, for special values too.
// RUN: %ok %s
// RUN: %ok %s -DSINGLE=1
#define _GNU_SOURCE
enum { VALUES = 16, CASES = VALUES * VALUES };
#include "Inputs/compare.h"
#include "Inputs/precision.h"

#include <float.h>

#define LEAST (SINGLE ? FLT_MIN : DBL_MIN)
#define CLOSE(expression) NEAR_ABOVE(LEAST, SINGLE ? 2e-6 : 4e-15, expression)
// CUDA bounds only the absolute error of these.
#define ROUGH(expression) NEAR_ABOVE(1, SINGLE ? 2e-5 : 1e-11, expression)

static const REAL values[VALUES] = {0,  -0.0, 0.5,  -0.75,     1,        -1,        2,   2.5,
                                    -3, 10,   1000, LEAST / 8, INFINITY, -INFINITY, NAN, -4.5};

static struct result *transcendental(REAL x, REAL y, struct result *out) {
  REAL sine, cosine;
  F(sincos)(x, &sine, &cosine);
  CLOSE(sine), CLOSE(cosine);
  CLOSE(F(sin)(x)), CLOSE(F(cos)(x)), CLOSE(F(tan)(x));
  CLOSE(F(asin)(x)), CLOSE(F(acos)(x)), CLOSE(F(atan)(x)), CLOSE(F(atan2)(x, y));
  CLOSE(F(sinh)(x)), CLOSE(F(cosh)(x)), CLOSE(F(tanh)(x));
  CLOSE(F(asinh)(x)), CLOSE(F(acosh)(x)), CLOSE(F(atanh)(x));
  CLOSE(F(exp)(x)), CLOSE(F(exp2)(x)), CLOSE(F(exp10)(x)), CLOSE(F(expm1)(x));
  CLOSE(F(log)(x)), CLOSE(F(log2)(x)), CLOSE(F(log10)(x)), CLOSE(F(log1p)(x));
  CLOSE(F(pow)(x, y)), CLOSE(F(cbrt)(x)), CLOSE(F(hypot)(x, y));
  CLOSE(F(erf)(x)), CLOSE(F(erfc)(x)), CLOSE(F(tgamma)(x));
  return out;
}

static struct result *exact(REAL x, REAL y, int n, struct result *out) {
  REAL whole;
  EXACT(F(modf)(x, &whole)), EXACT(whole);
  EXACT(F(ceil)(x)), EXACT(F(floor)(x)), EXACT(F(trunc)(x)), EXACT(F(round)(x));
  EXACT(F(rint)(x)), EXACT(F(nearbyint)(x)), EXACT(F(roundeven)(x));
  EXACT(F(fabs)(x)), EXACT(F(sqrt)(x)), EXACT(F(copysign)(x, y)), EXACT(F(fma)(x, y, x));
  EXACT(F(fmod)(x, y)), EXACT(F(remainder)(x, y)), EXACT(F(drem)(x, y)), EXACT(F(fdim)(x, y));
  EXACT(F(fmax)(x, y)), EXACT(F(fmin)(x, y)), EXACT(F(fmaxmag)(x, y)), EXACT(F(fminmag)(x, y));
  EXACT(1 / F(fmaximum)(x, y)), EXACT(1 / F(fminimum)(x, y));
  EXACT(F(nextafter)(x, y)), EXACT(F(nextup)(x)), EXACT(F(nextdown)(x));
  EXACT(F(ldexp)(x, n)), EXACT(F(scalbn)(x, n)), EXACT(F(scalbln)(x, n));
  EXACT(F(logb)(x)), EXACT(F(ilogb)(x)), EXACT(F(significand)(x)), EXACT(F(nan)(n ? "" : "1"));
  return out;
}

static struct result *classified(REAL x, REAL y, struct result *out) {
  EXACT(fpclassify(x)), EXACT(!isnan(x)), EXACT(isinf(x)), EXACT(!isfinite(x));
  EXACT(!isnormal(x)), EXACT(!signbit(x)), EXACT(!issubnormal(x)), EXACT(!iszero(x));
  EXACT(isless(x, y)), EXACT(islessequal(x, y)), EXACT(islessgreater(x, y));
  EXACT(isgreater(x, y)), EXACT(isgreaterequal(x, y)), EXACT(isunordered(x, 1.0));
  EXACT(!(F(isnan))(x)), EXACT(!(F(isinf))(x)), EXACT(!F(finite)(x)), EXACT(!F(__issignaling)(x));
  EXACT(!F(__isnan)(x)), EXACT(!F(__isinf)(x)), EXACT(!F(__finite)(x)), EXACT(!F(__signbit)(x));
  EXACT(F(__fpclassify)(x)), EXACT(!__builtin_isinf(x)), EXACT(!F(__builtin_signbit)(x));
  EXACT(x == HUGE_VAL), EXACT(x == HUGE_VALF), EXACT(x == __builtin_inf()), EXACT(x == INFINITY);
  return out;
}

// For other arguments, parts of these results are unspecified.
static struct result *finite_only(REAL x, REAL y, int n, struct result *out) {
  int part;
  EXACT(F(frexp)(x, &part)), EXACT(part);
  EXACT(F(remquo)(x, y, &part)), EXACT(part % 8);
  EXACT(F(lrint)(x)), EXACT(F(llrint)(x)), EXACT(F(lround)(x)), EXACT(F(llround)(x));
  ROUGH(F(lgamma)(x)), ROUGH(SINGLE ? lgammaf_r(x, &part) : lgamma_r(x, &part)), EXACT(part);
  ROUGH(F(j0)(x)), ROUGH(F(j1)(x)), ROUGH(F(jn)(n / 2, x));
  ROUGH(F(y0)(F(fabs)(x))), ROUGH(F(y1)(F(fabs)(x))), ROUGH(F(yn)(n / 2, F(fabs)(x)));
  CLOSE(F(__builtin_powi)(x, n));
  return out;
}

// Programs truncate these, so an ulp would show.
static struct result *whole_numbers(int base, int n, struct result *out) {
  EXACT(F(pow)(base, n % 6)), EXACT(F(pow)(2, base * n - 100)), EXACT(F(pow)(10, n % 11));
  EXACT(F(log2)(F(ldexp)(1, base * n / 2))), EXACT(F(log10)(F(pow)(10, n % 11)));
  return out;
}

static void evaluate(int which, struct result *out) {
  REAL x = values[which / VALUES], y = values[which % VALUES];
  int n = which % VALUES - VALUES / 2;
  out = transcendental(x, y, out);
  out = exact(x, y, n, out);
  out = classified(x, y, out);
  out = whole_numbers(which / VALUES, which % VALUES, out);
  if (isnormal(x) && isnormal(y)) finite_only(x, y, n, out);
}
