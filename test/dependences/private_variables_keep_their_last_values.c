// Other functions read them after the loop.
// RUN: %same %s -w --falls-back='two loops run in order'
// RUN: %kparcc -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning:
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

static int parts[4], chosen, bins[4], scratch[4], twice;

static void leaves_parts(void) {
#pragma kpar parallel_for private(parts)
  for (int i = 0; i < N; i++) out[i] += parts[i % 4] = i;
#pragma kpar parallel_for private(chosen)
  for (int i = 0; i < N; i++)
    if (i % 7 == 1) out[i] += chosen = i;
}

/* The first is cleared in every iteration, and the second is filled again before it is read. */
static void leaves_nothing_to_read(void) {
#pragma kpar parallel_for private(bins, scratch, twice)
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 4; k++) bins[k] = 0;
    bins[i % 4] = scratch[i % 4] = twice = 2 * i;
  }
}

static void show_parts(void) {
  for (int k = 0; k < 4; k++) scratch[k] = k;
  // CHECK: :[[@LINE+2]]:{{.*}} warning: one thread runs this loop{{.*}} 'parts'
  // CHECK: :[[@LINE+1]]:{{.*}} warning: one thread runs this loop{{.*}} 'chosen'
  printf("%d %d %d %d\n", parts[0], chosen, bins[3], scratch[1]);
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
  chosen = twice = -1;
  leaves_parts();
  leaves_nothing_to_read();
  show_parts();
  printf("%d\n", twice);
  free(row);
}
