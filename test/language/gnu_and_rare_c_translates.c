// RUN: %same %s
// RUN: %same %s -funsigned-char -fshort-enums -std=gnu99
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <stdio.h>
#define MAX(a, b) ({ __typeof__(a) a_ = (a), b_ = (b); a_ > b_ ? a_ : b_; })
enum { N = 50, K = 10 };
enum small { ONE = 1 };
static long out[N][K];
static int old_style(a, b) char a; float b; { return a + (int)b; }
static int template(int this, int new) {
  int class = this, delete = new, threadIdx = 3, größe = 2;
  for (int i = 0; i < 2; i++) {
    int i = 7;
    class += i;
  }
  return class * delete + threadIdx * größe;
}

static int duff(int n) {
  int count = 0, rounds = (n + 3) / 4;
  switch (n % 4) {
    int unreached;
  case 0: do { count += 1;
  case 3: count += 10;
  case 1 ... 2: unreached = 100, count += unreached; } while (--rounds > 0);
  }
  return count;
}

int main(void) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    long *mine = out[i];
    void *raw = mine;
    volatile int counter = i;
    char letter = (char)(200 + i);
    _Bool flag = 0.25;
    __int128 big = (__int128)LONG_MAX * (i + 2);
    assert(i < N);
    mine[0] = MAX(i, 20) + (i % 3 ?: 50) + - -i;
    *(long *)(raw + sizeof(long)) = letter + "\377?\?/"[i % 4] + sizeof(enum small);
    raw += 16;
    *(long *)raw = raw - (void *)mine + counter++ + (flag += 2) + (flag++, flag);
    3 [mine] = old_style(i, 2.5) + template(i, 2);
    mine[4] = duff(i + 1);
    mine[5] = (long)(big >> 60) + (DBL_MAX > FLT_MAX) + (long)(1 / DBL_EPSILON) + LONG_MIN / -2;
    mine[6] = (i > 3) + !i + (i && 0.5) + (-1 < 0U) + (unsigned char)-i % 7 + (i, 5) + (short)(i * 9999);
    mine[7] = __builtin_choose_expr(1, i, 2.5) + __builtin_types_compatible_p(int, long) + _Alignof(double);
    int k = 0;
  again:
    if (++k < i % 4) goto again;
    mine[8] = k;
    float third = 1.0F / 3;
    mine[9] = (long)(third * 3e9) + (long)0x1.8p3 + (int)-2.7 + 010 + 'a';
  }
  for (int k = 0; k < K; k++) {
    unsigned long hash = 0;
    for (int i = 0; i < N; i++) hash = hash * 31 + (unsigned long)out[i][k];
    printf("%d %lu\n", k, hash);
  }
  return 0;
}
// lint: exempt, its C is odd on purpose
