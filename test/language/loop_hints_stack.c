// RUN: %ok %s
/* Loop hints, portable and vendor-spelled, on the inner loop of a kernel over two-dimensional
 * views. */
#include <kpar.h>
#include <stdio.h>

#if defined(__KPAR__) && !(defined(KPAR_HAVE_PRAGMA_UNROLL) && defined(KPAR_HAVE_PRAGMA_IVDEP) &&  \
                           defined(KPAR_HAVE_PRAGMA_VECTOR) &&                                     \
                           defined(KPAR_HAVE_PRAGMA_LOOPCOUNT) && defined(KPAR_HAVE_PRAGMA_SIMD))
#error "kparcc understands all five hints"
#endif

typedef KPAR_VIEW(int) matrix;

static void add_twice(matrix a, matrix b) {
  int rows = (int)kpar_view_extent(a, 0), columns = (int)kpar_view_extent(a, 1);

#pragma kpar parallel_for
  for (int i = 0; i < rows; i++) {
#pragma kpar unroll(4)
#pragma kpar ivdep
#pragma kpar vectorize
#pragma kpar loop_count(128)
#pragma kpar simd
    for (int j = 0; j < columns; j++) KPAR_AT(a, i, j) += KPAR_AT(b, i, j);
  }

#pragma kpar parallel_for
  for (int i = 0; i < rows; i++) {
#ifdef KPAR_HAVE_PRAGMA_UNROLL
#pragma unroll
#pragma ivdep
#pragma vector always
#pragma loop count(128)
#pragma simd
#endif
    for (int j = 0; j < columns; j++) KPAR_AT(a, i, j) += KPAR_AT(b, i, j);
  }
}

int main(void) {
  matrix a, b, host;
  kpar_view_alloc(&a, KPAR_DEVICE | KPAR_LAYOUT_AUTO, "A", 1024, 128);
  kpar_view_alloc(&b, KPAR_DEVICE | KPAR_LAYOUT_AUTO, "B", 1024, 128);
  kpar_view_alloc(&host, KPAR_HOST, "host", 1024, 128);
  for (int i = 0; i < 1024; i++)
    for (int j = 0; j < 128; j++) KPAR_AT(host, i, j) = 1000 * i + j;
  kpar_deep_copy(b, host);
  kpar_view_fill(a, 7);

  add_twice(a, b);
  kpar_fence();

  kpar_deep_copy(host, a);
  int wrong = 0;
  for (int i = 0; i < 1024; i++)
    for (int j = 0; j < 128; j++) wrong += KPAR_AT(host, i, j) != 7 + 2 * (1000 * i + j);
  kpar_view_free(&a), kpar_view_free(&b), kpar_view_free(&host);
  puts(wrong ? "WRONG" : "ok");
  return wrong != 0;
}
