// RUN: %same %s
/* Unions, bit-fields, packed and aligned structs, and initialisers of them all. */
#include <stdio.h>
#include <string.h>
enum { N = 200 };
struct __attribute__((packed)) tight {
  char tag;
  double value;
  unsigned low : 3, : 2, high : 14;
  short pair[2];
};
#pragma pack(push, 2)
struct paired {
  char tag;
  long value;
};
#pragma pack(pop)
typedef int aligned_int __attribute__((aligned(16)));
struct loose {
  char tag;
  _Alignas(32) float value;
  aligned_int number;
  long double unused;
  void (*callback)(void);
  struct {
  } nothing;
  signed small : 4;
  _Bool flag : 1;
  enum { NO, YES } answer : 2;
  union {
    float real;
    unsigned bits;
    struct {
      unsigned char first, second;
    };
  };
};
struct point {
  int x, y, path[3];
  char name[6];
};
static struct tight tight[N];
static struct paired paired[N];
static struct loose loose[N];
static struct point points[N];
static struct point moved(struct point p, const int *by) {
  return (struct point){p.y + by[0], .y = p.x + by[1]};
}

int main(void) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    tight[i] = (struct tight){'t', i * 0.5, i, 100 * i, {[1] = (short)-i}};
    tight[i].value += 1, tight[i].low -= 2, tight[i].pair[0]++;
    paired[i].value = -1000003L * i;
    struct loose *l = &loose[i];
    l->value = (float)i, l->number = i, l->small = i, l->answer = YES, l->real = 1.5F + (float)i;
    l->flag--;
    l->second ^= (unsigned char)(l->bits >> 23);
    struct point p = {.path = {[2] = i, [0] = 1}, .name = "ab", .x = i},
                 q[2] = {[1].y = 4, [0] = p};
    p = (struct point){p.y, p.x};
    points[i] = moved(q[0], (int[]){q[1].y, p.y});
    memcpy(points[i].name, q[0].name, sizeof p.name);
    points[i].path[1] =
        moved(p, q[0].path).x + (int)sizeof *l + (int)__builtin_offsetof(struct tight, pair);
  }
  for (int i = 3; i < N; i += 98)
    printf("%g %d %d %d %d %ld %g %d %d %d %d %x %d %d %d %s\n", tight[i].value, tight[i].low,
           tight[i].high, tight[i].pair[0], tight[i].pair[1], paired[i].value, loose[i].value,
           loose[i].number, loose[i].small, loose[i].flag, loose[i].answer, loose[i].bits,
           points[i].x, points[i].y, points[i].path[1], points[i].name);
  return 0;
}
