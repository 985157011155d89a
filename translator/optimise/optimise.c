/* Tries each mapping on a copy of each kernel, and keeps those that apply. A launch then chooses
 * among them by its trip counts; see runtime/gpu/schedules.c. */
#include "optimise.h"

#include "draft.h"

/* Larger bodies would take too long, here and in nvcc. */
enum { MOST_NODES = 12000, MOST_LOOPS = 48, MOST_LIGHT_NODES = 900, FEW_TRIPS = 8 };

static bool has_odd_control(const struct node *code) {
  size_t loops = 0;
  EACH_NODE (node, code)
    if (node->kind == NODE_LABEL || (is_loop(node) && (++loops > MOST_LOOPS || has_entry(node))))
      return true;
  return false;
}

/* Why its iterations must stay as they are; null if they need not. */
static const char *obstacle_in(const struct kernel *kernel) {
  const struct nest *nest = kernel->nest;
  if (calls_unseen(&nest->callees)) return "it calls a function whose body is not in this file";
  if (nest->callees.recursive) return "it calls a recursive function";
  if (calls(&nest->callees, CALL_PRINT)) return "it prints";
  if (kernel->analysis->may_lock) return "it uses atomic builtins or fences";
  if (nest->function->semantics->traps) return "-ftrapv checks its arithmetic";
  if (kernel->code.storage.count) return "it has a large or variable-size array of its own";
  if (kernel->code.originals.count) return "a private variable keeps its last value";
  if (count_nodes(kernel->code.body) > MOST_NODES || has_odd_control(kernel->code.body))
    return "it has a label, or is very large";
  return NULL;
}

static bool is_light(const struct node *body) {
  struct callees callees = {0};
  add_callees(&callees, body);
  size_t nodes = count_nodes(body);
  EACH (function, callees.visible) nodes += count_nodes((*function)->body);
  return !callees.costly && nodes <= MOST_LIGHT_NODES;
}

static bool apply_mapping(struct draft *draft) {
  bool is_spread = spread_loops(draft);
  if (draft->schedule->mapping == KPAR_BY_TILES) return tile_loops(draft);
  if (draft->schedule->mapping == KPAR_BY_LANES) return share_by_lanes(draft);
  bool keeps_bins = keep_bins(draft);
  if (is_light(draft->body)) draft->schedule->flags |= KPAR_LIGHT_POINTS;
  return is_spread || keeps_bins;
}

/* Null if it does not apply. Even then, `verdicts` learns what was found of each loop. */
static struct schedule *try_mapping(const struct kernel *kernel, const struct node *code,
                                    enum kpar_mapping mapping, loop_list *verdicts) {
  struct draft *draft = start_draft(kernel, code, mapping);
  if (!draft) return NULL;
  bool applies = apply_mapping(draft);
  if (mapping == KPAR_BY_THREADS) *verdicts = draft->loops;
  EACH (loop, draft->loops) {
    struct inner_loop **known = &verdicts->items[loop - draft->loops.items];
    if (!(*known)->axis && (*loop)->verdict && (applies || !(*loop)->is_mapped)) *known = *loop;
  }
  return applies ? draft->schedule : NULL;
}

static const char *verdict_on(loop_list loops, const struct inner_loop *loop) {
  if (loop->axis) return "spread over threads";
  if (loop->is_mapped) return loop->verdict;
  EACH (outer, loops)
    if ((*outer)->is_mapped && (*outer)->nested & loop->bit) return "serial, inside a shared loop";
  return format("serial, since %s", loop->verdict ? loop->verdict : "it is short");
}

static void explain_mapping(struct kernel *kernel, loop_list loops) {
  EACH (loop, loops)
    *APPEND(kernel->mapping) =
        format("loop at line %u: %s", line_at(kernel->nest->unit, offset_of((*loop)->node))->number,
               verdict_on(loops, *loop));
  const struct schedule *last =
      kernel->schedules.count ? kernel->schedules.items[kernel->schedules.count - 1] : NULL;
  if (last && last->flags & KPAR_KEEPS_BINS)
    *APPEND(kernel->mapping) = "atomic sums: gathered in shared memory";
}

static void schedule_kernel(struct kernel *kernel) {
  const char *obstacle = obstacle_in(kernel);
  if (obstacle) {
    if (has_long_loop(kernel->code.body, FEW_TRIPS))
      *APPEND(kernel->mapping) = format("inner loops: serial, since %s", obstacle);
    return;
  }
  struct node *code = copy_tree(kernel->code.body, &(struct map){0}, NULL);
  bool has_loops = has_long_loop(code, FEW_TRIPS);
  if (!has_loops && kernel->nest->loops.count == 1 && !kernel->analysis->synchronises) return;
  inline_calls(kernel, code);
  if (has_odd_control(code)) return;
  narrow_scopes(child(code, 0));
  loop_list loops = {0};
  struct schedule *by_threads = try_mapping(kernel, code, KPAR_BY_THREADS, &loops);
  if (has_long_loop(by_threads ? by_threads->kernel->code.body : code, FEW_TRIPS)) {
    struct schedule *best = try_mapping(kernel, code, KPAR_BY_TILES, &loops);
    if (!best) best = try_mapping(kernel, code, KPAR_BY_LANES, &loops);
    if (best) *APPEND(kernel->schedules) = best;
  }
  if (by_threads) *APPEND(kernel->schedules) = by_threads;
  explain_mapping(kernel, loops);
}

void schedule_kernels(struct unit *unit) {
  EACH (each, unit->kernels) {
    const struct nest *nest = (*each)->nest;
    if ((*each)->symbol && !unit->report.errors && !is_team(nest) && !is_scan(nest) &&
        !nest->in_order)
      schedule_kernel(*each);
  }
}
