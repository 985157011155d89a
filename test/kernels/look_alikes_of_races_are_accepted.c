// RUN: %same %s
// RUN: %kparcc --kpar-emit=host %s 2>&1 >/dev/null | FileCheck --allow-empty %s
// CHECK-NOT: warning
#include <stdio.h>
#include <string.h>
enum { N = 50 };
static int a[N][4], b[N], flag[1], tickets[N], taken;

static void fill(int v, int *out) {
  for (int m = 0; m < 4; m++) out[m] = v * m;
}
static void raise_flag(int *at) { *at = 1; }
static void store_at(int *out, int wanted) {
  int m = 0;
  for (;; m++)
    if (m == wanted) break;
  out[m] += wanted;
}
static void store_once(int *out, int i) {
  if (i != 7) return;
  out[0] = i;
}
static void take(int *counter) {
  int mine;
#pragma kpar atomic
  mine = (*counter)++;
  tickets[mine] = mine;
}

int main(void) {
  int work[4], last[1] = {0}, t = 0;
  struct {
    int used, kept;
  } pair = {0, 5};
  for (int round = 0; round < 2; round++) {
    taken = 0;
#pragma kpar parallel_for private(work, pair)
    for (int i = 0; i < N; i++) {
      int own[4], *row = a[0];
      row = a[i];
      fill(i, own), fill(i + 1, work), fill(own[1] + work[2], row);
      raise_flag(flag), store_at(b, i), store_once(last, i), take(&taken);
      pair.used = t = i;
      memset(row, 0, sizeof *row);
      row[0] += pair.used + t;
    }
    for (int m = 0; m < 4 - round * flag[0]; m++) work[m] = m;
    printf("%d %d\n", work[2], pair.kept);
#pragma kpar parallel_for private(t)
    for (int i = 0; i < N; i++) {
      if (i & 1) t = i;
      if (i & 1) b[i] += t;
    }
  }
  unsigned hash = (unsigned)(flag[0] + last[0]);
  for (int i = 0; i < N; i++) hash = hash * 31 + (unsigned)(a[i][0] + a[i][3] + b[i] + tickets[i]);
  printf("%u\n", hash);
  return 0;
}
