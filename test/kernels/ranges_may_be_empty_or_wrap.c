// RUN: %same %s
/* Empty and reversed ranges leave everything as it was, and narrow or unsigned indices count as C's
 * do. */
#include <limits.h>
#include <stddef.h>
#include <stdio.h>

int main(int argc, char **argv) {
  (void)argv;
  int zero = argc - 1, i = -1, j = -1, *nowhere = NULL, truth = 5;
  long sum = 7, prefix = 9;
  double negative_zero = -0.0;
#pragma kpar parallel_reduce(+ : sum, negative_zero) reduce(&& : truth)
  for (i = 10; i < zero; i++) {
    sum += nowhere[i];
    negative_zero += 1;
    truth = truth && i;
  }
#pragma kpar parallel_scan(+ : prefix)
  for (int k = 0; k < zero; k++) prefix += k;
  printf("%d %ld %ld %g %d\n", i, sum, prefix, negative_zero, truth);

  /* The inner header of an empty nest is never evaluated. */
#pragma kpar parallel_reduce(+ : sum) collapse(2)
  for (i = 0; i < zero; i++)
    for (j = 0; j < *nowhere / zero; j++) sum++;
  printf("%d %d\n", i, j);
#pragma kpar parallel_reduce(+ : sum) collapse(2)
  for (i = 0; i < 5; i++)
    for (j = 3; j < zero; j++) sum++;
  printf("%d %d %ld\n", i, j, sum);

  size_t n = 5000, down;
#pragma kpar parallel_reduce(+ : sum)
  for (down = n - 1; down < n; down--) sum += (long)down;
#pragma kpar parallel_reduce(+ : sum)
  for (unsigned char c = 250; c != 4; c++) sum += c;
#pragma kpar parallel_reduce(+ : sum)
  for (unsigned u = 4000; u != UINT_MAX; u += UINT_MAX) sum += u;
#pragma kpar parallel_reduce(+ : sum)
  for (int wide = INT_MIN + 5; wide < INT_MAX - (1 << 19); wide += 1 << 19) sum += wide % 1000;
#pragma kpar parallel_reduce(+ : sum)
  for (long far = LONG_MAX - 9; far > LONG_MIN / 2; far -= LONG_MAX / 100) sum += far % 1000;
  /* Compared as unsigned, -3 is not below n. */
#pragma kpar parallel_reduce(+ : sum)
  for (i = -3; (size_t)zero + n > i; i++) sum += 1000000;
#pragma kpar parallel_reduce(&& : truth)
  for (int k = 0; k < 9000; k++)
    if (k < zero) truth = truth && k;
  printf("%zu %d %ld %d\n", down, i, sum, truth);
  return 0;
}
