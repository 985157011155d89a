// RUN: %same %s --falls-back='an offset pointer may be ambiguous, and one loop has a dependence'
#include <stdio.h>
#include <stdlib.h>

static struct {
  int count;
  double values[];
} table = {3, {1, 2, 3}};

static void wrapped(unsigned width) {
  unsigned n = 8 * width, up = -width;
  double *a = malloc(n * sizeof *a), *b = calloc(n, sizeof *b);
  for (unsigned i = 0; i < n; i++) a[i] = i + 1;
#pragma kpar parallel_for
  for (unsigned i = width; i < n; i++) b[i] = a[i] + a[i + up] + table.values[i % 3];
#pragma kpar parallel_for
  for (unsigned i = width; i < n; i++) a[i] += a[i + up];
  printf("%g %g %g\n", b[width], b[width + 1], a[n - 1]);
  free(a);
  free(b);
}

static void owned_part(int n, int low, int high) {
  double *out = calloc(n, sizeof *out), *mine = malloc((high - low) * sizeof *mine);
  double *u = mine - low;
  for (int i = low; i < high; i++) u[i] = i;
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    if (i / 100 >= low / 100 && i / 100 < high / 100) out[i] = u[i];
  printf("%g %g\n", out[low], out[high - 1]);
  free(mine);
  free(out);
}

int main(void) {
  wrapped(1024);
  owned_part(40000, 30000, 40000);
}
