// RUN: %same %s --falls-back='each loop has a dependence'
// RUN: %kparcc -O2 -w %s -o %t && %t 2>&1 | FileCheck %s
#include <stdio.h>

enum { N = 6000 };
static int key[N];
static long bins[N], out[N], work[8];

static void show(void) {
  unsigned long hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + bins[i] + 7 * out[i];
  printf("%lu\n", hash);
}

static void tally(int bin) { bins[bin] += 2; }

int main(void) {
  for (int i = 0; i < N; i++) key[i] = i * 37 % 101;
  // CHECK: in order: what iteration 1 writes as 'bins[bin]' on line 15, iteration 102 reads
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) tally(key[i]);
  // CHECK: in order: what iteration 1 writes as 'bins[i / 2]'{{.*}} iteration 2 reads
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) bins[i / 2] += key[i];
  // CHECK: in order: what iteration 1 writes as 'out[i]'{{.*}} iteration 2 reads as 'out[i - 1]'
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) out[i] = key[i] + (i ? out[i - 1] : 0);
  show();
  // CHECK: in order: what iteration 102 writes as 'bins[key[i]]'{{.*}} iteration 1 writes
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) bins[key[i]] = i;
  // CHECK: in order: {{.*}} 'work[k]'
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    if (key[i] == 0) continue;
    for (int k = 0; k < 8; k++) work[k] = i + k;
    out[i] += work[3];
  }
  show();
}
