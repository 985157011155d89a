// RUN: %kparcc --kpar-cuda --kpar-emit=host %s | FileCheck %s --check-prefix=HOST
// RUN: %kparcc --kpar-emit=host %s | FileCheck %s --check-prefix=HINTS
// RUN: %kparcc --kpar-emit=cuda %s | FileCheck %s --check-prefix=CUDA --implicit-check-not=unreached
struct cell { char tag; double mass; };
struct unreached { int x; };
int unreached(void) { return 1; }
static double mass(const struct cell *cell) { return cell->mass; }

// HOST: kpar_begin(
// HOST: #pragma omp parallel {{.*}} firstprivate(cells, scale)
// HOST: #pragma omp simd reduction(+ :
// HOST: kpar_end(
// HOST: _Static_assert(__builtin_offsetof(struct cell, mass) == 8
// HOST: "total@generated_source_has_its_shape.c:[[#@LINE+7]]/Mass"
// CUDA: static_assert(sizeof(cell_t0) == 16
// CUDA: mass_function(cell_t0 * cell_)
// CUDA: __global__ void kpar_total_line[[#@LINE+4]](
// CUDA: __global__ void kpar_total_line[[#@LINE+3]]_distinct({{.*}}__restrict__ cells_
double total(const struct cell *cells, float scale, int n) {
  double sum = 0;
#pragma kpar parallel_reduce(+ : sum) tag(Mass)
  for (int i = 0; i < n; i++) sum += mass(&cells[i]) * scale;
  return sum;
}

// HINTS: #pragma GCC ivdep
// HINTS: #pragma GCC unroll 4
// CUDA: #pragma unroll 4
void rows(double (*a)[64], int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
#pragma ivdep
#pragma kpar unroll(4)
    for (int j = 0; j < 64; j++) a[i][j] = 0;
}
