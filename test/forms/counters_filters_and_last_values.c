// Variables that a loop carries along in a way that the index or a scan can give.
// RUN: %same %s -Wall -Wextra -Wshadow -Werror
#include <stdio.h>

enum { N = 3000, ROWS = 30 };
static int in[N], out[2 * N];

static void show(const char *name, long end) {
  unsigned long hash = 0;
  for (int i = 0; i < 2 * N; i++) hash = hash * 31 + (unsigned)out[i];
  printf("%s %ld %lu\n", name, end, hash);
}

static void counters(int rows, int columns) {
  int at = 5, *to = out + N, i, k;
  long sum = 0;
#pragma kpar parallel_for
  for (int r = 0; r < rows; r++) {
    for (int c = 1; c <= columns; c += 2) out[at++] = r - c;
    at += 1;
  }
  show("nested", at);
#pragma kpar parallel_reduce(+ : sum) collapse(2)
  for (int r = rows; r > 0; r--)
    for (int c = 0; c < columns; c++) {
      *--to = r * c;
      sum += *to;
    }
  show("pointer", (to - out) + sum);
#pragma kpar parallel_for
  for (i = 2, k = 1; i < rows; i += 3, k += 2) out[k] = i;
  show("header", i * 1000L + k);
}

static void filters(int count) {
  int kept = 3, *to = out;
#pragma kpar parallel_for
  for (int i = 0; i < count; i++)
    if (in[i] % 7 == 3) out[kept++] = i;
  show("filter", kept);
#pragma kpar parallel_for
  for (int i = 0; i < count; i++) {
    int value = in[i];
    if (value % 3) continue;
    to[0] = i;
    to[1] = value;
    to += 2;
  }
  show("pairs", to - out);
}

static void last_values(int count) {
  long edge = -1;
  double half = -1;
#pragma kpar parallel_for
  for (int i = 0; i < count; i++) {
    edge = 3L * i;
    if (i % 2)
      half = i / 2.0;
    else
      half = 0;
    out[i] = (int)(edge + (long)half);
  }
  show("last", edge + (long)half);
}

static void nests(void) {
  int k;
#pragma kpar parallel_for collapse(2)
  for (int i = 0; i < ROWS; i++)
    for (int j = i; j < ROWS; j++) out[i * ROWS + j] = i + j;
  show("triangle", 0);
#pragma kpar parallel_for collapse(2)
  for (k = 0; k < ROWS; k++) {
    int j;
    for (j = 0; j < ROWS; j++) out[k * ROWS + j] += k;
  }
  show("declarations", k);
}

static void atomic_block(void) {
  long moments[2] = {0, 0};
  int most = 0;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    long value = in[i];
#pragma kpar atomic
    {
      moments[0] += value;
      moments[1] += value * value;
      if (in[i] > most) most = in[i];
    }
  }
  printf("%ld %ld %d\n", moments[0], moments[1], most);
}

int main(void) {
  for (int i = 0; i < N; i++) in[i] = i * 37 % 1009;
  counters(ROWS, 17);
  counters(0, 17);
  counters(ROWS, -1);
  filters(N);
  filters(0);
  last_values(N);
  last_values(0);
  nests();
  atomic_block();
}
