// RUN: %same %s
#include <stdint.h>
#include <stdio.h>
#include <string.h>
enum { N = 1000 };
static int a[N], global;
struct rows {
  int start[4];
};

static void show(long index) {
  unsigned hash = 0;
  for (int k = 0; k < N; k++) hash = hash * 31 + (unsigned)a[k];
  printf("%ld %u\n", index, hash);
}

int main(int argc, char **argv) {
  (void)argv;
  const struct rows *s = &(struct rows){{0, 90, 400, 999}};
  signed char tiny;
  unsigned short narrow;
  uint64_t wide;
#pragma kpar parallel_for
  for (register int i = s->start[argc]; i < s->start[argc + 1]; i++) a[i] = i;
#pragma kpar parallel_for
  for (tiny = 100; tiny > -100; tiny = tiny - 7) a[tiny + 128] += tiny;
  show(tiny);
#pragma kpar parallel_for
  for (narrow = 900; narrow >= 5; narrow -= 5) a[narrow] += narrow;
  show(narrow);
#pragma kpar parallel_for
  for (wide = UINT64_MAX - 50; (wide) < (UINT64_MAX); wide = 2 + wide) a[~wide] += (int)(wide % 7);
  show((long)wide);
#pragma kpar parallel_for
  for (global = 0; global < (int)strlen("eleven long"); global++) a[global] -= global;
  show(global);
  return 0;
}
