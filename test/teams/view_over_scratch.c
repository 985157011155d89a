// RUN: %ok %s
/* A view whose rank is known at run time, over team scratch, filled and read by a three-dimensional
 * team loop. */
#include <kpar.h>
#include <stdio.h>

enum { BAD_RANK = 1, BAD_EXTENT = 2, BAD_DATA = 4, RAN = 256 };

int main(int argc, char **argv) {
  (void)argv;
  int n0 = 9 + argc, n1 = 4, n2 = 3;
  size_t bytes = kpar_view_bytes(int, n0, n1, n2);

  KPAR_VIEW(_Atomic unsigned) flags;
  kpar_view_alloc(&flags, KPAR_DEVICE, "flags");

#pragma kpar team
  {
#pragma kpar scratch level(0)
    int storage[bytes / sizeof(int)];
    KPAR_VIEW(int) cube;
    kpar_view_wrap(&cube, storage, n0, n1, n2);

    if (kpar_view_rank(cube) != 3) KPAR_AT(flags) |= BAD_RANK;
    if ((int)kpar_view_extent(cube, 0) != n0 || (int)kpar_view_extent(cube, 1) != n1 ||
        (int)kpar_view_extent(cube, 2) != n2)
      KPAR_AT(flags) |= BAD_EXTENT;

#pragma kpar parallel_for collapse(3) nowait
    for (int i = 0; i < n0; i++)
      for (int j = 0; j < n1; j++)
        for (int k = 0; k < n2; k++) KPAR_AT(cube, i, j, k) = 1000 * k + 50 * j + i;

#pragma kpar barrier

/* Another order, so that a thread reads what other threads wrote. */
#pragma kpar parallel_for collapse(3)
    for (int k = 0; k < n2; k++)
      for (int j = 0; j < n1; j++)
        for (int i = 0; i < n0; i++)
          if (KPAR_AT(cube, i, j, k) != 1000 * k + 50 * j + i) KPAR_AT(flags) |= BAD_DATA;

    KPAR_AT(flags) += RAN; /* once per team, not once per thread */
  }

  unsigned result = 0;
  kpar_copy(&result, flags.data, sizeof result);
  kpar_view_free(&flags);
  int ok = result == RAN && bytes >= (size_t)n0 * n1 * n2 * sizeof(int);
  if (ok)
    puts("ok");
  else
    printf("WRONG: flags %u\n", result);
  return !ok;
}
