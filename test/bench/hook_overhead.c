/* What the tool hooks add to a host launch. Exits with 1 if, with no tool, that is 10 ns or more.
 *
 * The hooks cannot be switched off, so the figure is an upper bound: all that the runtime does for
 * a launch, timed by making the calls that generated code makes. */
#include <kpar.h>
#include <kpar/launch.h>
#include <stdio.h>
#include <time.h>

enum { LAUNCHES = 200000, REPEATS = 25 };

static double nanoseconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return 1e9 * (double)(now.tv_sec % 86400) + (double)now.tv_nsec;
}

static double best_launch(void) {
  static struct kpar_kernel kernel = {
      .name = "empty", .file = __FILE__, .line = __LINE__, .flags = KPAR_KERNEL_ON_HOST, .rank = 1};
  double best = 1e9;
  for (int repeat = 0; repeat < REPEATS; repeat++) {
    double start = nanoseconds();
    for (int i = 0; i < LAUNCHES; i++) {
      struct kpar_launch launch;
      if (kpar_begin(&launch, &kernel, NULL, 1)) kpar_submit(&launch);
      kpar_end(&launch);
    }
    double each = (nanoseconds() - start) / LAUNCHES;
    if (each > 0 && each < best) best = each;
  }
  return best;
}

static void begin(const char *name, uint32_t device, uint64_t *id) {
  (void)name;
  *id = device;
}

int main(void) {
  double bare = best_launch();
  kpar_set_callbacks(&(kpar_callbacks){.begin_parallel_for = begin});
  printf("runtime's share of a host launch, no tool:     %6.1f ns\n", bare);
  printf("runtime's share of a host launch, one callback: %5.1f ns\n", best_launch());
  return bare >= 10;
}
