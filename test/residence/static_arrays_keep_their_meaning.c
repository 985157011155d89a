// Static arrays are given pages of their own, however they are declared, and that changes nothing
// else about them.
//
// RUN: %same %s -Wall -Wextra -Werror -Wno-comment
// RUN: %gpu-kparcc -O2 %s -o %t.gpu && %moves-at-most 1 %t.gpu > %t.want
// RUN: for option in -fcommon -mcmodel=medium '-fdata-sections -Wl,--gc-sections' -O0; do \
// RUN:   %gpu-kparcc -O2 $option %s -o %t.gpu && %on-gpu %t.gpu | diff %t.want - || exit 1; done
// RUN: %if clang %{ %gpu-kparcc --kpar-cc=%clang -O2 -Wall -Werror -Wno-comment %s -o %t.gpu && \
// RUN:   %moves-at-most 1 %t.gpu | diff %t.want - %}
#include <stdio.h>

enum { N = 1024 };
typedef int row[N];

extern int early[N];
static int use_early(void) { return early[3]; }
int early[N], late[N];
extern int late[N];
static row named, zeros = {0}, sized[] = {{1, 2}, {3}};
static struct {
  int count, values[N], *pointer;
} record = {2, {5}, early + 3};
static _Alignas(64) int aligned[N];

static void add(int *a, const int *end) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) a[i] += i + end[-1 - a[i] % N];
}

int main(void) {
  static int first[N] = {9}, count, second[N];
  int *all[] = {early, late, named, zeros, sized[1], record.values, aligned, first, second};
  for (int t = 0; t < 18; t++, count++) add(all[t % 9], all[(t + 1) % 9] + N);
  for (int i = 0; i < 9; i++) printf("%d %d\n", all[i][0], all[i][N - 1]);
  printf("%d %d %d %zu\n", use_early(), *record.pointer, count, sizeof sized);
  return 0;
}
