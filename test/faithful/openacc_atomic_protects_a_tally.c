// A correct OpenACC tally with a kpar directive added: 'acc atomic' counts as 'omp atomic' does.
// RUN: %same %s
#include <stdio.h>
enum { N = 200000, BINS = 4 };
static long tally[BINS];
int main(void) {
#pragma acc parallel loop
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    int bin = (i * 2654435761u) >> 30;
#pragma acc atomic
    tally[bin] += 1;
  }
  printf("%ld\n", tally[0] + tally[1] + tally[2] + tally[3]);
}
