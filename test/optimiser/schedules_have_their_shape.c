// What each step of the optimiser does to the tree.
// RUN: %gpu-kparcc --kpar-dump=schedules --kpar-emit=cuda %s 2>&1 >/dev/null | FileCheck %s

static void scale(int count, double by, double *x) {
  for (int e = 0; e < count; e++) x[e] *= by;
}

// The call is inlined, its loop spread, and the store beside it left to one thread.
// CHECK-LABEL: kernel rows
// CHECK: schedule by threads, axes 0 1
// CHECK: declare 'double *' x
// CHECK: declare 'int' e {{.*}}kpar_at.k[1]
// CHECK: if (binary == {{.*}}kpar_at.k[1]
// CHECK-NEXT: evaluate (update + postfix (element (load done)
void rows(int n, int m, double *a, int *done) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    scale(m, 2, a + i * m);
    done[i]++;
  }
}

// The outer loop has the unit stride. Only a launch can tell that the others do not overlap.
// CHECK-LABEL: kernel columns
// CHECK: schedule by threads, axes 1 2 0
// CHECK-NEXT: if kpar_keeps_apart({{.*}}, -7, 7, 2,
// CHECK-NOT: {{^ *for}}
void columns(int n, int m, int width, double *a) {
  int j, k;
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (j = 0; j < m; j++)
      for (k = 0; k < m; k++) a[(j * width + k) * n + i] = 1;
}

// CHECK-LABEL: kernel row_sums
// CHECK: schedule by lanes, axes 0
// CHECK: evaluate (assign held (load (element (load y)
// CHECK: by-lanes
// CHECK: evaluate (assign kpar_operands.m0 (load (element (load a)
// CHECK: evaluate (assign kpar_terms.m0 (binary * (load kpar_operands.m0) (load kpar_operands.m0)))
// CHECK: evaluate (update + held (load kpar_terms.m0))
// CHECK: if (binary == (load kpar_lanes.rank) 0)
void row_sums(int n, int m, const double *a, double *y) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) y[i] += a[i * m + j] * a[i * m + j];
}

// The batch is used by both operands, so it counts tiles.
// CHECK-LABEL: kernel batches
// CHECK: schedule by tiles, axes 1 0 2
// CHECK: by-tiles
// CHECK: evaluate (assign kpar_row.m0 (load (element (load a)
// CHECK: evaluate (update + kpar_state.m0 (binary - (load kpar_row.m0) (load kpar_column.m0)))
// CHECK: evaluate (assign kpar_column.m0 (load (element (load b)
void batches(int n, const float *a, const float *b, float *c) {
#pragma kpar parallel_for collapse(2)
  for (int i = 0; i < n; i++)
    for (int p = 0; p < n; p++)
      for (int k = 0; k < n; k++)
        for (int j = 0; j < n; j++)
          c[(p * n + i) * n + j] += a[(p * n + i) * n + k] - b[(p * n + k) * n + j];
}

// What only one column does gets a loop of its own, after the tile's parts.
// CHECK-LABEL: kernel aside
// CHECK: by-tiles
// CHECK-NOT: (load sums)
// CHECK: if (binary == {{.*}}kpar_at.k[1]
// CHECK: for
// CHECK: evaluate (update + (element (load sums)
// CHECK-NOT: (load c)
// CHECK: schedule by tiles
void aside(int n, const float *a, const float *b, float *c, float *sums) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      sums[i] += a[i * n + k];
      for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

// The loop over j comes out of that over k, which then holds `y` in a variable.
// CHECK-LABEL: kernel swapped
// CHECK: schedule by lanes
// CHECK: by-lanes
// CHECK: by-lanes
// CHECK: declare 'int' j
// CHECK: evaluate (assign held (load (element (load y)
// CHECK: for
// CHECK: evaluate (update + held
void swapped(int n, const double *a, double *y) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) y[i * n + n - 1 - j] = a[j];
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) y[i * n + j] += a[k * n + j];
  }
}

// Bins that the kernel reads stay where they are.
// CHECK-LABEL: kernel bins
// CHECK: schedule by stretches
// CHECK: evaluate (assign kpar_operands.m0 (load (element (load key)
// CHECK: binned + (element (load count)
// CHECK: atomically
// CHECK-NOT: binned
void bins(int n, const int *key, int *count, int *next, int *slot) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
#pragma kpar atomic
    count[key[i]]++;
#pragma kpar atomic
    slot[i] = next[key[i]]++;
  }
}

// CHECK-LABEL: kernel structs
// CHECK: schedule by stretches
// CHECK: evaluate (update + (element (cast 'double *' (binary + {{.*}}kpar_staged0.own{{.*}})) 0)))
void structs(int n, double *a) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) a[4 * i] += a[4 * i + 1] * a[4 * i + 3];
}

// Only what the kernel never writes may be loaded past a store.
// RUN: %gpu-kparcc --kpar-emit=cuda %s | FileCheck --check-prefix=CUDA %s
// CUDA: to_[i_][j_] = to_[i_][j_] * kpar::invariant(from_[i_][j_]);
void tables(int n, double **from, double **to) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) to[i][j] = to[i][j] * from[i][j];
}

// Each trip works out the pointer that the loop advances.
// CHECK-LABEL: kernel pointers
// CHECK: schedule by threads, axes 0 1
// CHECK: declare 'double *' p (binary + (load p) {{.*}}(load j)) (cast 'long' (load first))
void pointers(int n, int m, double *a) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double *p = a + i * m;
    for (int j = 0; j < m; j++) *p++ = j;
  }
}

// CHECK-LABEL: kernel copies
// CHECK: schedule by threads, axes 0 1
// CHECK: evaluate (assign (element (load to) (load e)) (load (element (load from) (load e))))
void copies(int n, int m, const double *a, double *b) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) __builtin_memcpy(b + i * m, a + i * m, m * sizeof *a);
}

// The lanes load the terms, and then each runs the whole recurrence.
// CHECK-LABEL: kernel places
// CHECK: schedule by lanes
// CHECK: evaluate (assign kpar_terms.m1 (load j))
// CHECK: if (binary > (load kpar_terms.m0) (load most))
// CHECK-NEXT: (assign where (load kpar_terms.m1))
void places(int n, int m, const double *a, int *at) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double most = 0;
    int where = 0;
    for (int j = 0; j < m; j++)
      if (a[i * m + j] > most) most = a[i * m + j], where = j;
    at[i] = where;
  }
}

// The work array moves into the loop.
// CHECK-LABEL: kernel works
// CHECK: schedule by threads, axes 0 1
// CHECK-NOT: pair
// CHECK: declare 'int' j
// CHECK: declare 'double[2]' pair
void works(int n, int m, double *a) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double pair[2];
    for (int j = 0; j < m; j++) {
      pair[0] = i, pair[1] = j;
      a[i * m + j] = pair[j & 1];
    }
  }
}
