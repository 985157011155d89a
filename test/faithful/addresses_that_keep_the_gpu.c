// Alignment tests, rounding up, distances, GPU addresses in integers, and rows from sbrk or mmap
// all work on the GPU.
//
// RUN: %same %s -lkpar
// RUN: %gpu-kparcc -O1 %s -o %t.gpu && %on-gpu %t.gpu 2>&1 | not grep kpar:
#include <kpar.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { N = 512 };

static uintptr_t round_up(uintptr_t address) { return (address + 63) & ~(uintptr_t)63; }

__attribute__((noinline)) static long total(long **rows, int count) {
  long sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < N; i++)
    for (int r = 0; r < count; r++)
      if (r != 1) sum += rows[r][i];
  return sum;
}

int main(void) {
  long *x = aligned_alloc(64, (N + 8) * sizeof *x), sum = 0;
  for (int i = 0; i < N + 8; i++) x[i] = i;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < N; i++) {
    uintptr_t address = (uintptr_t)&x[i];
    sum += (long)(address % 64 + (address & 15) + (address - (uintptr_t)x));
    sum += *(long *)round_up(address);
  }
  printf("%ld\n", sum);

  long *device = kpar_alloc(KPAR_DEVICE, "device", N * sizeof *device);
  uintptr_t handle = (uintptr_t)device;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) ((long *)handle)[i] = i;
  kpar_copy(x, device, N * sizeof *x);

  static long fixed[N] = {1, 2, 3};
  long *rows[] = {
      sbrk(N * sizeof *x), (long *)-1, fixed, x,
      mmap(NULL, N * sizeof *x, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
  for (int i = 0; i < N; i++) rows[0][i] = rows[4][i] = 2L * i;
  printf("%ld\n", total(rows, 5));
  return 0;
}
