// RUN: %ok %s
/* Memory as simulation codes keep it: a struct on the stack, pointers at depth, a row table, a
 * carved pool, swaps. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 300, STEPS = 25 };
typedef struct {
  int n;
  int **neighbour;
} Mesh;
typedef struct {
  Mesh *mesh;
  long *now, *next;
  long shift;
  FILE *log;
} State;

static long scale = 3;
static long scaled(long v) { return v * scale % 1000003; }

static void step(State *s, const long *weights) {
  int i, k;
  long t;
#pragma kpar parallel_for
  for (i = 0; i < s->mesh->n; i++) {
    t = s->shift;
    for (k = 0; k < 2; k++) t += weights[k] * s->now[s->mesh->neighbour[i][k]];
    s->next[i] = scaled(t);
  }
}

static void step_serial(State *s, const long *weights) {
  for (int i = 0; i < N; i++)
    s->next[i] =
        scaled(s->shift + weights[0] * s->now[(i + 1) % N] + weights[1] * s->now[(i + N - 1) % N]);
}

static void advance(State *s, void (*one)(State *, const long *), int t) {
  long weights[2] = {2, t}, *swap = s->now;
  s->shift = t, scale = 3 + t % 2;
  one(s, weights);
  s->now = s->next, s->next = swap;
}

int main(void) {
  Mesh mesh = {N, malloc(N * sizeof(int *))};
  for (int i = 0; i < N; i++) {
    mesh.neighbour[i] = malloc(2 * sizeof(int));
    mesh.neighbour[i][0] = (i + 1) % N, mesh.neighbour[i][1] = (i + N - 1) % N;
  }
  long *pool = calloc(2 * N, sizeof *pool), *reference = calloc(2 * N, sizeof *reference);
  State s = {&mesh, pool, pool + N, 0, stderr}, r = {&mesh, reference, reference + N, 0, stderr};
  for (int i = 0; i < N; i++) s.now[i] = r.now[i] = i * i;

  for (int t = 0; t < STEPS; t++) advance(&s, step, t);
#pragma kpar data copy(pool) copyin(mesh.neighbour)
  for (int t = 0; t < STEPS; t++) advance(&s, step, t);

  for (int t = 0; t < 2 * STEPS; t++) advance(&r, step_serial, t % STEPS);
  int wrong = 0;
  for (int i = 0; i < N; i++) wrong += s.now[i] != r.now[i], free(mesh.neighbour[i]);
  free(mesh.neighbour), free(pool), free(reference);
  puts(wrong ? "WRONG" : "ok");
  return wrong != 0;
}
