/* What learning the heap's blocks adds to malloc plus free, with a million live blocks. Run it with
 * KPAR_CHECK=1, which switches tracking on. Exits with 1 if the cost more than doubles for blocks
 * below 16 KiB; larger ones go into a tree. */
#include <kpar.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LIVE = 1 << 20, PAIRS = 1 << 21, REPEATS = 7 };

/* The allocator behind kpar's. */
void *__libc_malloc(size_t bytes);
void __libc_free(void *block);

struct allocator {
  void *(*allocate)(size_t);
  void (*release)(void *);
  void *blocks[LIVE];
};

static struct allocator plain, tracked;

struct pattern {
  const char *name;
  size_t least, spread; /* of the sizes */
  size_t replaced;      /* how many of the live blocks take part */
};

static double nanoseconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return 1e9 * (double)(now.tv_sec % 86400) + (double)now.tv_nsec;
}

static double replace_blocks(struct allocator *allocator, struct pattern pattern) {
  uint64_t random = 1;
  double start = nanoseconds();
  for (int i = 0; i < PAIRS; i++) {
    random = random * 6364136223846793005u + 1442695040888963407u;
    void **block = &allocator->blocks[(random >> 40) & (pattern.replaced - 1)];
    allocator->release(*block);
    *block = allocator->allocate(pattern.least + ((random >> 20) & (pattern.spread - 1)));
    *(volatile char *)*block = 1;
  }
  return (nanoseconds() - start) / PAIRS;
}

static double least(double a, double b) { return b > 0 && b < a ? b : a; }

int main(void) {
  static const struct pattern patterns[] = {
      {"one block of 64 bytes, again and again", 64, 1, 1},
      {"256 blocks of 16 to 271 bytes", 16, 256, 256},
      {"any of the million, 16 to 79 bytes", 16, 64, LIVE},
      {"256 blocks of 1 to 9 KiB", 1024, 8192, 256},
      {"256 blocks of 16 to 48 KiB", 16384, 32768, 256},
  };
  if (!getenv("KPAR_CHECK")) {
    fputs("run with KPAR_CHECK=1\n", stderr);
    return 2;
  }
  kpar_initialize(NULL, NULL);
  plain.allocate = __libc_malloc, plain.release = __libc_free;
  tracked.allocate = malloc, tracked.release = free;
  for (int i = 0; i < LIVE; i++) plain.blocks[i] = plain.allocate(48);
  for (int i = 0; i < LIVE; i++) tracked.blocks[i] = tracked.allocate(48);
  int slow = 0;
  printf("%-42s %9s %9s %6s\n", "malloc plus free", "plain", "tracked", "ratio");
  for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
    double before = 1e9, after = 1e9;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
      before = least(before, replace_blocks(&plain, patterns[i]));
      after = least(after, replace_blocks(&tracked, patterns[i]));
    }
    printf("%-42s %6.1f ns %6.1f ns %6.2f\n", patterns[i].name, before, after, after / before);
    slow |= patterns[i].least < 16384 && after > 2 * before;
  }
  return slow;
}
