// RUN: %same %s -w --falls-back='two loops leave errno'
// RUN: %kparcc -c %s -o %t.o 2>&1 | grep -c "reads the 'errno'" | grep -x 2
#include <errno.h>
#include <math.h>
#include <stdio.h>

enum { N = 5000 };
static double x[N];

static void report(void) { printf("%d\n", errno == EDOM); }

static void then_reported(void) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) x[i] = sqrt(N - 2 - i);
  report();
}

static void roots(void) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) x[i] = sqrt(N - 2 - i);
}

static void unread(void) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) x[i] = sqrt(i);
}

/* The C library reads it, where kpar cannot see. */
static void read_by_library(void) {
  errno = 0;
#pragma kpar parallel_for on(host)
  for (int i = 0; i < N; i++) x[i] = sqrt(N - 2 - i);
  printf("%m\n");
}

int main(void) {
  read_by_library();
  unread();
  errno = 0;
  then_reported();
  errno = 0;
  roots();
  printf("%d\n", errno == EDOM);
}
