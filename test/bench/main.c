/* The benchmark's command line and its table. docs/performance.md describes both. */
#include "measure.h"

#include <kpar.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct side *const sides[] = {&kpar_side,
#ifdef BENCH_GPU
                                           &cuda_side, &cub_side,
#else
                                           &serial_side, &openmp_side,
#endif
#ifdef BENCH_KOKKOS
                                           &kokkos_side,
#endif
                                           NULL};

#ifdef BENCH_GPU
static const struct row *const rows = gpu_rows;
#else
static const struct row *const rows = host_rows;
#endif

struct options {
  FILE *csv;
  long max;
  char **words;
  int word_count;
};

static _Noreturn void refuse(const char *argument, const char *reason) {
  fprintf(stderr, "bench: %s: %s\nusage: bench [--csv=FILE] [--max=SIZE] [KERNEL...]\n", argument,
          reason);
  exit(2);
}

static bool names_a_kernel(const char *word) {
  for (const struct row *row = rows; row->kernel; row++)
    if (strstr(row->kernel, word)) return true;
  return false;
}

static struct options parse(char **arguments) {
  struct options options = {.max = LONG_MAX, .words = arguments};
  const char *csv = NULL;
  for (char *argument, *end; (argument = *arguments++);) {
    if (!strncmp(argument, "--csv=", 6)) {
      csv = argument + 6;
    } else if (!strncmp(argument, "--max=", 6)) {
      options.max = strtol(argument + 6, &end, 10);
      if (*end || options.max < SAMPLE) refuse(argument, "expected a number from 4096 up");
    } else if (names_a_kernel(argument)) {
      options.words[options.word_count++] = argument;
    } else {
      refuse(argument, "neither an option nor part of a kernel's name");
    }
  }
  if (csv && !(options.csv = fopen(csv, "w"))) refuse(csv, "cannot be written");
  return options;
}

static bool selected(const struct options *options, const struct row *row) {
  for (int i = 0; i < options->word_count; i++)
    if (strstr(row->kernel, options->words[i])) return true;
  return !options->word_count;
}

/* Halving keeps a matrix's edge a multiple of the tile's. */
static long limited(long size, int rank, long max) {
  while (pow((double)size, rank) > (double)max && size > TILE) size /= 2;
  return rank == 2 ? size / TILE * TILE : size;
}

static void describe(char *text, size_t room, long size, int rank) {
  int exponent;
  if (rank > 1)
    snprintf(text, room, "%ld^%d", size, rank);
  else if (frexp((double)size, &exponent) == 0.5)
    snprintf(text, room, "2^%d", exponent - 1);
  else
    snprintf(text, room, "%ld", size);
}

static void print(const char *kernel, const char *size, const struct timing *timings, int count) {
  printf("%-9s %7s %9.1f", kernel, size, timings->microseconds);
  for (const struct timing *t = timings + 1; t < timings + count; t++) {
    double ratio = t->microseconds / timings->microseconds;
    char target[16] = "";
    if (t->target)
      snprintf(target, sizeof target, "%s%.2f", ratio < t->target ? "<<" : ">=", t->target);
    printf(" | %-6s %9.1f %5.2f %-6s", t->peer, t->microseconds, ratio, target);
  }
  for (int i = 0; i < count; i++)
    if (timings[i].wrong) printf(" WRONG:%s", timings[i].peer);
  putchar('\n');
}

/* Returns whether every side was right. */
static bool run(const struct options *options, const struct row *row, long size) {
  struct timing timings[MAX_PEERS];
  char text[32];
  size = limited(size, row->rank, options->max);
  describe(text, sizeof text, size, row->rank);
  int count = measure(sides, row, size, timings);
  print(row->kernel, text, timings, count);
  bool right = true;
  for (const struct timing *t = timings; t < timings + count; t++) {
    right &= !t->wrong;
    if (options->csv)
      fprintf(options->csv, "%s,%s,%s,%.3f,%.3f,%g,%d\n", row->kernel, text, t->peer,
              t->microseconds, t->microseconds / timings->microseconds, t->target, t->wrong);
  }
  fflush(NULL);
  return right;
}

int main(int argc, char **argv) {
  kpar_initialize(&argc, argv);
  struct options options = parse(argv + 1);
  if ((rows == gpu_rows) != !strcmp(kpar_backend_name(), "cuda"))
    refuse(kpar_backend_name(), "not the backend that this program measures");
  for (const struct side *const *side = sides; *side; side++)
    if ((*side)->start) (*side)->start();

  printf("%-9s %7s %9s | peer, its us, kpar's speed over its, target (<< missed)\n", "kernel",
         "size", "kpar us");
  if (options.csv) fputs("kernel,size,peer,microseconds,ratio,target,wrong\n", options.csv);
  bool right = true;
  for (const struct row *row = rows; row->kernel; row++)
    for (const long *size = row->sizes; *size && selected(&options, row); size++)
      right &= run(&options, row, *size);

  for (const struct side *const *side = sides; *side; side++)
    if ((*side)->stop) (*side)->stop();
  if (options.csv && (ferror(options.csv) | fclose(options.csv))) refuse("--csv", "writing failed");
  return !right;
}
