// A kernel calls the definition that the linker chose. If that is the weak one, it stays on the
// GPU.
//
// RUN: %same %s
// RUN: %same %s %S/Inputs/source_term.c --falls-back='the device has the weak body' --prints=12497500
// RUN: %same %s %S/Inputs/source_term.c -DBY_ALIAS -flto --falls-back='the same, through an alias'
#include <stdio.h>

#ifdef BY_ALIAS
static long no_source(int i) { return 0; }
long source_term(int i) __attribute__((weak, alias("no_source")));
#else
__attribute__((weak)) long source_term(int i) { return 0; }
#endif

static long square(int i) { return (long)i * i; }
long other_name(int i) __attribute__((alias("square")));

int main(void) {
  long sum = 0, squares = 0;
#pragma kpar parallel_reduce(+ : sum, squares)
  for (int i = 0; i < 5000; i++) {
    sum += source_term(i);
    squares += other_name(i);
  }
  printf("%ld %ld\n", sum, squares);
}
