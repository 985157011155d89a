// GCC's scalar_storage_order: host kernels use any member, and a GPU those that have no byte order.
//
// RUN: %same %s
#include <stdint.h>
#include <stdio.h>

enum { N = 5000 };
struct __attribute__((scalar_storage_order("big-endian"))) record {
  uint32_t value;
  uint8_t kind;
};
static struct record table[N], copies[N];

int main(void) {
  for (int i = 0; i < N; i++) table[i] = (struct record){i, i % 7};
  const struct record *last = &table[N - 1];
  unsigned long sum = 0, kinds = 0;
#pragma kpar parallel_reduce(+ : kinds)
  for (int i = 0; i < N; i++) {
    copies[i] = table[i];
    kinds += table[i].kind;
  }
#pragma kpar parallel_reduce(+ : sum) on(host)
  for (int i = 0; i < N; i++) sum += copies[i].value + last->value;
  printf("%lu %lu\n", sum, kinds);
}
