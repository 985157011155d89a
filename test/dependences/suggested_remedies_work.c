// Without its clauses, each loop is refused with the clause that it has here.
// RUN: %same %s
// RUN: sed -E '/pragma kpar (final|atomic)/d; s/(pragma kpar) .*/\1 parallel_for/' %s > %t.c
// RUN: not %kparcc -c %t.c -o %t.o 2>&1 | grep -E 'error:|warning:.*(stats|state)' | FileCheck %s
#include <stdio.h>

enum { N = 5000 };
static int a[N], out[N];

static void in_memory(int *total);
static void in_struct(void);

int main(void) {
  int sum = 0, most = 0, least = N, where = 0, found = 0, code = 0, at = 0;
  for (int i = 0; i < N; i++) a[i] = (i * 37 + 11) % 101;
  // CHECK: 'sum'; add reduce(+: sum)
#pragma kpar reduce(+ : sum)
  for (int i = 0; i < N; i++) sum = sum + a[i];
  // CHECK: 'most'; add reduce(max: most)
#pragma kpar reduce(max : most)
  for (int i = 0; i < N; i++)
    if (a[i] > most) most = a[i];
  // CHECK-COUNT-2: add reduce(minloc: least, where)
#pragma kpar reduce(minloc : least, where)
  for (int i = 0; i < N; i++)
    if (a[i] < least) least = a[i], where = i;
  // CHECK: 'found'; add reduce(||: found)
#pragma kpar reduce(|| : found)
  for (int i = 0; i < N; i++)
    if (a[i] == 7) found = 1;
  // CHECK: 'code'; put '#pragma kpar atomic' before each store
#pragma kpar parallel_for
  for (int i = 0; i < N; i++)
    if (a[i] == 7) {
#pragma kpar atomic
      code = 42;
    }
  // CHECK: 'at'; for its running value, use parallel_scan(+: at), with '#pragma kpar final'
#pragma kpar parallel_scan(+ : at)
  for (int i = 0; i < N; i++)
    if (a[i] % 2) {
#pragma kpar final
      out[i] = at;
      at += a[i];
    }
  in_memory(&code);
  in_struct();
  printf("%d %d %d %d %d %d %d %d\n", sum, most, least, where, found, code, at,
         out[N - 1] + out[N / 2]);
}

static void in_memory(int *total) {
  int work[4], *row = out;
  // CHECK: '*total'; add reduce(+: *total)
#pragma kpar reduce(+ : *total)
  for (int i = 0; i < N; i++) *total += a[i];
  // CHECK: 'row[first]'; combine the values with 'reduce', or put '#pragma kpar atomic' before the update
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    const int first = 0;
#pragma kpar atomic
    row[first] -= i % 3;
  }
  // CHECK: if it is working space, declare it in the body or add private(work)
#pragma kpar parallel_for private(work)
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 4; k++) work[k] = a[i] + k;
    a[i] = work[i % 4];
  }
  // CHECK: if it is working space, declare it in the body or add private(row[0:COUNT])
#pragma kpar parallel_for private(row[0 : 4])
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 4; k++) row[k] = a[i] * k;
    a[i] = row[i % 4];
  }
  // CHECK: both may update it at once; put '#pragma kpar atomic' before each update
#pragma kpar parallel_for
  for (int i = 4; i < N - 1; i++) {
#pragma kpar atomic
    out[i] += a[i];
#pragma kpar atomic
    out[i + 1] += 2 * a[i];
  }
}

static void in_struct(void) {
  struct {
    long sum, odd;
    int most;
  } stats = {0};
  // CHECK-DAG: 'stats.sum'; add reduce(+: stats.sum)
  // CHECK-DAG: 'stats.odd'; add reduce(+: stats.odd)
  // CHECK-DAG: 'stats.most'; add reduce(max: stats.most)
#pragma kpar reduce(+ : stats.sum, stats.odd) reduce(max : stats.most)
  for (int i = 0; i < N; i++) {
    stats.sum += a[i];
    if (a[i] % 2) stats.odd++;
    if (a[i] > stats.most) stats.most = a[i];
  }
  printf("%ld %ld %d\n", stats.sum, stats.odd, stats.most);

  __typeof__(stats) *volatile hidden = &stats, *state = hidden;
  // CHECK: 'state->odd'; add reduce(min: state->odd)
#pragma kpar reduce(min : state->odd)
  for (int i = 0; i < N; i++) {
    if (a[i] == 0) continue;
    if (a[i] < state->odd) state->odd = a[i];
  }
  printf("%ld\n", stats.odd);
}
