// RUN: %same %s --env=KPAR_STANDIN_MEMORY=16777216
// An address that kernels have used comes to mean something else: by free and malloc, by calloc, by
// realloc, by a new mapping, and by a new stack frame after a return or a longjmp. Last, more
// arrays are used in turn than a 16 MiB device holds at once (KPAR_STANDIN_MEMORY=16777216).
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { N = 20000 };
static jmp_buf back;

static void add(long *a, int n, long k) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) a[i] += k * i + 1;
}

static void show(const char *what, const long *a, int n) {
  unsigned long sum = 0;
  for (int i = 0; i < n; i++) sum = sum * 31 + a[i];
  printf("%s %lu\n", what, sum);
}

__attribute__((noinline)) static void on_stack(int way) {
  long local[N];
  for (int i = 0; i < N; i++) local[i] = way;
  add(local, N, 3);
  add(local, N, 4);
  if (way == 0) return;
  if (way == 1) longjmp(back, 1);
  show("stack", local, N);
}

int main(void) {
  for (int n = 10; n <= 100000; n *= 100) {
    long *a = calloc(n, sizeof *a);
    add(a, n, 5);
    free(a); /* never read */
    a = calloc(n, sizeof *a);
    add(a, n, 6);
    a = realloc(a, 3 * n * sizeof *a);
    for (int i = n; i < 3 * n; i++) a[i] = 2;
    add(a, 3 * n, 7);
    a = realloc(a, 2 * n * sizeof *a);
    show("heap", a, 2 * n);
    add(a, n, 8);
    free(a);
  }
  on_stack(0);
  if (!setjmp(back)) on_stack(1);
  on_stack(2);
  long *map = NULL;
  for (int round = 0; round < 3; round++) {
    map = mmap(map, N * sizeof *map, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | (map ? MAP_FIXED : 0), -1, 0);
    if (map == MAP_FAILED) return 1;
    add(map, N, round);
  }
  show("mapping", map, N);
  enum { MANY = 12, LARGE = 1 << 18 };
  long *many[MANY];
  for (int k = 0; k < MANY; k++) many[k] = calloc(LARGE, sizeof(long));
  for (int k = 0; k < 2 * MANY; k++) add(many[k % MANY], LARGE, k);
  for (int k = 0; k < MANY; k++) show("one of many", many[k], LARGE);
}
