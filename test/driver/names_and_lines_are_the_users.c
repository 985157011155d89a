// __FILE__, __LINE__ and __func__ mean what they do under cc: in a kernel, in a function that it
// calls, and after it.
// RUN: %same %s

#include <stdio.h>

static void helper(void) { printf("%s %d %s\n", __FILE__, __LINE__, __func__); }

int main(void) {
#pragma kpar parallel_for
  for (int i = 0; i < 1; i++) {
    printf("%s %d %s\n", __FILE__, __LINE__, __func__);
    helper();
  }
  printf("%s %d %s\n", __FILE__, __LINE__, __func__);
}
