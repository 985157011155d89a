/* The kernels in hand-written OpenMP, with simd. */
#include "bench.h"

#include <math.h>
#include <omp.h>
#include <string.h>

#define REAL double
#define NAME(kernel) kernel##_f64
#include "openmp_reals.h"

#define REAL float
#define NAME(kernel) kernel##_f32
#include "openmp_reals.h" // NOLINT(readability-duplicate-include)

/* A scan in two passes: each thread totals its piece, then finishes it from the total before it.
 * Doubles hold the integer totals exactly. */
static double in_two_passes(const struct job *job, double (*total)(const struct job *, long, long),
                            double (*finish)(const struct job *, long, long, double)) {
  double totals[omp_get_max_threads()], whole = 0;
#pragma omp parallel
  {
    int me = omp_get_thread_num(), threads = omp_get_num_threads();
    long first = job->n * me / threads, end = job->n * (me + 1) / threads;
    if (me < threads - 1) totals[me] = total(job, first, end);
#pragma omp barrier
    double before = 0;
    for (int t = 0; t < me; t++) before += totals[t];
    double after = finish(job, first, end, before);
    if (me == threads - 1) whole = after;
  }
  return whole;
}

#define SCAN(name, T)                                                                              \
  static double name##_total(const struct job *job, long first, long end) {                        \
    const T *x = job->x;                                                                           \
    T sum = 0;                                                                                     \
    _Pragma("omp simd reduction(+ : sum)") for (long i = first; i < end; i++) sum += x[i];         \
    return sum;                                                                                    \
  }                                                                                                \
  static double name##_finish(const struct job *job, long first, long end, double before) {        \
    const T *x = job->x;                                                                           \
    T *out = job->out, sum = (T)before;                                                            \
    for (long i = first; i < end; i++) out[i] = sum += x[i];                                       \
    return sum;                                                                                    \
  }                                                                                                \
  static void name(struct job *job) { in_two_passes(job, name##_total, name##_finish); }

SCAN(scan_i32, int)
SCAN(scan_f64, double)

static double count_kept(const struct job *job, long first, long end) {
  const int *x = job->x;
  int kept = 0;
#pragma omp simd reduction(+ : kept)
  for (long i = first; i < end; i++) kept += x[i] > 0;
  return kept;
}

static double store_kept(const struct job *job, long first, long end, double before) {
  const int *x = job->x;
  int *out = job->out, kept = (int)before;
  for (long i = first; i < end; i++)
    if (x[i] > 0) out[kept++] = x[i];
  return kept;
}

static void compact(struct job *job) { job->result = in_two_passes(job, count_kept, store_kept); }

static void histogram(struct job *job) {
  const unsigned char *x = job->x;
  int *bins = memset(job->out, 0, BINS * sizeof *bins);
  long n = job->n;
#pragma omp parallel for reduction(+ : bins[0 : BINS])
  for (long i = 0; i < n; i++) bins[x[i]]++;
}

static void stencil(struct job *job) {
  long n = job->n;
  double(*u)[n][n] = job->x, (*out)[n][n] = job->out;
#pragma omp parallel for collapse(2)
  for (long i = 1; i < n - 1; i++)
    for (long j = 1; j < n - 1; j++)
#pragma omp simd
      for (long k = 1; k < n - 1; k++)
        out[i][j][k] = u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + u[i][j + 1][k] +
                       u[i][j][k - 1] + u[i][j][k + 1] - 6 * u[i][j][k];
}

static void matvec(struct job *job) {
  long n = job->n;
  const double *a = job->x, *y = job->y;
  double *out = job->out;
#pragma omp parallel for
  for (long row = 0; row < n; row++) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (long j = 0; j < n; j++) sum += a[row * n + j] * y[j];
    out[row] = sum;
  }
}

static inline double row_times(const struct job *job, long row, const double *x) {
  double sum = 0;
  for (int k = job->start[row]; k < job->start[row + 1]; k++)
    sum += job->value[k] * x[job->column[k]];
  return sum;
}

static void spmv(struct job *job) {
  const struct job s = *job;
#pragma omp parallel for firstprivate(s)
  for (long row = 0; row < s.n; row++) ((double *)s.out)[row] = row_times(&s, row, s.x);
}

static void softmax(struct job *job) {
  float(*x)[COLUMNS] = job->x, (*out)[COLUMNS] = job->out;
  long n = job->n;
#pragma omp parallel for
  for (long row = 0; row < n; row++) {
    float e[COLUMNS], top = -INFINITY, sum = 0;
#pragma omp simd reduction(max : top)
    for (int c = 0; c < COLUMNS; c++) top = x[row][c] > top ? x[row][c] : top;
    for (int c = 0; c < COLUMNS; c++) e[c] = expf(x[row][c] - top);
#pragma omp simd reduction(+ : sum)
    for (int c = 0; c < COLUMNS; c++) sum += e[c];
#pragma omp simd
    for (int c = 0; c < COLUMNS; c++) out[row][c] = e[c] / sum;
  }
}

static void transpose(struct job *job) {
  long n = job->n;
  double(*x)[n] = job->x, (*out)[n] = job->out;
#pragma omp parallel for collapse(2)
  for (long top = 0; top < n; top += TILE)
    for (long left = 0; left < n; left += TILE) {
      double tile[TILE][TILE + 1];
      for (int i = 0; i < TILE; i++)
#pragma omp simd
        for (int j = 0; j < TILE; j++) tile[i][j] = x[top + i][left + j];
      for (int i = 0; i < TILE; i++)
#pragma omp simd
        for (int j = 0; j < TILE; j++) out[left + i][top + j] = tile[j][i];
    }
}

static void matmul(struct job *job) {
  long n = job->n;
  float(*x)[n] = job->x, (*y)[n] = job->y, (*out)[n] = job->out;
#pragma omp parallel for collapse(2)
  for (long top = 0; top < n; top += TILE)
    for (long left = 0; left < n; left += TILE) {
      float b[TILE][TILE], c[TILE][TILE] = {{0}};
      for (long step = 0; step < n; step += TILE) {
        for (int k = 0; k < TILE; k++) memcpy(b[k], &y[step + k][left], sizeof b[k]);
        for (int i = 0; i < TILE; i++)
          for (int k = 0; k < TILE; k++) {
            float a = x[top + i][step + k];
#pragma omp simd
            for (int j = 0; j < TILE; j++) c[i][j] += a * b[k][j];
          }
      }
      for (int i = 0; i < TILE; i++) memcpy(&out[top + i][left], c[i], sizeof c[i]);
    }
}

static double cg_begin(const struct job *job) {
  double *x = job->x, *out = job->out, *r = job->residual, *p = job->direction, norm = 0;
  long n = job->n;
#pragma omp parallel for simd reduction(+ : norm)
  for (long i = 0; i < n; i++) {
    out[i] = 0;
    r[i] = p[i] = x[i];
    norm += x[i] * x[i];
  }
  return norm;
}

static double cg_multiply(const struct job *job) {
  const struct job s = *job;
  double dot = 0;
#pragma omp parallel for firstprivate(s) reduction(+ : dot)
  for (long i = 0; i < s.n; i++) {
    s.product[i] = row_times(&s, i, s.direction);
    dot += s.direction[i] * s.product[i];
  }
  return dot;
}

static double cg_advance(const struct job *job, double alpha) {
  double *out = job->out, *r = job->residual, *p = job->direction, *q = job->product, norm = 0;
  long n = job->n;
#pragma omp parallel for simd reduction(+ : norm)
  for (long i = 0; i < n; i++) {
    out[i] += alpha * p[i];
    r[i] -= alpha * q[i];
    norm += r[i] * r[i];
  }
  return norm;
}

static void cg_turn(const struct job *job, double beta) {
  double *r = job->residual, *p = job->direction;
  long n = job->n;
#pragma omp parallel for simd
  for (long i = 0; i < n; i++) p[i] = r[i] + beta * p[i];
}

static void cg(struct job *job) {
  solve(job, &(struct solver){cg_begin, cg_multiply, cg_advance, cg_turn});
}

static const struct entry entries[] = {{"triad-f64", "openmp", triad_f64},
                                       {"triad-f32", "openmp", triad_f32},
                                       {"sum-f64", "openmp", sum_f64},
                                       {"sum-f32", "openmp", sum_f32},
                                       {"dot-f64", "openmp", dot_f64},
                                       {"dot-f32", "openmp", dot_f32},
                                       {"scan-i32", "openmp", scan_i32},
                                       {"scan-f64", "openmp", scan_f64},
                                       {"compact", "openmp", compact},
                                       {"histogram", "openmp", histogram},
                                       {"stencil", "openmp", stencil},
                                       {"matvec", "openmp", matvec},
                                       {"spmv", "openmp", spmv},
                                       {"softmax", "openmp", softmax},
                                       {"transpose", "openmp", transpose},
                                       {"matmul", "openmp", matmul},
                                       {"cg", "openmp", cg},
                                       {0}};

const struct side openmp_side = {.entries = entries};
