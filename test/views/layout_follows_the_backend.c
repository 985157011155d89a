// KPAR_LAYOUT_AUTO is left only in a GPU's memory. A mirror keeps the order, and kernels see it.
// RUN: %gpu-case %s '--prints=device 1 2, mirror 1 2, pinned 3 1, in a kernel 1 2 24'
// RUN: %kparcc %s -o %t && %t | grep -x 'device 3 1, mirror 3 1, pinned 3 1, in a kernel 3 1 24'
#include <kpar.h>
#include <stdio.h>

typedef KPAR_VIEW(int) view;

static void show(const char *name, view v) {
  printf("%s %ld %ld, ", name, kpar_view_stride(v, 0), kpar_view_stride(v, 1));
}

int main(void) {
  view device, mirror, pinned;
  kpar_view_alloc(&device, KPAR_DEVICE | KPAR_UNINITIALIZED | KPAR_LAYOUT_AUTO, "device", 2, 3);
  kpar_view_alloc(&pinned, KPAR_PINNED | KPAR_LAYOUT_AUTO, "pinned", 2, 3);
  kpar_view_mirror(&mirror, device);
  long seen[3];
#pragma kpar parallel_for
  for (int d = 0; d < 3; d++)
    seen[d] = d < 2 ? kpar_view_stride(device, d) : (long)kpar_view_bytes(int, d, 3);
  show("device", device), show("mirror", mirror), show("pinned", pinned);
  printf("in a kernel %ld %ld %ld\n", seen[0], seen[1], seen[2]);
  return 0;
}
