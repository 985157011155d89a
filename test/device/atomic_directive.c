// `#pragma kpar atomic` on every integer width, float and double: in global memory, in team scratch
// and on an iteration's own variable. Narrow targets share a word with their neighbours.
// RUN: %same %s
#include <math.h>
#include <stdio.h>

enum { N = 3000, SLOTS = 8 };
#define ATOMIC _Pragma("kpar atomic")

// Each slot gets updates whose order does not matter.
#define UPDATE_NUMBER(slots, i)                                                                    \
  ATOMIC slots[0] += i % 5;                                                                        \
  ATOMIC slots[1]--;                                                                               \
  ATOMIC if (i % 97 > slots[2]) slots[2] = i % 97;                                                 \
  ATOMIC slots[3] = 42;                                                                            \
  ATOMIC slots[4] *= i % 1000 ? 1 : 3
#define UPDATE_INTEGER(slots, i)                                                                   \
  UPDATE_NUMBER(slots, i);                                                                         \
  ATOMIC slots[5] |= 1 << i % 6;                                                                   \
  ATOMIC slots[6] = slots[6] ^ i * 7;                                                              \
  ATOMIC slots[7] &= ~(4 << i % 3)
#define UPDATE_FLOATING(slots, i)                                                                  \
  UPDATE_NUMBER(slots, i);                                                                         \
  ATOMIC slots[5] = fmin(slots[5], i % 50 ? -i : NAN);                                             \
  ATOMIC slots[6] -= 0.5;                                                                          \
  ATOMIC slots[7] /= i % 1000 ? 1 : 2

#define DEFINE(name, type, UPDATE)                                                                 \
  static void update_##name(type *slots, int i) { UPDATE(slots, i); }                              \
  static void test_##name(void) {                                                                  \
    static type slots[SLOTS] = {1, 1, 1, 1, 1, 1, 1, 127};                                         \
    double copied[SLOTS];                                                                          \
    _Pragma("kpar team") {                                                                         \
      type scratch[SLOTS];                                                                         \
      for (int k = 0; k < SLOTS; k++) scratch[k] = slots[k];                                       \
      _Pragma("kpar parallel_for") for (int i = 0; i < N; i++) {                                   \
        type own[SLOTS] = {0};                                                                     \
        update_##name(own, i);                                                                     \
        update_##name(scratch, i);                                                                 \
        update_##name(slots, i + own[0]);                                                          \
      }                                                                                            \
      for (int k = 0; k < SLOTS; k++) copied[k] = scratch[k];                                      \
    }                                                                                              \
    printf(#type ":");                                                                             \
    for (int k = 0; k < SLOTS; k++) printf(" %.17g %.17g", (double)slots[k], copied[k]);           \
    printf("\n");                                                                                  \
  }

DEFINE(bytes, signed char, UPDATE_INTEGER)
DEFINE(shorts, unsigned short, UPDATE_INTEGER)
DEFINE(ints, int, UPDATE_INTEGER)
DEFINE(longs, long, UPDATE_INTEGER)
DEFINE(floats, float, UPDATE_FLOATING)
DEFINE(doubles, double, UPDATE_FLOATING)

static void test_tickets(void) {
  static int taken[2 * N + 1];
  unsigned next = 0;
  short after = N;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    int ticket;
    ATOMIC ticket = next++;
    taken[ticket] = 1;
    ATOMIC ticket = (after += 1);
    taken[ticket] = 1;
  }
  int count = 0;
  for (int i = 0; i <= 2 * N; i++) count += taken[i];
  printf("tickets: %d %u %d %d\n", count, next, after, taken[N]);
}

// The GPU's own float instruction would flush the first sum to zero. The second truncates at
// every step.
static void test_conversions(void) {
  float tiny = 0;
  int truncated = 0;
  unsigned long least = -1UL;
  _Bool flag = 0;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    ATOMIC tiny += 0x1p-149F;
    ATOMIC truncated += 1.75;
    ATOMIC if (-2UL - i < least) least = -2UL - i;
    ATOMIC flag |= i & 2;
  }
  printf("conversions: %a %d %lu %d\n", tiny, truncated, least, flag);
}

int main(void) {
  test_bytes();
  test_shorts();
  test_ints();
  test_longs();
  test_floats();
  test_doubles();
  test_tickets();
  test_conversions();
  return 0;
}
