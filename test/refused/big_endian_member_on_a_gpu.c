// RUN: %refused %s --kpar-cuda
/* GCC's scalar_storage_order attribute: members of this struct are stored big-endian. */
#include <stdint.h>
#include <stdio.h>
struct __attribute__((scalar_storage_order("big-endian"))) record {
  uint32_t value;
};
static struct record table[5000];
int main(void) {
  for (int i = 0; i < 5000; i++) table[i].value = i;
  unsigned long sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < 5000; i++) sum += table[i].value; // error: the big-endian member 'value'
  printf("%lu\n", sum);
}
