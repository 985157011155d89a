// RUN: %same %s -w --falls-back='each team has a dependence inside' \
// RUN:   --each=KPAR_STANDIN_SEED=1,2
// RUN: %gpu-kparcc -O2 -w %s -o %t
// RUN: %on-gpu env -u KPAR_BACKEND %t 2>&1 | FileCheck %s
#include <stdio.h>

enum { ROWS = 40, COLUMNS = 96 };
static unsigned a[ROWS * COLUMNS], b[ROWS * COLUMNS];
static int key[COLUMNS];

static void show(void) {
  unsigned hash = 0;
  for (int i = 0; i < ROWS * COLUMNS; i++) hash = hash * 31 + a[i] + 3 * b[i];
  printf("%u\n", hash);
}

static void smooth(unsigned *to, const unsigned *from, int columns) {
#pragma kpar team
  for (int r = 0; r < ROWS; r++) {
#pragma kpar parallel_for
    for (int c = 1; c < columns; c++) to[r * columns + c] += from[r * columns + c - 1];
  }
}

static void add_rows(unsigned *sums, const unsigned *from, const int *at) {
#pragma kpar team
  for (int r = 0; r < ROWS; r++) {
#pragma kpar parallel_reduce(+ : sums[r * COLUMNS + 5])
    for (int c = 0; c < COLUMNS; c++) sums[r * COLUMNS + 5] += from[r * COLUMNS + c];
  }
#pragma kpar team
  for (int r = 0; r < ROWS; r++) {
#pragma kpar parallel_reduce(+ : sums[r * COLUMNS + 5])
    for (int c = 0; c < COLUMNS; c++) sums[r * COLUMNS + 5] += from[r * COLUMNS + at[c]];
  }
}

static void shorten(const unsigned *length, unsigned *to) {
#pragma kpar team
  for (int r = 0; r < ROWS; r++) {
#pragma kpar parallel_for
    for (unsigned c = 0; c < length[r * COLUMNS + 9]; c++) to[r * COLUMNS + c] = 3;
  }
}

int main(void) {
  for (int i = 0; i < ROWS * COLUMNS; i++) a[i] = i * 2654435761U;
  for (int c = 0; c < COLUMNS; c++) key[c] = c * 7 % 31;
  smooth(b, a, COLUMNS);
  // CHECK: what inner iteration 1 writes as 'to[r * columns + c]'{{.*}} inner iteration 2 reads
  smooth(a, a, COLUMNS);
  show();

  // CHECK: what inner iteration {{.*}} writes as 'bins[key[c]]'{{.*}} inner iteration
#pragma kpar team
  for (int r = 0; r < ROWS; r++) {
    unsigned bins[COLUMNS] = {0};
#pragma kpar parallel_for
    for (int c = 0; c < COLUMNS; c++) bins[key[c]] += a[r * COLUMNS + c];
#pragma kpar parallel_for
    for (int c = 0; c < COLUMNS; c++) b[r * COLUMNS + c] += bins[c];
  }
  show();

  // CHECK: writes as 'row[c]'{{.*}} reads as 'row[COLUMNS - 1 - c]'
#pragma kpar team
  for (int r = 0; r < ROWS; r++) {
    unsigned row[COLUMNS];
#pragma kpar parallel_for nowait
    for (int c = 0; c < COLUMNS; c++) row[c] = a[r * COLUMNS + c] + 1;
#pragma kpar parallel_for
    for (int c = 0; c < COLUMNS; c++) b[r * COLUMNS + c] += row[COLUMNS - 1 - c];
  }
  show();

  // CHECK: writes as 'a[r * COLUMNS + c]'{{.*}} the code after the loop reads as 'a[r * COLUMNS + 70]'
#pragma kpar team
  for (int r = 0; r < ROWS; r++) {
#pragma kpar parallel_for nowait
    for (int c = 0; c < COLUMNS; c++) a[r * COLUMNS + c] = r + c;
    b[r] = a[r * COLUMNS + 70];
  }
  show();

  // CHECK: what inner iteration {{.*}} writes as 'a[r * COLUMNS + part * 32 + key[k] % 8]'
#pragma kpar team vector_length(8)
  for (int r = 0; r < ROWS; r++) {
#pragma kpar parallel_for
    for (int part = 0; part < 3; part++) {
#pragma kpar parallel_for
      for (int k = 0; k < 32; k++) a[r * COLUMNS + part * 32 + key[k] % 8] += k;
    }
  }
  show();

  // CHECK: what iteration {{.*}} writes as 'b[key[r] % 5]'
#pragma kpar team
  for (int r = 0; r < ROWS; r++) {
#pragma kpar parallel_reduce(+ : b[key[r] % 5])
    for (int c = 0; c < COLUMNS; c++) b[key[r] % 5] += a[r * COLUMNS + c];
  }
  show();

  // CHECK: what inner iteration {{.*}} writes as 'b[key[c]]'
#pragma kpar team
  {
#pragma kpar parallel_for
    for (int c = 0; c < COLUMNS; c++) b[key[c]] = b[key[c]] * 3 + c;
  }
  show();

  // CHECK: what the inner loop's directive or header writes as 'sums[{{.*}} reads as 'from[r * COLUMNS + c]'
  // CHECK: what the inner loop's directive or header writes as 'sums[{{.*}} reads as 'from[r * COLUMNS + at[c]]'
  add_rows(b, a, key);
  add_rows(a, a, key);
  show();

  // CHECK: writes as 'to[r * COLUMNS + c]'{{.*}} directive or header reads as 'length[
  for (int r = 0; r < ROWS; r++) a[r * COLUMNS + 9] = 50;
  shorten(a, a);
  show();

  // Only a late team has two equal keys.
  // CHECK: what inner iteration {{.*}} writes as 'slots[c % (r == 190 ? 7 : 8)]'
#pragma kpar team
  for (int r = 0; r < 200; r++) {
    unsigned slots[8] = {0};
#pragma kpar parallel_for
    for (int c = 0; c < 8; c++) slots[c % (r == 190 ? 7 : 8)] += c + 1;
    b[r] = slots[0];
  }
  show();
}
