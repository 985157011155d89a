// Under 'ulimit -s unlimited', which the program sets for itself, a kernel's helper has a 3 MB
// local array.
//
// RUN: %same %s --host-only='its loop is on(host)'
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>
__attribute__((noinline)) static long weigh(int i) {
  volatile char table[3 << 20];
  for (int k = 0; k < 3 << 20; k += 4096) table[k] = i;
  return table[8192];
}
int main(int argc, char **argv) {
  if (argc == 1 && !setrlimit(RLIMIT_STACK, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}))
    execl(argv[0], argv[0], "again", (char *)NULL);
  long sum = 0;
#pragma kpar parallel_reduce(+ : sum) on(host)
  for (int i = 0; i < 100; i++) sum += weigh(i);
  printf("%ld\n", sum);
}
