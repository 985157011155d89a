// RUN: %same %s
// RUN: %gpu-kparcc -O2 %s -o %t.gpu && %moves-at-most 4 %t.gpu
// Kernels touch 4 KiB slices of one 64 MiB block; each launch should not move the whole block.
#include <stdio.h>
#include <stdlib.h>
static void next(float *out, const float *in, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) out[i] = in[i] + 1;
}
int main(void) {
  int n = 1024;
  float *arena = calloc(16 << 20, sizeof *arena);
  for (int layer = 0; layer < 20; layer++) next(arena + (layer + 1) * n, arena + layer * n, n);
  printf("%.0f\n", arena[20 * n]);
}
