// RUN: %same %s
/* Scans by each built-in operator, into members and sections, with `final` under control flow. */
#include <stdio.h>
enum { N = 9001 };
static long out[N];

static void show(const char *what) {
  unsigned long hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + (unsigned long)out[i];
  printf("%s %lu\n", what, hash);
}

static void operators(void) {
  unsigned product = 1, all_bits = ~0U, any_bits = 0;
  int least = 1000, all = 1, any = 0, low_at = -1;
  double low = 1e9;
#pragma kpar scan(* : product) scan(& : all_bits) scan(| : any_bits) scan(min : least) \
    scan(&& : all) scan(|| : any) scan(minloc : low, low_at)
  for (int i = 0; i < N; i++) {
    int value = (N - i) * 7 % 1013 + (N - i) / 10;
#pragma kpar final
    out[i] = product + 3L * least + 5L * low_at;
    product *= 2U * i + 1;
    all_bits &= ~(1U << i / 300);
    any_bits |= 1U << i / 400;
    least = value < least ? value : least;
    all = all && i < 5000;
    any = any || i == 7000;
    if (value < low) low = value, low_at = i;
#pragma kpar final
    out[i] += 7L * product + 11L * all_bits + any_bits + 13L * least + 17L * all + 19L * any + low_at;
  }
  show("operators");
}

struct tally {
  int total;
};

static void places(struct tally *tally, int *counts) {
#pragma kpar scan(+ : tally->total, counts[1 : 4])
  for (int i = 0; i < N; i++) {
    if (i % 3) {
#pragma kpar final
      out[i] = tally->total + counts[1 + i % 4];
      tally->total++;
    }
    for (int k = 0; k < i % 3; k++) {
      counts[1 + (i + k) % 4]++;
#pragma kpar final
      out[i] += counts[2];
    }
  }
  show("places");
}

int main(void) {
  struct tally tally = {5};
  int counts[6] = {1, 2, 3, 4, 5, 6};
  operators();
  places(&tally, counts);
  printf("%d %d %d %d\n", tally.total, counts[0], counts[4], counts[5]);
  return 0;
}
