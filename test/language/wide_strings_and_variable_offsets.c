// RUN: %same %s
#include <stddef.h>
#include <stdio.h>
#include <uchar.h>
struct grid {
  char tag;
  struct {
    short id;
    double weights[3];
  } cells[5][2];
};

static int from_table(int i) {
  static const wchar_t *const names[] = {L"\u00e9t\u00e9", L"\U0001F600!"};
  static const char16_t letters[4] = u"\u0416b";
  return names[i % 2][i % 3] + letters[i % 4];
}

int main(void) {
  long out[10];
#pragma kpar parallel_for
  for (int i = 0; i < 10; i++) {
    char32_t own[6] = U"a\u20acc";
    out[i] = L"wide \u4e2d"[i % 7] + own[i % 6] + from_table(i) +
             1000000 * (long)offsetof(struct grid, cells[i / 2][i % 2].weights[i % 3]);
  }
  for (int i = 0; i < 10; i++) printf("%ld\n", out[i]);
  return 0;
}
