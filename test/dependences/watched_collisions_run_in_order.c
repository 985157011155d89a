// A watched launch that finds a collision is undone, and the loop runs again in order.
// RUN: %same %s -w --falls-back='each loop has a dependence'
// RUN: %kparcc -O2 -w %s -o %t && env OMP_NUM_THREADS=1 %t 2>&1 | FileCheck %s
// RUN: env OMP_NUM_THREADS=4 %t 2>&1 | grep -c 'runs in order' | grep -x 17
#include <stdio.h>
#include <string.h>

enum { N = 6000 };
struct cell {
  short tag;
  unsigned low : 4, high : 4;
  double weight;
};
static int key[N], order[N];
static long bins[N], out[N], work[8];
static struct cell cells[N];

static void show(void) {
  unsigned long hash = 0;
  for (int i = 0; i < N; i++)
    hash = hash * 31 + bins[i] + 7 * out[i] + cells[i].low + 16L * cells[i].high + cells[i].tag;
  printf("%lu\n", hash);
}

static void tally(int bin) { bins[bin] += 2; }

static long cached(int number) {
  static char tried[64];
  static long cache[64];
  if (tried[number]) return cache[number];
  tried[number] = 1;
  long value = number + 1;
  for (int k = 0; k < 4000; k++) value = (value * 31 + k) % 1000003;
  return cache[number] = value;
}

static void subscripts(void) {
  // CHECK: in order: what iteration 1 writes as 'bins[bin]' on line 25, iteration 102 reads
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) tally(key[i]);
  // CHECK: in order: what iteration 1 writes as 'bins[i / 2]'{{.*}} iteration 2 reads
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) bins[i / 2] += 1 + key[i];
  // CHECK: in order: what iteration 1 writes as 'out[i]'{{.*}} iteration 2 reads as 'out[i - 1]'
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) out[i] = 1 + key[i] + (i ? out[i - 1] : 0);
  show();
  // CHECK: in order: what iteration 1 writes as 'bins[key[i]]'{{.*}} iteration 102 writes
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

// The one collision comes last, when all else has been stored.
static void undone(void) {
  long sum = 5, counts[3] = {1, 2, 3}, wide[300] = {4}, visits = 9, *total = &bins[N - 1];
  // CHECK: in order: what iteration 18 writes as 'out[order[i]]'{{.*}} iteration 6000 reads
#pragma kpar parallel_reduce(+ : sum, counts, wide, *total)
  for (int i = 0; i < N; i++) {
    sum += out[order[i]]++;
    counts[i % 3]++;
    wide[i % 300] += 2;
    *total += 1;
    cells[i].tag += 3;
#pragma kpar atomic
    visits += i;
  }
  printf("%ld %ld %ld %ld\n", sum, counts[2], wide[0], visits);
  // CHECK: in order: what iteration 18 writes as 'out[order[i]]'{{.*}} iteration 6000 writes
#pragma kpar parallel_scan(+ : sum)
  for (int i = 0; i < N; i++) {
    sum += key[i];
#pragma kpar final
    {
      out[order[i]] = sum;
      bins[i] *= 3;
    }
  }
  printf("%ld\n", sum);
  show();
}

static void other_forms(void) {
  // CHECK: in order: {{.*}} 'tried[number]'
#pragma kpar parallel_for on(host)
  for (int i = 0; i < N; i++) out[i] = cached(i % 64);
  // CHECK: in order: {{.*}} 'cells[key[i]].low'
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) cells[key[i]].low += 1;
  // CHECK: in order: {{.*}} writes as 'cells[order[i]]'{{.*}} reads as 'cells[i].tag'
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) cells[order[i]] = (struct cell){(short)(cells[i].tag + i), 1, 2, 0};
  show();
  // CHECK: in order: {{.*}} writes as '&bins[2 * key[i]]'
#pragma kpar parallel_for
  for (int i = 0; i < N - 1; i++) memcpy(&bins[2 * key[i]], &out[i], 2 * sizeof *out);
  // CHECK: in order: {{.*}} '*at'
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    long own = 0, *at = i % 2 ? &own : &out[key[i]];
  again:
    if (++*at % 3) goto again;
  }
  show();
}

// The order shows in who counts.
static void first_comer(void) {
  static char seen[N];
  // CHECK: in order: {{.*}} 'seen[key[i]]'
#pragma kpar parallel_for
  for (int i = 0; i < N; i++)
    if (!seen[key[i]]) {
      seen[key[i]] = 1;
      out[i] = 1;
    }
  show();
}

static void gather(long *to, const long *from) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) to[i] = from[order[i]] + 1;
}

static void relax(long **to, long *const *from) {
#pragma kpar parallel_for
  for (int r = 1; r < 60; r++)
    for (int c = 0; c < 100; c++) to[r][c] = from[r - 1][c] + c;
}

static void shift(long *to, const long *from) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++)
    if (key[i] > 3) to[i] = from[i - 1];
}

static void spread(long *to, int stride) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) to[i * stride] = i;
}

// Earlier launches have other arguments, and are right.
static void later_in_place(void) {
  long *rows[60], *others[60];
  for (int r = 0; r < 60; r++) rows[r] = out + 100L * r, others[r] = bins + 100L * r;
  for (int round = 0; round < 3; round++) {
    gather(out, bins);
    relax(others, rows);
    shift(out, bins);
    spread(bins, 1);
  }
  // CHECK: in order: {{.*}} 'from[order[i]]'
  gather(out, out);
  // CHECK: in order: {{.*}} 'from[r - 1][c]'
  relax(rows, rows);
  // CHECK: in order: {{.*}} 'from[i - 1]'
  shift(out, out);
  // CHECK: in order: {{.*}} 'to[i * stride]'
  spread(bins, 0);
  show();
}

int main(void) {
  for (int i = 0; i < N; i++) key[i] = i * 37 % 101, order[i] = i * 389 % (N - 1);
  order[N - 1] = order[17];
  subscripts();
  undone();
  other_forms();
  first_comer();
  later_in_place();
}
