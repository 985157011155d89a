// RUN: %same %s
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef long loose_long __attribute__((aligned(4)));
static const struct {
  char first;
  loose_long second;
  int third;
} with_gaps[] = {{1, 2, 3}, {4, 5, 6}};

static int somewhere;
static const uintptr_t address = (uintptr_t)&somewhere;
static const double missing[] = {__builtin_nan("1954"), -__builtin_nan("7")};

int main(void) {
  static uint64_t out[2][4];
#pragma kpar parallel_for
  for (int i = 0; i < 2; i++) {
    float single = __builtin_nanf("5");
    out[i][0] = (uint64_t)(with_gaps[i].second * 10 + with_gaps[i].third);
    out[i][1] = address;
    memcpy(&out[i][2], &(double){missing[i]}, sizeof(double));
    memcpy(&out[i][3], &single, sizeof single);
  }
  for (int i = 0; i < 2; i++)
    printf("%lu %d %lx %lx\n", out[i][0], out[i][1] == address, out[i][2], out[i][3]);
}
