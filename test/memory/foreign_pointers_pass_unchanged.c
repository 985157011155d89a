// RUN: %same %s
/* Pointers that lead to no data survive a kernel, and writes to a shared mapping reach its file. */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
enum { N = 2048 };
struct handler {
  int (*call)(int);
  void *cookie;
  FILE *log;
};
static int twice(int x) { return 2 * x; }

int main(void) {
  void *tag = (void *)(uintptr_t)0x77, *chosen[2];
  struct handler from[2] = {{twice, (void *)UINTPTR_MAX, stdout}}, to[2];
#pragma kpar parallel_for
  for (int i = 0; i < 2; i++) to[i] = from[i], chosen[i] = i ? tag : from[i].cookie;
  fprintf(to[0].log, "%d %p %p\n", to[0].call(3), chosen[0], chosen[1]);

  int file = memfd_create("numbers", 0), last = 0;
  if (file < 0 || ftruncate(file, N * sizeof(int))) return 1;
  int *mapped = mmap(NULL, N * sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (mapped == MAP_FAILED) return 1;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) mapped[i] = i;
  if (pread(file, &last, sizeof last, (N - 1) * sizeof last) != sizeof last) return 1;
  printf("%d\n", last);
  return 0;
}
