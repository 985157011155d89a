/* The iterations of a schedule, and its staged loops. Each stage is a lambda, which a template of
 * lanes.cuh or tiles.cuh calls. */
#include "cuda.h"

#include <string.h>

enum { BIN_SLOTS = 2048 };

const char *schedule_headers(const struct unit *unit) {
  bool lanes = false, tiles = false, bins = false;
  EACH (kernel, unit->kernels)
    EACH (schedule, (*kernel)->schedules) {
      lanes |= (*schedule)->mapping == KPAR_BY_LANES;
      tiles |= (*schedule)->mapping == KPAR_BY_TILES;
      bins |= (*schedule)->flags & KPAR_KEEPS_BINS;
    }
  return format("%s%s%s", bins ? "#include <kpar/device/bins.cuh>\n" : "",
                lanes ? "#include <kpar/device/lanes.cuh>\n" : "",
                tiles ? "#include <kpar/device/tiles.cuh>\n" : "");
}

static void define_struct(struct cuda *cuda, const char *name, variable_list members) {
  put(cuda, "struct %s {\n", name);
  EACH (member, members) put(cuda, "%V %s;\n", (*member)->type, strchr((*member)->name, '.') + 1);
  put(cuda, "};\n");
}

static const char *truth(bool holds) { return holds ? "true" : "false"; }

/* Round a lambda that takes a point. Returns what closes it. */
static const char *open_reordered(struct cuda *cuda) {
  const struct schedule *schedule = cuda->kernel->schedule;
  struct text places = {0};
  bool is_reordered = false;
  for (size_t axis = 0; axis < schedule->rank; axis++) {
    text_add(&places, "%s%zu", axis ? ", " : "", place_of(schedule, axis));
    is_reordered |= place_of(schedule, axis) != axis;
  }
  if (is_reordered) put(cuda, "kpar::reordered<%s>(", places.data);
  return is_reordered ? ")" : "";
}

/* Lanes. */

static void start_sum(struct cuda *cuda, const struct lane_sum *sum) {
  enum reduce_operator op = sum->update->op;
  if (!is_idempotent(op))
    put(cuda, "if (kpar_lanes.rank) %s = %s;\n",
        variable_text(cuda, sum->variable, sum->variable->type), op == REDUCE_MULTIPLY ? "1" : "0");
}

static void join_sum(struct cuda *cuda, const struct lane_sum *sum) {
  const struct type *type = sum->variable->type;
  const char *name = variable_text(cuda, sum->variable, type);
  struct target target = {
      .op = sum->update->op, .floating = is_floating(type), .nan_rule = sum->update->nan_rule};
  const char *op = operator_name(target.op);
  if (sum->found_at)
    put(cuda, "kpar::join_first_extreme<%s>(kpar_lanes, %s, %s);\n", truth(target.op == REDUCE_MAX),
        name, variable_text(cuda, sum->found_at, sum->found_at->type));
  else if (target.floating && is_extreme(sum->update))
    put(cuda,
        "kpar::join_lanes(kpar_lanes, %s, [](%V &into, %V from) { into = ::f%s%s(into, from); "
        "});\n",
        name, type, type, op, type->size == sizeof(float) ? "f" : "");
  else
    put(cuda, "kpar::join_lanes(kpar_lanes, %s, [](%V &into, %V from) { %s; });\n", name, type,
        type, joined(&target, "into", "from", NULL));
}

void put_by_lanes(struct cuda *cuda, const struct node *node) {
  const struct stages *stages = node->stages;
  const char *count = stages->counts_in_32_bits ? "unsigned" : "unsigned long";
  bool is_ordered = child(node, STAGE_FOLD)->children.count;
  put(cuda, "{\n");
  define_struct(cuda, "kpar_loaded", stages->operands);
  if (is_ordered) define_struct(cuda, "kpar_made", stages->state);
  EACH (sum, stages->sums) start_sum(cuda, sum);
  if (is_ordered)
    put(cuda, "kpar::fold_in_order<%z, %s, kpar_loaded, kpar_made>(kpar_lanes, kpar_room, ",
        (size_t)stages->unroll, truth(stages->only_makes_terms));
  else
    put(cuda, "kpar::share<%z, kpar_loaded>(kpar_lanes, ", (size_t)stages->unroll);
  put(cuda, "(%s)%o,\n[&](%s kpar_trip, kpar_loaded &kpar_operands) KPAR_LAMBDA %B", count,
      child(node, STAGE_TRIPS), count, child(node, STAGE_FETCH));
  put(cuda, ", [&](%s kpar_trip, const kpar_loaded &kpar_operands%s) KPAR_LAMBDA %B", count,
      is_ordered ? ", kpar_made &kpar_terms" : "", child(node, STAGE_COMPUTE));
  if (is_ordered)
    put(cuda, ", [&](const kpar_made &kpar_terms) KPAR_LAMBDA %B", child(node, STAGE_FOLD));
  put(cuda, ");\n");
  EACH (sum, stages->sums) join_sum(cuda, sum);
  put(cuda, "}\n");
}

