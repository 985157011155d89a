/* Tries each mapping on a copy of each kernel, and keeps those that apply. A launch then chooses
 * among them by its trip counts; see runtime/gpu/schedules.c. */
#include "optimise.h"

#include "draft.h"

#include <kpar/grid.h>

/* Larger bodies would take too long, here and in nvcc. */
enum { MOST_NODES = 12000, MOST_LOOPS = 48, MOST_LIGHT_NODES = 1600, FEW_TRIPS = 8 };

static bool has_odd_control(const struct node *code) {
  size_t loops = 0;
  EACH_NODE (node, code)
    if (node->kind == NODE_LABEL || (is_loop(node) && (++loops > MOST_LOOPS || has_entry(node))) ||
        (node->kind == NODE_SEQUENCE && has_crossing_jump(node)))
      return true;
  return false;
}

/* The lanes that share such an array would all initialise it. */
static bool initialises_scratch(const struct device_code *code) {
  EACH_NODE (node, code->body)
    if ((node->kind == NODE_DECLARE || node->kind == NODE_LITERAL) && child(node, 0) &&
        map_get(&code->storage, node->variable))
      return true;
  return false;
}

/* Why its iterations must stay as they are; null if they need not. */
static const char *obstacle_in(const struct kernel *kernel) {
  const struct nest *nest = kernel->nest;
  if (calls_unseen(&nest->callees)) return "it calls a function whose body is not in this file";
  if (nest->callees.recursive) return "it calls a recursive function";
  if (kernel->analysis->may_lock) return "it uses atomic builtins or fences";
  if (nest->function->semantics->traps) return "-ftrapv checks its arithmetic";
  if (kernel->code.sections.count) return "it has a private section";
  if (kernel->code.originals.count) return "a private variable keeps its last value";
  if (initialises_scratch(&kernel->code)) return "a large array has an initialiser";
  if (count_nodes(kernel->code.body) > MOST_NODES || has_odd_control(kernel->code.body))
    return "it has a label, jumps out of an expression, or is very large";
  return NULL;
}

/* Its nodes, once nvcc has unrolled its loops and inlined its calls; at most one too many. */
static size_t weight_of(const struct node *node) {
  struct loop loop;
  size_t weight = 1;
  EACH_CHILD (part, node) weight = smaller(weight + weight_of(part), MOST_LIGHT_NODES + 1);
  if (node->kind == NODE_CALL && call_kind(node) == CALL_VISIBLE)
    weight += count_nodes(node->function->body);
  if (may_repeat(node))
    weight *= read_loop(node, &loop, NULL) && loop.trips >= 0 && loop.trips < FEW_TRIPS
                  ? (size_t)loop.trips
                  : MOST_LIGHT_NODES;
  return weight;
}

static bool is_light(const struct node *body) {
  struct callees callees = {0};
  EACH_NODE (node, body)
    if (node->kind == NODE_CALL) add_callees(&callees, node);
  return !callees.costly && weight_of(body) <= MOST_LIGHT_NODES;
}

static bool has_small_elements(const struct draft *draft) {
  EACH (use, draft->uses)
    if (!(*use)->is_own && !(*use)->is_partial && (*use)->access->bytes > sizeof(float))
      return false;
  return true;
}

/* Of an array target, for each thread. */
static bool has_own_copies(const struct kernel *kernel) {
  EACH (target, kernel->nest->targets)
    if (target->holding == HELD_IN_COPIES) return true;
  return false;
}

/* Only lanes can share a large array of the iteration's own. Threads would each need one. And only
 * lanes can wait while one of them prints. */
static bool apply_mapping(struct draft *draft) {
  bool prints = may_print(draft->body);
  if ((draft->kernel->code.storage.count || prints) && draft->schedule->mapping != KPAR_BY_LANES)
    return false;
  bool is_spread = !prints && spread_loops(draft);
  if (is_light(draft->body)) draft->schedule->flags |= KPAR_LIGHT_POINTS;
  if (has_small_elements(draft)) draft->schedule->flags |= KPAR_SMALL_ELEMENTS;
  if (draft->schedule->mapping == KPAR_BY_TILES) return tile_loops(draft);
  if (draft->schedule->mapping == KPAR_BY_LANES)
    return !has_own_copies(draft->kernel) && share_by_lanes(draft);
  bool keeps_bins = !draft->kernel->scratch.count && keep_bins(draft);
  return (!has_own_copies(draft->kernel) && take_stretches(draft)) || is_spread || keeps_bins;
}

