// RUN: %same %s
#include <stdio.h>
#include <stdlib.h>

enum { N = 100 };
struct particle {
  int hits, cells[1];
  double mass, energy, charge, speed[3];
};

// The copy of speed[0] would miss what the loop stores.
static void member_by_two_subscripts(struct particle *p) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    p[i].mass += p[i].charge;
    for (int d = 0; d < 3; d++) p[i].speed[d] += p[i].mass;
    p[i].energy = p[i].speed[0] * 2;
  }
}

// The word that holds hits would bring the old cell back.
static void members_in_one_word(struct particle *p, int count) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    p[i].energy += p[i].mass * p[i].charge;
    p[i].hits++;
    p[i].cells[i % count] += i;
  }
}

int main(void) {
  struct particle *p = calloc(N, sizeof *p);
  for (int i = 0; i < N; i++) p[i].mass = i, p[i].charge = i % 3;
  for (int round = 0; round < 3; round++) {
    member_by_two_subscripts(p);
    members_in_one_word(p, 1);
  }
  for (int i = 0; i < N; i++)
    printf("%g %g %d %d\n", p[i].energy, p[i].speed[0], p[i].hits, p[i].cells[0]);
  free(p);
}
