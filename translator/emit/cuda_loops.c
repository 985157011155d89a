/* The iterations of a parallel loop on the device, and how a group of threads shares an inner one.
 */
#include "cuda.h"

#include <stdlib.h>

void put_bounds(struct cuda *cuda, const struct node *node) {
  const struct loop *loops = node->nest->loops.items;
  for (size_t i = 0; i < node->nest->loops.count; i++) {
    const struct node *first = child(child(node, 3 * i), 0), *step = child(node, 3 * i + 2);
    const struct type *type = loops[i].index->type;
    struct loop_text text = {value_name(cuda, type), value_name(cuda, loops[i].compared_as), NULL,
                             NULL, NULL};
    if (loops[i].pointer) type_name(cuda, type->element);
    text.first = converted(cuda, type, first->type, expression_text(cuda, first));
    text.bound = expression_text(cuda, child(node, 3 * i + 1));
    if (step) text.step_size = expression_text(cuda, step);
    put(cuda, "%s\n",
        trip_count(&loops[i], &text, i ? &loops[i - 1] : NULL, "kpar::fail(\"%%s\", %s)"));
  }
}

/* With nowait, equal loops must give an iteration to the same thread, so none may use the lanes of
 * a thread as threads. */
static void spread(struct cuda *cuda, const struct node *parallel) {
  const struct nest *nest = parallel->nest;
  const char *group = cuda->group;
  bool by_thread = nest->level == 1 && (cuda->kernel->flags & KPAR_KERNEL_VECTOR) &&
                   (nest->grouped || cuda->kernel->has_nowait);
  const char *crew = format("%s%s", group, by_thread ? ".by_threads(kpar_g)" : "");
  const char *count = nest->short_count ? "unsigned" : "unsigned long";
  bool first_lane_only = by_thread && !nest->grouped;
  if (joins_in_order(nest))
    text_add(&cuda->out, "kpar::spread_in_order<%s, %zu>(%s, %s, %s, kpar_p%u_own, {", count,
             nest->loops.count, group, crew, first_lane_only ? "kpar_lanes.rank == 0" : "true",
             nest->id);
  else
    text_add(&cuda->out, "%skpar::spread<%s, %zu, %s>(%s, {",
             first_lane_only ? "if (kpar_lanes.rank == 0) " : "", count, nest->loops.count,
             nest->brief && nest->regular && !cuda->watching ? "KPAR_UNROLL" : "1", crew);
  EACH (loop, nest->loops) {
    text_add(&cuda->out, "kpar_l%u_count, ", loop->id);
  }
  text_add(&cuda->out, "}, ");
  put_iteration(cuda, parallel, "kpar_lanes");
  text_add(&cuda->out, first_lane_only ? ");\nkpar_lanes.sync();\n" : ");\n");
}

static void spread_over_fixed_team(struct cuda *cuda, const struct node *parallel) {
  const struct nest *nest = parallel->nest;
  put(cuda, "kpar::turns<%z", (size_t)cuda->kernel->schedule->lanes);
  EACH (loop, nest->loops) put(cuda, ", %z", (size_t)loop->trips);
  put(cuda, ">::%s",
      joins_in_order(nest) ? format("in_order(kpar_team, kpar_p%u_own, ", nest->id)
                           : "take(kpar_team, ");
  put_iteration(cuda, parallel, "kpar_lanes");
  put(cuda, ");\n");
}

void put_inner_loop(struct cuda *cuda, const struct node *parallel) {
  const struct nest *nest = parallel->nest;
  const char *group = cuda->group;
  unsigned id = nest->id;
  cuda_start_partials(cuda, nest);
  if (cuda->watching) cuda_watch_loop(cuda, nest, false);
  if (nest->pattern == KPAR_PATTERN_SCAN) {
    text_add(&cuda->out, "kpar::scan_group(%s, kpar_l%u_count, kpar_p%u_start, kpar_p%u_total, ",
             group, nest->loops.items[0].id, id, id);
    put_iteration(cuda, parallel, NULL);
    text_add(&cuda->out, ");\n");
  } else {
    if (has_partial(nest)) text_add(&cuda->out, "auto kpar_p%u_own = kpar_p%u_start;\n", id, id);
    (cuda->kernel->schedule ? spread_over_fixed_team : spread)(cuda, parallel);
    if (has_partial(nest))
      text_add(&cuda->out, "kpar_p%u_total.join(%s.reduce(kpar_p%u_own));\n", id, group, id);
  }
  if (cuda->watching) cuda_watch_loop(cuda, nest, true);
  EACH (target, nest->targets) {
    if (in_partial(target))
      text_add(&cuda->out, "%s_total = kpar_p%u_total.%s;\n", target->name, id, target->name);
  }
}

