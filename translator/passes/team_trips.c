/* The lengths of a team's inner loops, as far as the launch can know them. */
#include "passes.h"

static const char *trips_at_launch(const struct kernel *kernel, const struct node *bounds) {
  struct text product = {0};
  bool is_guess;
  EACH (loop, bounds->nest->loops) {
    size_t slot = 3 * (size_t)(loop - bounds->nest->loops.items);
    const char *first = launch_value(kernel, child(child(bounds, slot), 0), &is_guess);
    const char *bound = launch_value(kernel, child(bounds, slot + 1), &is_guess);
    if (!first || !bound || !loop->step) return NULL;
    text_add(&product, "%s(((long)%s - (long)%s) / %ld%s)", product.length ? " * " : "", bound,
             first, loop->step,
             loop->relation == AT_MOST || loop->relation == AT_LEAST ? " + 1" : "");
  }
  return product.data;
}

/* The launch shapes teams by their inner loops. One of unknown length makes the longest unknown. */
static string_list estimate_trips(const struct kernel *kernel, unsigned level) {
  string_list list = {0};
  bool known = true;
  *APPEND(list) = "1";
  EACH_NODE (node, kernel->code.body) {
    if (node->kind != NODE_BOUNDS || node->nest->level != level) continue;
    const char *trips = trips_at_launch(kernel, node);
    known &= node->nest->regular = trips != NULL;
    if (trips) *APPEND(list) = trips;
  }
  return known ? list : (string_list){0};
}

void estimate_team_trips(struct unit *unit) {
  EACH (each, unit->kernels) {
    struct kernel *kernel = *each;
    if (!kernel->symbol || !is_team(kernel->nest)) continue;
    kernel->thread_trips = estimate_trips(kernel, 1);
    kernel->vector_trips = estimate_trips(kernel, 2);
  }
}
