// RUN: %same %s -fwrapv
/* Places where the same text would mean something else to nvcc, or be too much for it. */
#include <complex.h>
#include <stdio.h>

struct bits {
  unsigned low : 3, high : 5;
  unsigned long wide : 20;
};
struct triple {
  int at[3];
};
struct __attribute__((packed)) tight {
  char first;
  struct {
    long count;
    int small : 7;
  } inner;
  int pair[2];
  double complex z;
};

static struct triple count_from(int n) { return (struct triple){{n, n + 1, n + 2}}; }

static void compute(double *out, int n) {
  /* A cast ends the promotion of a bit-field, even a cast to its own type. */
  struct bits b = {n, n + 4, n};
  *out++ = (unsigned)b.low - (unsigned)b.high;
  *out++ = (unsigned long)b.wide << 40;
  *out++ = -(unsigned)(b.low = 2);

  struct tight t = {1, {n, n}, {n, n}, I};
  t.inner.count *= 3, t.inner.small += 2, t.pair[1]++;
  *out++ = t.inner.count * 10000 + t.inner.small * 100 + t.pair[1] * *t.pair;

  double complex z = n + 2 * I;
  *out++ = ({ count_from(n); }).at[1];
  *out++ = (double)(z *= z) + creal(t.z *= t.z);
  double before = *({
    if (n > 2) goto last;
    b.low = 1;
  last:
    out - 1;
  });
  *out++ = before + b.low;

  volatile char text[] = "abcdef";
  struct {
    int count, rest[0];
  } header;
  int(*rest)[0] = &header.rest;
  *out++ = text[n] + ((char *)rest - (char *)&header);
}

int main(void) {
  static double out[4][8];
#pragma kpar parallel_for
  for (int i = 0; i < 4; i++) compute(out[i], i + 1);
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 8; j++) printf("%.0f%c", out[i][j], j < 7 ? ' ' : '\n');
}
