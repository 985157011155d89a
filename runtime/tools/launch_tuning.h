/* A launch asks for its shape through the public tuning interface. */
#ifndef KPAR_TOOLS_LAUNCH_TUNING_H
#define KPAR_TOOLS_LAUNCH_TUNING_H

#include <kpar/launch.h>
#include <stdbool.h>
#include <stddef.h>

enum kpar_knob_kind { KPAR_KNOB_BLOCK_SIZE, KPAR_KNOB_PER_THREAD, KPAR_KNOB_TEAM_SIZE };

/* The legal values are the powers of two from `least` to `most`. */
struct kpar_knob {
  enum kpar_knob_kind kind;
  unsigned least, most;
  unsigned value; /* the default in, the choice out; an illegal answer leaves the default */
};

/* Returns false at once if no tool answers requests. Otherwise a context is open, on this thread,
 * until kpar_tune_launch_end. */
bool kpar_tune_launch(const struct kpar_launch *launch, size_t count, struct kpar_knob *knobs);
void kpar_tune_launch_end(void);

#endif
