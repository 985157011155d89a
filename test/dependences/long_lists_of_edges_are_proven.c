// Each colour's edges share no node, which the host proves in batches. Then two edges do.
// RUN: %same %s --falls-back='two edges share a node'
// RUN: %kparcc -O2 %s -o %t && env KPAR_CHECK=1 %t 2>&1 | FileCheck %s
#include <stdio.h>

enum { EDGES = 3001, NODES = EDGES + 1 };
static int node[EDGES][2], list[EDGES], start[EDGES + 1], member[NODES];
static unsigned force[NODES];

static void show(const char *name) {
  unsigned hash = 0;
  for (int i = 0; i < NODES; i++) hash = hash * 31 + force[i];
  printf("%s %u\n", name, hash);
  fflush(stdout);
}

#define KERNELS(name)                                                                              \
  static void name(int count) {                                                                    \
    _Pragma("kpar parallel_for") for (int k = 0; k < count; k++) {                                 \
      const int *ends = node[list[k]];                                                             \
      force[ends[0]] = force[ends[0]] * 3 + k;                                                     \
      force[ends[1]] = force[ends[1]] * 5 + k;                                                     \
    }                                                                                              \
    _Pragma("kpar parallel_for") for (int k = 0; k < count; k++) {                                 \
      for (int at = start[k]; at < start[k + 1]; at++)                                             \
        force[member[at]] = force[member[at]] * 7 + k;                                             \
    }                                                                                              \
    show(#name);                                                                                   \
  }
KERNELS(apart)
KERNELS(meeting)

int main(void) {
  int count = 0;
  for (int e = 0; e < EDGES; e++) node[e][0] = e, node[e][1] = e + 1;
  for (int e = 0; e < EDGES; e += 2) list[count++] = e;
  for (int k = 0; k < count; k++) start[k + 1] = start[k] + k % 3;
  for (int i = 0; i < NODES; i++) member[i] = NODES - 1 - i;
  // CHECK-NOT: kpar:
  // CHECK: apart
  apart(count);
  // CHECK-COUNT-2: kernel meeting{{.*}} runs in order
  node[list[count - 1]][1] = node[list[511]][0];
  member[start[count] - 1] = member[0];
  meeting(count);
}
