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
