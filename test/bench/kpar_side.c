/* The kernels in kpar. Built by plain cc, this file is also the serial side. */
#include "bench.h"

#include <kpar.h>
#include <math.h>

#define REAL double
#define NAME(kernel) kernel##_f64
#include "kpar_reals.h"

#define REAL float
#define NAME(kernel) kernel##_f32
#include "kpar_reals.h" // NOLINT(readability-duplicate-include)

static void scan_i32(struct job *job) {
  const int *x = job->x;
  int *out = job->out, sum = 0;
#pragma kpar parallel_scan(+ : sum)
  for (long i = 0; i < job->n; i++) {
    sum += x[i];
#pragma kpar final
    out[i] = sum;
  }
}

static void compact(struct job *job) {
  const int *x = job->x;
  int *out = job->out, kept = 0;
#pragma kpar parallel_scan(+ : kept)
  for (long i = 0; i < job->n; i++) {
    int keep = x[i] > 0;
#pragma kpar final
    if (keep) out[kept] = x[i];
    kept += keep;
  }
  job->result = kept;
}

static void histogram(struct job *job) {
  const unsigned char *x = job->x;
  int *bins = job->out;
#pragma kpar parallel_for
  for (int b = 0; b < BINS; b++) bins[b] = 0;
#pragma kpar parallel_reduce(+ : bins[0 : BINS])
  for (long i = 0; i < job->n; i++) bins[x[i]]++;
}

static void stencil(struct job *job) {
  long n = job->n;
  double(*u)[n][n] = job->x, (*out)[n][n] = job->out;
#pragma kpar parallel_for collapse(3)
  for (long i = 1; i < n - 1; i++)
    for (long j = 1; j < n - 1; j++)
      for (long k = 1; k < n - 1; k++)
        out[i][j][k] = u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + u[i][j + 1][k] +
                       u[i][j][k - 1] + u[i][j][k + 1] - 6 * u[i][j][k];
}

static void matvec(struct job *job) {
  long n = job->n;
  const double *a = job->x, *y = job->y;
  double *out = job->out;
#pragma kpar team
  for (long row = 0; row < n; row++) {
    double sum = 0;
#pragma kpar parallel_reduce(+ : sum)
    for (long j = 0; j < n; j++) sum += a[row * n + j] * y[j];
    out[row] = sum;
  }
}

static void spmv(struct job *job) {
  const int *start = job->start, *column = job->column;
  const double *value = job->value, *x = job->x;
  double *out = job->out;
#pragma kpar team
  for (long row = 0; row < job->n; row++) {
    double sum = 0;
#pragma kpar parallel_reduce(+ : sum)
    for (int k = start[row]; k < start[row + 1]; k++) sum += value[k] * x[column[k]];
    out[row] = sum;
  }
}

static void softmax(struct job *job) {
  float(*x)[COLUMNS] = job->x, (*out)[COLUMNS] = job->out;
#pragma kpar team
  for (long row = 0; row < job->n; row++) {
    float e[COLUMNS], top = -INFINITY, sum = 0;
#pragma kpar parallel_reduce(max : top)
    for (int c = 0; c < COLUMNS; c++) top = x[row][c] > top ? x[row][c] : top;
#pragma kpar parallel_reduce(+ : sum)
    for (int c = 0; c < COLUMNS; c++) {
      e[c] = expf(x[row][c] - top);
      sum += e[c];
    }
#pragma kpar parallel_for
    for (int c = 0; c < COLUMNS; c++) out[row][c] = e[c] / sum;
  }
}

static void transpose(struct job *job) {
  long n = job->n;
  double(*x)[n] = job->x, (*out)[n] = job->out;
#pragma kpar team collapse(2)
  for (long top = 0; top < n; top += TILE)
    for (long left = 0; left < n; left += TILE) {
      double tile[TILE][TILE + 1];
#pragma kpar parallel_for collapse(2)
      for (int i = 0; i < TILE; i++)
        for (int j = 0; j < TILE; j++) tile[i][j] = x[top + i][left + j];
#pragma kpar parallel_for collapse(2)
      for (int i = 0; i < TILE; i++)
        for (int j = 0; j < TILE; j++) out[left + i][top + j] = tile[j][i];
    }
}

