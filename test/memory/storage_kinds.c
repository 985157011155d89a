// RUN: %same %s
/* One kernel, which sees only pointers, on every kind of storage; some sources are read-only. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
enum { N = 3 * 4096 };
static unsigned char zeroed[N];
static const unsigned char constant[64] = {3, 1, 4, 1, 5, 9, 2, 6};
static __attribute__((noinline)) void mix(unsigned char *to, const void *source, int n,
                                          int period) {
  const unsigned char *from = source;
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) to[i] = (unsigned char)(from[i % period] + i % 251);
  unsigned h = 0;
  for (int i = 0; i < n; i++) h = h * 31u + to[i];
  printf("%u\n", h);
}
static void deeper(unsigned char *callers, int depth) {
  unsigned char own[100 + depth];
  mix(own, callers, 100 + depth, 50);
  if (depth) deeper(own, depth - 1);
  mix(callers, own, 50, 100);
}
/* A file in the middle of other memory, all used as one array. */
static void across_mappings(int fd) {
  const size_t part = 1 << 16;
  unsigned char *all =
      mmap(NULL, 3 * part, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (all == MAP_FAILED || ftruncate(fd, part) ||
      mmap(all + part, part, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED)
    exit(1);
  mix(all, constant, 3 * part, 64);
  munmap(all, 3 * part);
}
int main(void) {
  unsigned char stack[N];
  static unsigned char inside[N];
  void *posix;
  unsigned char *aligned = aligned_alloc(4096, N);
  unsigned char *anon = mmap(NULL, N, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char *copy = strdup("allocated inside libc");
  int fd = memfd_create("table", 0);
  if (posix_memalign(&posix, 256, N) || !aligned || anon == MAP_FAILED || !copy || fd < 0) return 1;
  mix(stack, "a string literal", N, 16);
  mix(zeroed, constant, N, 64);
  mix(inside, stack + 5, N, 1000);
  mix(aligned, copy, N, 21);
  mix(posix, (unsigned char[]){7, 8, 9}, N, 3);
  mix(anon + 4000, posix, N - 4000, N);
  if (write(fd, anon, N) != N) return 1;
  unsigned char *file = mmap(NULL, N, PROT_READ, MAP_SHARED, fd, 0);
  if (file == MAP_FAILED) return 1;
  mix(stack, file, N, N);
  deeper(stack, 2);
  across_mappings(fd);
  munmap(file, N);
  munmap(anon, N);
  close(fd);
  free(posix);
  free(aligned);
  free(copy);
  return 0;
}
