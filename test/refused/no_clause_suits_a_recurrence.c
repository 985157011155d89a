// RUN: %refused %s
#include <string.h>

int recurrences(int *a, int *count, int n) {
  int state = 1, last = 0, rate = 7;
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) a[i] = state = state * 5 + 1; // error: 'state'; an iteration needs what an earlier one left
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) if (a[i]) last = a[i], a[i] = last * last; // error: compute that after the loop
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) a[i] = (*count)++; // error: '*count'; an iteration needs what an earlier one left
#pragma kpar parallel_for private(rate)
  for (int i = 0; i < n; i++) {
    if (i % 30 == 29) rate = i;
    a[i] = rate; // error: each iteration's own 'rate' starts without a value
  }
#pragma kpar parallel_for
  for (int i = 0; i < 2; i++) // note@+1: read here, when i = 1
    a[i + 1] = a[i]; // error: of another iteration
  return last;
}

void shortens_its_text(char *text) {
#pragma kpar parallel_for
  for (size_t i = 0; i < strlen(text); i++)
    if (text[i] == '#') text[i] = 0; // error: the body changes 'strlen(text)'
#pragma kpar parallel_for
  for (size_t i = 0; i < strlen(text); i++)
    if (text[i] == '#') text[i] = ' ';
}

int failures_and_places(const double *h, int n) {
  int bad = -1, cell = -1;
  double most = 0;
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) if (h[i] < 0) bad = i; // error: set it to 1 and add reduce(||: bad)
#pragma kpar reduce(max : most)
  for (int i = 0; i < n; i++)
    if (h[i] > most) { // error: to keep its place too, use reduce(maxloc: most, cell)
      most = h[i]; // error: holds only a partial result
      cell = i; // error: add reduce(maxloc: most, cell)
    }
  return bad + cell;
}
