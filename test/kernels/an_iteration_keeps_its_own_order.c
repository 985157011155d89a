// RUN: %same %s -O3 -fno-strict-aliasing
/* Iterations are independent, but within one the accesses overlap, or a local lies in memory. A
 * compiler that is told of the first alone gets these wrong. */
#include <stdio.h>
enum { N = 3000 };
struct pair {
  int x, y;
};
struct triple {
  int v[3];
};
static int cells[N][2], out[N];

static void show(const char *name) {
  unsigned hash = 0;
  for (int i = 0; i < N; i++) {
    hash = hash * 31 + (unsigned)(cells[i][0] * 7 + cells[i][1] * 3 + out[i]);
    cells[i][0] = i % 13, cells[i][1] = i % 5, out[i] = i % 3;
  }
  printf("%s %u\n", name, hash);
}

static int second(const struct pair *p) { return p->y; }
static void clear_second(struct pair *p) { p->y = 0; }
static int component(struct triple t, int d) { return t.v[d]; }

__attribute__((noinline)) static void overlapping(struct pair *to, struct pair *from, int one) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    to[i].x = from[i].x + 1;
    to[i].y = from[i].y + from[i].x;
  }
  show("in place");
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    int first = cells[i][0];
    cells[i][one] += 3;
    out[i] = first + cells[i][1];
  }
  show("chosen component");
#pragma kpar team
  for (int t = 0; t < 1; t++) {
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) {
      int *flat = &to->x, at = i + i, first = from[i].x;
      flat[at + one] = 9;
      out[i] = first + second(&from[i]);
    }
  }
  show("read by a call");
#pragma kpar ivdep
  for (int i = 0; i < N; i++) {
    int first = from[i].x;
    clear_second(&to[i]);
    out[i] = first + from[i].y;
  }
  show("written by a call");
}

static void locals(void) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) out[i] = component((struct triple){{i, 2 * i, 3 * i}}, out[i]);
  show("struct");
#pragma kpar simd
  for (int i = 0; i < N; i++) {
    int multiples[3] = {i, 2 * i, 3 * i};
    out[i] = multiples[out[i]];
  }
  show("array");
#pragma kpar parallel_for
  for (int i = 0; i < N; i++)
    out[i] = (int)sizeof(({
      goto never;
    never:
      i;
    }));
  show("label");
}

int main(int argc, char **argv) {
  (void)argv;
  struct pair *volatile pairs = (struct pair *)cells;
  show("start");
  overlapping(pairs, pairs, argc);
  locals();
  return 0;
}
