// Bit, overflow, memory and string functions give the host's results in a kernel.
// RUN: %same %s -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -funsigned-char
#include <byteswap.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { VALUES = 12, CASES = VALUES * VALUES };
static const long values[VALUES] = {
    0, 1, -1, 2, 0x1234, -200, INT_MAX, INT_MIN, UINT_MAX, LONG_MAX, LONG_MIN, 0x123456789abcdef};

#define MIX(value) (hash = (hash ^ (unsigned long)(value)) * 0x100000001b3 + (hash >> 29))
#define WIDTHS(name, x) MIX(name(x)), MIX(name##l(x)), MIX(name##ll(x))
#define CHECKED(name, type, a, b)                                                                  \
  do {                                                                                             \
    type result;                                                                                   \
    int overflowed = __builtin_##name##_overflow(a, b, &result);                                   \
    MIX(overflowed), MIX(result);                                                                  \
  } while (0)
#define OPERATION(name)                                                                            \
  CHECKED(s##name, int, a, b);                                                                     \
  CHECKED(s##name##l, long, a, b);                                                                 \
  CHECKED(s##name##ll, long long, a, b);                                                           \
  CHECKED(u##name, unsigned, a, b);                                                                \
  CHECKED(u##name##l, unsigned long, a, b);                                                        \
  CHECKED(u##name##ll, unsigned long long, a, b);                                                  \
  CHECKED(name, long, (unsigned long)a, (unsigned long)b);                                         \
  CHECKED(name, unsigned long, a, (int)b);                                                         \
  CHECKED(name, signed char, (short)a, (unsigned)b)

static unsigned long bits(long a) {
  unsigned long hash = 0;
  WIDTHS(__builtin_popcount, a), WIDTHS(__builtin_parity, a), WIDTHS(__builtin_clrsb, a);
  WIDTHS(ffs, a), WIDTHS(__builtin_clz, a | 1), WIDTHS(__builtin_ctz, a | 1L << 30);
  MIX(__builtin_bswap16(a)), MIX(__builtin_bswap32(a)), MIX(__builtin_bswap64(a));
  MIX(bswap_16(a)), MIX(bswap_32(a)), MIX(bswap_64(a));
  MIX(abs((short)a)), MIX(labs(a / 2)), MIX(llabs(a / 3)), MIX(imaxabs(a / 4));
  return hash;
}

static unsigned long overflows(long a, long b) {
  unsigned long hash = 0;
  OPERATION(add);
  OPERATION(sub);
  OPERATION(mul);
  return hash;
}

static int sign(int x) { return (x > 0) - (x < 0); }

static unsigned long bytes(size_t from, size_t to) {
  unsigned long hash = 0;
  char text[32], other[32];
  memset(text, 0, sizeof text);
  MIX((char *)memcpy(text, "kernels \xff see bytes", 8 + from) - text);
  __builtin___memcpy_chk(other, text, sizeof text, __builtin_object_size(other, 0));
  MIX((char *)memmove(text + to, text + from, 9) - text);
  __builtin___memmove_chk(other + from, other + to, to, __builtin_dynamic_object_size(other, 0));
  __builtin___memset_chk(other + to, 'e', from % 2, sizeof other);
  MIX(strlen(text)), MIX(sign(strcmp(text, other))), MIX(sign(strncmp(text, other, to)));
  MIX(sign(memcmp(text, other, 3 * from / 2)));
  for (size_t i = 0; i < sizeof text; i++) MIX(text[i] + 3 * other[i]);
  return hash;
}

static long hinted(const long *p, int i) {
  __builtin_prefetch(p + i);
  __builtin_prefetch(p, 0, 3);
  if (i < 0) __builtin_unreachable();
  const long *aligned = __builtin_assume_aligned(p, sizeof *p);
  return __builtin_expect(aligned[i], 0) ^ __builtin_expect_with_probability(i, 1, 0.5);
}

int main(void) {
  static unsigned long out[CASES][4];
#pragma kpar parallel_for
  for (int k = 0; k < CASES; k++) {
    int i = k / VALUES, j = k % VALUES;
    out[k][0] = bits(values[i] ^ values[j]);
    out[k][1] = overflows(values[i], values[j]);
    out[k][2] = bytes(i, j);
    out[k][3] = hinted(values, j);
  }
  for (int k = 0; k < CASES; k++)
    printf("%d: %lx %lx %lx %lx\n", k, out[k][0], out[k][1], out[k][2], out[k][3]);
  return 0;
}
