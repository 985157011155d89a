// A kernel appends structs that hold pointers to an array whose spare room held garbage. The next
// kernel follows them, though the host has changed nothing in that array.
//
// RUN: %same %s
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 100, ROOM = 4096, BATCH = 512 };

struct particle {
  const long *cell;
  long mass;
};

static long weigh(const struct particle *all, int count) {
  long sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < count; i++) sum += *all[i].cell + all[i].mass;
  return sum;
}

static void append(struct particle *to, const struct particle *from, int count) {
#pragma kpar parallel_for
  for (int i = 0; i < BATCH; i++)
    if (i < count) to[i] = from[i];
}

int main(void) {
  static long cells[CELLS];
  struct particle *all = malloc(ROOM * sizeof *all), *inbox = malloc(BATCH * sizeof *inbox);
  memset(all, 0xff, ROOM * sizeof *all);
  for (int i = 0; i < CELLS; i++) cells[i] = (long)i * i;
  for (int i = 0; i < BATCH; i++) all[i] = inbox[i] = (struct particle){cells + i % CELLS, i};
  for (int step = 0, count = BATCH; step < 9; step++) {
    int arrivals = step % 3 == 2 ? BATCH : 0;
    append(all + count, inbox, arrivals);
    count += arrivals;
    printf("%ld\n", weigh(all, count));
  }
  free(all);
  free(inbox);
}
