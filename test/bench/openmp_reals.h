/* The OpenMP kernels that exist for both floating types. Define REAL and NAME first. */

static void NAME(triad)(struct job *job) {
  const REAL *x = job->x, *y = job->y;
  REAL *out = job->out;
  long n = job->n;
#pragma omp parallel for simd schedule(simd : static)
  for (long i = 0; i < n; i++) out[i] = x[i] + SCALE * y[i];
}

static void NAME(sum)(struct job *job) {
  const REAL *x = job->x;
  REAL sum = 0;
  long n = job->n;
#pragma omp parallel for simd schedule(simd : static) reduction(+ : sum)
  for (long i = 0; i < n; i++) sum += x[i];
  job->result = sum;
}

static void NAME(dot)(struct job *job) {
  const REAL *x = job->x, *y = job->y;
  REAL sum = 0;
  long n = job->n;
#pragma omp parallel for simd schedule(simd : static) reduction(+ : sum)
  for (long i = 0; i < n; i++) sum += x[i] * y[i];
  job->result = sum;
}

#undef REAL
#undef NAME
