// RUN: %same %s -fno-strict-aliasing --falls-back='the loops have dependences'
// RUN: %kparcc -O2 -fno-strict-aliasing %s -o %t && %t 2>&1 | grep -c 'runs in order' | grep -x 4
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 3000, ROOM = 4 * N };
static unsigned *a;

static void narrow_in_place(const long *from, int *to, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) to[i] = (int)(from[i] % 1000);
}

static int before[N];

union word {
  unsigned bits;
  float real;
};

static void other_member(union word *words, int n) {
#pragma kpar parallel_for
  for (int i = 1; i < n; i++) words[i].real = (float)(words[before[i]].bits % 1000);
}

struct base {
  unsigned count;
};

struct derived {
  struct base base;
  unsigned extra;
};

static void first_member(struct derived *items, int n) {
#pragma kpar parallel_for
  for (int i = 1; i < n; i++) items[i].base.count += ((struct base *)&items[before[i]])->count;
}

static void container(struct derived *items, int n) {
#pragma kpar parallel_for
  for (int i = 1; i < n; i++) {
    const struct derived *other =
        (struct derived *)((char *)&items[i - 1].extra - sizeof(struct base));
    items[i].base.count += other->base.count;
  }
}

static void show_and_fill(void) {
  unsigned hash = 0;
  for (unsigned i = 0; i < ROOM; i++) hash = hash * 31 + a[i], a[i] = i * 2654435761U >> 12;
  printf("%u\n", hash);
}

int main(void) {
  a = calloc(ROOM, sizeof *a);
  show_and_fill();
  for (int i = 1; i < N; i++) before[i] = i - 1;
  narrow_in_place((long *)a, (int *)a, N), show_and_fill();
  other_member((union word *)a, N), show_and_fill();
  first_member((struct derived *)a, N), show_and_fill();
  container((struct derived *)a, N), show_and_fill();
  free(a);
}
