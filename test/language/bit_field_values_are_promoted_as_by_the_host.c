// RUN: %same %s -w
#include <stdio.h>

int main(void) {
  static struct {
    unsigned bits : 5;
  } s[4] = {{1}, {2}, {3}, {4}};
  static long out[4][4];
#pragma kpar parallel_for
  for (int i = 0; i < 4; i++) {
    out[i][0] = (s[i].bits++ - 9) / 2;
    out[i][1] = -({ s[i].bits; }) >> 1;
    out[i][2] = s[i].bits-- > i - 7;
    out[i][3] = s[i].bits++ - 9U;
  }
  for (int i = 0; i < 16; i++) printf("%ld\n", out[i / 4][i % 4]);
}
