// RUN: %refused %s
int next(int);
struct grid { int n; };

void headers(int *a, int n, double x) {
  int i, k;
#pragma kpar parallel_for
  while (n) n--; // error: must stand before a 'for' loop
#pragma kpar parallel_for
  for (; i < n; i++) a[i] = 0; // error: must start by setting one index
#pragma kpar parallel_for
  for (int j = 0, m = n; j < m; j++) a[j] = 0; // error: must start by setting one index
#pragma kpar parallel_for
  for (double t = 0; t < 1; t += 0.1) a[0] = 0; // error: the index 't' has type 'double'
#pragma kpar parallel_for
  for (i = 0; i < n && a[i]; i++) a[i] = 0; // error: must compare 'i' itself with a bound
#pragma kpar parallel_for
  for (i = 0; i + 1 < n; i++) a[i] = 0; // error: must compare 'i' itself with a bound
#pragma kpar parallel_for
  for (i = 0; i < x; i++) a[i] = 0; // error: the bound has type 'double'
#pragma kpar parallel_for
  for (i = 1; i < n; i *= 2) a[i] = 0; // error: must advance only 'i'
#pragma kpar parallel_for
  for (i = 0; i < n; i++, k++) a[i] = 0; // error: must advance only 'i'
#pragma kpar parallel_for
  for (i = 0; i < n; i--) a[i] = 0; // error: away from its bound
#pragma kpar parallel_for
  for (i = 0; i < n; i += 0) a[i] = 0; // error: the step is 0
#pragma kpar parallel_for
  for (i = next(0); i < n; i++) a[i] = 0;
}

void bounds(int *a, int n, struct grid *g) {
#pragma kpar parallel_for
  for (int i = 0; i < next(n); i++) a[i] = 0; // error: must have no side effects
#pragma kpar parallel_for
  for (int i = 1; i < n; i += i) a[i] = 0; // error: must not depend on the index 'i'
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) if (a[i]) n = 3; // error: the body changes 'n'
#pragma kpar parallel_for
  for (int i = 0; i < g->n; i++) if (a[i]) g->n--; // error: the body changes 'g->n'
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) if (a[i]) i++; // error: changes the index 'i'
}

void nests(int (*a)[9], int n) {
#pragma kpar parallel_for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) a[i][j] = 0;
#pragma kpar parallel_for collapse(2)
  for (int i = 0; i < n; i++) { // error: perfectly nested
    a[i][0] = 1;
    for (int j = 1; j < n; j++) a[i][j] = 0;
  }
#pragma kpar parallel_for collapse(n) // error: a constant from 1 to 8
  for (int i = 0; i < n; i++) a[i][0] = 0;
#pragma kpar parallel_for collapse(9) // error: a constant from 1 to 8
  for (int i = 0; i < n; i++) a[i][0] = 0;
}
