// RUN: %same %s
#include <math.h>
#include <stdio.h>
enum { N = 20011 };
static int slots[N], other[N];
static struct {
  short narrow;
  unsigned long wide;
} cell = {1, 1};
static double half_sum;
static void add_half(double x) {
#pragma kpar atomic
  half_sum = half_sum + x / 2;
}

// Each update would give another value if its operand were first converted to the object's type.
static void mix_types(void) {
  enum { COUNT = 3000 };
  static struct {
    float sum, rest, kept, product;
    int whole, quotient;
    signed char tiny;
    _Bool truth;
  } cells[COUNT];
  static float scattered[COUNT];
  const double nudge = 0x1p-24 + 0x1p-50;
  for (int i = 0; i < COUNT; i++) {
    scattered[i] = cells[i].sum = 1, cells[i].rest = -1, cells[i].product = 3;
    cells[i].whole = -5, cells[i].quotient = 7, cells[i].tiny = 10;
  }
#pragma kpar parallel_for
  for (int i = 0; i < COUNT; i++) {
#pragma kpar atomic
    cells[i].kept = cells[i].sum += nudge;
#pragma kpar atomic
    cells[i].rest = cells[i].rest - nudge;
#pragma kpar atomic
    cells[i].product *= 1 + nudge;
#pragma kpar atomic
    cells[i].whole += 1.5;
#pragma kpar atomic
    cells[i].quotient /= 1L << 32 | 1;
#pragma kpar atomic
    cells[i].tiny *= 2.5F;
#pragma kpar atomic
    cells[i].truth -= 0.25;
  }
#pragma kpar parallel_for
  for (int i = 0; i < COUNT; i++) {
#pragma kpar atomic
    scattered[i * 7 % COUNT] += nudge;
  }
  printf("%a %a %a %a %a %d %d %d %d\n", scattered[9], cells[9].sum, cells[9].kept, cells[9].rest,
         cells[9].product, cells[9].whole, cells[9].quotient, cells[9].tiny, cells[9].truth);
}

int main(void) {
  mix_types();
  int ticket = 0, after = 0, flag = 0, flips = 0, low = 1 << 30;
  unsigned product = 1, halved = 1U << 31, bits = 0;
  float high = -1, sum = 0;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    int mine, next;
#pragma kpar atomic
    mine = ticket++;
#pragma kpar atomic
    next = (after += 1);
    slots[mine]++, other[next - 1]++;
#pragma kpar atomic
    cell.narrow -= 3;
#pragma kpar atomic
    cell.wide = (unsigned long)i * i + cell.wide;
#pragma kpar atomic
    product *= 2U * i + 1;
#pragma kpar atomic
    bits |= 1U << i % 19;
#pragma kpar atomic
    flips = 1 - flips;
#pragma kpar atomic
    flag = 7;
#pragma kpar atomic
    if (low > i % 500 + 3) low = i % 500 + 3;
#pragma kpar atomic
    high = fmaxf((float)(i % 333), high);
#pragma kpar atomic
    sum--;
    if (i % 1000 == 0) {
#pragma kpar atomic
      halved >>= 1;
    }
    add_half(i);
  }
  int once = 1;
  for (int i = 0; i < N; i++) once &= slots[i] == 1 && other[i] == 1;
  printf("%d %d %d %lu %u %u %d %d %d %g %g %u %.1f\n", once, ticket, cell.narrow, cell.wide,
         product, bits, flips, flag, low, high, sum, halved, half_sum);
  return 0;
}
