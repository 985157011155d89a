// RUN: %cc -D__KPAR_CHECK__ %s -lkpar -o %t
// RUN: for case in $(seq 0 15); do not %t $case 2>&1 || exit; done | FileCheck %s
// RUN: not %cc -DNINE -fsyntax-only %s 2>&1 | grep kpar_rank_above_8

#include <kpar.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  KPAR_VIEW(double) a, b;
  KPAR_VIEW(float) narrow;
  kpar_view_alloc(&a, KPAR_HOST, "a %s", 3, 4);
  kpar_view_alloc(&b, KPAR_HOST, "b", 4, 3);
  kpar_view_alloc(&narrow, KPAR_HOST, "narrow", 3, 4);
#ifdef NINE
  kpar_view_alloc(&b, KPAR_HOST, "nine", 1, 2, 3, 4, 5, 6, 7, 8, 9);
#endif
  switch (atoi(argv[argc - 1])) {
  // CHECK: kpar: error: view "below": extent 1 is negative (-2)
  case 0: kpar_view_alloc(&b, KPAR_HOST, "below", 1, -2); break;
  // CHECK: kpar: error: view "vast": the size overflows (2147483648 x 2147483648, of 8 bytes each)
  case 1: kpar_view_alloc(&b, KPAR_HOST, "vast", 1L << 31, 1L << 31); break;
  // CHECK: kpar: error: view "large": out of memory for 2305843009213693952 bytes
  case 2: kpar_view_alloc(&b, KPAR_HOST, "large", 1L << 58); break;
  // CHECK: kpar: error: view "both": the flags 0x300 do not name one layout
  case 3: kpar_view_alloc(&b, KPAR_LAYOUT_LEFT | KPAR_LAYOUT_AUTO, "both", 1); break;
  // CHECK: kpar: error: kpar_deep_copy: view "a %s" is 3 x 4, but its source "b" is 4 x 3
  case 4: kpar_deep_copy(a, b); break;
  // CHECK: kpar: error: kpar_deep_copy: view "a %s" has elements of 8 bytes, but its source "narrow" of 4
  case 5: kpar_deep_copy(a, narrow); break;
  // CHECK: kpar: error: kpar_view_mirror: view "b" has elements of 8 bytes, and its mirror of 4
  case 6: kpar_view_mirror(&narrow, b); break;
  // CHECK: kpar: error: {{.*}}errors.c:[[@LINE+1]]: index 4 is outside dimension 1, of extent 4 (view "a %s")
  case 7: KPAR_AT(a, 2, 4) = 1; break;
  // CHECK: errors.c:[[@LINE+1]]: index -1 is outside dimension 0, of extent 3
  case 8: KPAR_AT(a, -1, 0) = 1; break;
  // CHECK: errors.c:[[@LINE+1]]: 3 indices for rank 2 (view "b")
  case 9: KPAR_AT(b, 1, 1, 1) = 1; break;
  // CHECK: errors.c:[[@LINE+1]]: slice [2, 5) is not within dimension 1, of extent 4
  case 10: kpar_view_slice(&b, a, KPAR_ALL, KPAR_SUB(2, 5)); break;
  // CHECK: errors.c:[[@LINE+1]]: slice index 3 is outside dimension 0, of extent 3
  case 11: kpar_view_slice(&b, a, KPAR_INDEX(3), KPAR_ALL); break;
  // CHECK: errors.c:[[@LINE+1]]: a slice with 1 ranges for rank 2
  case 12: kpar_view_slice(&b, a, KPAR_ALL); break;
  // CHECK: errors.c:[[@LINE+1]]: extent 0 of a wrapped view is negative (-1)
  case 13: kpar_view_wrap(&b, a.data, -1, 2); break;
  // CHECK: errors.c:[[@LINE+1]]: the size of a wrapped view overflows
  case 14: kpar_view_wrap(&b, a.data, 1L << 32, 1L << 32); break;
  // CHECK: kpar: error: kpar_view_free: a slice or a wrapped view does not own its memory
  case 15: kpar_view_slice(&b, a, KPAR_ALL, KPAR_ALL), kpar_view_free(&b); break;
  default: break;
  }
  return 0;
}
