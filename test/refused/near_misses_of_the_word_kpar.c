// RUN: %refused %s
void slips(int *a, int n) {
#pragma KPAR parallel_for // error: did you mean '#pragma kpar parallel_for'?
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma parallel_for // error: did you mean '#pragma kpar parallel_for'?
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
#pragma kapr atomic  // error: '#pragma kpar atomic'
#pragma par atomic   // error: '#pragma kpar atomic'
#pragma kpa atomic   // error: '#pragma kpar atomic'
#pragma kparcc atomic // error: '#pragma kpar atomic'
#pragma kpar_atomic  // error: '#pragma kpar atomic'
#pragma Kokkos atomic // error: '#pragma kpar atomic'
#pragma atomic       // error: '#pragma kpar atomic'
#pragma kpr atomc    // error: '#pragma kpar'
#pragma OMP atomic   // error: '#pragma omp atomic'
#pragma omp atomc    // error: '#pragma omp atomic'
#pragma cac atomic   // error: '#pragma acc atomic'
    a[a[i]]++;
    _Pragma("Kpar atomic") a[a[i]]++; // error: '#pragma kpar atomic'
  }
}

// Other vendors' pragmas.
#pragma mark data
#pragma mark - Helpers
#pragma pack()
#pragma function(memset)
#pragma _KAP unroll(4)
#pragma _CRI ivdep
#pragma oss atomic
#pragma xmp barrier
#pragma hmpp function
#pragma parallel always
#pragma par
#pragma HLS unroll
#pragma dvm parallel
#pragma acc routine seq
#pragma omp allocate(slips)
