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

int main(void) {
  unread();
  errno = 0;
  then_reported();
  errno = 0;
  roots();
  printf("%d\n", errno == EDOM);
}
