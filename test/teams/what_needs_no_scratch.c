// RUN: %same %s
// RUN: %kparcc --kpar-explain -c %s -o %t.o > %t.txt 2>&1
// RUN: test "$(grep -c ': kernel ' %t.txt)" = 2
// RUN: test "$(grep -c 'scratch:' %t.txt)" = 0
#include <stdio.h>

enum { N = 8 };

struct pair {
  double x, y;
};

#define SET(pair, value) ((pair)->x = (value), (pair)->y = 1)

static double out[N][N][N];

/* The innermost loop is serial, and each lane still has its own variable. */
static void private_in_serial_loop(void) {
#pragma kpar team team_size(N) vector_length(4)
  for (int r = 0; r < N; r++) {
    double term;
#pragma kpar parallel_for
    for (int j = 0; j < N; j++) {
#pragma kpar parallel_for
      for (int l = 0; l < N; l++) {
        double sum = 0;
#pragma kpar parallel_reduce(+ : sum) private(term)
        for (int k = 0; k < 4; k++) {
          term = j * k + l;
          sum += term * term;
        }
        out[r][j][l] = sum;
      }
    }
  }
}

static void address_followed_at_once(void) {
#pragma kpar team
  for (int r = 0; r < N; r++) {
    struct pair scale;
    SET(&scale, r);
#pragma kpar parallel_for
    for (int j = 0; j < N; j++) out[r][j][1] *= scale.x + scale.y;
  }
}

int main(void) {
  private_in_serial_loop();
  address_followed_at_once();
  printf("%g %g\n", out[1][1][5], out[3][2][1]);
  return 0;
}
