/* What compile_time.py gives kparcc. */

void triad(long n, double *out, const double *x, const double *y) {
#pragma kpar parallel_for
  for (long i = 0; i < n; i++) out[i] = x[i] + 3 * y[i];
}

double dot(long n, const double *x, const double *y) {
  double sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (long i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

void scan(long n, double *out, const double *x) {
  double sum = 0;
#pragma kpar parallel_scan(+ : sum)
  for (long i = 0; i < n; i++) {
    sum += x[i];
#pragma kpar final
    out[i] = sum;
  }
}
