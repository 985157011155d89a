// The host counts a little past 2^32. Only a real GPU has time for more.
// RUN: %kparcc -O2 -DTRIPS=4300000003L %s -o %t && %t | FileCheck %s
// RUN: %gpu-case %s -DTRIPS=10000000000L --no-standin='takes too long' --prints=exact --no-sanitizer='takes too long'
// CHECK: {{^}}exact
#include <stdio.h>

int main(void) {
  long count = 0, pairs = 0, i;
#pragma kpar parallel_reduce(+ : count)
  for (i = 0; i < TRIPS; i++) count += 1 + (i >> 40);
#pragma kpar parallel_reduce(+ : pairs) collapse(2)
  for (int row = 0; row < TRIPS / 100000; row++)
    for (int column = 0; column < 100000; column++) pairs++;
  puts(count == TRIPS && i == TRIPS && pairs == TRIPS / 100000 * 100000 ? "exact" : "wrong");
  return 0;
}
