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

static int traced(int x, int *history, int kept, int wanted) {
  for (int k = 0; k < kept; k++) history[k] = x;
  if (wanted == 2) history[0] = x;
  return x;
}
static void put_reversed(int *out, int k) {
  int r = 0;
  for (int bit = 0; bit < 5; bit++)
    if (k & 1 << bit) r |= 16 >> bit;
  out[r] = k;
}
static void mark(int *out, int i) { out[0] = 1, out[i + 1] = i; }
static int is_set(const int *p) { return p != NULL; }

static void turned_off_or_filled_again(int *work) {
  int step, marks[33], starts[33], reversed[32];
#pragma kpar parallel_for private(step, work[0 : 2])
  for (int i = 0; i < 32; i++) {
    for (int k = 0; k < 4; k += step)
      for (int m = 0; m < 2; m++) step = work[m] = m + 1;
    b[i] += traced(work[1], flag, 0, 1);
    put_reversed(reversed, i), mark(marks, i);
    starts[0] = 0, starts[i + 1] = i;
  }
  if (!is_set(work)) return;
  for (int *p = work; p < work + 2; p++) *p = 7;
  printf("%d %d %d %d\n", work[1], reversed[3], marks[9], starts[0]);
}

int main(void) {
  turned_off_or_filled_again((int[2]){0});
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