static void open_lanes(struct cuda *cuda, const struct schedule *schedule) {
  put(cuda, "const kpar::group kpar_lanes = kpar::lanes_of_point(kpar_g);\n");
  if (schedule->flags & KPAR_FOLDS_IN_ORDER)
    put(cuda, "char *const kpar_room = kpar::room_for_terms<%z>(kpar_g);\n",
        larger(schedule->term_bytes, 16));
  put(cuda, "kpar::each_team<%z>(kpar_g, kpar_lanes, ", schedule->rank);
}

/* Tiles. */

static void put_point_stage(struct cuda *cuda, const char *parameters, const struct node *body) {
  put(cuda, ", ");
  const char *end = open_reordered(cuda);
  put(cuda, "[&](const kpar::point<%z> &kpar_at, %s) KPAR_LAMBDA {\n", cuda->kernel->schedule->rank,
      parameters);
  put_temporaries(cuda);
  put(cuda, "do %Bwhile (0);\n}%s", body, end);
}

static void put_tiles(struct cuda *cuda, const struct node *node) {
  const struct schedule *schedule = cuda->kernel->schedule;
  const struct tile *tile = &schedule->tile;
  cuda->nest = cuda->kernel->nest;
  define_struct(cuda, "kpar_of_row", node->stages->operands);
  define_struct(cuda, "kpar_of_column", node->stages->column_operands);
  define_struct(cuda, "kpar_of_point", node->stages->state);
  text_add(&cuda->out,
           "kpar::tiling<%zu, kpar::side<kpar_of_row, %u, %u, %u, %s>, kpar::side<kpar_of_column, "
           "%u, %u, %u, %s>, kpar_of_point, %u, %s>::run(kpar_g, ",
           schedule->rank, tile->row_rank, tile->rows, tile->own_rows, truth(tile->rows_run_deep),
           tile->column_rank, tile->columns, tile->own_columns, truth(tile->columns_run_deep),
           tile->depth, truth(tile->has_gaps));
  put(cuda, "%e", child(node, STAGE_TRIPS));
  put_point_stage(cuda, "kpar_of_point &kpar_state, int &kpar_reached", child(node, TILE_START));
  put_point_stage(cuda, "unsigned kpar_trip, kpar_of_row &kpar_row", child(node, STAGE_FETCH));
  put_point_stage(cuda, "unsigned kpar_trip, kpar_of_column &kpar_column",
                  child(node, TILE_FETCH_COLUMN));
  put(cuda,
      ", [&](unsigned kpar_trip, kpar_of_point &kpar_state, const kpar_of_row &kpar_row, const "
      "kpar_of_column &kpar_column) KPAR_LAMBDA %B",
      child(node, STAGE_COMPUTE));
  put_point_stage(cuda, "kpar_of_point &kpar_state", child(node, TILE_FINISH));
  put(cuda, ");\n");
  cuda->nest = NULL;
}

/* Bins. */

static const char *bins_for(const struct schedule *schedule, const struct type *type) {
  size_t number = 0;
  while (!same_type(schedule->bin_types.items[number], type)) number++;
  return format("kpar_bins%zu", number);
}

void put_binned(struct cuda *cuda, const struct node *node) {
  const struct type *type = child(node, 0)->type;
  put_line(cuda, offset_of(node));
  put(cuda, "%s.%s((%V *)&%e, %e);\n", bins_for(cuda->kernel->schedule, type),
      node->op == OP_ADD ? "add" : "subtract", type, child(node, 0), child(node, 1));
}

void put_schedule(struct cuda *cuda) {
  const struct schedule *schedule = cuda->kernel->schedule;
  if (schedule->mapping == KPAR_BY_TILES) {
    put_tiles(cuda, child(cuda->code->body, 0));
    return;
  }
  EACH (type, schedule->bin_types)
    put(cuda, "__shared__ kpar::bins<%V, %z> %s;\n%s.open();\n", *type,
        BIN_SLOTS / schedule->bin_types.count, bins_for(schedule, *type),
        bins_for(schedule, *type));
  if (schedule->mapping == KPAR_BY_LANES)
    open_lanes(cuda, schedule);
  else
    open_flat_loop(cuda, schedule->rank, schedule->flags & KPAR_LIGHT_POINTS);
  const char *end = open_reordered(cuda);
  put_iteration(cuda, cuda->code->body, "kpar_lanes");
  put(cuda, "%s);\n", end);
  EACH (type, schedule->bin_types) put(cuda, "%s.close();\n", bins_for(schedule, *type));
}
