// RUN: %same %s
/* Expressions that mean something else, or nothing, in C++. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
enum { N = 64, K = 12 };
enum level { LOW, MID, HIGH };
struct outer {
  struct inner {
    int v;
  } in;
};
static long out[N][K];
static int inner_of(void *p) {
  struct inner *q = p;
  return q->v;
}
int main(void) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    char c = (char)i, pad[40], exact[3] = "abc";
    float big = 16777216.0f, two = 2.0f;
    enum level e = i % 2;
    _Bool flag = i & 2;
    struct outer o = {{i}};
    double minus = -i - 0.75;
    int narrowed[2] = {minus, i * 1.5};
    e++;
    flag--;
    out[i][0] = sizeof 'a' + 10 * sizeof(i < 3) + 100 * sizeof(!c);
    out[i][1] = sizeof(i ? c : c) + 10 * sizeof((void)0, pad);
    out[i][2] = sizeof sqrt(two) + 10 * sizeof fabs(two) + 100 * sizeof pow(two, two);
    out[i][3] = (long)(fabs(big) + 1.0f); /* a double sum */
    out[i][4] = (long)(sqrt(two) * 1099511627776.0);
    out[i][5] = (long)(4 * abs(minus)); /* abs takes an int */
    out[i][6] = e * 10 + flag;
    out[i][7] = inner_of(&o.in);
    out[i][8] = narrowed[0] * 1000 + narrowed[1];
    out[i][9] = exact[i % 3] + sizeof exact;
    out[i][10] = _Generic(HIGH, int: 1, default: 2) + _Generic('x', int: 10, default: 20) +
                 _Generic("s", char *: 100, default: 200);
    if (i % 2) goto past;
    int skipped = i * 3;
    out[i][11] = skipped;
  past:
    out[i][11] += 1;
  }
  for (int k = 0; k < K; k++) {
    long s = 0;
    for (int i = 0; i < N; i++) s += out[i][k] * (i + 1);
    printf("%d %ld\n", k, s);
  }
  return 0;
}
