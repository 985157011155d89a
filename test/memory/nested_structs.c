// RUN: %same %s
/* A cyclic graph of blocks, with a flexible array, null links, and a member that no kernel uses. */
#include <stdio.h>
#include <stdlib.h>
struct mesh;
struct cell {
  int id;
  int *nbr[2];
  struct cell *next;
  struct mesh *owner;
};
struct weights {
  int n;
  short w[];
};
struct mesh {
  FILE *log;
  int n;
  struct cell *cells;
  struct {
    struct weights *k;
    void *result;
  } aux;
};
static void sweep(struct mesh *s) {
#pragma kpar parallel_for
  for (int c = 0; c < s->n; c++) {
    const struct cell *me = &s->cells[c];
    long v = 0, *result = s->aux.result;
    for (int b = 0; b < 2; b++)
      if (me->nbr[b]) v += me->nbr[b][0] + me->nbr[b][c % 3];
    for (int hop = 0; hop < 4; hop++) {
      me = me->next;
      v += me->id;
    }
    result[c] += v * me->owner->aux.k->w[c % s->aux.k->n] + (me->owner == s);
  }
  unsigned long h = 0;
  for (int c = 0; c < s->n; c++) h = h * 31u + (unsigned long)((long *)s->aux.result)[c];
  fprintf(s->log, "%lu\n", h);
}
int main(void) {
  struct mesh m = {
      stdout, 401, calloc(401, sizeof(struct cell)), {NULL, calloc(401, sizeof(long))}};
  m.aux.k = malloc(sizeof *m.aux.k + 5 * sizeof(short));
  m.aux.k->n = 5;
  for (int k = 0; k < 5; k++) m.aux.k->w[k] = (short)(k - 7);
  for (int c = 0; c < m.n; c++) {
    m.cells[c] = (struct cell){c, {NULL, NULL}, &m.cells[(c * 7 + 1) % m.n], &m};
    for (int b = 0; b < c % 3; b++) {
      m.cells[c].nbr[b] = malloc(3 * sizeof(int));
      for (int k = 0; k < 3; k++) m.cells[c].nbr[b][k] = c + b * k;
    }
  }
  sweep(&m);
  m.cells[3].nbr[1] = calloc(3, sizeof(int)); /* the graph changes between launches */
  m.cells[3].nbr[1][0] = 999;
  m.cells[5].next = &m.cells[5];
  sweep(&m);
  for (int c = 0; c < m.n; c++) {
    free(m.cells[c].nbr[0]);
    free(m.cells[c].nbr[1]);
  }
  free(m.cells);
  free(m.aux.k);
  free(m.aux.result);
  return 0;
}
