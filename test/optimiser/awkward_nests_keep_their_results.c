// Nests that look fit for a mapping, and are not, or only just. Each keeps the bits of plain cc.
// RUN: %same %s -ffp-contract=off
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

// An atomic update names its byte twice.
static void counts_bytes(int n, const unsigned char *key, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
#pragma kpar atomic
    c[key[i]] = c[key[i]] + 1;
  }
}

// Two members, or two views of a struct, are the same memory.
union U {
  double from[64], to[64];
};
static void overlaid(int n, union U *u) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 1; j < 64; j++) u[i].to[j] += u[i].from[j - 1];
}
struct Row {
  double at[64];
};
static void recast(int n, struct Row *r) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 63; j++) ((double *)&r[i])[j + 1] += r[i].at[j];
}

// Bit-fields share a word.
struct Bits {
  unsigned first : 4, last : 12, count : 16;
};
static void packs_bits(int n, int m, struct Bits *b) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) b[i * m + j].first = j % 16;
    for (int j = 0; j < m; j++) b[i * m + m - 1 - j].last = j;
  }
}

// A compound literal carries a sum.
static void in_literal(int n, int m, double *a, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double *sum = (double[2]){0, 1};
    for (int j = 0; j < m; j++) c[i * m + j] = sum[j & 1] += a[i * m + j];
  }
}

// A large array starts from zeros.
static void from_zeros(int n, int m, double *a, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double work[4000] = {1};
    for (int j = 0; j < m; j++) work[j] += a[i * m + j];
    for (int j = 0; j < m; j++) c[i * m + j] = work[m - j];
  }
}

// Only a loop that runs may load its bounds.
static void maybe_product(int n, const int *from, double *a, double *b, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (from) {
        double s = 0;
        for (int k = *from; k < *from + n; k++) s += a[i * n + k] * b[k * n + j];
        c[i * n + j] = s;
      }
}

// A header holds a sum.
static void sum_in_header(int n, int m, double *a, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double s = 0;
    for (int j = 0; j < m; j++) {
      int k = 0;
      for (s += a[i * m + j]; k < 2; k++) c[n + i * m + j] += k;
    }
    c[i] = s;
  }
}

// An expression ends the trip.
static void skips(int n, int m, double *a, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double s = 0;
    for (int j = 0; j < m; j++)
      s += __extension__({
        if (a[i * m + j] > 9) continue;
        a[i * m + j];
      });
    c[i] = s;
  }
}

// The caller hides the name of a function that the callee calls.
static double distance(double x, double y) { return fabs(x - y); }
static void hidden_call(int n, double fabs, double *a, double *b, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double s = fabs;
      for (int k = 0; k < n; k++) s += distance(a[i * n + k], b[k * n + j]);
      c[i * n + j] = s;
    }
}

// A second index crosses more than half of its range.
static void far_index(int n, int m, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 0, at = -2000000000; j < m; j++, at += 1000000) c[i * m + j] = (double)(long)at;
}

// Each of these arrays passes values from one trip to the next.
static void kept_rows(int n, int m, const double *a, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double ring[2], first[1], window[2];
    for (int j = 0; j < m; j++) {
      ring[j % 2] = a[j];
      if (j) c[i * m + j] += ring[1 - j % 2];
    }
    for (int j = 0; j < m; j++) {
      if (a[j] == a[0]) first[0] = j;
      c[(n + i) * m + j] += first[0];
    }
    for (int j = 0; j < m; j++) {
      window[0] = a[j];
      if (j) c[(2 * n + i) * m + j] += window[1];
      window[1] = window[0];
    }
  }
}

// The second loop reads one element past its row.
static void spills(int n, int m, double *c) {
#pragma kpar parallel_for
  for (int k = 0; k < 3; k++)
    for (int j = 0; j < n; j++) {
      for (int i = 0; i < m; i++) c[k * 4000 + j * 40 + i] += j;
      for (int i = 1; i < m; i++) c[k * 4000 + 2000 + j * 40 + i] = c[k * 4000 + j * 40 + i + 1];
    }
}

// A switch runs for both colours, and may skip the store before a case.
static void switches(int n, int m, int mode, const double *a, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m; j++) switch (j & 1) {
      case 0: c[i * m + j] += c[i * m + j - 1]; break;
      default: c[i * m + j] -= c[i * m + j - 1];
      }
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double last[1];
    for (int j = 0; j < m; j++) {
      switch (mode) {
      case 0: last[0] = 1; // fall through
      case 1:
        if (j) c[(n + i) * m + j] = last[0];
      }
      last[0] = a[j];
    }
  }
}

// A copy runs over several members, or starts at a packed one.
struct __attribute__((packed)) Record {
  char tag;
  double values[40];
};
static void copies_members(int n, int m, const double *b, struct P *p, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    memcpy(&p[i].x, b + 4 * i, m * sizeof *b);
    c[i] = p[i].y + p[i].w;
  }
}
struct Halves {
  double low[40], high[40];
};
static void clears_both(int n, int m, struct Halves *h, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    memset(h[i].low, 0, sizeof h[i]);
    for (int j = 0; j < 40; j++) c[i * 40 + j] = h[i].high[j] + j;
  }
#pragma kpar parallel_for
  for (int i = n; i < 2 * n; i++) {
    memset(h[i].low, 0, m * sizeof *c);
    for (int j = 0; j < 40; j++) c[i * 40 + j] = h[i].high[j] + j;
  }
}
static void clears_middle(int n, struct Halves *h, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double *middle = h[i].low + 20;
    memset(middle, 0, sizeof h[i].low);
    for (int j = 0; j < 40; j++) c[i * 40 + j] = h[i].high[j] + j;
  }
}
static void unpacks(int n, int m, struct Record *r, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) memcpy(c + i * m, r[i].values, m * sizeof *c);
}

// A value from a union is needed after another member has overwritten it.
static void overwritten(int n, union U *u, double *a, double *b) {
#pragma kpar parallel_for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double old = u[i].from[j], t = 0;
      u[i].to[j] = 0;
      for (int k = 0; k < n; k++) t += a[i * n + k] * b[k * n + j];
      u[i].to[j] += t + old;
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
  RUN(kept_rows(10, 200, A, C));
  RUN(spills(40, 40, C));
  RUN(next_struct(R / 4, (struct P *)C));
  RUN(next_struct_too(R / 4, (struct P *)C));
  RUN(counts_bytes(R, (unsigned char *)A, C));
  RUN(overlaid(40, (union U *)C));
  RUN(recast(40, (struct Row *)C));
  RUN(packs_bits(10, 200, (struct Bits *)C));
  RUN(in_literal(10, 200, A, C));
  RUN(from_zeros(10, 200, A, C));
  RUN(maybe_product(40, NULL, A, B, C));
  RUN(sum_in_header(10, 200, A, C));
  RUN(skips(10, 200, A, C));
  RUN(hidden_call(40, 2, A, B, C));
  RUN(far_index(4, 4000, C));
  RUN(switches(10, 200, 1, A, C));
  RUN(copies_members(100, 4, B, (struct P *)A, C));
  RUN(clears_both(10, 80, (struct Halves *)A, C));
  RUN(clears_middle(10, (struct Halves *)A, C));
  RUN(unpacks(10, 40, (struct Record *)A, C));
  RUN(overwritten(40, (union U *)C, A, B));
}
