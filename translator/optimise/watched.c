/* Spreads the inner loops of a kernel's watched copy, so that it fills the device as a plain launch
 * does. The threads of an iteration leave the same marks, and so never collide with each other.
 *
 * It has the axes of the schedule by threads, and takes its lengths from that. But a thread takes
 * every so-manieth trip, so any length will do. Where that schedule does not hold, each inner axis
 * gets one thread, and the loops run as they are written. One copy thus serves all launches. */
#include "draft.h"

/* Its probes would be lost where it becomes a loop. */
static bool has_row_copy(const struct node *code) {
  EACH_NODE (node, code)
    if (is_row_copy(node)) return true;
  return false;
}

/* Only a single thread can tell which elements of a private variable it has set. */
static bool can_spread(const struct kernel *kernel) {
  if (!kernel->test || !(kernel->test->flags & KPAR_WATCHES_ON_DEVICE) ||
      kernel->test->privates.count || minds_order(kernel->nest))
    return false;
  EACH (function, kernel->nest->callees.visible)
    if (has_row_copy((*function)->device->body)) return false;
  return !has_row_copy(kernel->code.body);
}

void spread_watched_copy(struct kernel *kernel, const struct node *code, struct schedule *plain) {
  const size_t own = kernel->nest->loops.count;
  if (plain->mapping != KPAR_BY_THREADS || plain->rank == own || !can_spread(kernel)) return;
  struct draft *draft = start_draft(kernel, code, KPAR_BY_THREADS, 1);
  draft->is_watched = true;
  spread_loops(draft);
  draft->kernel->symbol = kernel->symbol;
  kernel->watched_schedule = draft->schedule;
  for (size_t axis = own; axis < plain->rank; axis++)
    plain->watched_axes |= 1U << place_of(plain, axis);
}
