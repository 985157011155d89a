/* Describes each kernel for --kpar-explain. */
#include "model.h"

static void add_names(struct text *out, const char *heading, string_list names) {
  if (!names.count) return;
  text_add(out, "  %s:", heading);
  EACH(name, names) { text_add(out, "%s %s", name == names.items ? "" : ",", *name); }
  text_add(out, "\n");
}

static void add_barriers(struct text *out, const struct source *source, const struct node *node,
                         const char *group) {
  unsigned line = source_line(source, node->offset)->number;
  if (node->barrier_before || node->kind == NODE_BARRIER)
    text_add(out, "  barrier: %s, before line %u\n", group, line);
  if (node->once && node->changes.count)
    text_add(out, "  broadcast: %s, after line %u\n", group, line);
  if (node->kind == NODE_PARALLEL && node->parallel->grouped)
    add_barriers(out, source, node->parallel->tree, "vector lanes");
  EACH(child, node->children) { add_barriers(out, source, *child, group); }
}

static void add_scratch(struct text *out, const struct scratch *scratch) {
  static const char *const owners[] = {"block", "team", "team thread", "thread"};
  static const char *const levels[] = {"shared memory", "global memory",
                                       "shared memory if it fits, else global memory",
                                       "shared memory if it is small"};
  text_add(out, "  scratch: %s, %s bytes for each %s, in %s\n", scratch->text, scratch->bytes,
           owners[scratch->owner], levels[scratch->level]);
}

static void add_kernel(struct text *out, const struct source *source, const struct kernel *kernel) {
  static const char *const patterns[] = {"parallel_for", "parallel_reduce", "parallel_scan"};
  const struct parallel *parallel = kernel->parallel;
  const struct line *line = source_line(source, parallel->offset);
  text_add(out, "%s:%u: kernel %s (%s%s)\n", line->file, line->number, kernel->name,
           kernel->flags & KPAR_KERNEL_TEAM ? "team" : patterns[parallel->pattern],
           kernel->flags & KPAR_KERNEL_ON_HOST ? ", on the host" : "");
  if (parallel->in_order) text_add(out, "  runs in order\n");
  if (kernel->label) text_add(out, "  label: %s\n", kernel->label);
  EACH(target, parallel->targets) {
    if (!target->is_nan_flag)
      text_add(out, "  target: %s (%s)\n", target->text, operator_name(target->op));
  }
  add_names(out, "private", kernel->privates);
  add_names(out, "by value", kernel->copied);
  add_names(out, "shared", kernel->shared);
  add_names(out, "reads", kernel->read);
  add_names(out, "writes", kernel->written);
  EACH(scratch, kernel->scratch) { add_scratch(out, scratch); }
  if (!parallel->tree || !parallel->grouped) return;
  add_barriers(out, source, parallel->tree, "team");
  if (parallel->barrier_after_body)
    text_add(out, "  barrier: team, before its scratch is reused\n");
}

const char *explain(const struct unit *unit) {
  struct text out = {0};
  EACH(kernel, unit->kernels) { add_kernel(&out, &unit->source, *kernel); }
  return text_string(&out);
}
