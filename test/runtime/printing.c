// RUN: %same %s --no-sanitizer='exit traps on purpose'
/* Device output is the C library's own, in order with the host's, and survives an exit. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEN(x) x, x, x, x, x, x, x, x, x, x

int main(void) {
  char *word = malloc(6);
  memcpy(word, "abcdef", 6); /* not terminated */
  size_t size = SIZE_MAX;

  printf("before ");
#pragma kpar parallel_for
  for (int i = 3; i < 4; i++) {
    printf("%zu|%*d|%-*d|%.3s|%.*s|%a|%hhd|%hu|%%|%-3c|\n", size, i + 2, i, i, i, word, 2 * i, word,
           1.5 * i, 100 * i, 30000 * i, 'a' + i);
    printf("%+08.2f|%#g|%e|%#llx|%jd|%td|%5s|%lc|%o\n", i / 7.0f, 1e-5 * i, 1e300 * i, -1ull * i,
           (intmax_t)-i, (ptrdiff_t)-i, "", (unsigned)'w', 8 * i);
    printf("%2$s %1$d %2$.1s\n", i, "positions");
    printf("%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%g%g%g%g%g%g%g%g%g%g%s%s%s%s%s%s%s%s%s%s\n",
           TEN(i), TEN(-i), TEN(i / 2.0), TEN("s"));
  }
  puts("between");
#pragma kpar parallel_for
  for (int i = 0; i < 5000; i++) printf("the same line\n");
  free(word);
#pragma kpar parallel_for
  for (int i = 0; i < 1000; i++)
    if (i == 777) {
      printf("leaving at %d\n", i);
      exit(i % 100);
    }
  puts("not reached");
  return 0;
}
