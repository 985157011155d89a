// A union held a pointer and now holds an int, so its upper half still looks like an address.
//
// RUN: %same %s --falls-back='reads a union both ways'
#include <stdio.h>
#include <stdlib.h>
struct slot {
  int is_number;
  union {
    int number;
    double *list;
  } as;
};
int main(void) {
  int n = 3000;
  struct slot *s = malloc(n * sizeof *s);
  double *pool = calloc(n, sizeof *pool);
  long sum = 0, want = 0;
  for (int i = 0; i < n; i++) s[i] = (struct slot){0, {.list = pool + i}};
  for (int i = 0; i < n; i += 2) s[i].is_number = 1, s[i].as.number += 1, want += s[i].as.number;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < n; i++) sum += s[i].is_number ? s[i].as.number : (long)*s[i].as.list;
  printf("%d\n", sum == want);
}