static struct draft *with_loops_swapped(struct draft *draft, const struct kernel *kernel) {
  const struct schedule *old = draft->schedule;
  if (old->mapping != KPAR_BY_LANES || may_print(draft->body) || !interchange_loops(draft))
    return draft;
  draft = start_draft(kernel, old->kernel->code.body, old->mapping, old->lanes);
  if (draft) draft->schedule->conditions = old->conditions, draft->schedule->flags = old->flags;
  return draft;
}

/* In an atomic `x[k] = x[k] + 1`, a mapping may change one `k` and not the other. Then that reads
 * as a plain store of a value, or as no update at all. */
static size_t count_broken_updates(const struct node *code) {
  size_t count = 0;
  EACH_NODE (node, code) {
    if (node->kind != NODE_ATOMICALLY && node->kind != NODE_MERGE) continue;
    const struct update *update =
        node->kind == NODE_MERGE ? match_update(child(node, 0)) : match_atomic(child(node, 0));
    count += !update || is_plain_store(update);
  }
  return count;
}

/* Inlining may have made several copies of a loop. */
static void learn_verdicts(loop_list verdicts, loop_list found, bool applies) {
  EACH (loop, found)
    EACH (known, verdicts)
      if ((*known)->offset == (*loop)->offset && !(*known)->axis &&
          ((*loop)->verdict ? applies || !(*loop)->is_mapped : applies && (*loop)->axis))
        *known = *loop;
}

/* Null if it does not apply. Even then, `verdicts` learns what was found of each loop. */
static struct schedule *try_mapping(const struct kernel *kernel, const struct node *code,
                                    enum kpar_mapping mapping, unsigned lanes,
                                    loop_list *verdicts) {
  struct draft *draft = start_draft(kernel, code, mapping, lanes);
  if (!draft || !(draft = with_loops_swapped(draft, kernel))) return NULL;
  size_t broken = count_broken_updates(draft->kernel->code.body);
  bool applies = apply_mapping(draft) && count_broken_updates(draft->kernel->code.body) <= broken;
  if (applies) mark_invariant_loads(draft);
  if (mapping == KPAR_BY_THREADS) *verdicts = draft->loops;
  learn_verdicts(*verdicts, draft->loops, applies);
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
        format("loop at line %u: %s", line_at(kernel->nest->unit, (*loop)->offset)->number,
               verdict_on(loops, *loop));
  const struct schedule *last =
      kernel->schedules.count ? kernel->schedules.items[kernel->schedules.count - 1] : NULL;
  if (last && last->flags & KPAR_KEEPS_BINS)
    *APPEND(kernel->mapping) = "atomic sums: gathered in shared memory";
  if (last && last->staged.count && last->staged.items->word)
    *APPEND(kernel->mapping) = "structs: copied through shared memory";
}

/* Most single loops are, and then need no second analysis. */
static bool is_streaming(const struct kernel *kernel) {
  long stride;
  EACH (access, kernel->analysis->accesses)
    if (is_seen_memory(*access) && find_stride(kernel->analysis, *access, 0, 0, &stride) &&
        stride >= SECTOR_BYTES)
      return false;
  return kernel->nest->loops.count == 1 && !kernel->analysis->synchronises &&
         !kernel->scratch.count;
}

static bool keep(struct kernel *kernel, struct schedule *schedule) {
  if (schedule) *APPEND(kernel->schedules) = schedule;
  return schedule;
}

