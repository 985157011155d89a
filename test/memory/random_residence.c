// RUN: %same %s
/* Seeded sequences of overlapping regions, sections, updates and kernels. Every item is copied both
 * ways and the host updates round its own accesses, so any order must give the plain results. */
#include <stdio.h>
#include <stdlib.h>

enum {
  SEEDS = 40,
  HEAP_BLOCKS = 4,
  BLOCKS = HEAP_BLOCKS + 2,
  ROWS = 6,
  MAX_HELD = 64,
  LENGTH = 64
};
static unsigned long left[LENGTH], right[LENGTH], *blocks[BLOCKS], **table;
static int lengths[BLOCKS];
static unsigned long state, hash;

struct section {
  unsigned long *p;
  int first, count;
};
static struct section held[MAX_HELD];
static int held_count;

static int below(int n) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (int)((state >> 33) % n);
}

static struct section any_section(void) {
  int block = below(BLOCKS), first = below(lengths[block]);
  return (struct section){blocks[block], first, below(lengths[block] - first + 1)};
}

/* No two rows overlap. */
static unsigned long *row(int i) { return blocks[below(BLOCKS)] + 2 * i; }

static void add(const unsigned long *x, unsigned long *y, int first, int end) {
#pragma kpar parallel_for
  for (int i = first; i < end; i++) y[i] += 3 * x[i] + 1;
}

static void bump_rows(void) {
#pragma kpar parallel_for
  for (int i = 0; i < ROWS; i++) table[i][1] += table[i][0] + i;
}

static void reverse_rows(int count) {
#pragma kpar parallel_for
  for (int i = 0; i < count / 2; i++) {
    unsigned long *first = table[i];
    table[i] = table[count - 1 - i];
    table[count - 1 - i] = first;
  }
}

static void enter(struct section s) {
#pragma kpar enter data copyin(s.p[s.first : s.count])
  held[held_count++] = s;
}

static void leave(int index) {
  struct section s = held[index];
#pragma kpar exit data copyout(s.p[s.first : s.count])
  held[index] = held[--held_count];
}

static void edit(struct section s) {
#pragma kpar update host(s.p[s.first : s.count])
  for (int i = s.first; i < s.first + s.count; i++) hash = hash * 31 + s.p[i]++;
#pragma kpar update device(s.p[s.first : s.count])
}

static void steps(int count, int depth) {
  while (count--) {
    int a = below(BLOCKS), b = below(BLOCKS), n = lengths[a] < lengths[b] ? lengths[a] : lengths[b];
    struct section s = any_section();
    int choice = below(depth < 3 ? 10 : 8);
    if (choice == 0 && held_count < MAX_HELD) enter(s);
    if (choice == 1 && held_count) leave(below(held_count));
    if (choice == 2) add(blocks[a], blocks[b], 0, n);
    if (choice == 3 && a != b) add(blocks[a] + lengths[a], blocks[b] + lengths[b], -n, 0);
    if (choice == 4 || choice == 5) bump_rows();
    if (choice == 6) reverse_rows(ROWS - a % 2);
    if (choice == 7) edit(s);
    if (choice == 8) {
#pragma kpar data copy(s.p[s.first : s.count], blocks[b])
      steps(6, depth + 1);
    }
    if (choice == 9) {
#pragma kpar data copy(table)
      steps(8, depth + 1);
    }
  }
}

int main(void) {
  blocks[HEAP_BLOCKS] = left, blocks[HEAP_BLOCKS + 1] = right;
  lengths[HEAP_BLOCKS] = lengths[HEAP_BLOCKS + 1] = LENGTH;
  for (int seed = 0; seed < SEEDS; seed++) {
    state = seed;
    for (int i = 0; i < HEAP_BLOCKS; i++) {
      lengths[i] = 2 * ROWS + below(LENGTH);
      blocks[i] = calloc(lengths[i], sizeof **blocks);
    }
    table = malloc(ROWS * sizeof *table);
    for (int i = 0; i < ROWS; i++) table[i] = row(i);
    steps(40, 0);
    while (held_count) leave(0);
    for (int i = 0; i < BLOCKS; i++) edit((struct section){blocks[i], 0, lengths[i]});
    printf("%d: %lu %lu\n", seed, hash, table[0][1]);
    for (int i = 0; i < HEAP_BLOCKS; i++) free(blocks[i]);
    free(table);
  }
  return 0;
}
