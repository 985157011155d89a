/* Describes each kernel for --kpar-explain. */
#include "analysis/access.h"
#include "emit.h"

#include <kpar/watch.h>
#include <string.h>

static void add_names(struct text *out, const char *heading, string_list names) {
  if (!names.count) return;
  text_add(out, "  %s:", heading);
  EACH (name, names) text_add(out, "%s %s", name == names.items ? "" : ",", *name);
  text_add(out, "\n");
}

static void add_variables(struct text *out, const struct kernel *kernel) {
  string_list privates = {0}, copied = {0}, shared = {0}, read = {0}, written = {0};
  EACH (own, kernel->nest->privates) *APPEND(privates) = own->variable->name;
  EACH (argument, kernel->arguments) {
    bool is_object = argument->kind == KPAR_ARGUMENT_OBJECT;
    const char *reached = is_object ? argument->text : format("*%s", argument->text);
    if (argument->is_copied) *APPEND(copied) = argument->text;
    if (argument->is_original) continue;
    if (!argument->is_copied && is_object && !argument->variable->is_hidden)
      *APPEND(shared) = argument->text;
    if (argument->uses & KPAR_READ) *APPEND(read) = reached;
    if (argument->uses & KPAR_WRITTEN) *APPEND(written) = reached;
  }
  EACH (global, kernel->reach.globals) {
    const char *reached =
        global->kind == KPAR_ARGUMENT_OBJECT ? global->text : format("*%s", global->text);
    if (global->kind == KPAR_ARGUMENT_OBJECT) *APPEND(shared) = global->text;
    if (global->uses & KPAR_READ) *APPEND(read) = reached;
    if (global->uses & KPAR_WRITTEN) *APPEND(written) = reached;
  }
  add_names(out, "private", privates);
  add_names(out, "by value", copied);
  add_names(out, "shared", shared);
  add_names(out, "reads", read);
  add_names(out, "writes", written);
}

static void add_once(string_list *texts, const char *text) {
  EACH (known, *texts)
    if (strcmp(*known, text) == 0) return;
  *APPEND(*texts) = text;
}

static const char *settled_by(const struct kernel *kernel) {
  const struct launch_test *test = kernel->test;
  if (is_vouched_for(kernel->nest)) return "not checked, as it is marked independent";
  if (!test) return "none, as proven when compiling";
  if (test->flags & (KPAR_NEEDS_WATCH | KPAR_NEEDS_DEVICE_WATCH)) return "watched while it runs";
  return test->flags & (KPAR_WATCHES_ON_HOST | KPAR_WATCHES_ON_DEVICE)
             ? "tested at launch, and watched if that leaves a doubt"
             : "tested at launch";
}

static void add_dependences(struct text *out, const struct kernel *kernel) {
  const unsigned doubts = KPAR_WATCH_LEVELS | KPAR_WATCH_PRIVATE | KPAR_WATCH_EXTENTS;
  string_list tested = {0}, watched = {0};
  if (kernel->nest->in_order) return;
  text_add(out, "  dependences: %s\n", settled_by(kernel));
  if (calls_unseen(&kernel->nest->callees) || kernel->nest->analysis->may_hold_lock)
    text_add(out, "  not checked: code that kpar cannot see, and what a lock may guard\n");
  if (!kernel->test) return;
  EACH (access, kernel->test->accesses)
    if (access->uses & KPAR_IS_LATTICE) add_once(&tested, access->text);
  EACH (access, kernel->test->watched)
    if (!access->always || (access->always | access->at_times) & doubts)
      add_once(&watched, access->text);
  add_names(out, "tested", tested);
  add_names(out, "watched", watched);
}

static void add_barriers(struct text *out, const struct unit *unit, const struct node *node,
                         const char *group) {
  const struct step *step = node->kind == NODE_STEP ? node->step : NULL;
  unsigned line = line_at(unit, offset_of(node))->number;
  if ((step && step->waits) || node->kind == NODE_BARRIER)
    text_add(out, "  barrier: %s, before line %u\n", group, line);
  if (step && step->once && step->changes.count)
    text_add(out, "  broadcast: %s, after line %u\n", group, line);
  EACH_CHILD (part, node)
    if (!part->type)
      add_barriers(out, unit, part, part->kind == NODE_PARALLEL ? "vector lanes" : group);
}

static void add_scratch(struct text *out, const struct scratch *scratch) {
  static const char *const owners[] = {"block", "team", "team thread", "thread"};
  static const char *const levels[] = {"shared memory", "global memory",
                                       "shared memory if it fits, else global memory",
                                       "shared memory if it is small"};
  text_add(out, "  scratch: %s, %s bytes for each %s, in %s\n", scratch->text, scratch->bytes,
           owners[scratch->owner], levels[scratch->level]);
}

static void add_kernel(struct text *out, const struct unit *unit, const struct kernel *kernel) {
  static const char *const patterns[] = {"parallel_for", "parallel_reduce", "parallel_scan"};
  const struct nest *nest = kernel->nest;
  const struct line *line = line_at(unit, nest->offset);
  text_add(out, "%s:%u: kernel %s (%s%s)\n", line->file, line->number, kernel->name,
           is_team(nest) ? "team" : patterns[nest->pattern],
           runs_on_host(nest) ? ", on the host" : "");
  if (nest->in_order) text_add(out, "  runs in order\n");
  if (kernel->label) text_add(out, "  label: %s\n", kernel->label);
  EACH_TARGET (target, nest)
    text_add(out, "  target: %s (%s)\n", target->text, operator_name(target->op));
  add_variables(out, kernel);
  add_dependences(out, kernel);
  EACH (note, kernel->mapping) text_add(out, "  %s\n", *note);
  EACH (scratch, kernel->scratch) add_scratch(out, scratch);
  add_barriers(out, unit, kernel->code.body, "team");
  if (nest->waits_after_body) text_add(out, "  barrier: team, before its scratch is reused\n");
}

const char *explain(const struct unit *unit) {
  struct text out = {0};
  EACH (kernel, unit->kernels) add_kernel(&out, unit, *kernel);
  return text_string(&out);
}
