// A loop that may write a scalar through a pointer reads the variable itself, not a copy.
// RUN: %same %s
#include <stdio.h>

enum { N = 3000 };
static int out[N];
int mode;

static int current_mode(void) { return mode; }
static void set(int *place, int value) { *place = value; }

__attribute__((noinline)) static void change_global(int *place) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++)
    if (i == 7) {
      set(place, 9);
      out[i] = mode + current_mode();
    }
}

int main(void) {
  int limit = 1, *places[] = {&limit};
#pragma kpar parallel_for
  for (int i = 0; i < N; i++)
    if (i == 5) {
      places[0][i - 5] = 4;
      out[i] = limit;
    }
  change_global(&mode);
  printf("%d %d %d %d\n", out[5], out[7], limit, mode);
}
