// RUN: %same %s
/* C89-style temporaries, private clauses, and updates that only look like dependences. */
#include <stdio.h>
#include <stdlib.h>
enum { N = 4001 };
static int a[2 * N], b[N];
int main(int argc, char **argv) {
  (void)argv;
  int i, j, tmp, m = argc + 8, work[6], *p;
  struct {
    int lo, hi;
  } pair;
  int *heap = malloc((size_t)m * sizeof *heap);
#pragma kpar parallel_for
  for (i = 0; i < N; i++) {
    if (i % 2)
      tmp = i;
    else
      tmp = -i;
    for (j = 0; j < i % 5; j++) tmp += j;
    p = &a[2 * i];
    *p += tmp; /* p differs in every iteration */
  }
#pragma kpar parallel_for private(work, pair, heap[0 : m]) schedule(dynamic)
  for (i = 0; i < N; i++) {
    for (j = 0; j < 6; j++) work[j] = i + j;
    for (j = 0; j < m; j++) heap[j] = work[j % 6] * j;
    pair.lo = heap[i % m];
    pair.hi = heap[m - 1];
    b[i] = pair.hi - pair.lo;
  }
#pragma kpar parallel_for
  for (i = 1; i < 2 * N; i += 2) a[i] = a[i - 1] + 3; /* odd from even */
#pragma kpar parallel_for
  for (i = 0; i < N / 2; i++) {
    tmp = b[i];
    b[i] = b[N - 1 - i];
    b[N - 1 - i] = tmp;
  }
#pragma kpar parallel_for
  for (i = 0; i < N; i++) a[i + N] = a[i] + b[i]; /* disjoint halves */
  unsigned h = 0;
  for (j = 0; j < 2 * N; j++) h = h * 31u + (unsigned)a[j];
  printf("%u %d\n", h, i);
  free(heap);
  return 0;
}