/* `ahead` is a constant in unrolled code. Added in the index's own type it cannot wrap, so the
 * compiler folds it into the addresses. */
static const char *current_index(struct cuda *cuda, const struct node *node) {
  const struct loop *loop = node->loop;
  const char *type = value_name(cuda, node->type);
  size_t d = (size_t)(loop - cuda->nest->loops.items);
  if (!loop->pointer && !loop->is_unsigned && loop->bits == 32 && loop->step &&
      labs(loop->step) < 1 << 12)
    return format("%s + kpar_at.ahead[%zu] * %ld",
                  index_at(loop, type, format("kpar_at.k[%zu]", d)), d, loop->step);
  const char *trip = format("kpar_at.k[%zu] + kpar_at.ahead[%zu]", d, d);
  if (loop->pointer) type_name(cuda, node->type->element);
  return index_at(loop, type,
                  child(node, SCALE)
                      ? format("(%s) * %s", trip, expression_text(cuda, child(node, SCALE)))
                      : trip);
}

void put_index(struct cuda *cuda, const struct node *node) {
  if (!child(node, 0) || node->is_postfix)
    text_add(&cuda->out, "kpar_l%u_%s", node->loop->id, node->is_postfix ? "last" : "reached");
  else
    put(cuda, "(%s)", current_index(cuda, node));
}

void open_flat_loop(struct cuda *cuda, size_t rank, bool is_light) {
  const struct nest *nest = cuda->kernel->nest;
  if (joins_in_order(nest))
    text_add(&cuda->out, "kpar::each_in_order<%zu, %s>(kpar_g, kpar_p%u_own, ", rank,
             is_light ? "KPAR_UNROLL" : "1", nest->id);
  else
    text_add(&cuda->out, "kpar::each<%zu, %s>(kpar_g, ", rank,
             !is_light || cuda->watching ? "1"
             : rank > 2                  ? "KPAR_DEEP_UNROLL"
                                         : "KPAR_UNROLL");
}

void put_iteration(struct cuda *cuda, const struct node *parallel, const char *group) {
  const struct nest *nest = parallel->nest, *outer_nest = cuda->nest;
  const char *outer_group = cuda->group;
  cuda->nest = nest;
  cuda->group = group;
  const struct schedule *schedule = cuda->kernel->schedule;
  text_add(&cuda->out, "[&](const kpar::point<%zu> &kpar_at",
           schedule && !nest->level ? schedule->rank : larger(nest->loops.count, 1));
  if (nest->pattern == KPAR_PATTERN_SCAN && !nest->in_order)
    text_add(&cuda->out, ", kpar_p%u &kpar_p%u_own, bool kpar_final", nest->id, nest->id);
  else if (joins_in_order(nest) && (nest->level || !nest->grouped))
    text_add(&cuda->out, ", kpar_p%u &kpar_p%u_own", nest->id, nest->id);
  text_add(&cuda->out, ") KPAR_LAMBDA {\n");
  if (cuda->watching) cuda_watch_iteration(cuda, nest);
  if (!nest->outer) put_temporaries(cuda);
  cuda_bind_targets(cuda, nest);
  put(cuda, "do %Bwhile (0);\n", child(parallel, 0));
  cuda_offer_locations(cuda, nest);
  if (nest->waits_after_body) put(cuda, "%s.sync();\n", group);
  put(cuda, "}");
  cuda->nest = outer_nest;
  cuda->group = outer_group;
}
