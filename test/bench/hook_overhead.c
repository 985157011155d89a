/* What the tool hooks add to a host launch. Exits with 1 if, with no tool, that is 10 ns or more.
 *
 * The runtime has no build without hooks. So the hooks, which are inline, are timed here by
 * themselves, beside all that the runtime does for a launch. */
#include "../../runtime/tools/hooks.h"

#include <kpar.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LAUNCHES = 200000, REPEATS = 25 };

/* The runtime hides its own, so the hooks in this file use these. */
atomic_bool kpar_tools_listening;
void kpar_tools_begin_kernel(const struct kpar_launch *launch) { exit(launch ? 2 : 3); }
void kpar_tools_end_kernel(const struct kpar_launch *launch) { exit(launch ? 2 : 3); }

static void hooks_alone(struct kpar_launch *launch) {
  kpar_hook_begin_kernel(launch);
  kpar_hook_end_kernel(launch);
}

/* The calls that generated code makes. */
static void whole_launch(struct kpar_launch *launch) {
  static struct kpar_kernel kernel = {
      .name = "empty", .file = __FILE__, .flags = KPAR_KERNEL_ON_HOST, .rank = 1};
  if (kpar_begin(launch, &kernel, NULL, 1)) kpar_submit(launch);
  kpar_end(launch);
}

static double nanoseconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return 1e9 * (double)(now.tv_sec % 86400) + (double)now.tv_nsec;
}

/* The pointer is volatile so that each launch stays a call, whose cost is counted too. */
static double show(const char *title, void (*volatile run)(struct kpar_launch *)) {
  struct kpar_launch launch = {0};
  double best = 1e9;
  for (int repeat = 0; repeat < REPEATS; repeat++) {
    double start = nanoseconds();
    for (int i = 0; i < LAUNCHES; i++) run(&launch);
    double each = (nanoseconds() - start) / LAUNCHES;
    if (each > 0 && each < best) best = each;
  }
  printf("%-44s %6.1f ns\n", title, best);
  return best;
}

static void begin(const char *name, uint32_t device, uint64_t *id) {
  (void)name;
  *id = device;
}

int main(void) {
  double hooks = show("the hooks of a launch, no tool", hooks_alone);
  show("the runtime's part of a launch, no tool", whole_launch);
  kpar_set_callbacks(&(kpar_callbacks){.begin_parallel_for = begin});
  show("the runtime's part of a launch, one callback", whole_launch);
  return hooks >= 10;
}
