// The parent runs a kernel and forks; the child runs one too.
//
// RUN: %same %s --falls-back='forks'
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
static long total(const int *v, int n, int scale) {
  long s = 0;
#pragma kpar parallel_reduce(+ : s)
  for (int i = 0; i < n; i++) s += v[i] * scale;
  return s;
}
int main(void) {
  int n = 100000, status, *v = malloc(n * sizeof *v);
  for (int i = 0; i < n; i++) v[i] = i % 11;
  printf("parent %ld\n", total(v, n, 1));
  fflush(stdout);
  if (fork() == 0) {
    printf("child %ld\n", total(v, n, 2));
    exit(0);
  }
  wait(&status);
  printf("status %d, parent %ld\n", status, total(v, n, 3));
}
