// RUN: %same %s
/* An operator that does not commute, scanned by a team's threads and by a thread's lanes. */
#include <stdio.h>
enum { T = 5, ROWS = 7, C = 100 };
static unsigned out[T][ROWS * C];

/* x -> a x + b */
typedef struct {
  unsigned a, b;
} affine;
static void then(affine *into, const affine *from) {
  *into = (affine){into->a * from->a, into->b * from->a + from->b};
}

int main(void) {
#pragma kpar team
  for (unsigned t = 0; t < T; t++) {
    affine whole = {3, t};
#pragma kpar scan(then, (affine){1, 0} : whole)
    for (unsigned i = 0; i < ROWS * C; i++) {
      then(&whole, &(affine){2 * i + 1, i});
#pragma kpar final
      out[t][i] = whole.b;
    }
#pragma kpar parallel_for
    for (unsigned r = 0; r < ROWS; r++) {
      affine row = {whole.a, r};
#pragma kpar scan(then, (affine){1, 0} : row)
      for (unsigned c = 0; c < C; c++) {
#pragma kpar final
        out[t][r * C + c] += row.b;
        then(&row, &(affine){2 * c + 3, c * c});
      }
    }
  }
  unsigned hash = 0;
  for (int t = 0; t < T; t++)
    for (int i = 0; i < ROWS * C; i++) hash = hash * 31 + out[t][i];
  printf("%u\n", hash);
  return 0;
}
