// RUN: %same %s
/* A member that the kernel writes through a pointer must not be loaded once, at the launch. */
#include <complex.h>
#include <stdio.h>
#include <string.h>

enum { N = 8 };

struct state {
  double values[N];
  double complex waves[N];
  int counts[N];
  int step;
};

static double seen[N];

static void by_memcpy(const struct state *state, double *values) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    double value = i + 1;
    memcpy(values + i, &value, sizeof value);
    seen[i] = state->values[i];
  }
  printf("memcpy %g\n", seen[3]);
}

static void by_builtin(const struct state *state, int *counts) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    __atomic_fetch_add(counts + i, 3, __ATOMIC_RELAXED);
    seen[i] = state->counts[i];
  }
  printf("builtin %g\n", seen[3]);
}

static void by_half(const struct state *state, double complex *waves) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    __real__ waves[i] = 4;
    seen[i] = creal(state->waves[i]);
  }
  printf("half %g\n", seen[3]);
}

static void bump_in_turn(int *first, int *second, int depth) {
  ++*first;
  if (depth) bump_in_turn(second, first, depth - 1);
}

static void by_recursion(struct state *state) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    int own = 0;
    bump_in_turn(&own, &state->counts[i], 1);
    seen[i] = state->counts[i];
  }
  printf("recursion %g\n", seen[3]);
}

static void by_other_types(const struct state *state, void *step) {
  unsigned char *bytes = step;
  unsigned *twin = step;
#pragma kpar team
  {
    bytes[0] = 9;
    seen[0] = state->step;
  }
#pragma kpar team
  {
    *twin = 11;
    seen[1] = state->step;
  }
  printf("other types %g %g\n", seen[0], seen[1]);
}

static void whole_struct(void) {
  struct pair {
    double x, y;
  } pair = {1, 2};
  double *y = &pair.y;
#pragma kpar team
  {
    y[0] = 3;
    struct pair copy = pair;
    seen[0] = copy.y;
  }
  printf("whole struct %g\n", seen[0]);
}

int main(void) {
  struct state state = {0};
  double *values = state.values;
  int *step = &state.step;

#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    values[i] = i + 5;
    seen[i] = state.values[i];
  }
  printf("local pointer %g\n", seen[3]);

#pragma kpar team
  {
    *step = 7;
    seen[0] = state.step;
  }
  printf("one team %g\n", seen[0]);

  by_memcpy(&state, state.values);
  by_builtin(&state, state.counts);
  by_half(&state, state.waves);
  by_recursion(&state);
  by_other_types(&state, &state.step);
  whole_struct();
  return 0;
}
