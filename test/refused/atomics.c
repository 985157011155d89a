// RUN: %refused %s
struct cell { int bits : 3; long double wide; };

void forms(int *x, int *y, struct cell *c, int k) {
#pragma kpar atomic
  { x[0]++; y[0] += x[0]; } // error: must stand before one update
#pragma kpar atomic
  x[0] = 2 * x[0] + k; // error: the operand reads 'x[0]' too
#pragma kpar atomic
  x[k++] = x[k++] + 1; // error: must have no side effects
#pragma kpar atomic
  c->bits++; // error: is a bit-field
#pragma kpar atomic
  c->wide += 1; // error: works on integers, float and double
#pragma kpar atomic
  x[k++] += y[0];
}
