// After a kernel the program blocks SIGTERM to write a checkpoint; the signal must stay pending.
//
// RUN: %same %s
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(void) {
  int n = 100000, got;
  double *x = malloc(n * sizeof *x);
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) x[i] = i;
  sigset_t term;
  sigemptyset(&term), sigaddset(&term, SIGTERM);
  sigprocmask(SIG_BLOCK, &term, NULL);
  kill(getpid(), SIGTERM);
  usleep(100000);
  printf("checkpoint %.0f written\n", x[n - 1]);
  sigwait(&term, &got);
  printf("then signal %d\n", got);
}
