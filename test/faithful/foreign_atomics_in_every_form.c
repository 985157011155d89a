// Each form of OpenACC's and OpenMP's atomic protects a kernel, also where a program has both.
//
// RUN: %same %s
// RUN: %same %s -fopenmp -DWITH_OPENMP
// RUN: %kparcc -fopenacc %s -o %t && diff <(%t) <(%cc -w %s -o %t.plain && %t.plain)
// RUN: %kparcc --kpar-emit=cuda %s | sed -n '1,/__global__/p' | grep -o 'kpar::atomic_' | count 9
#include <stdio.h>

#define PRAGMA(text) _Pragma(#text)
#ifdef WITH_OPENMP
#define ATOMIC(form) PRAGMA(omp atomic form)
#else
#define ATOMIC(form) PRAGMA(acc atomic form)
#endif

enum { N = 40000, FORMS = 5 };
static int counters[FORMS], taken[FORMS][2 * N + 1], held = 0;
static double reals[1];

static int next_ticket(int *counter) {
  int ticket;
  ATOMIC(capture) {
    ticket = *counter;
    *counter += 2;
  }
  return ticket;
}

int main(void) {
  long tally = 0, swapped = 0, late = 0;
  int flag = 0, seen;
#pragma acc parallel loop reduction(+ : swapped, late) private(seen)
#pragma kpar parallel_reduce(+ : swapped, late)
  for (int i = 0; i < N; i++) {
    int slot[FORMS];
    double before;
#pragma acc atomic update
#pragma omp atomic
    tally += i;
    ATOMIC(write)
    flag = 7;
    ATOMIC(capture)
    slot[0] = counters[0]++;
    slot[1] = next_ticket(&counters[1]);
    ATOMIC(capture) {
      counters[2]++;
      slot[2] = counters[2];
    }
    ATOMIC(capture) {
      counters[3] = 2 + counters[3];
      slot[3] = counters[3];
    }
    ATOMIC(capture) {
      slot[4] = reals[0];
      reals[0] = reals[0] + 1;
    }
    ATOMIC(capture) {
      before = held;
      held = i + 1;
    }
    ATOMIC()
    counters[4]--;
    ATOMIC(read)
    seen = counters[0];
    late += seen <= slot[0];
    swapped += (long)before;
    for (int k = 0; k < FORMS; k++) taken[k][slot[k]] = 1;
  }
  printf("%ld %d %ld %ld %d\n", tally, flag, swapped + held, late, counters[4]);
  for (int k = 0; k < FORMS; k++) {
    long sum = 0;
    for (int j = 0; j <= 2 * N; j++) sum += (long)taken[k][j] * (j + 1);
    printf("%ld\n", sum);
  }
}
