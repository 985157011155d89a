// Pointers that pass through integers or bytes keep the host's values, on resident data too.
//
// RUN: %same %s --falls-back='disguises pointers'
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { N = 500, RECORD = 1 + sizeof(long *) };

static void copy(void *to, const void *from, size_t bytes) { memcpy(to, from, bytes); }

static uintptr_t handle_of(const long *p) { return (uintptr_t)p; }

static int agree(const char *packed, long *x) {
  int good = 0;
  for (long i = 0; i < N; i++) good += !memcmp(packed + i * RECORD + 1, &(long *){x + i}, 8);
  return good;
}

int main(void) {
  long *x = calloc(N, sizeof *x), sum = 0, good = 0;
  uintptr_t *handles = calloc(N, sizeof *handles), base = (uintptr_t)x;
  char *packed = calloc(N, RECORD);
#pragma kpar data copy(x)
  {
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) x[i] = i;
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) x[i]++, handles[i] = handle_of(x + i);
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) *(long *)handles[i] *= 2;
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) x[i] += (long)((uintptr_t)&x[i] - base);
#pragma kpar parallel_for
    for (long i = 0; i < N; i++) {
      long *p = &x[i];
      *p += 1;
      memcpy(packed + i * RECORD + 1, &p, sizeof p);
    }
    printf("%d packed\n", agree(packed, x));
#pragma kpar parallel_for
    for (long i = 0; i < N; i++) {
      long *p;
      memcpy(&p, packed + i * RECORD + 1, sizeof p);
      *p += 5;
    }
#pragma kpar parallel_for
    for (long i = 0; i < N; i++) {
      long *p;
      copy(&p, packed + i * RECORD + 1, sizeof p);
      *p += 50;
    }
#pragma kpar parallel_reduce(+ : sum)
    for (int i = 0; i < N; i++) {
      union {
        uintptr_t bits;
        long *p;
      } pun = {handles[i]};
      sum += *pun.p;
    }
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) {
      union {
        long *p;
        uintptr_t bits;
      } pun = {x + i};
      x[i]++, handles[i] = pun.bits;
    }
  }
  for (int i = 0; i < N; i++) good += handles[i] == (uintptr_t)&x[i];
  printf("%ld %ld %ld\n", good, sum, x[N - 1]);

  long *arena = mmap(NULL, 1UL << 40, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (arena == MAP_FAILED) arena = x;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) arena[i] = i;
  printf("%ld\n", arena[N - 1]);
  return 0;
}
