// A store of bytes may alias anything, even its own table of rows. The launch rules that out.
// RUN: %same %s
// RUN: %same %s -fno-strict-aliasing
// RUN: %gpu-kparcc -O2 --kpar-explain --kpar-emit=cuda %s 2>&1 >/dev/null | FileCheck %s
// RUN: %gpu-kparcc -O2 -fno-strict-aliasing --kpar-explain --kpar-emit=cuda %s 2>&1 >/dev/null | FileCheck %s
// RUN: %gpu-kparcc -O1 %s -o %t
// RUN: env KPAR_STANDIN_LOG=- %on-gpu %t 2>&1 | FileCheck --check-prefix=RAN %s
// RAN: kpar_smooth_{{.*}}_threads
// RAN: kpar_weigh_{{.*}}_threads
#include <stdio.h>
#include <stdlib.h>

enum { N = 30, M = 700 };

// CHECK-LABEL: kernel smooth
// CHECK: loop at line [[#@LINE+4]]: spread over threads
static void smooth(int n, int m, unsigned char **to, unsigned char **from) {
#pragma kpar parallel_for
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) to[i][j] = (from[i - 1][j] + from[i][j - 1]) / 2;
}

struct line {
  unsigned char *pixels;
  float *weights;
};

// CHECK-LABEL: kernel weigh
// CHECK: loop at line [[#@LINE+4]]: spread over threads
static void weigh(int n, int m, struct line *lines) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) lines[i].pixels[j] += (unsigned char)lines[i].weights[m - 1 - j];
}

static unsigned char **new_image(unsigned char *pixels) {
  unsigned char **rows = malloc(N * (sizeof *rows + M));
  if (!pixels) pixels = (unsigned char *)(rows + N);
  for (long i = 0; i < N; i++) {
    rows[i] = pixels + i * M;
    for (long j = 0; j < M; j++) rows[i][j] = (unsigned char)(i * j % 251);
  }
  return rows;
}

static void show(unsigned char **rows) {
  unsigned hash = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++) hash = hash * 31 + rows[i][j];
  printf("%u\n", hash);
}

int main(void) {
  static unsigned char first[N * M], second[N * M];
  unsigned char **a = new_image(first), **b = new_image(second), **c = new_image(NULL);
  for (int step = 0; step < 2; step++) smooth(N, M, a, b), smooth(N, M, b, a), show(b);
  smooth(N, M, c, b), show(c);

  static float weights[N][M];
  static struct line lines[N];
  for (int i = 0; i < N; i++) {
    lines[i] = (struct line){a[i], weights[i]};
    for (int j = 0; j < M; j++) weights[i][j] = (float)((i + j) % 9);
  }
  for (int step = 0; step < 3; step++) weigh(N, M, lines), show(a);
  free(a), free(b), free(c);
}
