/* A kernel on the device: one inline function, and an entry point or two that call it. */
#include "cuda.h"

#include <kpar/grid.h>

enum list_form { OF_BODY, OF_ENTRY, OF_DISTINCT_ENTRY, OF_CALL };

/* A large value is read where the driver put it; a copy would land in local memory. */
static void parameter(struct text *list, const char *type, const char *name, bool large,
                      enum list_form form) {
  text_add(list, "%s", list->length ? ", " : "");
  if (form == OF_CALL)
    text_add(list, "%s", large ? format("const_cast<%s &>(%s)", type, name) : name);
  else if (!large)
    text_add(list, "%s %s", type, name);
  else
    text_add(list, form == OF_BODY ? "%s &%s" : "const __grid_constant__ %s %s", type, name);
}

/* Lanes see each other's stores, which `restrict` would let a compiler delay. */
static bool is_restricted(const struct kernel *kernel, const struct argument *argument) {
  bool has_lanes = kernel->schedule && kernel->schedule->mapping == KPAR_BY_LANES;
  return argument->restricted && (!has_lanes || argument->uses == KPAR_READ);
}

static const char *parameters(struct cuda *cuda, enum list_form form) {
  const struct kernel *kernel = cuda->kernel;
  struct text list = {0};
  parameter(&list, "kpar_grid", "kpar_g", true, form);
  if (kernel->scratch.count)
    parameter(&list, format("kpar::places<%zu>", kernel->scratch.count), "kpar_places", true, form);
  EACH (argument, kernel->arguments) {
    if (!argument->passed) continue;
    const char *name = argument_name(cuda, argument);
    const char *type = argument->kind == KPAR_ARGUMENT_OBJECT
                           ? format("%s *", type_name(cuda, argument->type))
                           : copyable_name(cuda, argument->type);
    if (argument->kind == KPAR_ARGUMENT_TARGET) {
      parameter(&list, format("%s *", type), format("%s_in", name), false, form);
      parameter(&list, type, format("%s_value", name), false, form);
      parameter(&list, format("%s *", type), format("%s_out", name), false, form);
      continue;
    }
    if (form == OF_DISTINCT_ENTRY && is_restricted(kernel, argument))
      type = format("%s __restrict__", type);
    parameter(&list, type, name, argument->kind != KPAR_ARGUMENT_OBJECT && argument->size > 16,
              form);
  }
  return list.data;
}

static void place_scratch(struct cuda *cuda, const struct kernel *kernel) {
  static const char *const owners[] = {"BLOCK", "TEAM", "THREAD", "LANE"};
  static const char *const levels[] = {"SHARED", "GLOBAL", "ANY", "OPTIONAL"};
  bool is_shared = kernel->schedule && kernel->schedule->mapping == KPAR_BY_LANES;
  EACH (scratch, kernel->scratch) {
    size_t number = (size_t)(scratch - kernel->scratch.items);
    text_add(&cuda->out,
             "char *kpar_scratch%zu = kpar::place<KPAR_PER_%s, KPAR_LEVEL_%s, %zu>(kpar_g, "
             "kpar_places.at[%zu]);\n",
             number,
             owners[is_shared && scratch->owner == KPAR_PER_LANE ? KPAR_PER_TEAM : scratch->owner],
             levels[scratch->level], scratch->alignment, number);
  }
}

static bool is_result(const struct target *target) {
  return target->holding == HELD_IN_REGISTERS && !target->is_nan_flag;
}

/* Ends a block that one thread runs. The results that the host waits for come last. */
static void store_targets(struct cuda *cuda, const struct nest *nest) {
  bool has_arrays = false;
  EACH (target, nest->targets) {
    has_arrays |= target->holding != HELD_IN_REGISTERS;
    if (is_result(target))
      text_add(&cuda->out, "if (%s_in) *%s_out = kpar_p%u_total.%s, __threadfence();\n",
               target->name, target->name, nest->id, target->name);
  }
  if (has_arrays) text_add(&cuda->out, "__threadfence();\n");
  EACH (target, nest->targets)
    if (is_result(target))
      text_add(&cuda->out, "if (!%s_in) kpar::deliver(%s_out, kpar_p%u_total.%s);\n", target->name,
               target->name, nest->id, target->name);
  text_add(&cuda->out, "}\n");
}

static void scan(struct cuda *cuda, const struct nest *nest) {
  unsigned id = nest->id;
  text_add(&cuda->out, "if (kpar::scan_grid<%s>(kpar_g, kpar_p%u_start, kpar_p%u_total, ",
           nest->light ? "true" : "false", id, id);
  put_iteration(cuda, cuda->code->body, NULL);
  text_add(&cuda->out, ")) {\n");
  store_targets(cuda, nest);
}

static void finish_reduction(struct cuda *cuda, const struct nest *nest) {
  unsigned id = nest->id;
  cuda_close_arrays(cuda, nest);
  if (has_partial(nest)) text_add(&cuda->out, "kpar::publish_partial(kpar_g, kpar_p%u_own);\n", id);
  text_add(&cuda->out, "if (!kpar::last_block(kpar_g)) return;\n");
  cuda_fold_arrays(cuda, nest);
  if (has_partial(nest)) {
    text_add(&cuda->out,
             "kpar_p%u_total.join(kpar::fold_partials(kpar_g, kpar_p%u_start, kpar_p%u_own));\n",
             id, id, id);
    text_add(&cuda->out, "if (threadIdx.x == 0) {\n");
    store_targets(cuda, nest);
  }
}

static size_t rank_of(const struct nest *nest) { return nest->loops.count ? nest->loops.count : 1; }

