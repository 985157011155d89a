// RUN: %same %s --host-only='the C library is not on a GPU'
// RUN: %kparcc -O2 -D_FORTIFY_SOURCE=2 -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning:
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 5000 };
static long x[N];

static void show(void) {
  unsigned long hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + x[i];
  printf("%lu\n", hash);
}

// CHECK: warning: one thread runs this loop, since all iterations share the state of 'rand'
static int draw(void) { return rand() % 100; }

static void buffers(FILE *file) {
  char text[32];
#pragma kpar parallel_for on(host)
  for (int i = 0; i < N; i++) {
    // CHECK: warning: {{.*}} 'fgets' changes the same '{{text|file}}'
    if (fgets(text, sizeof text, file)) x[i] += strtol(text, NULL, 10);
  }
#pragma kpar parallel_for on(host)
  for (int i = 0; i < N; i++) {
    char own[32], *end;
    unsigned seed = i;
    snprintf(own, sizeof own, "%d", rand_r(&seed));
    x[i] += strtol(own, &end, 10);
  }
}

static int has_negative(double *roots) {
  errno = 0;
#pragma kpar parallel_for on(host)
  for (int i = 0; i < N; i++) roots[i] = sqrt(N - 2 - i);
  // CHECK: warning: {{.*}} this reads the 'errno' that the loop leaves
  return errno == EDOM;
}

static int reads_a_later_errno(double *roots) {
#pragma kpar parallel_for on(host)
  for (int i = 0; i < N; i++) roots[i] = log(i + 1);
  return !fopen("/no/such/file", "r") && errno == ENOENT;
}

int main(void) {
  static double roots[N];
  FILE *file = tmpfile();
#pragma kpar parallel_for on(host)
  for (int i = 0; i < N; i++) x[i] = draw();
  for (int i = 0; i < N; i++) fprintf(file, "%d\n", i);
  rewind(file);
  buffers(file);
  show();
  printf("%d\n", has_negative(roots));
  printf("%d\n", reads_a_later_errno(roots));
  fclose(file);
}
