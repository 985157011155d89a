// Forms of C that a probe or a clone could get wrong.
// RUN: %same %s
// RUN: %kparcc -O2 -fPIC %s -o %t && env OMP_NUM_THREADS=4 %t 2>&1 | not grep kpar:
#include <stdio.h>

enum { N = 3000 };
struct node {
  unsigned count : 10;
};
static struct node nodes[N];
static int order[N], marks[N];
static long out[N];

static struct pair {
  int first, second;
} exchange(long *at, int with) {
  struct pair old = {(int)*at, (int)sizeof __func__};
  *at = with;
  return old;
}

static void name_length(long *at) { *at += sizeof __func__ + __func__[0]; }

// The loader may replace it, and it has a kernel of its own.
void fill(int *work, int count, int first);
void fill(int *work, int count, int first) {
#pragma kpar parallel_for
  for (int k = 0; k < count; k++) work[k] = first + k;
}

// The launch would be repeated for its sum's sake, but cannot be undone.
static void two_sizes(long *words, unsigned char *bytes) {
  static float sums[N];
#pragma kpar team
  for (int i = 0; i < N; i++) {
    float sum = 0;
#pragma kpar parallel_reduce(+ : sum)
    for (int k = 0; k < 8; k++) sum += (float)(k + i);
    sums[order[i]] += sum;
    words[i] += 3;
    bytes[8 * i] += 7;
  }
}

int main(int argc, char **argv) {
  int work[16];
  (void)argv;
  for (int i = 0; i < N; i++) order[i] = i * 389 % N;
#pragma kpar parallel_for private(work)
  for (int i = 0; i < N; i++) {
    (nodes + order[i])->count += 1;
    fill(work, argc + 8, i);
    marks[order[i]] = exchange(&out[order[i]], work[i % 9]).second;
    name_length(&out[order[i]]);
  }
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    if (marks[order[i] % 50] == 1) continue;
    marks[order[i] % 50] = 1;
  }
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    int at = order[i] / 4;
    if (marks[at] != at) marks[at] = at;
  }
  two_sizes(out, (unsigned char *)out);
  unsigned long hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + out[i] + marks[i] + nodes[i].count;
  printf("%lu\n", hash);
}
