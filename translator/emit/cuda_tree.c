/* A loop's body on the device. Where a group of threads shares it, that is a tree of statements. */
#include "cuda.h"

#include <stdlib.h>

static void statement(struct cuda *cuda, const struct node *node, const char *group);

static void braced(struct cuda *cuda, const char *head, const struct node *node,
                   const char *group) {
  text_add(&cuda->out, "%s%s{\n", head, *head ? " " : "");
  EACH(child, node->children) { statement(cuda, *child, group); }
  text_add(&cuda->out, "}\n");
}

static void step(struct cuda *cuda, const struct node *node, const char *group) {
  if (!node->once) {
    text_add(&cuda->out, "%s", node->text);
    return;
  }
  text_add(&cuda->out, "if (%s.rank == 0) {\n%s}\n", group, node->text);
  if (!node->changes.count) return;
  text_add(&cuda->out, "%s.broadcast(", group);
  EACH(name, node->changes) {
    text_add(&cuda->out, "%s%s", name == node->changes.items ? "" : ", ", *name);
  }
  text_add(&cuda->out, ");\n");
}

static void bounds(struct cuda *cuda, const struct parallel *parallel) {
  EACH(loop, parallel->loops) {
    const struct loop *outer = loop == parallel->loops.items ? NULL : loop - 1;
    text_add(&cuda->out, "%s\n", trip_count(loop, &loop->device, outer, "kpar::fail(\"%%s\", %s)"));
  }
}

/* With nowait, equal loops must give an iteration to the same thread, so none may use the lanes of
 * a thread as threads. */
static void spread(struct cuda *cuda, const struct parallel *parallel, const char *group) {
  bool by_thread = parallel->level == 1 && (cuda->kernel->flags & KPAR_KERNEL_VECTOR) &&
                   (parallel->grouped || cuda->kernel->has_nowait);
  const char *crew = format("%s%s", group, by_thread ? ".by_threads(kpar_g)" : "");
  const char *count = parallel->short_count ? "unsigned" : "unsigned long";
  bool first_lane_only = by_thread && !parallel->grouped;
  if (joins_in_order(parallel))
    text_add(&cuda->out, "kpar::spread_in_order<%s, %zu>(%s, %s, %s, kpar_p%u_own, {", count,
             parallel->loops.count, group, crew, first_lane_only ? "kpar_lanes.rank == 0" : "true",
             parallel->id);
  else
    text_add(&cuda->out, "%skpar::spread<%s, %zu, %s>(%s, {",
             first_lane_only ? "if (kpar_lanes.rank == 0) " : "", count, parallel->loops.count,
             parallel->brief && parallel->regular ? "KPAR_UNROLL" : "1", crew);
  EACH(loop, parallel->loops) { text_add(&cuda->out, "kpar_l%u_count, ", loop->id); }
  text_add(&cuda->out, "}, ");
  cuda_iteration(cuda, parallel, "kpar_lanes");
  text_add(&cuda->out, first_lane_only ? ");\nkpar_lanes.sync();\n" : ");\n");
}

static void inner_loop(struct cuda *cuda, const struct parallel *parallel, const char *group) {
  unsigned id = parallel->id;
  cuda_start_partials(cuda, parallel);
  if (parallel->pattern == KPAR_PATTERN_SCAN) {
    text_add(&cuda->out, "kpar::scan_group(%s, kpar_l%u_count, kpar_p%u_start, kpar_p%u_total, ",
             group, parallel->loops.items[0].id, id, id);
    cuda_iteration(cuda, parallel, NULL);
    text_add(&cuda->out, ");\n");
  } else {
    if (has_partial(parallel))
      text_add(&cuda->out, "auto kpar_p%u_own = kpar_p%u_start;\n", id, id);
    spread(cuda, parallel, group);
    if (has_partial(parallel))
      text_add(&cuda->out, "kpar_p%u_total.join(%s.reduce(kpar_p%u_own));\n", id, group, id);
  }
  EACH(target, parallel->targets) {
    if (in_partial(target))
      text_add(&cuda->out, "%s_total = kpar_p%u_total.%s;\n", target->name, id, target->name);
  }
}

static void statement(struct cuda *cuda, const struct node *node, const char *group) {
  if (node->barrier_before || node->kind == NODE_BARRIER)
    text_add(&cuda->out, "%s.sync();\n", group);
  switch (node->kind) {
  case NODE_STEP: step(cuda, node, group); break;
  case NODE_BLOCK: braced(cuda, "", node, group); break;
  case NODE_LOOP:
  case NODE_SWITCH: braced(cuda, node->text, node, group); break;
  case NODE_IF:
    braced(cuda, format("if (%s)", node->text), node->children.items[0], group);
    if (node->children.count > 1) braced(cuda, "else", node->children.items[1], group);
    break;
  case NODE_BOUNDS: bounds(cuda, node->parallel); break;
  case NODE_PARALLEL: inner_loop(cuda, node->parallel, group); break;
  case NODE_BARRIER: break;
  default: text_add(&cuda->out, "%s\n", node->text);
  }
}

/* `ahead` is a constant in unrolled code. Added in the index's own type it cannot wrap, so the
 * compiler folds it into the addresses. */
static void declare_index(struct cuda *cuda, const struct loop *loop, size_t d) {
  const char *type = loop->device.type, *value;
  if (!loop->pointer && !loop->is_unsigned && loop->bits == 32 && loop->step &&
      labs(loop->step) < 1 << 12)
    value = format("%s + kpar_at.ahead[%zu] * %ld",
                   index_at(loop, type, format("kpar_at.k[%zu]", d)), d, loop->step);
  else if (loop->device_scale)
    value = index_at(
        loop, type, format("(kpar_at.k[%zu] + kpar_at.ahead[%zu]) * %s", d, d, loop->device_scale));
  else
    value = index_at(loop, type, format("kpar_at.k[%zu] + kpar_at.ahead[%zu]", d, d));
  text_add(&cuda->out, "%s %s = %s;\n", type, loop->device.index, value);
}

void cuda_iteration(struct cuda *cuda, const struct parallel *parallel, const char *group) {
  text_add(&cuda->out, "[&](const kpar::point<%zu> &kpar_at",
           parallel->loops.count ? parallel->loops.count : 1);
  if (parallel->pattern == KPAR_PATTERN_SCAN && !parallel->in_order)
    text_add(&cuda->out, ", kpar_p%u &kpar_p%u_own, bool kpar_final", parallel->id, parallel->id);
  else if (joins_in_order(parallel) && (parallel->level || !parallel->grouped))
    text_add(&cuda->out, ", kpar_p%u &kpar_p%u_own", parallel->id, parallel->id);
  text_add(&cuda->out, ") KPAR_LAMBDA {\n");
  EACH(loop, parallel->loops) { declare_index(cuda, loop, (size_t)(loop - parallel->loops.items)); }
  cuda_bind_targets(cuda, parallel);
  braced(cuda, "do", parallel->tree, group);
  text_add(&cuda->out, "while (0);\n");
  cuda_offer_locations(cuda, parallel);
  if (parallel->barrier_after_body) text_add(&cuda->out, "%s.sync();\n", group);
  text_add(&cuda->out, "}");
}
