// Workers compute in the mode of whichever thread launches, on a stack as large as its own, and
// with its signal mask. The program's own OpenMP loops keep theirs.
//
// RUN: %same %s -pthread -frounding-math -D_GNU_SOURCE --host-only='its loops are on(host)'
#include <fenv.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <xmmintrin.h>

enum { N = 4096 };

static long double thirds[N];
static double den[N], out[N];

__attribute__((noinline)) static void divide(void) {
#pragma kpar parallel_for on(host)
  for (int i = 0; i < N; i++) out[i] = 1 / den[i], thirds[i] = den[i] / 3.0L;
}

static void show(const char *title) {
  divide();
  printf("%s: %a %La\n", title, out[N - 1], thirds[N - 1]);
}

__attribute__((noinline)) static long deep(int i) {
  volatile char table[24 << 20];
  for (int k = (24 << 20) - 1; k >= 0; k -= 4096) table[k] = (char)i;
  return table[4095];
}

static void *on_large_stack(void *unused) {
  long sum = 0;
#pragma kpar parallel_reduce(+ : sum) on(host)
  for (int i = 0; i < 8; i++) sum += deep(i);
  printf("deep %ld\n", sum);
  fesetround(FE_UPWARD);
  show("another thread");
  return unused;
}

static volatile sig_atomic_t signals;
static sigjmp_buf escape;
static void count(int number) { signals += number == SIGUSR1; }
static void leap(int number) { siglongjmp(escape, number); }

int main(void) {
  for (int i = 0; i < N; i++) den[i] = 3 * i + 1;
  pthread_t thread;
  pthread_attr_t large;
  pthread_attr_init(&large);
  pthread_attr_setstacksize(&large, 32 << 20);
  pthread_create(&thread, &large, on_large_stack, NULL);
  pthread_join(thread, NULL);

  show("nearest");
  fesetround(FE_UPWARD);
  show("up");
  _MM_SET_ROUNDING_MODE(_MM_ROUND_DOWN);
  show("down, but up on the x87");
  fesetround(FE_TONEAREST);

  den[N - 2] = 0;
  for (int round = 0; round < 2; round++, den[N - 2] = 1) {
    feclearexcept(FE_ALL_EXCEPT);
    divide();
    printf("flags %#x\n", fetestexcept(FE_ALL_EXCEPT));
  }

  signal(SIGUSR1, count);
#pragma kpar parallel_for on(host)
  for (int i = 0; i < 100; i++)
    if (i == 99) raise(SIGUSR1);
  printf("%d signal\n", signals);

  den[N - 2] = 0;
  signal(SIGFPE, leap);
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_DIVBYZERO);
  if (!sigsetjmp(escape, 1)) divide(), puts("no trap");
  puts("done");
  return 0;
}
