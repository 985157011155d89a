// Complex operators: exact on small integers, right with infinities, and without needless overflow.
// RUN: %ok %s
enum { VALUES = 7, CASES = VALUES * VALUES * VALUES * VALUES };
#include "Inputs/compare.h"

#include <complex.h>

#define PARTS(expression) part = (expression), EXACT(creal(part)), EXACT(cimag(part))
#define OPERATORS(a, b)                                                                            \
  PARTS(a + b), PARTS(a - b), PARTS(a *b), PARTS(a / b), EXACT(a == b), EXACT(a != b)

static const double values[VALUES] = {0, 1, -2, 3, 7, INFINITY, NAN};

static void evaluate(int which, struct result *out) {
  double x = values[which % VALUES], y = values[which / VALUES % VALUES];
  int rest = which / VALUES / VALUES;
  double complex z = __builtin_complex(x, y), part;
  double complex w = __builtin_complex(values[rest % VALUES], values[rest / VALUES]);
  float complex narrow_z = z, narrow_w = w;
  OPERATORS(z, w);
  OPERATORS(narrow_z, narrow_w);
  OPERATORS(narrow_z, w);
  OPERATORS(w, x);
  OPERATORS(x, w);
  OPERATORS(narrow_w, which);
  PARTS(-z), PARTS(~z), PARTS(+z), EXACT(!z), EXACT(z && w);

  if (!isfinite(x + y + creal(w) + cimag(w))) return;
  PARTS(z * 0x1p1000 / (w * 0x1p1010));
  PARTS(z * 0x1p-1040 / (w * 0x1p-1050));
  PARTS(narrow_z * 0x1p100F / (narrow_w * 0x1p110F));
  PARTS(z *= w), PARTS(z -= x), PARTS(z /= 2), PARTS(narrow_z += w), PARTS(x *= w);
}
