// RUN: %same %s
/* Every way into and out of residence, and reductions whose targets or bounds are resident. */
#include <kpar.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1000 };

static void fill(int *a, int n, int value) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) a[i] = value + i;
}

static void twice(int *a, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) a[i] *= 2;
}

static int leave_early(int *a, int how) {
  for (int round = 0; round < 2; round++) {
#pragma kpar data copy(a)
    {
      twice(a, N);
      if (how == 0) return round;
      if (how == 1) break;
      if (how == 2) continue;
      goto out;
    }
  }
out:
  return how;
}

static void nesting(int *a, int *alias, int *none) {
#pragma kpar data copyout(a) copy(none, a[0 : 0])
  {
    fill(a, N, 1);
#pragma kpar data copy(a)
    twice(a, N);
#pragma kpar enter data copyin(a)
    twice(a, N);
#pragma kpar exit data delete (a)
  }
#pragma kpar data copyin(a) copyout(alias)
  twice(a, N);
#pragma kpar update host(a)
  printf("nested %d\n", a[N - 1]);
}

static void freeing(void) {
  int *a = calloc(N, sizeof *a);
#pragma kpar enter data create(a)
  fill(a, N, 5);
  a = realloc(a, 50 * N * sizeof *a);
  printf("moved %d\n", a[N - 1]);
#pragma kpar data copy(a)
  {
    twice(a, N);
    free(a);
    a = calloc(50 * N, sizeof *a); /* probably at the same address */
    a[1] = 21;
    twice(a, N);
    printf("new %d\n", a[1]);
  }
  printf("kept %d\n", a[1]);
  free(a);
}

struct state {
  int n, total, *values;
};

static void targets(int *a) {
  int *counts = calloc(2, sizeof *counts),
      *on_device = kpar_alloc(KPAR_DEVICE, "total", sizeof(int));
  struct state state = {N, 3, a}, *s = &state;
  int total = 0;
#pragma kpar data copy(counts, a)
  {
#pragma kpar parallel_reduce(+ : counts[1])
    for (int i = 0; i < N; i++) counts[1] += i % 3 == 0;
#pragma kpar parallel_reduce(+ : s->total, on_device[0])
    for (int i = 0; i < counts[1]; i++) s->total += s->values[i] % 7 + s->n, on_device[0] += i;
    twice(kpar_device_pointer(a + 10), 5);
  }
  kpar_copy(&total, on_device, sizeof total);
  printf("targets %d %d %d %d\n", counts[1], s->total, total, a[12]);
  kpar_free(on_device);
  free(counts);
}

int main(void) {
  int *a = malloc(N * sizeof *a);
  fill(a, N, 0);
  for (int how = 0; how < 4; how++) {
    int result = leave_early(a, how);
    printf("left %d %d\n", result, a[N - 1]);
  }
  nesting(a, a + 1, NULL);
  freeing();
  targets(a);
  free(a);
  return 0;
}
