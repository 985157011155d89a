/* The iterations of a schedule, and its staged loops. Each stage is a lambda, which a template of
 * lanes.cuh or tiles.cuh calls. */
#include "cuda.h"

#include <string.h>

enum { BIN_SLOTS = 2048 };

const char *schedule_headers(const struct unit *unit) {
  struct text lines = {0};
  struct map included = {0};
  EACH (kernel, unit->kernels)
    EACH (schedule, (*kernel)->schedules) {
      const char *name = mapping_name((*schedule)->mapping);
      if ((*schedule)->mapping != KPAR_BY_THREADS && set_add(&included, name))
        text_add(&lines, "#include <kpar/device/%s.cuh>\n", name);
      if ((*schedule)->bin_types.count && set_add(&included, unit))
        text_add(&lines, "#include <kpar/device/bins.cuh>\n");
    }
  return text_string(&lines);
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
    put(cuda, "kpar_lanes.template join_first_extreme<%s>(%s, %s);\n",
        truth(target.op == REDUCE_MAX), name,
        variable_text(cuda, sum->found_at, sum->found_at->type));
  else if (target.floating && is_extreme(sum->update))
    put(cuda,
        "kpar_lanes.join(%s, [](%V &into, %V from) { into = ::f%s%s(into, from); "
        "});\n",
        name, type, type, op, type->size == sizeof(float) ? "f" : "");
  else
    put(cuda, "kpar_lanes.join(%s, [](%V &into, %V from) { %s; });\n", name, type, type,
        joined(&target, "into", "from", NULL));
}

static void put_trip_stage(struct cuda *cuda, const char *count, const char *parameters,
                           const struct node *body) {
  put(cuda, ", [&](%s kpar_trip, int kpar_ahead, %s) KPAR_LAMBDA {\n", count, parameters);
  if (cuda->kernel->schedule->mapping == KPAR_BY_STRETCHES)
    put(cuda, "const auto kpar_at = kpar_stretch.at(kpar_trip, kpar_ahead);\n");
  put(cuda, "%S}", body);
}

static void open_stretch(struct cuda *cuda, const struct schedule *schedule) {
  put(cuda, "const kpar::stretch kpar_stretch(kpar_g, kpar_at.k[0]);\n"
            "const auto kpar_at = kpar_stretch.at(0, 0);\n");
  EACH (staged, schedule->staged) {
    size_t number = (size_t)(staged - schedule->staged.items);
    if (!staged->word)
      put(cuda, "const kpar::narrow<%z> kpar_staged%z(%e, kpar_stretch.length);\n", staged->bytes,
          number, staged->start);
    else
      put(cuda,
          "const kpar::staged<%z, %z, %z, %z, %zUL> kpar_staged%z(%e, kpar_stretch.length);\n",
          number, staged->stride, staged->bytes, staged->word, staged->written, number,
          staged->start);
  }
}

void put_by_lanes(struct cuda *cuda, const struct node *node) {
  const struct stages *stages = node->stages;
  const char *count = stages->counts_in_32_bits ? "unsigned" : "unsigned long";
  bool is_ordered = child(node, STAGE_FOLD)->children.count;
  const struct schedule *schedule = cuda->kernel->schedule;
  put(cuda, "{\n");
  if (schedule->mapping == KPAR_BY_STRETCHES) open_stretch(cuda, schedule);
  define_struct(cuda, "kpar_loaded", stages->operands);
  if (is_ordered) define_struct(cuda, "kpar_made", stages->state);
  EACH (sum, stages->sums) start_sum(cuda, sum);
  put(cuda, "%s.template %s<%z, kpar_loaded", stages->is_serial ? "kpar::one_lane()" : "kpar_lanes",
      is_ordered ? "fold_in_order" : "share", (size_t)stages->unroll);
  if (is_ordered) put(cuda, ", kpar_made");
  put(cuda, ">((%s)%o", count, child(node, STAGE_TRIPS));
  put_trip_stage(cuda, count, "kpar_loaded &kpar_operands", child(node, STAGE_FETCH));
  put_trip_stage(
      cuda, count,
      format("const kpar_loaded &kpar_operands%s", is_ordered ? ", kpar_made &kpar_terms" : ""),
      child(node, STAGE_COMPUTE));
  if (is_ordered)
    put(cuda, ", [&](const kpar_made &kpar_terms) KPAR_LAMBDA %B", child(node, STAGE_FOLD));
  put(cuda, ");\n");
  EACH (sum, stages->sums) join_sum(cuda, sum);
  EACH (staged, schedule->staged)
    if (staged->written)
      put(cuda, "kpar_staged%z.write_back();\n", (size_t)(staged - schedule->staged.items));
  put(cuda, "}\n");
}

