// RUN: %same %s
/* The clauses of flat kernels on teams and scans, and teams made of statements other than `for`. */
#include <stdio.h>
#include <stdlib.h>
enum { R = 50, C = 60 };
static long a[R][C];

static long clauses(int one, const char *label) {
  long sum = 0;
  int work[2];
#pragma kpar team collapse(2) schedule(dynamic, 2) reduce(+ : sum) private(work) name(label) \
    tag(Tiles) team_size(one + 4) vector_length(1000 * one)
  for (int i = 0; i < R; i += 5)
    for (int j = 0; j < C; j += 11) {
      work[0] = i, work[1] = j;
#pragma kpar parallel_for
      for (int k = 0; k < 5; k++) a[i + k][j] = work[0] * work[1] + k;
      sum += a[i + 4][j];
    }
#pragma kpar team on(host) schedule(static)
  for (int i = 0; i < R; i++) {
    char text[20];
    snprintf(text, sizeof text, "%d", i);
#pragma kpar reduce(+ : a[i][1])
    for (int j = 2; j < C; j++) a[i][1] += atoi(text) + j;
  }
#pragma kpar scan(+ : sum) on(host) private(work) name(NULL)
  for (int i = 0; i < R; i++) {
    work[0] = i * i * i;
    sum += work[0];
#pragma kpar final
    a[i][2] = snprintf(NULL, 0, "%ld", sum);
  }
  return sum;
}

static void statements(long rest) {
#pragma kpar team
  a[3][3] += 9;
#pragma kpar team
  while (rest > 100) {
    rest /= 2;
#pragma kpar parallel_for
    for (int k = 0; k < C; k++) a[4][k] += rest;
  }
#pragma kpar team
  if (rest)
#pragma kpar parallel_for
    for (int k = 0; k < C; k++) a[5][k] += rest;
}

/* Called from a kernel, all of this runs serially. */
static void add_prefixes(long *row) {
#pragma kpar data copy(row[0 : C])
#pragma kpar team
  {
    long prefixes[C], sum = 0;
#pragma kpar scan(+ : sum)
    for (int j = 0; j < C; j++) {
      sum += row[j];
#pragma kpar final
      prefixes[j] = sum;
    }
#pragma kpar barrier
#pragma kpar parallel_for nowait
    for (int j = 0; j < C; j++) row[j] += prefixes[j];
  }
#pragma kpar fence
}

static void nested(void) {
#pragma kpar parallel_for
  for (int i = 0; i < R; i++) add_prefixes(a[i]);
#pragma kpar team
  for (int i = 0; i < R; i++) {
    add_prefixes(a[i]);
#pragma kpar team
    for (int j = 0; j < C; j++) a[i][j] += j;
  }
}

int main(int argc, char **argv) {
  statements(clauses(argc, argv[0]));
  nested();
  unsigned long hash = 0;
  for (int i = 0; i < R * C; i++) hash = hash * 31 + (unsigned long)a[i / C][i % C];
  printf("%lu\n", hash);
  return 0;
}
