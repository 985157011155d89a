// RUN: %same %s
// After its first kernel the program installs a SIGSEGV handler on a small stack of its own, and
// protects a page of its own array. It must see that one fault and no other. A timer's handler,
// which blocks all signals, uses an array while kernels are being launched.
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

enum { N = 1 << 17 };
static long *u;
static sigjmp_buf back;
static volatile sig_atomic_t faults, ticks, armed;

static void on_fault(int number) {
  faults++;
  if (!armed) _exit(3);
  siglongjmp(back, number);
}

static void on_tick(int number) {
  u[N] += number == SIGALRM;
  ticks++;
}

static void step(long *a, int t) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) a[i] = (a[i] * 3 + i + t) % 1000003;
}

int main(void) {
  static char stack[32768];
  long page = sysconf(_SC_PAGESIZE);
  long *v = aligned_alloc(page, N * sizeof *v);
  for (int i = 0; i < N; i++) v[i] = 0;
  u = calloc(N + 1, sizeof *u);
  step(u, 0);
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, old;
  sigaction(SIGSEGV, &action, &old);
  printf("no earlier handler: %d, element %ld\n", old.sa_handler == SIG_DFL, u[N / 2]);

  step(v, 1);
  mprotect(v, page, PROT_READ);
  printf("read-only element %ld\n", v[5]);
  armed = 1;
  if (!sigsetjmp(back, 1)) ((volatile long *)v)[5] = -1;
  armed = 0;
  mprotect(v, page, PROT_READ | PROT_WRITE);
  printf("faults %d, elements %ld %ld\n", faults, v[5], v[6]);

  action = (struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART};
  sigfillset(&action.sa_mask);
  sigaction(SIGALRM, &action, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
  for (int t = 2; t < 200; t++) step(u, t);
  setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
  signal(SIGALRM, SIG_IGN);
  printf("faults %d, lost ticks %ld, element %ld\n", faults, ticks - u[N], u[N - 1]);
}
