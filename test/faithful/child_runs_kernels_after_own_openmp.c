// The parent uses its own OpenMP loop, forks, and the child runs a kernel.
//
// RUN: %same %s -fopenmp
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
int main(void) {
  int n = 100000, status;
  long *x = malloc(n * sizeof *x), sum = 0;
#pragma omp parallel for num_threads(4)
  for (int i = 0; i < n; i++) x[i] = i;
  if (!fork()) {
    alarm(120);
#pragma kpar parallel_reduce(+ : sum)
    for (int i = 0; i < n; i++) sum += x[i];
    printf("%ld\n", sum);
    exit(0);
  }
  wait(&status);
  printf("child status %d\n", status);
  return status != 0;
}
