// RUN: %same %s --falls-back='the loops have dependences'
// RUN: %kparcc -O2 %s -o %t && %t 2>&1 | grep -c 'runs in order' | grep -x 17
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 3000, ROOM = 4 * N };
static unsigned *a;

static void boundary(unsigned *from, unsigned *to, int n) {
#pragma kpar parallel_for
  for (int i = 1; i < n; i++) {
    from[0] = 1;
    to[i] = from[i - 1] * 3 + 1;
  }
}

static void marks_ahead(unsigned *seen, int n) {
  for (int i = 0; i < 2 * n; i++) seen[i] = 0;
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    if (!seen[i]) seen[i] = 1, seen[i + i] = 1;
}

static void when_asked(unsigned *x, int n, int accumulates) {
#pragma kpar parallel_for
  for (int i = 1; i < n; i++)
    if (accumulates) x[i] += x[i - 1];
}

static void zeroes_and_adds(unsigned *x, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    x[i] = 0;
#pragma kpar atomic
    x[i * 7 % n] += i;
  }
}

static void reads_unfinished_sum(unsigned *x, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
#pragma kpar atomic
    x[i * 7 % n] += i;
#pragma kpar atomic
    x[i] = x[i] + 1;
    x[n + i] = x[i];
  }
}

static void adds_previous(unsigned *x, int n, int back) {
#pragma kpar parallel_for
  for (int i = back; i < n; i++) {
#pragma kpar atomic
    x[i] += x[i - back];
  }
}

static void resets_minimum(unsigned *x, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    unsigned *other = &x[i * 7 % n], offer = i;
    x[i] = -1;
#pragma kpar atomic
    if (offer < *other) *other = offer;
  }
}

static void zeroes_beside_builtin(unsigned *x, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    x[i] = 0;
    __atomic_fetch_add(&x[i * 7 % n], i, __ATOMIC_RELAXED);
  }
}

static void through_two_pointers(unsigned *sums, unsigned *x, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
#pragma kpar atomic
    sums[i * 7 % n] += x[i];
  }
#pragma kpar parallel_for
  for (int i = 1; i < n; i++) {
#pragma kpar atomic
    sums[i] += x[i - 1];
  }
}

static void one_value_shifted(unsigned *x, int n) {
  const struct four {
    unsigned parts[4];
  } four = {{1, 2, 3, 4}};
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) *(struct four *)&x[i * 7 % n] = four;
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) memcpy((char *)&x[2 * n] + 3 * i, "rgb", 4);
}

static void neighbouring_bits(unsigned *x, int n) {
  struct {
    unsigned seen : 1, depth : 12, queued : 3;
  } *marks = calloc(n, sizeof *marks);
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) marks[i].seen = 1, marks[i * 7 % n].queued = 1;
  for (int i = 0; i < n; i++) x[i] = marks[i].seen + marks[i].queued;
  free(marks);
}

static void last_trip_differs(unsigned *x, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 8; k++)
      if (x[n + i + k] % 3 == 0) x[k / 2] = k;
}

static void scan_reads_its_output(const unsigned *from, unsigned *to, int n) {
  unsigned sum = 1;
#pragma kpar parallel_scan(+ : sum)
  for (int i = 0; i < n; i++) {
#pragma kpar final
    to[i] = sum * 2;
    sum += from[i];
  }
}

static void scans_read_by_key(const unsigned *from, unsigned *to, int n) {
  int *key = malloc(n * sizeof *key);
  unsigned sum = 1;
  for (int i = 0; i < n; i++) key[i] = i;
#pragma kpar parallel_scan(+ : sum)
  for (int i = 0; i < n; i++) {
#pragma kpar final
    to[i] += sum * 2;
    sum += from[key[i]];
  }
#pragma kpar parallel_scan(+ : sum)
  for (int i = 0; i < n; i++) {
#pragma kpar final
    to[i] += sum * 2;
    sum += to[key[i]];
  }
  free(key);
}

static void show_and_fill(void) {
  unsigned hash = 0;
  for (unsigned i = 0; i < ROOM; i++) hash = hash * 31 + a[i], a[i] = i * 2654435761U >> 12;
  printf("%u\n", hash);
}

int main(void) {
  a = calloc(ROOM, sizeof *a);
  show_and_fill();
  boundary(a, a, N), show_and_fill();
  marks_ahead(a, N), show_and_fill();
  when_asked(a, N, 0), when_asked(a, N, 1), show_and_fill();
  zeroes_and_adds(a, N), show_and_fill();
  reads_unfinished_sum(a, N), show_and_fill();
  adds_previous(a, N, 1), show_and_fill();
  resets_minimum(a, N), show_and_fill();
  zeroes_beside_builtin(a, N), show_and_fill();
  through_two_pointers(a, a + N, N), through_two_pointers(a, a, N), show_and_fill();
  one_value_shifted(a, N), show_and_fill();
  neighbouring_bits(a, N), show_and_fill();
  last_trip_differs(a, N), show_and_fill();
  scan_reads_its_output(a, a, N), show_and_fill();
  scans_read_by_key(a, a, ROOM), show_and_fill();
  free(a);
}
