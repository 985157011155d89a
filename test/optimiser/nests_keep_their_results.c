// Each mapping gives the bits of plain cc, at sizes that fill no tile, and says what it did.
// RUN: %same %s -ffp-contract=off
// RUN: %gpu-kparcc --kpar-explain -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %gpu-kparcc -O1 %s -o %t -lm
// RUN: env KPAR_STANDIN_LOG=- %on-gpu %t 2>&1 | FileCheck --check-prefix=RAN %s
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 67, M = 131, L = 37, ROOM = 3 * M * M };
static double *a, *b, *out;

// CHECK-LABEL: kernel planes
// CHECK-COUNT-2: spread over threads
// RAN: kpar_planes_{{.*}}_threads
static void planes(int n, int m, int width, const double *u, double *v) {
  int i, j, k, c;
#pragma kpar parallel_for
  for (k = 1; k < 4; k++)
    for (j = 1; j < n; j++)
      for (i = 1; i < m; i++) {
        c = k * 9000 + j * width + i;
        v[c] += u[c - 1] - u[c + width] * j;
      }
}

// CHECK-LABEL: kernel edges
// CHECK: spread over threads
// RAN: kpar_edges_{{.*}}_threads
static void edges(int n, int m, double *v) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    v[i * m] += 1;
    for (int j = 1; j < m - 1; j++) v[i * m + j] *= 3;
    v[i * m + m - 1] -= 1;
  }
}

// RAN: kpar_pairs_{{.*}}_threads
static void pairs(int n, int m, double *v) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 2; j <= m; j += 2) v[i * M + j] += 1;
}

// CHECK-LABEL: kernel eliminate
// CHECK: spread over threads
// RAN: kpar_eliminate_{{.*}}_threads
static void eliminate(int n, int k, double *v) {
#pragma kpar parallel_for
  for (int i = k + 1; i < n; i++)
    for (int j = k + 1; j < n; j++) v[i * n + j] -= v[i * n + k] * v[k * n + j];
}

// CHECK-LABEL: kernel sweep
// CHECK: serial, since 'v[i * m + j]' may meet 'v[i * m + j - 1]'
static void sweep(int n, int m, double *v) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m; j++) v[i * m + j] += v[i * m + j - 1];
}

static double dot(int count, const double *x, const double *y) {
  double sum = 0;
  for (int e = 0; e < count; e++) sum += x[e] * y[e];
  return sum;
}

// CHECK-LABEL: kernel triangle
// CHECK: spread over threads
// CHECK: tiles of points share its operands
// RAN: kpar_triangle_{{.*}}_tiles
static void triangle(int n, int l, const double *x, double *g) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) g[i * n + j] = g[i * n + j] / 2 + dot(l, x + i * l, x + j * l);
}

// CHECK-LABEL: kernel layer
// CHECK: tiles of points share its operands
// RAN: kpar_layer_{{.*}}_tiles
static void layer(int n, int m, int l, const double *x, const double *w, double *y) {
  const int group = 8;
#pragma kpar parallel_for
  for (int first = 0; first < n; first += group)
    for (int o = 0; o < m; o++) {
      float sums[group];
      for (int r = 0; r < group; r++) sums[r] = (float)w[o];
      for (int e = 0; e < l; e++) {
        float weight = (float)w[o * l + e];
        for (int r = 0; r < group; r++) sums[r] += (float)x[(first + r) * l + e] * weight;
      }
      for (int r = 0; r < group; r++) y[(first + r) * m + o] = sums[r];
    }
}

// The sum of each row is split off, and the rest makes tiles.
// CHECK-LABEL: kernel gradient
// CHECK: tiles of points share its operands
// RAN: kpar_gradient_{{.*}}_tiles
static void gradient(int n, int m, int l, const double *x, const double *d, double *w,
                     double *bias) {
#pragma kpar parallel_for
  for (int o = 0; o < n; o++)
    for (int t = 0; t < l; t++) {
      double each = d[t * n + o];
      if (bias) bias[o] += each;
      for (int i = 0; i < m; i++) w[o * m + i] += x[t * m + i] * each;
    }
}

// CHECK-LABEL: kernel normalise
// CHECK: lanes share it{{$}}
// CHECK: lanes share it, and fold its terms in order
// CHECK: lanes share it{{$}}
// RAN: kpar_normalise_{{.*}}_lanes
static void normalise(int n, int m, const double *x, double *y) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double top = -1, sum = 0;
    for (int j = 0; j < m; j++)
      if (0 * x[i * m + j] > top) top = 0 * x[i * m + j];
    for (int j = 0; j < m; j++) sum += y[i * m + j] = x[i * m + j] + top;
    for (int j = 0; j < m; j++) y[i * m + j] = copysign(y[i * m + j] / sum, top);
  }
}

// CHECK-LABEL: kernel tally
// CHECK: lanes share it{{$}}
// RAN: kpar_tally_{{.*}}_lanes32
static void tally(int n, int m, const double *x, double *y) {
  long all = 0;
#pragma kpar parallel_reduce(+ : all)
  for (int i = 0; i < n; i++) {
    int count = 0;
    double whole = 0;
#pragma omp simd reduction(+ : count, whole)
    for (int j = 0; j < m; j++) {
      count += x[i * m + j] > 0;
      whole += floor(9 * x[i * m + j]);
    }
    y[i] = whole;
    all += count;
  }
  y[n] = (double)all;
}

