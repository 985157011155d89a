// RUN: %same %s
/* One kernel, launched again and again while what its pointers mean changes under it. */
#include <kpar.h>
#include <stdio.h>
#include <stdlib.h>
enum { N = 300, BUFFERS = 11, REPEATS = 3 };

/* Reads what it has written if its arrays are one, so a stale verdict of "distinct" would show. */
static long mix(long start, int *out, const int *in, const int *extra) {
  for (int repeat = 0; repeat < REPEATS; repeat++) {
#pragma kpar parallel_reduce(+ : start)
    for (int i = 0; i < N; i++) {
      out[i] = in[i] % 1000 + i;
      start += in[i] + (extra ? extra[i] : 0);
    }
  }
  return start;
}

static int *filled(int *array, int value) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) array[i] = value;
  return array;
}

/* The array may get the same address for each length. */
static long sum_of_first(int length) {
  int part[length];
  long sum = 0;
  for (int i = 0; i < length; i++) part[i] = i;
#pragma kpar data copyin(part[0 : N / 2])
  for (int repeat = 0; repeat < REPEATS; repeat++) {
#pragma kpar parallel_reduce(+ : sum)
    for (int i = 0; i < length; i++) sum += part[i];
    if (length > N / 2) part[N / 2]++;
  }
  return sum;
}

int main(void) {
  int *b[BUFFERS];
  for (int k = 0; k < BUFFERS; k++) b[k] = filled(malloc(N * sizeof(int)), k);
#pragma kpar data copy(b)
  for (int round = 0; round < 2 * BUFFERS; round++) {
    int *out = b[round % BUFFERS], *in = b[(round + 1) % BUFFERS];
    printf("%ld ", mix(round, out, in, NULL));
    printf("%ld ", mix(-round, out, out, NULL));
    printf("%ld\n", mix(0, out, in, in));
  }
  for (int round = 0; round < 3; round++) {
#pragma kpar data copy(b[0], b[1])
    printf("resident %ld\n", mix(0, b[0], b[1], NULL));
    b[1][round] += 5;
    printf("not resident %ld\n", mix(0, b[0], b[1], NULL));
#pragma kpar data copy(b[0])
    for (int step = 0; step < 2; step++) {
      b[1][step]++;
      printf("half resident %ld\n", mix(0, b[0], b[1], NULL));
    }
    int *device = filled(kpar_alloc(KPAR_DEVICE, "device", N * sizeof(int)), round);
    printf("device %ld\n", mix(0, device, device, NULL));
    kpar_free(device);
  }
  printf("%ld\n", sum_of_first(N / 2));
  printf("%ld\n", sum_of_first(N / 2 + 1));
  for (int k = 0; k < BUFFERS; k++) free(b[k]);
  return 0;
}