static const struct node *prepared_code(const struct kernel *kernel, bool is_for_host) {
  struct node *code = copy_kernel_code(kernel, kernel->code.body);
  inline_calls(kernel, code, is_for_host);
  if (has_odd_control(code)) return NULL;
  if (!is_for_host) spell_out_copies(kernel->nest->unit, child(code, 0));
  if (!is_for_host) merge_bounds(child(code, 0));
  derive_inductions(kernel->nest->unit, child(code, 0));
  narrow_scopes(child(code, 0));
  struct draft *draft =
      !is_for_host && has_work_array(code) ? start_draft(kernel, code, KPAR_BY_THREADS, 1) : NULL;
  if (!draft) return code;
  narrow_work_arrays(draft);
  return draft->kernel->code.body;
}

static bool is_understood(const struct node *code) {
  EACH_NODE (node, code)
    if (node->is_broken || node->kind == NODE_OTHER) return false;
  return true;
}

/* Only where the user has asked for speed, since a debugger cannot follow it. */
static void schedule_on_host(struct kernel *kernel) {
  const struct semantics *semantics = kernel->nest->function->semantics;
  if (!semantics->optimises || semantics->evaluation || semantics->stores_floats ||
      semantics->single_constants || kernel->nest->targets.count || kernel->code.storage.count ||
      obstacle_in(kernel) || may_print(kernel->code.body) ||
      !has_long_loop(kernel->code.body, FEW_TRIPS) || !is_understood(kernel->code.body))
    return;
  const struct node *code = prepared_code(kernel, true);
  struct draft *draft = code ? start_draft(kernel, code, KPAR_BY_TILES, 1) : NULL;
  if (!draft) return;
  draft->is_for_host = true;
  spread_loops(draft);
  if (!tile_loops(draft) || !fit_to_host(draft)) return;
  kernel->host_schedule = draft->schedule;
  *APPEND(kernel->mapping) = "on the host: tiles of iterations run in step, in vector lanes";
}

static struct schedule *with_small_tiles(const struct schedule *large) {
  struct schedule *small = NEW(struct schedule);
  *small = *large;
  *(small->kernel = NEW(struct kernel)) = *large->kernel;
  small->kernel->schedule = small;
  small->kernel->symbol = format("%s_small", large->kernel->symbol);
  shrink_tile(small);
  return small;
}

static void share_long_loops(struct kernel *kernel, const struct node *code, loop_list *verdicts) {
  struct schedule *by_tiles = try_mapping(kernel, code, KPAR_BY_TILES, 1, verdicts);
  if (keep(kernel, by_tiles)) {
    keep(kernel, with_small_tiles(by_tiles));
    return;
  }
  keep(kernel, try_mapping(kernel, code, KPAR_BY_LANES, KPAR_WARP, verdicts));
  keep(kernel, try_mapping(kernel, code, KPAR_BY_LANES, 1, verdicts));
}

static void schedule_kernel(struct kernel *kernel) {
  const char *obstacle = obstacle_in(kernel);
  if (obstacle) {
    if (has_long_loop(kernel->code.body, FEW_TRIPS))
      *APPEND(kernel->mapping) = format("inner loops: serial, since %s", obstacle);
    return;
  }
  if (!has_long_loop(kernel->code.body, FEW_TRIPS) && is_streaming(kernel)) return;
  const struct node *code = prepared_code(kernel, false);
  if (!code) return;
  loop_list loops = {0};
  struct schedule *by_threads = try_mapping(kernel, code, KPAR_BY_THREADS, 1, &loops);
  if (has_long_loop(by_threads ? by_threads->kernel->code.body : code, FEW_TRIPS))
    share_long_loops(kernel, code, &loops);
  if (keep(kernel, by_threads)) spread_watched_copy(kernel, code, by_threads);
  explain_mapping(kernel, loops);
}

static void schedule_team(struct kernel *kernel) {
  if (keep(kernel, fix_team(kernel)))
    *APPEND(kernel->mapping) =
        format("teams: %u threads, whose turns are unrolled", kernel->schedules.items[0]->lanes);
}

void schedule_kernels(struct unit *unit) {
  EACH (each, unit->kernels) {
    const struct nest *nest = (*each)->nest;
    if (unit->report.errors || is_scan(nest) || nest->in_order) continue;
    if ((*each)->symbol && is_team(nest)) schedule_team(*each);
    if (is_team(nest)) continue;
    if ((*each)->symbol) schedule_kernel(*each);
    schedule_on_host(*each);
  }
}
