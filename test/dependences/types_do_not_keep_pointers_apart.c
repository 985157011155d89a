// With -fno-strict-aliasing, or the attribute, pointers of different types may lead to one object.
// RUN: %same %s -O3 -fno-strict-aliasing --falls-back='the loops have dependences'
// RUN: %same %s -O3 -DBY_ATTRIBUTE --falls-back='the loops have dependences'
// RUN: %kparcc -O2 -fno-strict-aliasing %s -o %t && %t 2>&1 | FileCheck %s --implicit-check-not=order
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef BY_ATTRIBUTE
#define ANY_TYPE __attribute__((may_alias))
#else
#define ANY_TYPE
#endif

enum { N = 3000, M = 64 };
typedef int ANY_TYPE bits;

struct row {
  float *values;
  bits *bits;
};

static void within_rows(int n, int m, struct row *r) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) r[i].values[j] = (float)(i + j);
    for (int j = 0; j < m; j++) r[i].bits[m - 1 - j] += j;
    for (int j = 1; j < m; j++) r[i].values[j] = (float)(r[i].bits[j - 1] % 1000);
  }
}

static void across_rows(int n, struct row *r) {
  // CHECK: kernel across_rows{{.*}} runs in order
#pragma kpar parallel_for
  for (int i = 1; i < n; i++) r[i].values[0] = (float)(r[i - 1].bits[0] % 1000 + 1);
}

static void by_key(int n, float *to, const bits *from, const short *key) {
  // CHECK: kernel by_key{{.*}} runs in order
#pragma kpar parallel_for
  for (int i = 1; i < n; i++) to[key[i]] = (float)(from[key[i - 1]] % 1000 + 1);
}

struct one {
  int x;
};

struct ANY_TYPE two {
  int x, y;
};

static void other_struct(int n, struct two *to, const struct one *from, const short *key) {
  // CHECK: kernel other_struct{{.*}} runs in order
#pragma kpar parallel_for
  for (int i = 1; i < n; i++) to[key[i]].x = from[2L * key[i - 1]].x + 1;
}

static void other_member(int n, struct two *to, const struct two *from, const short *key) {
  // CHECK: kernel other_member{{.*}} runs in order
#pragma kpar parallel_for
  for (int i = 1; i < n; i++) to[key[i]].y = from[key[i - 1]].x + 1;
}

static void show_and_clear(float *data) {
  unsigned hash = 0;
  for (size_t i = 0; i < sizeof(float[N][M]); i++) hash = hash * 31 + ((unsigned char *)data)[i];
  printf("%u\n", hash);
  memset(data, 0, sizeof(float[N][M]));
}

int main(void) {
  float *data = calloc(N, sizeof(float[M]));
  struct row *rows = malloc(N * sizeof *rows);
  short *key = malloc(N * sizeof *key);
  for (long i = 0; i < N; i++) {
    rows[i] = (struct row){data + i * M, (bits *)(data + i * M)};
    key[i] = (short)i;
  }
  for (int launch = 0; launch < 2; launch++) within_rows(N / 10, M, rows), show_and_clear(data);
  across_rows(N, rows), show_and_clear(data);
  by_key(N, data, (bits *)data, key), show_and_clear(data);
  other_struct(N, (struct two *)data, (struct one *)data, key), show_and_clear(data);
  other_member(N, (struct two *)data, (struct two *)(data + 1), key), show_and_clear(data);
  free(data), free(rows), free(key);
}
