// A private variable starts without a value, and its last one is lost.
// RUN: %refused %s
#include <stdio.h>
struct pair { int low, high; };

int before(int *a, int n) {
  int t = 0, u = 0, counts[2] = {0};
#pragma kpar parallel_for private(t, u, counts)
  for (int i = 0; i < n; i++) {
    t += i; // error: own 't' starts without a value
    u = u + i; // error: own 'u' starts without a value
    counts[i % 2]++; // error: own 'counts' starts without a value
    a[i] = t + u + counts[0];
  }
  return 0;
}

int after(int *a, int *heap, int n) {
  int work[4];
  char text[2];
  struct pair pair;
#pragma kpar parallel_for private(work, text, pair, heap[0:4])
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 4; k++) heap[k] = work[k] = i + k;
    text[0] = text[1] = 0, pair.low = i;
    a[i] = work[1] + heap[2];
  }
  puts(text); // error: 'text' is private in the loop
  a[1] = heap[3]; // error: 'heap' is private in the loop
  a[0] = pair.low; // error: 'pair' is private in the loop
  return work[0]; // error: 'work' is private in the loop
}

struct context { int *work, n; };

void pointers_inside(int *a, int **rows, struct context *c, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) c->work[0] = i, a[i] = c->work[0]; // error: declare it in the body
#pragma kpar parallel_for private(rows[0:2], c[0:1])
  for (int i = 0; i < n; i++) {
    rows[1][0] = c->n = i; // error: own 'rows' starts without a value; set it first in the body, or declare what it points to
    c->work[0] = i; // error: own 'c' starts without a value
  }
}
