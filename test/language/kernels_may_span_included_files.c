// RUN: %same %s -Werror
/* A directive, its loop and its body may each come from another file. Later lines keep their place.
 */
#include <stdio.h>
enum { N = 100 };
static int a[N];

// NOLINTBEGIN(readability-duplicate-include)
int main(void) {
  long sum = 0;
#pragma kpar parallel_for
#include "Inputs/loop.inc"
  printf("%s:%d\n", __builtin_FILE(), __builtin_LINE());
#include "Inputs/directive.inc"
  for (int i = 0; i < N; i++)
#include "Inputs/statement.inc"
#pragma kpar parallel_scan(+ : sum)
    for (int i = 0; i < N; i++) {
      sum += i;
#pragma kpar final
#include "Inputs/statement.inc"
    }
#pragma kpar data copy(a)
#pragma kpar team
#pragma kpar parallel_for
#include "Inputs/loop.inc"
  printf("%s:%d %d %ld\n", __builtin_FILE(), __builtin_LINE(), a[N - 1], sum);
  return 0;
}
// NOLINTEND(readability-duplicate-include)
