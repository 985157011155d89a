/* The kpar kernels that exist for both floating types. Define REAL and NAME first. */

static void NAME(triad)(struct job *job) {
  const REAL *x = job->x, *y = job->y;
  REAL *out = job->out;
#pragma kpar parallel_for
  for (long i = 0; i < job->n; i++) out[i] = x[i] + SCALE * y[i];
}

static void NAME(sum)(struct job *job) {
  const REAL *x = job->x;
  REAL sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (long i = 0; i < job->n; i++) sum += x[i];
  job->result = sum;
}

static void NAME(dot)(struct job *job) {
  const REAL *x = job->x, *y = job->y;
  REAL sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (long i = 0; i < job->n; i++) sum += x[i] * y[i];
  job->result = sum;
}

static void NAME(scan)(struct job *job) {
  const REAL *x = job->x;
  REAL *out = job->out, sum = 0;
#pragma kpar parallel_scan(+ : sum)
  for (long i = 0; i < job->n; i++) {
    sum += x[i];
#pragma kpar final
    out[i] = sum;
  }
}

#undef REAL
#undef NAME