static void name_groups(struct cuda *cuda) {
  const struct schedule *schedule = cuda->kernel->schedule;
  put(cuda, "const kpar::group kpar_team = kpar::%s, kpar_lanes = kpar::lanes_of(kpar_g);\n",
      schedule ? format("fixed_team<%u>()", schedule->lanes) : "team_of(kpar_g)");
}

/* The first thread, or the first team, runs every iteration. */
static void in_order(struct cuda *cuda, const struct kernel *kernel) {
  const struct nest *nest = kernel->nest;
  bool team = kernel->flags & KPAR_KERNEL_TEAM;
  if (team) name_groups(cuda);
  text_add(&cuda->out, "if (blockIdx.x || threadIdx.x >= %s) return;\n",
           team ? "kpar_team.size" : "1");
  if (has_partial(nest))
    text_add(&cuda->out, "auto &kpar_p%u_own = kpar_p%u_total;\n", nest->id, nest->id);
  cuda_open_arrays(cuda, nest);
  text_add(&cuda->out, "const bool kpar_final = true;\nkpar::each_point<%zu>(kpar_g, ",
           rank_of(nest));
  put_iteration(cuda, cuda->code->body, "kpar_team");
  text_add(&cuda->out, ");\nif (threadIdx.x == 0) {\n");
  store_targets(cuda, nest);
}

static void as_written(struct cuda *cuda, const struct kernel *kernel) {
  const struct nest *nest = kernel->nest;
  size_t rank = rank_of(nest);
  if (kernel->flags & KPAR_KERNEL_TEAM) {
    name_groups(cuda);
    text_add(&cuda->out, "kpar::each_team%s<%zu>(kpar_g, kpar_team, ",
             joins_in_order(nest) ? "_in_order" : "", rank);
  } else {
    open_flat_loop(cuda, rank, nest->light);
  }
  put_iteration(cuda, cuda->code->body, "kpar_team");
  text_add(&cuda->out, ");\n");
}

static void unordered(struct cuda *cuda, const struct kernel *kernel) {
  const struct nest *nest = kernel->nest;
  if (has_partial(nest))
    text_add(&cuda->out, "auto kpar_p%u_own = kpar_p%u_start;\n", nest->id, nest->id);
  cuda_open_arrays(cuda, nest);
  if (kernel->schedule && !is_team(nest))
    put_schedule(cuda);
  else
    as_written(cuda, kernel);
  if (nest->targets.count) finish_reduction(cuda, nest);
}

static const char *body_name(const struct cuda *cuda) {
  return format("%s_body", cuda->watching ? watched_symbol(cuda->kernel) : cuda->kernel->symbol);
}

static const char *launch_bounds(const struct kernel *kernel) {
  const struct schedule *schedule = kernel->schedule;
  if (schedule && schedule->mapping != KPAR_BY_THREADS)
    return format("__launch_bounds__(%u) ",
                  schedule->mapping == KPAR_BY_TILES
                      ? threads_of(&schedule->tile)
                      : (unsigned)larger(schedule->lanes, KPAR_LANE_BLOCK));
  return is_scan(kernel->nest)
             ? format("__launch_bounds__(KPAR_SCAN_THREADS(%zu), KPAR_SCAN_BLOCKS(%zu, %d)) ",
                      kernel->partial_bytes, kernel->partial_bytes,
                      kernel->nest->light && find_kind(kernel->code.body, NODE_IF))
             : "";
}

static void entry_point(struct cuda *cuda, const struct kernel *kernel, const char *symbol,
                        enum list_form form) {
  text_add(&cuda->out, "extern \"C\" __global__ void %s%s(%s) {\n%s(%s);\n}\n\n",
           launch_bounds(kernel), symbol, parameters(cuda, form), body_name(cuda),
           parameters(cuda, OF_CALL));
}

static void define_types(struct cuda *cuda, const struct kernel *kernel) {
  const struct nest *nest = kernel->nest;
  EACH_NODE (node, kernel->code.body)
    if (node->kind == NODE_PARALLEL) cuda_target_types(cuda, node->nest);
  if (has_partial(nest))
    text_add(&cuda->out, "static_assert(sizeof(kpar_p%u) == %zu, \"the launch plan's size\");\n",
             nest->id, kernel->partial_bytes);
}

void put_kernel(struct cuda *cuda, const struct kernel *kernel) {
  const struct nest *nest = kernel->nest;
  if (!cuda->watching && !kernel->schedule) define_types(cuda, kernel);
  put_line(cuda, nest->offset);
  put(cuda, "static KPAR_INLINE void %s(%s) {\n", body_name(cuda), parameters(cuda, OF_BODY));
  place_scratch(cuda, kernel);
  EACH (target, nest->targets) {
    const char *name = target->name;
    if (target->is_nan_flag)
      text_add(&cuda->out, "int %s_total = 0;\n", name);
    else if (target->holding == HELD_IN_REGISTERS)
      text_add(&cuda->out, "auto %s_total = %s_in ? *%s_in : %s_value;\n", name, name, name, name);
  }
  cuda_start_partials(cuda, nest);
  if (nest->in_order)
    in_order(cuda, kernel);
  else if (nest->pattern == KPAR_PATTERN_SCAN)
    scan(cuda, nest);
  else
    unordered(cuda, kernel);
  text_add(&cuda->out, "}\n\n");
  entry_point(cuda, kernel, cuda->watching ? watched_symbol(kernel) : kernel->symbol,
              kernel->schedule && !cuda->watching ? OF_DISTINCT_ENTRY : OF_ENTRY);
  if (!cuda->watching && !kernel->schedule && distinct_symbol(kernel) &&
      !is_mapped_to_threads(kernel))
    entry_point(cuda, kernel, distinct_symbol(kernel), OF_DISTINCT_ENTRY);
}
