// Seeded random kernels on tables of pointers give the results of plain cc. The tables have unused
// entries, share rows, are passed twice, and at times lie in one block with their rows.
//
// RUN: %same %s --each=SEED=1,2,3
// RUN: cc -w -O1 %s -o %t.plain && %gpu-kparcc -O1 %s -o %t.gpu
// RUN: for seed in 4 5 6 7 8 9; do SEED=$seed %t.plain > %t.want && \
// RUN:   %on-gpu SEED=$seed KPAR_STANDIN_MEMORY=$((seed % 2 ? 2000000 : 1 << 30)) %t.gpu \
// RUN:   | diff %t.want - || exit 1; done
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned long word;
enum { LISTS = 5, POOLS = 5, WIDTH = 24, STEPS = 300 };

struct item {
  word *first, number, *second;
};

static struct list {
  struct item *items;
  word **rows, *own_rows;
  long count, room;
} lists[LISTS];

static word *pools[POOLS], state, digest;
static long pool_rows[POOLS];

static long below(long n) {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (long)(state >> 33) % n;
}

static void note(word value) { digest = digest * 31 + value; }

static void *with_garbage(size_t bytes) {
  return memset(malloc(bytes), (int[]){0, 0xbe, 0xff}[below(3)], bytes);
}

static word *any_row(const struct list *list) {
  long pool = below(POOLS);
  return list->own_rows && below(4) ? list->own_rows + below(list->room) * WIDTH
                                    : pools[pool] + below(pool_rows[pool]) * WIDTH;
}

static void fill(struct list *list, long from, long to) {
  for (long i = from; i < to; i++) {
    word *first = any_row(list), *second = any_row(list);
    list->items[i] = (struct item){first, i, second};
    list->rows[i] = any_row(list);
  }
}

static void make(struct list *list) {
  list->room = 4 + below(below(2) ? 30 : 700);
  if (below(3)) {
    list->items = with_garbage(list->room * sizeof *list->items);
    list->rows = with_garbage(list->room * sizeof *list->rows);
  } else {
    list->items = with_garbage(list->room * (sizeof *list->items + sizeof(word[1 + WIDTH])));
    list->rows = (word **)(list->items + list->room);
    list->own_rows = (word *)(list->rows + list->room);
  }
  list->count = 1 + below(list->room / 2);
  fill(list, 0, list->count);
}

// The two lists may be one.
static void read_rows(const struct list *one, const struct list *other, long from, long both) {
  const struct item *a = one->items, *b = other->items;
  word **t = one->rows, **u = other->rows, sum = 0;
  long column = below(WIDTH);
  if (below(2)) {
#pragma kpar parallel_reduce(+ : sum)
    for (long i = from; i < both; i++) sum += t[i][1] - u[i][WIDTH - 1] + a[i].first[column];
  } else if (below(2)) {
#pragma kpar parallel_reduce(+ : sum)
    for (long i = 0; i < both; i++) sum += (a[i].first == b[i].first) + 2 * (t[i] == a[i].second);
  } else {
#pragma kpar parallel_reduce(+ : sum)
    for (long i = 0; i < both; i++) {
      const struct list *list = i % 2 ? one : other;
      sum += list->items[i * i % list->count].second[column] + list->rows[i][0];
    }
  }
  note(sum);
}

static void write_rows(struct list *list, long from) {
  long pool = below(POOLS), words = pool_rows[pool] * WIDTH, n = list->count, column = below(WIDTH);
  word **rows = list->rows, *data = pools[pool];
  struct item *items = list->items;
  if (below(2)) {
#pragma kpar parallel_for
    for (long i = from; i < n; i++) {
#pragma kpar atomic
      rows[i][column] += i + 7;
    }
  } else if (below(2)) {
#pragma kpar parallel_for
    for (long i = 0; i < words; i++) data[i] = data[i] * 3 + i;
  } else {
#pragma kpar parallel_reduce(+ : items[0].number)
    for (long i = 0; i < words; i++) items[0].number += data[i];
  }
}

static void write_pointers(struct list *to, const struct list *other, long from, long both) {
  struct item *a = to->items;
  const struct item *b = other->items;
  word **t = to->rows, **u = other->rows;
  long n = to->count, added = both < to->room - n ? both : to->room - n;
  if (below(2)) {
#pragma kpar parallel_for
    for (long i = 0; i < added; i++) a[n + i] = b[i];
#pragma kpar parallel_for
    for (long i = 0; i < added; i++) t[n + i] = u[i];
    to->count += added;
  } else if (below(2)) {
#pragma kpar parallel_for
    for (long i = from; i < both; i++) a[i] = b[i];
  } else {
#pragma kpar parallel_for
    for (long i = from; i < n; i++) a[i] = (struct item){a[i].second, a[i].number + 1, a[i].first};
  }
}

static void use_on_host(struct list *list, long from) {
  switch (below(4)) {
  case 0: fill(list, from, list->count); break;
  case 1: note(list->items[from].first[below(WIDTH)]++); break;
  case 2:
    list->count = 1 + from;
    memset(list->items + list->count, 0xff, (list->room - list->count) * sizeof *list->items);
    break;
  default:
    for (long i = 0; i < list->count; i++)
      note(list->items[i].first[0] + list->items[i].number + list->rows[i][3]);
  }
}

int main(void) {
  state = strtoul(getenv("SEED"), NULL, 10);
  for (int k = 0; k < POOLS; k++) {
    pool_rows[k] = 1 + below(k < 3 ? 20 : 2000);
    pools[k] = with_garbage(pool_rows[k] * sizeof(word[WIDTH]));
  }
  for (int k = 0; k < LISTS; k++) make(&lists[k]);
  for (int step = 0; step < STEPS; step++) {
    struct list *one = &lists[below(LISTS)], *other = &lists[below(LISTS)];
    long from = below(3) ? 0 : below(one->count);
    long both = one->count < other->count ? one->count : other->count;
    switch (below(4)) {
    case 0: read_rows(one, other, from, both); break;
    case 1: write_rows(one, from); break;
    case 2: write_pointers(one, other, from, both); break;
    default: use_on_host(one, from);
    }
    printf("%d %lu\n", step, digest);
  }
}
