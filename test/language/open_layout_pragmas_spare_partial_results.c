// RUN: %same %s -Werror
// RUN: %if clang %{ %kparcc --kpar-cc=%clang -Werror %s -o %t && %t %}
// lint: exempt, clang-format would put spaces into big-endian
#include <stdio.h>

static void add(long *into, const long *from) { *into += *from; }

#pragma pack(1)
#ifndef __clang__
#pragma scalar_storage_order big-endian
#endif

int main(void) {
  static long before[20000];
  long sum = 0, total = 0;
  unsigned char mixed = 0;
#pragma kpar parallel_scan(^ : mixed) scan(+ : sum)
  for (int i = 0; i < 20000; i++) {
#pragma kpar final
    before[i] = sum + mixed;
    sum += i;
    mixed ^= (unsigned char)(i * 7);
  }
#pragma kpar parallel_reduce(^ : mixed) reduce(add, 0 : total)
  for (int i = 0; i < 20000; i++) {
    add(&total, &before[i]);
    mixed ^= (unsigned char)before[i];
  }
  struct still_packed {
    char first;
    long second;
  };
  printf("%ld %ld %d\n", sum, total, mixed);
  return sizeof(struct still_packed) != 9;
}
