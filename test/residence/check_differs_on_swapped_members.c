// RUN: %same %s
/* The host swaps two pointer members of a resident struct between time steps. */
#include <stdio.h>
#include <stdlib.h>
struct field {
  int n;
  long *old, *new;
};
int main(void) {
  int n = 10000;
  struct field *f = malloc(sizeof *f);
  *f = (struct field){n, calloc(n, sizeof(long)), calloc(n, sizeof(long))};
#pragma kpar data copy(f, f->old, f->new)
  for (int t = 0; t < 5; t++) {
#pragma kpar parallel_for
    for (int i = 0; i < n; i++) f->new[i] = f->old[i] + i;
    long *swap = f->old;
    f->old = f->new, f->new = swap;
  }
  printf("%ld\n", f->old[n - 1]);
}
