// What is wrong only for some inputs is a warning, and its look-alikes draw none.
// RUN: %kparcc --kpar-emit=host %s 2>&1 >/dev/null | FileCheck %s --implicit-check-not=warning:
#include <stdlib.h>
#include <string.h>

int extremes(const long *wide, const short *narrow, int n) {
  signed char small = 0;
  int best = 0, first = n;
#pragma kpar reduce(max : small, best) reduce(min : first)
  for (long i = 0; i < n; i++) {
    // CHECK: [[@LINE+1]]:9: warning: one thread runs this loop, since this value may not fit 'small'
    if (i * 9 > small) small = i * 9;
    // CHECK: [[@LINE+1]]:12: warning: {{.*}} give 'best' the type 'long', or cast the value to 'int'
    best = wide[i] > best ? wide[i] : best;
    long rest = wide[i] % 100;
    if (rest > small) small = rest;
    if ((int)wide[i] > best) best = (int)wide[i];
    if (narrow[i] + 1L > best) best = narrow[i] + 1L;
    if (i > best) best = i;
    if (wide[i] && i < first) first = i;
  }
  return small + best + first;
}

static void note(int *log, int value, int verbose) {
  if (verbose) log[0] = value;
}

void under_conditions(int *a, int *edge, int *totals, int n) {
  int work[2];
#pragma kpar reduce(+ : totals[0])
  for (int i = 0; i < n; i++) {
    if (i != 0) {
      // CHECK: [[@LINE+1]]:35: warning: {{.*}} iterations write the same part of 'work'
      for (int k = 0; k < 2; k++) work[k] = i + k;
      a[i] = work[0] * work[1];
    } else {
      edge[0] = a[i];
      a[i] = edge[0] + 1;
    }
    // CHECK: [[@LINE+1]]:5: warning: {{.*}} 'totals[a[i]]' be part of the target 'totals[0]'
    totals[a[i]] += 1;
    totals[i + 1] = 0;
  }
}

void races(int *a, int *bins, int *log, int verbose, int n) {
  int counts[8], *same = bins;
#pragma kpar reduce(+ : bins[0 : 4])
  for (int i = 0; i < n; i++) {
    // CHECK: [[@LINE+1]]:5: warning: {{.*}} 'same[a[i]]' is part of the target 'bins[0:4]'
    same[a[i]]++;
    // CHECK: [[@LINE+1]]:5: warning: {{.*}} iterations write the same part of 'log' through 'note'
    note(log, i, verbose);
    // CHECK: [[@LINE+1]]:5: warning: {{.*}} iterations write the same part of 'counts'
    memset(counts, 0, sizeof counts);
    counts[a[i] % 8] += i;
  }
}
