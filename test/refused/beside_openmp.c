// RUN: %refused %s -fopenmp
int mine;
#pragma omp threadprivate(mine)
static void shared_loop(int *a) {
#pragma omp for // error: would act on the threads of the kernel
  for (int k = 0; k < 4; k++) a[k] = 0;
}

void replaced(int *a, int *counts, int n) {
  int work[4];
#pragma omp parallel for private(work) reduction(+: counts[:9])
  // error@+2: names 'work' in a private clause
  // error@+1: names 'counts' in a reduction clause
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) counts[a[i]] += work[a[i]] = i;
}

void mixed(int *a, int n) {
#pragma omp parallel // note: the OpenMP directive is here
  {
#pragma kpar parallel_for // error: inside an OpenMP parallel region
    for (int i = 0; i < n; i++) a[i] = 0;
  }
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
#pragma omp critical // error: cannot keep other iterations out
    a[a[i]]++;
    shared_loop(a + 4 * i);
    a[i] = mine; // error: is thread-local
  }
}
