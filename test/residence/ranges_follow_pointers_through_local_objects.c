// RUN: %same %s
// Each kernel reaches its row through a pointer that it has put in an array or a struct of its own.
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 100, WIDTH = 80 };
struct row {
  int length;
  double *at;
};
struct pair {
  struct row rows[2];
};

static void set(struct row row) { row.at[3] = row.length; }
static void set_behind(double **at) { (*at)[3] = 9; }
static void set_by_address(double *at) { set_behind(&at); }
static struct pair rows_at(double *at) { return (struct pair){{{1, at}, {2, at + 1}}}; }

#define KERNEL(body)                                                                               \
  do {                                                                                             \
    double *c = calloc(ROWS * WIDTH, sizeof *c), sum = 0;                                          \
    _Pragma("kpar parallel_for") for (int i = 0; i < ROWS; i++) { body; }                          \
    for (int i = 0; i < ROWS * WIDTH; i++) sum += i * c[i];                                        \
    printf("%d: %.0f\n", __LINE__, sum);                                                           \
    free(c);                                                                                       \
  } while (0)

int main(void) {
  KERNEL(double *t[1] = {c + i * WIDTH}; t[0][3] = 7);
  KERNEL(struct pair p = {.rows[1].at = &c[i * WIDTH]}; p.rows[1].at[3] = 7);
  KERNEL(set((struct row){5, c + i * WIDTH}));
  KERNEL((double *){c + i * WIDTH}[3] = 7);
  KERNEL(double *at = c + i * WIDTH; set_behind(&at));
  KERNEL(set_by_address(c + i * WIDTH));
  KERNEL(rows_at(c + i * WIDTH).rows[1].at[3] = 7);
  KERNEL(struct row r; r.length = 4; r.at = c + i * WIDTH; set(r));
  KERNEL(struct row r = {.at = c}; r.at += i * WIDTH; struct row s = r; s.at[3] = 7);
  KERNEL(double *t[1]; t[0] = c + i * WIDTH; t[0][3] = 7);
  KERNEL(struct row r = {.at = c}; r.at[i * WIDTH] = 7);
}
