/* More plain loops of the same kinds, in other styles: indices declared at the top, helper
 * functions, reductions, loops in the wrong order. Do not tune this file.
 * lint: exempt, as it stands for code that others wrote. */
#include "problems.h"
#include <math.h>

static void heat3d(int n, const double *u, double *v) {
  int i, j, k, c;
#pragma kpar parallel_for
  for (k = 1; k < n - 1; k++)
    for (j = 1; j < n - 1; j++)
      for (i = 1; i < n - 1; i++) {
        c = (k * n + j) * n + i;
        v[c] = 0.4 * u[c] + 0.1 * (u[c - 1] + u[c + 1] + u[c - n] + u[c + n] + u[c - n * n] + u[c + n * n]);
      }
}

static void operator_dot(int n, const double *kx, const double *p, double *w, double *result) {
  double dot = 0;
#pragma kpar parallel_reduce(+ : dot)
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      const int c = j * n + i;
      w[c] = (4 + kx[c]) * p[c] - (p[c - 1] + p[c + 1] + p[c - n] + p[c + n]);
      dot += w[c] * p[c];
    }
  *result = dot;
}

static void blur(int n, const float *in, const float *weight, float *out) {
#pragma kpar parallel_for
  for (int y = 2; y < n - 2; y++)
    for (int x = 2; x < n - 2; x++) {
      float sum = 0;
      for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++) sum += weight[(dy + 2) * 5 + dx + 2] * in[(y + dy) * n + x + dx];
      out[y * n + x] = sum;
    }
}

static void transpose(int n, const double *a, double *b) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[j * n + i] = a[i * n + j];
}

static float dot(int n, const float *a, const float *b) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

static void dense_layer(int n, int m, int l, const float *x, const float *weight, const float *bias, float *out) {
#pragma kpar parallel_for
  for (int b = 0; b < n; b++)
    for (int o = 0; o < m; o++) out[b * m + o] = fmaxf(0, bias[o] + dot(l, x + b * l, weight + o * l));
}

static void covariance(int n, int m, const double *data, double *cov) {
#pragma kpar parallel_for
  for (int i = 0; i < m; i++)
    for (int j = i; j < m; j++) {
      cov[i * m + j] = 0;
      for (int k = 0; k < n; k++) cov[i * m + j] += data[k * m + i] * data[k * m + j];
      cov[i * m + j] /= n - 1;
    }
}

static void layer_norm(int n, int m, const float *in, const float *gain, float *out) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    const float *x = in + (size_t)i * m;
    float mean = 0, variance = 0;
    for (int j = 0; j < m; j++) mean += x[j];
    mean /= m;
    for (int j = 0; j < m; j++) variance += (x[j] - mean) * (x[j] - mean);
    float scale = 1 / sqrtf(variance / m + 1e-5f);
    for (int j = 0; j < m; j++) out[(size_t)i * m + j] = (x[j] - mean) * scale * gain[j];
  }
}

static void matvec_transposed(int n, int m, const double *a, const double *x, double *y) {
#pragma kpar parallel_for
  for (int j = 0; j < m; j++) {
    y[j] = 0;
    for (int i = 0; i < n; i++) y[j] += a[i * m + j] * x[i];
  }
}

static void histogram(int n, int m, const float *x, int *count) {
#pragma kpar parallel_for
  for (int b = 0; b < m; b++) count[b] = 0;
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
#pragma kpar atomic
    count[(int)(x[i] * m)]++;
  }
}

PROBLEM(heat3d, (p->n, D(0), D(1)), int n = p->n = 300; IN('d', n * n * n), OUT('d', n * n * n))
PROBLEM(operator_dot, (p->n, D(0), D(1), D(2), D(3)), int n = p->n = 4000;
        IN('d', n * n), IN('d', n * n), OUT('d', n * n), OUT('d', 1))
PROBLEM(blur, (p->n, D(0), D(1), D(2)), int n = p->n = 5000; IN('f', n * n), IN('f', 25), OUT('f', n * n))
PROBLEM(transpose, (p->n, D(0), D(1)), int n = p->n = 4000; IN('d', n * n), OUT('d', n * n))
PROBLEM(dense_layer, (p->n, p->m, p->k, D(0), D(1), D(2), D(3)), p->n = 2048, p->m = 3072, p->k = 768;
        IN('f', p->n * p->k), IN('f', p->m * p->k), IN('f', p->m), OUT('f', p->n * p->m))
PROBLEM(covariance, (p->n, p->m, D(0), D(1)), p->n = 600, p->m = 2400, IN('d', p->n * p->m), OUT('d', p->m * p->m))
PROBLEM(layer_norm, (p->n, p->m, D(0), D(1), D(2)), p->n = 32000, p->m = 768;
        IN('f', p->n * p->m), IN('f', p->m), OUT('f', p->n * p->m))
PROBLEM(matvec_transposed, (p->n, p->m, D(0), D(1), D(2)), int n = p->n = p->m = 5000; IN('d', n * n), IN('d', n), OUT('d', n))
PROBLEM(histogram, (p->n, p->m, D(0), D(1)), p->n = 32000000, p->m = 200, add_array(p, 'f', p->n, INPUT, 0, 0.999), OUT('i', p->m))

const struct kernel variations[] = {
    ENTRY(heat3d, "stencil"),      ENTRY(operator_dot, "stencil"),     ENTRY(blur, "stencil"),
    ENTRY(transpose, "transpose"), ENTRY(dense_layer, "product"),      ENTRY(covariance, "triangle"),
    ENTRY(layer_norm, "row-norm"), ENTRY(matvec_transposed, "column"), ENTRY(histogram, "scatter"), {0}};
