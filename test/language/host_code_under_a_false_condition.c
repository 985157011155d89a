// What a GPU cannot run is no error where a constant keeps it from running.
// RUN: %same %s
#include <stdio.h>
#include <stdlib.h>
enum { DEBUG = 0, N = 100 };

static void trace(int i) {
  if (DEBUG) fflush(fopen("trace", i ? "a" : "w"));
}

int main(void) {
  long sum = 0;
#pragma kpar reduce(+ : sum)
  for (int i = 0; i < N; i++) {
    trace(i);
    if (DEBUG && i) free(malloc(1));
    if (i % 9 == 0 && DEBUG) __asm__("nop");
    while (DEBUG) getchar();
    for (sum += 2; DEBUG; getchar()) rewind(stdin);
    (void)(DEBUG && getchar());
    DEBUG ? rewind(stdin) : (void)0;
    if (!DEBUG)
      sum += i;
    else
      sum += rand();
  }
  printf("%ld\n", sum);
  return 0;
}