// CHECK-LABEL: kernel totals
// CHECK-COUNT-2: lanes share it
// RAN: kpar_totals_{{.*}}_lanes
static void totals(int n, int m, const double *x, double *sums) {
#pragma kpar parallel_reduce(+ : sums[0 : m])
  for (int i = 0; i < n; i++) {
    double mean = 0;
    for (int j = 0; j < m; j++) mean += x[i * m + j] / m;
    sums[0]++;
    for (int j = 0; j < m; j++) sums[j] += x[i * m + j] > mean;
  }
}

// The kernel looks whether the rows are long enough for lanes.
// CHECK-LABEL: kernel sparse
// CHECK: lanes share it, and fold its terms in order
// RAN: kpar_sparse_{{.*}}_lanes
static void sparse(int n, const int *start, const double *x, double *y) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int e = start[i]; e < start[i + 1]; e++) y[i] += x[e] / 3;
}

// Each step needs the whole of the one before. Within a step, the last two loops change places.
// CHECK-LABEL: kernel recur
// CHECK: serial, since
// CHECK: lanes share it
// CHECK: serial, inside a shared loop
// CHECK: lanes share it
// RAN: kpar_recur_{{.*}}_lanes
static void recur(int n, int m, const double *x, double *y) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int t = 0; t < 20; t++) {
      double *own = y + i * 40 * m;
      for (int j = 1; j < m; j++) own[2 * t * m + m - j] += x[j] * (double)i;
      for (int k = 0; k <= t; k++) {
        double weight = x[t + k];
        for (int j = 0; j < m; j++) {
          own[2 * t * m + j] += weight * x[k * m + j];
          own[2 * k * m + m + j] -= weight * own[2 * t * m + j];
        }
      }
    }
}

// CHECK-LABEL: kernel smooth
// CHECK-COUNT-2: lanes share it
// RAN: kpar_smooth_{{.*}}_lanes
static void smooth(int n, int m, const double *x, double *y) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double work[m];
    work[0] = i;
    for (int j = 1; j < m; j++) work[j] = x[i * m + j] + x[i * m + j - 1];
    for (int j = 1; j < m; j++) y[i * m + j] += work[j - 1] * work[m - j];
  }
}

// Two indices, an assertion, and a short loop beside single components.
// CHECK-LABEL: kernel cells
// CHECK: spread over threads
// RAN: kpar_cells_{{.*}}_threads
static void cells(int n, int m, double (*f)[3]) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    assert(m <= M);
    for (int at = i * M, j = 0; j < m; j++, at++) {
      for (int d = 0; d < 3; d++) f[at][d] += j;
      f[at][1] *= f[at][2];
    }
  }
}

// The lanes load and square together. Then each makes all the comparisons.
// CHECK-LABEL: kernel farthest
// CHECK: lanes share it, and fold its terms in order
// RAN: kpar_farthest_{{.*}}_lanes
static void farthest(int n, int m, const double *x, double *y) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double most = -1, mean = 0;
    int where = -1;
    for (int j = 0; j < m; j++) {
      double square = x[i * m + j] * x[i * m + j], gap = square - mean;
      if (square > most) most = square, where = j;
      mean += gap / (j + 1);
    }
    y[i] = where + mean;
  }
}

// Calls of the library, and pointers that the body advances, are loops like any other.
// CHECK-LABEL: kernel shuffle
// CHECK-COUNT-3: spread over threads
// RAN: kpar_shuffle_{{.*}}_threads
static void shuffle(int n, int m, const double *x, double *y) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double *row = y + 2 * i * m, *to = row;
    const double *from = x + i * m + m;
    memset(row, 0, m * sizeof *row);
    memcpy(row + m, x + i, sizeof *row * m);
    for (int j = 0; j < m; j++) *to++ -= *--from;
  }
}

struct body {
  double x[3], v[3];
  float mass;
  int kind;
};

// CHECK-LABEL: kernel move
// CHECK: structs: copied through shared memory
// RAN: kpar_move_{{.*}}_threads
static void move(int n, struct body *bodies) {
#pragma kpar parallel_for
  for (int i = 1; i < n; i++) {
    struct body *p = &bodies[i];
    p->x[0] += p->v[0], p->x[2] += p->v[2];
    if (p->x[0] > 0) p->v[0] = -p->v[0];
    if (p->x[1] < 0) continue;
    p->kind = i;
  }
}

// CHECK-LABEL: kernel count
// CHECK: atomic sums: gathered in shared memory
// RAN: kpar_count_{{.*}}_threads
static void count(int n, const double *x, double *bins, long *others) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    int bin = (int)(fabs(x[i]) * 5000);
#pragma kpar atomic
    bins[bin] += 0.25;
#pragma kpar atomic
    others[bin % 3]--;
  }
}

