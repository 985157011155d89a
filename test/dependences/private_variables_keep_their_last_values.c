// Other functions read them after the loop.
// RUN: %same %s
#include <stdio.h>
#include <stdlib.h>

enum { N = 3000 };
static int out[N], work[4] = {0, 0, 0, 77}, large[20000], latest;

static void by_name(void) {
#pragma kpar parallel_for private(work, latest, large)
  for (int i = N - 1; i >= 0; i -= 2) {
    for (int k = 0; k < 3; k++) work[k] = large[k] = i + k;
    latest = 5 * i;
    if (i % 3) continue;
    out[i] = work[i % 3] + latest + large[2];
  }
}

static void by_section(int *row, int count) {
#pragma kpar parallel_for collapse(2) private(row[1 : count])
  for (int i = 0; i < 30; i++)
    for (int j = 0; j < 100; j++) {
      for (int k = 1; k <= count; k++) row[k] = i * j + k;
      out[100 * i + j] += row[1 + j % count];
    }
}

static void in_a_team(void) {
#pragma kpar team private(work)
  for (int r = 0; r < 50; r++) {
#pragma kpar parallel_for
    for (int k = 0; k < 4; k++) work[k] = r * k;
    out[r] += work[3];
  }
}

static void show(const int *row) {
  printf("%d %d %d %d %d %d %d\n", work[1], work[3], large[2], latest, row[0], row[3], out[49]);
}

int main(void) {
  int *row = calloc(4, sizeof *row);
  by_name();
  show(row);
  by_section(row, 3);
  in_a_team();
  show(row);
  free(row);
}
