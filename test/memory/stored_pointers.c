// RUN: %same %s
// RUN: %gpu-kparcc -O1 -fsanitize=address %s -o %t && %on-gpu %t
/* Pointers that kernels store come back as host pointers, in ordinary and in resident memory. */
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 2000, NODES = 300 };
struct node {
  long value;
  struct node *next;
  long *data;
};

static void bump(long **table, int rows) {
#pragma kpar parallel_for
  for (int i = 0; i < rows; i++) table[i][2] += i + table[i][0];
}

static void reverse(long **table, int rows) {
#pragma kpar parallel_for
  for (int i = 0; i < rows / 2; i++) {
    long *row = table[i];
    table[i] = table[rows - 1 - i];
    table[rows - 1 - i] = row;
  }
}

static void show(long **table, int rows) {
  unsigned long hash = 0;
  for (int i = 0; i < rows; i++) hash = hash * 31 + table[i][0] + table[i][2];
  printf("%lu\n", hash);
}

static void tables(void) {
  long **table = malloc(ROWS * sizeof *table);
  for (int i = 0; i < ROWS; i++) {
    table[i] = calloc(3 + i % 5, sizeof **table);
    table[i][0] = i;
  }
  bump(table, ROWS), reverse(table, ROWS), bump(table, ROWS), show(table, ROWS);

  long own[3] = {1, 2, 3}, *few[3] = {table[0], own, table[7]};
  bump(few, 3), reverse(few, 3), bump(few, 3), show(few, 3);

#pragma kpar data copy(table)
  for (int step = 0; step < 3; step++) {
    bump(table, ROWS), bump(table, ROWS), reverse(table, ROWS - step), bump(table, ROWS);
    if (step == 1) {
#pragma kpar update host(table)
      show(table, ROWS);
    }
  }
  show(table, ROWS);
  for (int i = 0; i < ROWS; i++) free(table[i]);
  free(table);
}

static void link_nodes(struct node *nodes, long *data, int stride) {
#pragma kpar parallel_for
  for (int i = 0; i < NODES; i++) {
    nodes[i].next = i % 10 ? &nodes[i * stride % NODES] : NULL;
    nodes[i].data = data + i + 1; /* the last is one past the end */
    data[i] += nodes[i].value;
  }
}

static void gather(struct node *nodes, long *sums) {
#pragma kpar parallel_for
  for (int i = 0; i < NODES; i++)
    sums[i] += nodes[i].data[-1] + (nodes[i].next ? nodes[i].next->value : 0);
}

static void graph(void) {
  struct node *nodes = malloc(NODES * sizeof *nodes);
  long *data = calloc(NODES, sizeof *data), *sums = calloc(NODES, sizeof *sums);
  for (int i = 0; i < NODES; i++) nodes[i].value = i * i;
  link_nodes(nodes, data, 7);
  printf("%td %td\n", nodes[11].next - nodes, nodes[NODES - 1].data - data);
#pragma kpar data copy(nodes)
  {
    gather(nodes, sums);
    data[5] = -1; /* not resident, though resident pointers lead to it */
    gather(nodes, sums);
    link_nodes(nodes, data, 13);
    gather(nodes, sums);
  }
  printf("%td %td %ld %ld\n", nodes[11].next - nodes, nodes[NODES - 1].data - data, sums[5],
         sums[299]);
  free(nodes), free(data), free(sums);
}

int main(void) {
  tables();
  graph();
  return 0;
}