// Single bytes are loaded 16 at a time, wherever they begin.
// RAN: kpar_letters_{{.*}}_threads
static void letters(int n, const unsigned char *text, double *y) {
  int seen[256] = {0};
#pragma kpar parallel_reduce(+ : seen)
  for (int i = 0; i < n; i++) seen[text[i]] += i % 5;
  for (int c = 0; c < 256; c++) y[c] = seen[c];
}

// CHECK-LABEL: kernel work_rows
// CHECK: spread over threads
// CHECK-COUNT-2: lanes share it
// RAN: kpar_work_rows_{{.*}}_lanes
static void work_rows(int n, int m, const double *u, double *v) {
#pragma kpar parallel_for
  for (int k = 0; k < 3; k++) {
    double row[1000];
    for (int j = 0; j < n; j++) {
      for (int i = 0; i < m; i++) row[i] = u[(k * n + j) * m + i] * j;
      for (int i = 1; i < m - 1; i++) v[(k * n + j) * m + i] = row[i - 1] - row[i + 1];
    }
  }
}

// RAN: kpar_sized_{{.*}}_threads
static void sized(const int *size, double (*v)[L][L]) {
#pragma kpar parallel_for
  for (int k = 0; k < 5; k++)
    for (int j = 0; j < size[1]; j++)
      for (int i = 0; i < size[0]; i++) v[k][j][i] += i - j;
}

// The rows have no room to spare.
// RAN: kpar_full_rows_{{.*}}_{{lanes|threads}}
static void full_rows(int n, double (*v)[L][L][2]) {
#pragma kpar parallel_for
  for (int k = 0; k < 3; k++)
    for (int j = 0; j < n; j++) {
      for (int i = 0; i < n; i++) v[k][j][i][0] = i * j;
      for (int i = 1; i < n - 1; i++) v[k][j][i][1] = v[k][j][i + 1][0] - v[k][j][i - 1][0];
    }
}

// CHECK-LABEL: kernel complains
// CHECK: lanes share it
// RAN: kpar_complains_{{.*}}_lanes
static void complains(int n, int m, double *v) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) v[i * m + j] += j;
    if (i == 3) printf("row %d ends in %g\n", i, v[i * m + m - 1]);
  }
}

static void show(const char *name) {
  uint64_t hash = 0, bits;
  for (int e = 0; e < ROOM; e++) {
    memcpy(&bits, &out[e], sizeof bits);
    hash = (hash ^ bits ^ bits >> 32) * 0x100000001b3U;
    out[e] = e % 64 / 8.0 - 3;
  }
  printf("%s %llx\n", name, (unsigned long long)hash);
}

// The first launches may be watched, and then run as they were written.
#define SHOW(call)                                                                                 \
  for (int again = 0; again < 2; again++) call, show(#call)

int main(void) {
  a = malloc(ROOM * sizeof *a), b = malloc(ROOM * sizeof *b), out = calloc(ROOM, sizeof *out);
  long *others = calloc(3, sizeof *others);
  double *sums = calloc(N, sizeof *sums);
  for (int e = 0; e < ROOM; e++) a[e] = e * 7919 % 2003 / 997.0 - 1, b[e] = 1.0 / (e % 89 + 3);
  show("start");
  SHOW(planes(N, M, M, a, out));
  SHOW(planes(N, M, L, a, out)); // rows that overlap
  SHOW(edges(N, M, out));
  SHOW(edges(N, 2, out));
  SHOW(pairs(N, L, out));
  SHOW(pairs(N, 1, out));
  SHOW(eliminate(N, 1, out));
  SHOW(sweep(N, M, out));
  SHOW(triangle(M, L, a, out));
  SHOW(layer(72, M, L, a, b, out));
  SHOW(gradient(N, M, L, a, b, out, sums));
  SHOW(gradient(N, M, L, a, b, out, NULL));
  SHOW(normalise(N, M, a, out));
  SHOW(normalise(N, M, out, out));
  SHOW(tally(N, M, a, out));
  SHOW(totals(N, M, a, out));
  for (int most = 5; most < 50; most += 40) {
    int start[N + 1] = {0};
    for (int i = 0; i < N; i++) start[i + 1] = start[i] + i * 7 % most;
    SHOW(sparse(N, start, a, out));
  }
  SHOW(recur(3, L, a, out));
  SHOW(smooth(N, M, a, out));
  SHOW(cells(N, L, (double(*)[3])out));
  SHOW(farthest(N, M, a, out));
  SHOW(shuffle(N, M, a, out));
  SHOW(move(1000, (struct body *)out));
  SHOW(count(20001, a, out, others));
  SHOW(letters(200001, (unsigned char *)a + 3, out));
  SHOW(letters(9, (unsigned char *)a + 5, out));
  SHOW(work_rows(L, M, a, out));
  SHOW(sized((int[]){L, 9}, (double(*)[L][L])out));
  SHOW(full_rows(L, (double(*)[L][L][2])out));
  SHOW(complains(N, M, out));
  printf("%ld %ld %ld\n", others[0], others[1], others[2]);
  for (int i = 0; i < N; i++) printf("%a\n", sums[i]);
}
