// RUN: %refused %s
static int omp_get_thread_num(void) { return 0; }
static double work[4];
#pragma omp threadprivate(work)

void for_each_thread(double *parts, int *a, int n) {
#pragma kpar parallel_for on(host) // error: would give all threads one number
  for (int i = 0; i < n; i++) {
    parts[omp_get_thread_num()] += 1;
    work[a[i]] = i; // error: threadprivate only with -fopenmp
  }
}

void given_away_by_other_pragmas(int *a, int n) {
  int named[4], accelerated[4];
#pragma omp parallel private(named)
  {
    int declared[4];
#pragma omp for
    // error@+2: names 'named' in a private clause
    // error@+1: each thread has its own 'declared'
#pragma kpar parallel_for
    for (int i = 0; i < n; i++) named[a[i]] = declared[a[i]] = i;
  }
#pragma acc parallel loop private(accelerated)
#pragma kpar parallel_for // error: names 'accelerated' in a private clause
  for (int i = 0; i < n; i++) accelerated[a[i]] = i;
}
