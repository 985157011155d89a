// The functions of <complex.h> keep their branch cuts and special values in a kernel.
// RUN: %ok %s
// RUN: %ok %s -DSINGLE=1
#define _GNU_SOURCE
enum { VALUES = 14, CASES = VALUES * VALUES };
#include "Inputs/compare.h"
#include "Inputs/precision.h"

#include <complex.h>

#define CLOSE(expression) NEAR_ABOVE(SINGLE ? 1e-37 : 1e-300, SINGLE ? 1e-5 : 2e-14, expression)
// Where an argument is not finite, the standard leaves some signs open.
#define PARTS(call)                                                                                \
  w = call, CLOSE(signs ? F(creal)(w) : F(fabs)(F(creal)(w))),                                     \
  CLOSE(signs ? F(cimag)(w) : F(fabs)(F(cimag)(w)))

static const REAL values[VALUES] = {0,   -0.0,  0.25, -0.5,  1,        -1,        2,
                                    -30, 1e-12, 89,   -1e30, INFINITY, -INFINITY, NAN};

static void evaluate(int which, struct result *out) {
  REAL x = values[which / VALUES], y = values[which % VALUES];
  REAL complex z = __builtin_complex(x, y), w;
  int signs = isfinite(x) && isfinite(y);
  CLOSE(F(cabs)(z)), CLOSE(F(carg)(z)), PARTS(F(conj)(z)), PARTS(F(cproj)(z));
  PARTS(F(cexp)(z)), PARTS(F(clog)(z)), PARTS(F(clog10)(z)), PARTS(F(csqrt)(z));
  PARTS(F(csin)(z)), PARTS(F(ccos)(z)), PARTS(F(ctan)(z));
  PARTS(F(csinh)(z)), PARTS(F(ccosh)(z)), PARTS(F(ctanh)(z));
  PARTS(F(casin)(z)), PARTS(F(cacos)(z)), PARTS(F(catan)(z));
  PARTS(F(casinh)(z)), PARTS(F(cacosh)(z)), PARTS(F(catanh)(z));
  if (F(cabs)(z) < 100) {
    w = F(cpow)(z, 0.5F + 0.25F * I);
    NEAR_ABOVE(F(cabs)(w), SINGLE ? 1e-5 : 2e-14, F(creal)(w));
    NEAR_ABOVE(F(cabs)(w), SINGLE ? 1e-5 : 2e-14, F(cimag)(w));
  }
}
