// RUN: %same %s
/* Pointers at the edges of objects, and objects that are only partly resident. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { N = 512 };
static long left[N], right[N]; /* one's end is usually the other's start */
static const long table[4] = {5, 6, 7, 8};

static void add(const long *x, long *y, long first, long end) {
#pragma kpar parallel_for
  for (long i = first; i < end; i++) y[i] += 3 * x[i] + i;
}

static long *numbers(long n) {
  long *a = malloc(n * sizeof *a);
  for (long i = 0; i < n; i++) a[i] = 7 * i + 1;
  return a;
}

static void show(const char *name, const long *a, long n) {
  unsigned long hash = 0;
  for (long i = 0; i < n; i++) hash = hash * 31 + a[i];
  printf("%s %lu\n", name, hash);
}

static void edges(void) {
  long *a = numbers(N + 1), *b = numbers(N + 1), *volatile before_a = a, *volatile before_b = b;
  add(before_a - 1, before_b - 1, 1, N + 2);
  add(b + N + 1, a + N + 1, -N, 0);
#pragma kpar data copy(right) copyin(table)
  {
    add(a + N, left + N, -N, 0);
    add(left + N, right + N, -N, 0);
    left[3] = 11;
    add(left, right, 0, N);
    add(right, left, 0, N);
    add(table, right, 0, 4);
  }
  show("left", left, N), show("right", right, N);
  free(a), free(b);
}

static void sections(void) {
  long *a = numbers(N), *b = numbers(N);
#pragma kpar data copy(b[100 : 200])
  for (int step = 0; step < 3; step++) {
    add(a, b, 0, N);
    b[0] += b[N - 1]; /* the rest of the block stays current */
#pragma kpar data copy(b[250 : 100])
    add(b, a, 0, N), add(a, b, 0, N);
  }
  show("a", a, N), show("b", b, N);

  /* An item that is too long, and that no kernel uses. */
  long *unused = numbers(2);
#pragma kpar data copy(unused[0 : N], a[0 : N / 2], a[N / 4 : N / 2]) copyin(b, b[5 : 5])
  add(b, a, 0, N);
  show("a", a, N), show("unused", unused, 2);
  free(a), free(b), free(unused);
}

/* Between guard pages, with a page that is read-only, and past the end of a file. */
static int mappings(void) {
  long page = sysconf(_SC_PAGESIZE), n = page / (long)sizeof(long);
  char *area = mmap(NULL, 4 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (area == MAP_FAILED || mprotect(area + page, 2 * page, PROT_READ | PROT_WRITE)) return 1;
  long *m = (long *)(area + page), *a = numbers(2 * n);
  add(a + 2 * n, m + 2 * n, -2 * n, 0);
  if (mprotect(m + n, page, PROT_READ)) return 1;
  add(m, a, 0, 2 * n);
  add(a, m, 0, n);
#pragma kpar data copy(m[0 : 2 * n])
  add(a, m, 0, n);
  show("mapped", m, 2 * n);

  int file = memfd_create("short", 0);
  if (file < 0 || write(file, a, 100 * sizeof *a) < 0) return 1;
  long *contents = mmap(NULL, 8 * page, PROT_READ, MAP_SHARED, file, 0);
  if (contents == MAP_FAILED) return 1;
  add(contents, a, 0, 100);
  show("file", a, 100);
  free(a);
  return 0;
}

int main(void) {
  edges();
  sections();
  return mappings();
}
