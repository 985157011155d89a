// RUN: %same %s
#include <stdio.h>
#include <stdlib.h>
static _Thread_local int unused_by_others = 4;
static int twice(int x) { return 2 * x; }

int main(void) {
  int (*function)(int) = twice;
  long double sum = 0;
#pragma kpar parallel_reduce(+ : sum) on(host) schedule(dynamic, 7)
  for (int i = 0; i < 500; i++) {
    char *text = malloc(32);
    snprintf(text, 32, "%d", function(i) + unused_by_others);
    sum += strtold(text, NULL);
    free(text);
  }
  long total = 0;
#pragma kpar parallel_reduce(+ : total)
  for (int i = 0; i < 500; i++) {
    if (0) fclose(fopen("never", "r"));
    total += sizeof(long double) > 8 ? i : function(i);
  }
  printf("%.1Lf %ld\n", sum, total);
  return 0;
}
