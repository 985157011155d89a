// A launch that the GPU cannot take runs on the host, on the current copy of resident data.
//
// RUN: cc -w -O1 %s -o %t.plain && %t.plain > %t.want
// RUN: %gpu-kparcc -O1 %s -o %t
// DEFINE: %{run} = env LD_LIBRARY_PATH=%{build}/test/standin KPAR_STANDIN_LOG=%t.log
// DEFINE: %{agrees} = %t 2> %t.said | diff %t.want - && FileCheck %s < %t.said --implicit-check-not=kpar:
//
// RUN: rm -f %t.log && %{run} KPAR_STANDIN_MEMORY=3000000 %{agrees} --check-prefix=FULL
// FULL: kpar: {{.*}}kernel large: it runs on the host: out of device memory
// RUN: grep -c ^cuLaunchKernel %t.log | grep -x 6
//
// RUN: %{run} KPAR_STANDIN_FAIL=cuLaunchKernel:2:3+ %{agrees} --check-prefix=LOCALS
// LOCALS: kpar: {{.*}}: it runs on the host: out of device memory for its threads' local variables
//
// RUN: %{run} KPAR_STANDIN_FAIL=cuModuleLoadData:209 %{agrees} --check-prefix=CODE
// CODE: kpar: {{.*}}: it runs on the host: {{.*}} has no code for this GPU
// RUN: %{run} KPAR_STANDIN_FAIL=cuModuleLoadData:222 %{agrees} --check-prefix=PTX
// PTX: kpar: {{.*}}: it runs on the host: the CUDA driver is too old
// RUN: %{run} KPAR_STANDIN_FAIL=cuModuleLoadData:200 %{agrees} --check-prefix=IMAGE
// IMAGE: kpar: {{.*}}: it runs on the host: the CUDA driver cannot load the code
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 4, N = 1000, LARGE = 1 << 20 };

struct state {
  long step, total;
  long **rows;
};

static void rotate(struct state *s) {
#pragma kpar parallel_for
  for (int once = 0; once < 1; once++) {
    long *first = s->rows[0];
    for (int r = 1; r < ROWS; r++) s->rows[r - 1] = s->rows[r];
    s->rows[ROWS - 1] = first;
    s->step += 1;
  }
}

static void small(long **rows) {
#pragma kpar parallel_for
  for (int i = 1; i < N; i++)
    for (int r = 0; r < ROWS; r++) rows[r][i] += (long)r * i;
}

static void large(struct state *s, long *wide) {
#pragma kpar parallel_reduce(+ : s->total) name("large")
  for (int i = 1; i < LARGE; i++) {
    wide[i] += s->step;
    if (i < N) s->rows[1][i] += wide[i], s->total += s->rows[0][i];
  }
}

int main(void) {
  struct state *s = calloc(1, sizeof *s);
  long **rows = s->rows = malloc(ROWS * sizeof *rows), *wide = calloc(LARGE, sizeof *wide);
  for (int r = 0; r < ROWS; r++) rows[r] = calloc(N, sizeof **rows);
  long *halo = rows[2];
#pragma kpar data copy(s, rows)
  for (int t = 0; t < 3; t++) {
    rotate(s);
    small(rows);
    halo[0] += 100; // newer on the host, until it is sent
    large(s, wide);
#pragma kpar update device(halo[0 : 1])
  }
  for (int r = 0; r < ROWS; r++) printf("%ld %ld\n", rows[r][0], rows[r][N - 1]);
  printf("%ld %ld %ld\n", s->step, s->total, wide[LARGE - 1]);
  return 0;
}
