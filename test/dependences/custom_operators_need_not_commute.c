// RUN: %same %s
#include <stdio.h>

struct map {
  unsigned times, plus;
};

static void then(struct map *into, const struct map *from) {
  *into = (struct map){into->times * from->times, into->plus * from->times + from->plus};
}

static void keep_last(int *into, const int *from) {
  if (*from) *into = *from;
}

int main(void) {
  struct map all = {3, 4}, rows[9];
  int last = 0;
#pragma kpar reduce(then, (struct map){1, 0} : all) reduce(keep_last, 0 : last)
  for (int i = 0; i < 20011; i++) {
    then(&all, &(struct map){2 * i + 1, i});
    keep_last(&last, &(int){i % 997 ? 0 : i});
  }
#pragma kpar team reduce(then, (struct map){1, 0} : all)
  for (int t = 0; t < 9; t++) {
    struct map row = {1, t};
#pragma kpar reduce(then, (struct map){1, 0} : row)
    for (int i = 0; i < 301; i++) then(&row, &(struct map){2 * i + 3, t + i});
    rows[t] = row;
#pragma kpar parallel_for
    for (int i = 0; i < 77; i++) then(&all, &(struct map){5, t * i});
  }
  printf("%u %u %d %u %u\n", all.times, all.plus, last, rows[0].plus, rows[8].plus);
}
