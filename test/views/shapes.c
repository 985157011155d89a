// Ranks 0 to 8, layouts, slices, wrapping and mirrors, in every dialect and without a warning.
// DEFINE: %{strict} = -O2 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror %s -lkpar -o %t
// RUN: %cc -std=c99 %{strict} && %t | FileCheck %s --match-full-lines
// RUN: %cc -std=c11 -D__KPAR_CHECK__ %{strict} && %t | FileCheck %s --match-full-lines
// RUN: %cc -x c++ -std=c++11 %{strict} && %t | FileCheck %s --match-full-lines

#include <kpar.h>
#include <stdio.h>

typedef KPAR_VIEW(int) view;

static void show(view v) {
  printf("[%s] of %ld:", kpar_view_label(v), kpar_view_size(v));
  for (int d = 0; d < kpar_view_rank(v); d++)
    printf(" %ld/%ld", kpar_view_extent(v, d), kpar_view_stride(v, d));
  printf("\n");
}

int main(void) {
  view right, left, part, other;
  size_t two = 2;
  // CHECK: [right] of 24: 2/12 3/4 4/1
  // CHECK-NEXT: [left] of 24: 2/1 3/2 4/6
  kpar_view_alloc(&right, KPAR_HOST, "right", two, 3, 4);
  kpar_view_alloc(&left, KPAR_HOST | KPAR_LAYOUT_LEFT, "left", 2, 3, 4);
  show(right);
  show(left);

  // CHECK-NEXT: 23 23 1 1
  int i = 1;
  KPAR_AT(right, i++, two, 3) = 23;
  kpar_deep_copy(left, right);
  printf("%d %d %ld %ld\n", right.data[23], KPAR_AT(left, i - 1, 2, 3), kpar_view_extent(left, 3),
         kpar_view_extent(left, 9));

  // CHECK-NEXT: [left] of 4: 2/1 2/6
  // CHECK-NEXT: [left_mirror] of 4: 2/1 2/2
  kpar_view_slice(&part, left, KPAR_ALL, KPAR_INDEX(2), KPAR_SUB(2, 4));
  kpar_view_mirror(&other, part);
  show(part);
  show(other);
  kpar_view_free(&other);

  // CHECK-NEXT: [left] of 1:
  // CHECK-NEXT: 23
  kpar_view_slice(&part, part, KPAR_INDEX(1), KPAR_INDEX(1));
  show(part);
  printf("%d\n", KPAR_AT(part));

  // CHECK-NEXT: [] of 24: 6/4 4/1
  // CHECK-NEXT: 23 96 4
  kpar_view_wrap(&part, right.data, 6, 4);
  show(part);
  printf("%d %d %d\n", KPAR_AT(part, 5, 3), (int)kpar_view_bytes(int, 6, 4),
         (int)kpar_view_bytes(int));

  // CHECK-NEXT: [eight] of 256: 2/128 2/64 2/32 2/16 2/8 2/4 2/2 2/1
  // CHECK-NEXT: 170 9
  kpar_view_alloc(&other, KPAR_HOST | KPAR_LAYOUT_AUTO, "eight", 2, 2, 2, 2, 2, 2, 2, 2);
  kpar_view_fill(other, 9);
  show(other);
  printf("%d %d\n", (int)(&KPAR_AT(other, 1, 0, 1, 0, 1, 0, 1, 0) - other.data), other.data[255]);
  kpar_view_free(&other);

  // CHECK-NEXT: [empty] of 0: 3/1 0/1
  kpar_view_alloc(&other, KPAR_HOST, "empty", 3, 0);
  kpar_view_fill(other, 1);
  kpar_deep_copy(other, other);
  show(other);
  kpar_view_free(&other);
  kpar_view_free(&other);
  kpar_view_free(&left);
  kpar_view_free(&right);
  return 0;
}
