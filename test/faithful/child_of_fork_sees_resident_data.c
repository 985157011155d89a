// The child of a fork goes on with both copies of resident data, and the parent with its own.
//
// RUN: %same %s --falls-back='forks'
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROWS = 3, N = 3000 };

static void step(long **rows, int by) {
#pragma kpar parallel_for
  for (int i = 1; i < N; i++)
    for (int r = 0; r < ROWS; r++) rows[r][i] += (long)by * (r + i);
}

int main(void) {
  long **rows = malloc(ROWS * sizeof *rows), *edge;
  for (int r = 0; r < ROWS; r++) edge = rows[r] = calloc(N, sizeof **rows);
  pid_t child;
#pragma kpar data copy(rows)
  {
    step(rows, 1);
    edge[0] = 7; // newer on the host, until it is sent
    child = fork();
    if (child) wait(NULL);
#pragma kpar update device(edge[0 : 1])
    step(rows, child ? 10 : 100);
  }
  printf("%ld %ld %ld\n", edge[0], rows[0][1], rows[2][N - 1]);
  return 0;
}
