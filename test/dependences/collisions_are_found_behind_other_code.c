// RUN: %same %s -w --falls-back='each loop has a dependence'
// RUN: %kparcc -O2 -w -fPIC %s -o %t
// RUN: env OMP_NUM_THREADS=4 %t 2>&1 | grep -c 'runs in order' | grep -x 6
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { N = 5000 };
struct pair {
  int first, second;
};
static struct pair pairs[N];
static int a[N], before[N];
static atomic_int stop;

// The loader may replace it, and it has a kernel of its own.
void step(int *to, const int *from, int count);
void step(int *to, const int *from, int count) {
#pragma kpar parallel_for
  for (int k = 0; k < count; k++) to[k] = from[k] + 1;
}

static void add(int *to, const int *from) { *to += *from; }

static void from_bytes(int *to, const unsigned char *bytes) {
#pragma kpar parallel_for
  for (int i = 0; i < N - 1; i++) to[i] = bytes[4 * i] + 1;
}

static void show(void) {
  unsigned hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + a[i] + pairs[i].first + pairs[i].second;
  printf("%u\n", hash);
}

int main(void) {
  int counts[4] = {0};
  for (int i = 1; i < N; i++) before[i] = i - 1;
#pragma kpar parallel_for
  for (int i = 1; i < N; i++) step(&a[i], &a[before[i]], 1);
  show();
#pragma kpar parallel_for
  for (int i = 1; i < N; i++) {
    if (stop) continue;
    a[i] = a[before[i]] + 2;
  }
  show();
#pragma kpar parallel_for reduce(+ : counts)
  for (int i = 1; i < N; i++) {
    int own = 1;
    add(&own, &a[before[i]]);
    own %= 100;
    add(&a[i], &own);
    counts[i % 4]++;
  }
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) pairs[before[i] % 100] = (struct pair){i, counts[1]};
  show();
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) memset(&pairs[before[i] % 10], i, sizeof *pairs);
  from_bytes(a + 1, (unsigned char *)a);
  show();
}
