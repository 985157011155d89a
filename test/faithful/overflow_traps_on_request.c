// Under -ftrapv a kernel aborts where the host would, and only there. The host's own checks survive
// only without optimisation.
//
// RUN: %same %s -O0 -ftrapv --each=OPERATION=0,1,2,3,4,5 --no-sanitizer='abort traps on purpose'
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
  printf("%ld\n", out[0]);
}
