// A subscript or a length in a clause, and a bound, may have been computed on the device.
// RUN: %same %s
#include <stdio.h>
#include <stdlib.h>
static int named[2];

int main(void) {
  int *choice = calloc(2, sizeof *choice), *work = calloc(300, sizeof *work);
  long sums[8] = {0}, bins[8] = {0};
#pragma kpar data copy(choice, named)
  {
#pragma kpar parallel_for
    for (int i = 0; i < 2; i++) choice[i] = i + 2, named[i] = i + 1;
#pragma kpar reduce(+ : sums[choice[0] + named[1]], bins[named[0] : choice[1]])
    for (int i = 0; i < 10 * named[1]; i++) sums[choice[0] + named[1]]++, bins[1 + i % 3] += i;
#pragma kpar reduce(+ : sums[0]) private(work[0 : 100 * choice[1]])
    for (int i = 0; i < 500; i++) {
      for (int k = 0; k < 300; k++) work[k] = i + k;
      sums[0] += work[i % 300];
    }
  }
  printf("%ld %ld %ld %ld\n", sums[0], sums[4], bins[1], bins[3]);
  free(choice), free(work);
  return 0;
}