/* After the lambda `kpar_run`, which takes the lanes. */
static void run_by_lanes(struct cuda *cuda, const struct schedule *schedule) {
  if (schedule->sampled_trips) {
    cuda->nest = cuda->kernel->nest;
    put(cuda, "if (kpar::has_short_loops<%z>(kpar_g, ", schedule->rank);
    const char *end = open_reordered(cuda);
    put(cuda, "[&](const kpar::point<%z> &kpar_at) KPAR_LAMBDA { return %e; }%s))\n",
        schedule->rank, schedule->sampled_trips, end);
    put(cuda, "kpar_run(kpar::one_lane());\nelse ");
    cuda->nest = NULL;
  }
  put(cuda, "kpar_run(kpar::lanes<%z, %z>());\n", (size_t)schedule->lanes, schedule->term_bytes);
}

/* Tiles. */

static void put_point_stage(struct cuda *cuda, const char *parameters, const struct node *body) {
  put(cuda, ", ");
  const char *end = open_reordered(cuda);
  put(cuda, "[&](const kpar::point<%z> &kpar_at%s%s) KPAR_LAMBDA {\n", cuda->kernel->schedule->rank,
      *parameters ? ", " : "", parameters);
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
           "using kpar_tiling = kpar::tiling<%zu, kpar::side<kpar_of_row, %u, %u, %u, %s>, "
           "kpar::side<kpar_of_column, "
           "%u, %u, %u, %s>, kpar_of_point, %u, %s, %s>;\n",
           schedule->rank, tile->row_rank, tile->rows, tile->own_rows, truth(tile->rows_run_deep),
           tile->column_rank, tile->columns, tile->own_columns, truth(tile->columns_run_deep),
           tile->depth, truth(tile->has_gaps), truth(tile->is_product));
  if (child(node, TILE_ASIDE)) {
    put(cuda, "kpar_tiling::each_point(kpar_g");
    put_point_stage(cuda, "", child(node, TILE_ASIDE));
    put(cuda, ");\n");
  }
  put(cuda, "kpar_tiling::run(kpar_g, %e", child(node, STAGE_TRIPS));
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
  put(cuda, "%s.%s(kpar_g, (%V *)&%e, %e);\n", bins_for(cuda->kernel->schedule, type),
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
  if (schedule->mapping != KPAR_BY_THREADS)
    put(cuda,
        "auto kpar_run = [&](const auto kpar_lanes) KPAR_LAMBDA {\nkpar_lanes.template "
        "each<%z>(kpar_g, ",
        schedule->rank);
  else
    open_flat_loop(cuda, schedule->rank, schedule->flags & KPAR_LIGHT_POINTS);
  const char *end = open_reordered(cuda);
  put_iteration(cuda, cuda->code->body, "kpar_lanes");
  put(cuda, "%s);\n", end);
  if (schedule->mapping != KPAR_BY_THREADS) {
    put(cuda, "};\n");
    run_by_lanes(cuda, schedule);
  }
  EACH (type, schedule->bin_types) put(cuda, "%s.close(kpar_g);\n", bins_for(schedule, *type));
}
