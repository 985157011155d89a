// Under -ftrapv a kernel aborts where the host would, and only there. The host's own checks survive
// only without optimisation.
//
// RUN: %same %s -O0 -w -ftrapv --each=OPERATION=0,1,2,3,4,5,6,7 --no-sanitizer='abort traps on purpose'
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void aborted(int signal) {
  (void)signal;
  _exit(write(STDOUT_FILENO, "aborted\n", 8) < 0);
}

int main(void) {
  int operation = atoi(getenv("OPERATION")), most = INT_MAX, least = INT_MIN;
  long out[1] = {1L << 32};
  signal(SIGABRT, aborted);
#pragma kpar parallel_for
  for (int i = 0; i < 1; i++) {
    int x = most;
    if (operation == 0) out[i] = (x - 1 + 1) * (i - 1) + (least + x) * out[i];
    if (operation == 1) out[i] = x + (i + 1);
    if (operation == 2) out[i] = least - (i + 1);
    if (operation == 3) out[i] *= out[i];
    if (operation == 4) out[i] = -least;
    if (operation == 5) out[i] = ++x;
  }
  /* Only the running sum overflows in case 6, and only a partial sum would in case 7. */
  int sum = operation == 6 ? most : -most;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < 4; i++)
    sum += operation == 6 ? (i ? -1 : 1) : operation == 7 && i < 2 ? most : 0;
  out[0] += sum;
  printf("%ld\n", out[0]);
}
