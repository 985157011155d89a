// RUN: %same %s
// A kernel's results are first read where the GPU is out of reach: in the child of a fork, in an
// exit handler that is older than the first kernel, and in a destructor.
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 1 << 17 };
static long *u, *v, fixed[N];

static void show(const char *who, const long *a) {
  unsigned long sum = 0;
  for (int i = 0; i < N; i++) sum = sum * 31 + a[i];
  printf("%s %lu\n", who, sum);
  fflush(stdout);
}

static void step(int t) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    u[i] = (u[i] * 3 + i + t) % 1000003;
    v[i] += u[i];
    fixed[i] ^= v[i];
  }
}

static void on_exit_early(void) { show("exit handler", u); }

__attribute__((destructor)) static void last(void) {
  show("destructor, heap", v);
  show("destructor, static", fixed);
}

int main(void) {
  u = calloc(N, sizeof *u), v = calloc(N, sizeof *v);
  atexit(on_exit_early);
  for (int t = 0; t < 3; t++) {
    step(t);
    int status;
    if (!fork()) {
      show("child", u);
      u[0] = -1;
      _exit(0);
    }
    wait(&status);
    printf("child's status %d\n", status);
    fflush(stdout);
  }
  step(3);
}