static void matmul(struct job *job) {
  long n = job->n;
  float(*x)[n] = job->x, (*y)[n] = job->y, (*out)[n] = job->out;
#pragma kpar team collapse(2)
  for (long top = 0; top < n; top += TILE)
    for (long left = 0; left < n; left += TILE) {
      float a[TILE][TILE], b[TILE][TILE], c[TILE][TILE];
      for (long step = 0; step < n; step += TILE) {
#pragma kpar parallel_for collapse(2)
        for (int i = 0; i < TILE; i++)
          for (int j = 0; j < TILE; j++) {
            a[i][j] = x[top + i][step + j];
            b[i][j] = y[step + i][left + j];
          }
#pragma kpar parallel_for collapse(2)
        for (int i = 0; i < TILE; i++)
          for (int j = 0; j < TILE; j++) {
            float sum = step ? c[i][j] : 0;
            for (int k = 0; k < TILE; k++) sum += a[i][k] * b[k][j];
            c[i][j] = sum;
          }
      }
#pragma kpar parallel_for collapse(2)
      for (int i = 0; i < TILE; i++)
        for (int j = 0; j < TILE; j++) out[top + i][left + j] = c[i][j];
    }
}

static double cg_begin(const struct job *job) {
  const double *x = job->x;
  double *out = job->out, *r = job->residual, *p = job->direction, norm = 0;
#pragma kpar parallel_reduce(+ : norm)
  for (long i = 0; i < job->n; i++) {
    out[i] = 0;
    r[i] = p[i] = x[i];
    norm += x[i] * x[i];
  }
  return norm;
}

static double cg_multiply(const struct job *job) {
  const int *start = job->start, *column = job->column;
  const double *value = job->value, *p = job->direction;
  double *q = job->product, dot = 0;
#pragma kpar parallel_reduce(+ : dot)
  for (long i = 0; i < job->n; i++) {
    double sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++) sum += value[k] * p[column[k]];
    q[i] = sum;
    dot += p[i] * sum;
  }
  return dot;
}

static double cg_advance(const struct job *job, double alpha) {
  const double *p = job->direction, *q = job->product;
  double *out = job->out, *r = job->residual, norm = 0;
#pragma kpar parallel_reduce(+ : norm)
  for (long i = 0; i < job->n; i++) {
    out[i] += alpha * p[i];
    r[i] -= alpha * q[i];
    norm += r[i] * r[i];
  }
  return norm;
}

static void cg_turn(const struct job *job, double beta) {
  const double *r = job->residual;
  double *p = job->direction;
#pragma kpar parallel_for
  for (long i = 0; i < job->n; i++) p[i] = r[i] + beta * p[i];
}

static void cg(struct job *job) {
  solve(job, &(struct solver){cg_begin, cg_multiply, cg_advance, cg_turn});
}

static void launch(struct job *job) {
  const double *x = job->x;
  double *out = job->out;
#pragma kpar parallel_for
  for (long i = 0; i < job->n; i++) out[i] = SCALE * x[i];
}

static void upload(struct job *job) {
  double *x = job->x, *out = job->out;
  kpar_copy(x, job->host_x, job->n * sizeof *x);
#pragma kpar parallel_for
  for (long i = 0; i < job->n / SAMPLE; i++) out[i] = x[i * SAMPLE];
}

static void download(struct job *job) {
  const double *x = job->x;
  double *y = job->y;
#pragma kpar parallel_for
  for (long i = 0; i < job->n; i++) y[i] = SCALE * x[i];
  kpar_copy(job->out, y, job->n * sizeof *y);
}

#ifdef __KPAR__
#define PEER "kpar"
#define SIDE kpar_side
#else
#define PEER "serial"
#define SIDE serial_side
#endif

static const struct entry entries[] = {
    {"triad-f64", PEER, triad_f64}, {"triad-f32", PEER, triad_f32},
    {"sum-f64", PEER, sum_f64},     {"sum-f32", PEER, sum_f32},
    {"dot-f64", PEER, dot_f64},     {"dot-f32", PEER, dot_f32},
    {"scan-i32", PEER, scan_i32},   {"scan-f64", PEER, scan_f64},
    {"scan-f32", PEER, scan_f32},   {"compact", PEER, compact},
    {"histogram", PEER, histogram}, {"stencil", PEER, stencil},
    {"matvec", PEER, matvec},       {"spmv", PEER, spmv},
    {"softmax", PEER, softmax},     {"transpose", PEER, transpose},
    {"matmul", PEER, matmul},       {"cg", PEER, cg},
    {"launch", PEER, launch},       {"upload", PEER, upload},
    {"download", PEER, download},   {0}};

const struct side SIDE = {.entries = entries, .wait = kpar_fence};
