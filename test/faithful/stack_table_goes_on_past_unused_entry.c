// A table of fields on the stack has one unused entry, marked by -1, before entries that point to
// static arrays.
//
// RUN: %same %s
#include <stdio.h>
struct field {
  int used;
  long *data;
};
__attribute__((noinline)) static void fill(struct field *f, int fields, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int k = 0; k < fields; k++)
      if (f[k].used) f[k].data[i] = i + k;
}
int main(void) {
  static long a[3000], b[3000];
  struct field table[3] = {{1, a}, {0, (long *)-1}, {1, b}};
  fill(table, 3, 3000);
  printf("%ld %ld\n", a[2999], b[2999]);
}
