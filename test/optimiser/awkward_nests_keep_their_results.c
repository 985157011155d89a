// Nests that look fit for a mapping, and are not, or only just. Each keeps the bits of plain cc.
// RUN: %same %s -ffp-contract=off
#include <stdio.h>
#include <stdlib.h>

enum { R = 20000 };
static double *A, *B, *C;

// An inner header uses the index round it.
static void blocked(int n, int m, double *a, double *b, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double s = 0;
      for (int kk = 0; kk < m; kk += 4)
        for (int k = kk; k < kk + 4; k++) s += a[i * m + k] * b[k * n + j];
      c[i * n + j] = s;
    }
}

// A variable between two loops changes in the inner one.
static void fading(int n, int m, double *a, double *b, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double s = 0;
      for (int p = 0; p < m; p++) {
        double w = 1;
        for (int q = 0; q < m; q++) {
          s += w * a[i * 64 + p * m + q] * b[(p * m + q) * n + j];
          w *= .5;
        }
      }
      c[i * n + j] = s;
    }
}

// Unsigned subscripts wrap round to the element before.
static void looks_back(int n, unsigned m, unsigned back, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double *row = c + i * 300;
    for (unsigned j = 1; j < m; j++) row[j] += row[j + back];
  }
}
static void looks_back_too(int n, unsigned m, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double *row = c + i * 300;
    for (unsigned j = 1; j < m; j++) row[j] += row[j + -1];
  }
}

// Two members point to the same array.
struct S {
  double *in, *out;
};
static void twice_named(int n, struct S *s, double *a, double *b) {
#pragma kpar parallel_for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double old = s[i & 1].in[i * n + j], t = 0;
      s[i & 1].out[i * n + j] = 0;
      for (int k = 0; k < n; k++) t += a[i * n + k] * b[k * n + j];
      s[i & 1].out[i * n + j] += t + old;
    }
}

// The comparison is unsigned.
static void never_runs(int n, unsigned m, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = -1; j < m; j++) c[i * 100 + j + 1] = 5;
}

// The caller hides the name of the callee's bound.
static int len = 200;
static void scale(double *x) {
  for (int j = 0; j < len; j++) x[j] *= 2;
}
static void hidden_bound(int n, double *c) {
  enum { len = 50 };
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) scale(c + i * 200);
}

// A condition loads what its loop stores.
static void halves(int n, int m, double *a, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    int s = 0;
    for (int j = 0; j < m; j++)
      while (a[i * m + j] > 1) {
        a[i * m + j] /= 2;
        s++;
      }
    c[i] = s;
  }
}

// The step of a loop that never runs must not be evaluated.
static void no_step(int n, int m, int cnt, int *by, double *a, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    int s = 0;
    for (int j = 0; j < m; j++) {
      s += a[i * m + j] > 3;
      for (int k = 0; k < cnt; k += by[j]) s++;
    }
    c[i] = s;
  }
}

// Nor a subscript under a false condition.
static void guarded_bin(int n, int m, int *which, double *a, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double acc[4] = {0};
    for (int j = 0; j < m; j++)
      if (which) acc[which[i]] += a[i * m + j];
    c[i] = acc[0] + acc[1];
  }
}

// A sum goes by its name and by a pointer.
static void add(int *to, int x) { *to += x; }
static void two_names(int n, int m, double *a, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    int s = 0;
    for (int j = 0; j < m; j++) {
      s += 1;
      add(&s, (int)a[i * m + j]);
    }
    c[i] = s;
  }
}

// An iteration's members lie in two structs.
struct P {
  double x, y, z, w;
};
static void next_struct(int n, struct P *p) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    p[i].y += p[i].z * p[i].w;
    if (i + 1 < n) p[i + 1].x = i;
  }
}
static void next_struct_too(int n, struct P *p) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    p[i].x += p[i].z * p[i].y;
    if (i > 0) p[i - 1].w = i;
  }
}

static void show(const char *name) {
  unsigned long hash = 0;
  for (size_t e = 0; e < R * sizeof *A; e++)
    hash = hash * 31 + ((unsigned char *)A)[e] + 7UL * ((unsigned char *)C)[e];
  printf("%s %lx\n", name, hash);
  for (int e = 0; e < R; e++) A[e] = e * 7 % 23 + .3, B[e] = e * 5 % 17 - 4.1, C[e] = e % 11;
}

// The first launch may be watched, and then runs as it was written.
#define RUN(call)                                                                                  \
  for (int again = 0; again < 2; again++) call, show(#call)

int main(int argc, char **argv) {
  A = calloc(R, sizeof *A), B = calloc(R, sizeof *B), C = calloc(R, sizeof *C);
  struct S s[2] = {{C, C}, {C, C}};
  len += argc - 1;
  show("start");
  RUN(blocked(40, 64, A, B, C));
  RUN(fading(40, 8, A, B, C));
  RUN(looks_back(10, 300, -1, C));
  RUN(looks_back_too(10, 300, C));
  RUN(twice_named(40, s, A, B));
  RUN(never_runs(10, 50, C));
  RUN(hidden_bound(10, C));
  RUN(halves(10, 200, A, C));
  RUN(no_step(10, 200, 0, NULL, A, C));
  RUN(guarded_bin(10, 200, NULL, A, C));
  RUN(two_names(10, 200, A, C));
  RUN(next_struct(R / 4, (struct P *)C));
  RUN(next_struct_too(R / 4, (struct P *)C));
}
