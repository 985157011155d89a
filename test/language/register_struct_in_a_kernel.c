// RUN: %same %s
/* The launch takes a struct's address, so the keyword goes, and no name that looks like it. */
#include <stdio.h>

struct pair {
  double x, y;
};

int main(void) {
  register struct pair first_register = {1, 2}, registered = {3, 4};
  double out[8];
#pragma kpar parallel_for
  for (int i = 0; i < 8; i++) {
    struct pair chosen = i % 2 ? first_register : registered;
    out[i] = chosen.x * i + chosen.y;
  }
  printf("%g %g\n", out[2], out[3]);
  return 0;
}
