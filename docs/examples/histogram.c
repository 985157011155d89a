/* A histogram in two ways: as an array reduction, and with atomics. */
#include <stdio.h>

enum { N = 100000, BINS = 256 };

int main(void) {
  static unsigned char samples[N];
  int reduced[BINS] = {0}, counted[BINS] = {0};
  for (unsigned i = 0; i < N; i++) samples[i] = (unsigned char)(i * i >> 5);

  /* Faster: threads count apart, and the counts are added at the end. */
#pragma kpar parallel_reduce(+ : reduced)
  for (int i = 0; i < N; i++) reduced[samples[i]]++;

#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
#pragma kpar atomic
    counted[samples[i]]++;
  }

  for (int bin = 0; bin < BINS; bin += 85) printf("%d: %d %d\n", bin, reduced[bin], counted[bin]);
  return 0;
}
