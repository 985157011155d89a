// A kpar directive must repeat each array that the directive it replaces protects, however that one
// is written.
//
// RUN: %refused %s
#define TALLIES first[0 : n ? (n) : 1], second
#define SCRATCH firstprivate(work)
struct sums { int by_bin[4]; };

void openmp(int *a, int n, struct sums *s) {
  int first[4], second[4], work[4];
#pragma omp parallel for num_threads(f(n, 2)) reduction(task, + : TALLIES)
#pragma kpar parallel_reduce(+ : first) // error: names 'second' in a reduction clause
  for (int i = 0; i < n; i++) first[a[i]]++, second[a[i]]++;
#pragma omp parallel for reduction(+ : TALLIES)
#pragma kpar parallel_reduce(+ : first, second)
  for (int i = 0; i < n; i++) first[a[i]]++, second[a[i]]++;
#pragma omp target teams distribute parallel for map(to : a[0:n]) SCRATCH
#pragma kpar parallel_for // error: names 'work' in a firstprivate clause
  for (int i = 0; i < n; i++) work[a[i]] = i;
#pragma omp parallel for default(private) shared(a, n)
#pragma kpar parallel_for // error: makes 'work' private by default
  for (int i = 0; i < n; i++) work[a[i]] = i;
#pragma omp parallel for default(private) shared(a, n, work)
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) work[a[i]] = i;
#pragma omp teams reduction(+ : first)
#pragma omp distribute
#pragma kpar parallel_for // error: names 'first' in a reduction clause
  for (int i = 0; i < n; i++) first[a[i]]++;
}

void openacc(int *a, int n, struct sums *s) {
  int bins[4], row[100];
#pragma acc parallel loop copyin(a[0:(n)]) reduction(+ : s->by_bin[0:4])
#pragma kpar parallel_for // error: names 's' in a reduction clause
  for (int i = 0; i < n; i++) s->by_bin[a[i]]++;
#pragma acc parallel reduction(+ : bins) private(row)
  {
#pragma acc loop
#pragma kpar parallel_for // error: names 'bins' in a reduction clause
    for (int i = 0; i < 100; i++) row[i] = 0, bins[a[i]]++;
  }
}

void captures(int *a, int *count, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    int v;
#pragma acc atomic capture
    { v = count[a[i]]; count[a[i]] += v; } // error: must stand before one update
#pragma acc atomic capture
    { v = count[0]; count[1]++; } // error: must stand before one update
  }
}
