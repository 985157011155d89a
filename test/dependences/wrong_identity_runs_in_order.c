// RUN: %same %s --falls-back='two identities are wrong' \
// RUN:   --prints="the identity that its directive gives changes 'range'" \
// RUN:   --prints="the identity that its directive gives changes 'products[1]'"
// RUN: %kparcc -O2 %s -lm -o %t && %t 2>&1 | grep -c 'in order' | grep -x 2
#include <math.h>
#include <stdio.h>

enum { N = 5000 };
struct range {
  double low, high;
  long count;
};

static void widen(struct range *into, const struct range *from) {
  into->low = fmin(into->low, from->low);
  into->high = fmax(into->high, from->high);
  into->count += from->count;
}

static void multiply(unsigned *into, const unsigned *from) { *into *= *from; }

static void measure(struct range none) {
  struct range range = {INFINITY, -INFINITY, 0};
#pragma kpar parallel_reduce(widen, none : range)
  for (int i = 0; i < N; i++) widen(&range, &(struct range){i + 5, i + 5, 1});
  printf("%g %g %ld\n", range.low, range.high, range.count);
}

int main(void) {
  unsigned products[2] = {1, 1};
  measure((struct range){INFINITY, -INFINITY, 0});
  measure((struct range){0, 0, 0});
#pragma kpar parallel_reduce(multiply, 0 : products[1])
  for (int i = 0; i < N; i++) multiply(&products[1], &(unsigned){2 * i + 1});
  printf("%u\n", products[1]);
}
