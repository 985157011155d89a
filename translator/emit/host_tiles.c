/* See host_tiles.h, and optimise/tiles.c for the parts.
 *
 * A tile's states and a few steps' operands lie in small arrays, which stay in the first cache. The
 * columns of one row are the vector lanes, so each point's steps keep their order. Only real points
 * take steps, so no floating-point exception is raised that the serial loop would not raise. */
#include "host_tiles.h"

#include "host_code.h"
#include "optimise/tree.h"
#include "passes/passes.h"

enum side { ROWS, COLUMNS };
static const char *const sides[] = {"r", "c"};

struct printer {
  struct host *host;
  struct host_code code;
  const struct schedule *schedule;
  const struct node *tiled;
  size_t first[3]; /* in the order of the axes: of the rows, of the columns, and the end */
};

/* `pattern` has the member's type, and then its name as often as it likes. */
static void each_member(struct printer *printer, variable_list members, const char *pattern) {
  EACH (member, members)
    host_add(printer->host, "%s",
             format(pattern, code_type((*member)->type), code_name(&printer->code, *member)));
}

static variable_list operands_of(const struct printer *printer, enum side side) {
  return side == ROWS ? printer->tiled->stages->operands : printer->tiled->stages->column_operands;
}

static void put_part(struct printer *printer, size_t slot) {
  host_add(printer->host, "do %s while (0);",
           code_text(&printer->code, child(printer->tiled, slot)));
}

/* The coordinates along some of the axes, from a number that counts through them. */
static void place(struct printer *printer, size_t first, size_t end, const char *number) {
  for (size_t at = end; at-- > first;) {
    size_t axis = printer->schedule->order[at];
    host_add(printer->host,
             "const unsigned long kpar_at_k_%zu_ = kpar_origin%zu + (%s)%s; const int "
             "kpar_at_ahead_%zu_ = 0;",
             axis, axis, number, at > first ? format(" %% kpar_length%zu", axis) : "", axis);
    number = format("(%s) / kpar_length%zu", number, axis);
  }
}

static void place_line(struct printer *printer, enum side side) {
  place(printer, printer->first[side], printer->first[side + 1],
        format("kpar_%s0 + kpar_%s", sides[side], sides[side]));
}

static const char *points_along(const struct printer *printer, size_t first, size_t end) {
  const char *product = "1UL";
  for (size_t at = first; at < end; at++)
    product = format("%s * kpar_length%zu", product, printer->schedule->order[at]);
  return product;
}

static const char *each_line(enum side side) {
  return format("for (kpar_%1$s = 0; kpar_%1$s < kpar_%1$ss; kpar_%1$s++)", sides[side]);
}

static void open_points(struct printer *printer) {
  host_add(printer->host, "%s {", each_line(ROWS));
  place_line(printer, ROWS);
  host_add(printer->host, "%s {", each_line(COLUMNS));
  place_line(printer, COLUMNS);
}

static void start_points(struct printer *printer) {
  variable_list state = printer->tiled->stages->state;
  open_points(printer);
  host_add(printer->host, "int kpar_reached = 0;");
  each_member(printer, state, "%s %s = 0;");
  put_part(printer, TILE_START);
  each_member(printer, state, "%1$.0s%2$s_all[kpar_r][kpar_c] = %2$s;");
  if (printer->schedule->tile.has_gaps)
    host_add(printer->host, "kpar_live[kpar_r][kpar_c] = kpar_reached; kpar_r_live[kpar_r] |= "
                            "kpar_reached; kpar_c_live[kpar_c] |= kpar_reached;");
  host_add(printer->host, "} }");
}

static void finish_points(struct printer *printer) {
  open_points(printer);
  if (printer->schedule->tile.has_gaps)
    host_add(printer->host, "if (!kpar_live[kpar_r][kpar_c]) continue;");
  each_member(printer, printer->tiled->stages->state, "%1$s %2$s = %2$s_all[kpar_r][kpar_c];");
  put_part(printer, TILE_FINISH);
  host_add(printer->host, "} }");
}

/* In the order in which they lie in memory. */
static void fetch(struct printer *printer, enum side side) {
  const struct tile *tile = &printer->schedule->tile;
  const char *steps = "for (kpar_s = 0; kpar_s < kpar_steps; kpar_s++)";
  bool runs_deep = side == ROWS ? tile->rows_run_deep : tile->columns_run_deep;
  host_add(printer->host, "%s %s {", runs_deep ? each_line(side) : steps,
           runs_deep ? steps : each_line(side));
  if (tile->has_gaps)
    host_add(printer->host, "%s", format("if (!kpar_%1$s_live[kpar_%1$s]) continue;", sides[side]));
  place_line(printer, side);
  host_add(printer->host, "const unsigned long kpar_trip = kpar_done + kpar_s;");
  each_member(printer, operands_of(printer, side), "%s %s;");
  put_part(printer, side == ROWS ? STAGE_FETCH : TILE_FETCH_COLUMN);
  each_member(printer, operands_of(printer, side),
              format("%%1$.0s%%2$s_all[kpar_s][kpar_%s] = %%2$s;", sides[side]));
  host_add(printer->host, "}");
}

/* So many steps from `kpar_s` on, for the columns from `kpar_low` up to `kpar_high` of one row. */
static void take_steps(struct printer *printer, unsigned count) {
  variable_list state = printer->tiled->stages->state;
  host_add(printer->host,
           "#pragma omp simd\nfor (kpar_c = kpar_low; kpar_c < kpar_high; kpar_c++) {");
  each_member(printer, state, "%1$s %2$s = %2$s_all[kpar_r][kpar_c];");
  for (unsigned step = 0; step < count; step++) {
    host_add(printer->host, "{ const unsigned long kpar_trip = kpar_done + kpar_s + %u;", step);
    for (enum side side = ROWS; side <= COLUMNS; side++)
      each_member(
          printer, operands_of(printer, side),
          format("const %%1$s %%2$s = %%2$s_all[kpar_s + %u][kpar_%s];", step, sides[side]));
    host_add(printer->host, "%s }",
             code_text(&printer->code, child(printer->tiled, STAGE_COMPUTE)));
  }
  each_member(printer, state, "%1$.0s%2$s_all[kpar_r][kpar_c] = %2$s;");
  host_add(printer->host, "}");
}

static void take_round(struct printer *printer) {
  const struct tile *tile = &printer->schedule->tile;
  host_add(printer->host, "%s for (kpar_low = 0; kpar_low < kpar_cs; kpar_low = kpar_high + 1) {",
           each_line(ROWS));
  host_add(printer->host,
           tile->has_gaps ? "const char *kpar_gap = __builtin_memchr(&kpar_live[kpar_r][kpar_low], "
                            "0, kpar_cs - kpar_low);\n"
                            "kpar_high = kpar_gap ? kpar_gap - kpar_live[kpar_r] : kpar_cs;\n"
                            "if (kpar_high == kpar_low) continue;"
                          : "kpar_high = kpar_cs;");
  host_add(printer->host, "for (kpar_s = 0; kpar_s + %u <= kpar_steps; kpar_s += %u) {",
           tile->own_rows, tile->own_rows);
  take_steps(printer, tile->own_rows);
  host_add(printer->host, "}\nfor (; kpar_s < kpar_steps; kpar_s++) {");
  take_steps(printer, 1);
  host_add(printer->host, "} }");
}

static void one_tile(struct printer *printer) {
  const struct tile *tile = &printer->schedule->tile;
  struct host *host = printer->host;
  const char *room = "%%s %%s_all[%u][%u] __attribute__((__aligned__(64)));";
  each_member(printer, printer->tiled->stages->state, format(room, tile->rows, tile->columns));
  each_member(printer, operands_of(printer, ROWS), format(room, tile->depth, tile->rows));
  each_member(printer, operands_of(printer, COLUMNS), format(room, tile->depth, tile->columns));
  if (tile->has_gaps)
    host_add(host, "char kpar_live[%u][%u], kpar_r_live[%u] = {0}, kpar_c_live[%u] = {0};",
             tile->rows, tile->columns, tile->rows, tile->columns);
  host_add(host, "long kpar_r, kpar_c, kpar_s, kpar_done, kpar_low, kpar_high;");
  start_points(printer);
  if (tile->has_gaps) host_add(host, "if (!__builtin_memchr(kpar_r_live, 1, kpar_rs)) continue;");
  host_add(host,
           "for (kpar_done = 0; kpar_done < kpar_depth; kpar_done += %u) {\n"
           "const long kpar_steps = kpar_smaller(kpar_depth - kpar_done, %u);",
           tile->depth, tile->depth);
  fetch(printer, ROWS);
  fetch(printer, COLUMNS);
  take_round(printer);
  host_add(host, "}");
  finish_points(printer);
}

static void all_tiles(struct printer *printer) {
  const struct tile *tile = &printer->schedule->tile;
  struct host *host = printer->host;
  host_add(host, "const long kpar_depth = %s; unsigned long kpar_batch, kpar_r0, kpar_c0;",
           code_text(&printer->code, child(printer->tiled, STAGE_TRIPS)));
  host_add(host, "for (kpar_batch = 0; kpar_batch < %s; kpar_batch++) {",
           points_along(printer, 0, printer->first[ROWS]));
  place(printer, 0, printer->first[ROWS], "kpar_batch");
  for (enum side side = ROWS; side <= COLUMNS; side++)
    host_add(host, "%s",
             format("for (kpar_%1$s0 = 0; kpar_%1$s0 < %2$s; kpar_%1$s0 += %3$u) {\n"
                    "const long kpar_%1$ss = kpar_smaller(%2$s - kpar_%1$s0, %3$u);",
                    sides[side],
                    points_along(printer, printer->first[side], printer->first[side + 1]),
                    side == ROWS ? tile->rows : tile->columns));
  one_tile(printer);
  host_add(host, "} } }");
}

static void declare_arguments(struct printer *printer) {
  const struct kernel *kernel = printer->schedule->kernel;
  EACH (argument, kernel->arguments) {
    if (argument->variable->is_generated || !mentions(printer->tiled, argument->variable)) continue;
    bool is_object = argument->kind == KPAR_ARGUMENT_OBJECT;
    const char *type = code_type(is_object ? pointer_to(argument->type) : argument->type);
    host_add(printer->host, "%s const %s = (%s)%s;", type,
             code_name(&printer->code, argument->variable), type,
             is_object ? argument->host : argument_value(kernel, argument));
  }
}

/* Of a collapsed kernel, the thread has one iteration of each loop but the last. */
static void declare_axes(struct printer *printer, const char *begin, const char *end) {
  const struct nest *nest = printer->schedule->kernel->nest;
  for (size_t axis = 0; axis < printer->schedule->rank; axis++) {
    const char *origin = "0", *length = printer->schedule->counts[axis];
    if (axis + 1 == nest->loops.count) origin = begin, length = format("(%s) - (%s)", end, begin);
    if (axis + 1 < nest->loops.count)
      origin = format("kpar_l%u_at", nest->loops.items[axis].id), length = "1";
    host_add(printer->host, "const unsigned long kpar_origin%zu = %s, kpar_length%zu = %s;", axis,
             origin, axis, length);
  }
}

void host_tiles(struct host *host, const char *begin, const char *end) {
  const struct schedule *schedule = host->kernel->host_schedule;
  if (!schedule || host->watching) return;
  size_t columns = schedule->rank - schedule->tile.column_rank;
  struct printer printer = {host,
                            {schedule->kernel, {0}},
                            schedule,
                            child(schedule->kernel->code.body, 0),
                            {columns - schedule->tile.row_rank, columns, schedule->rank}};
  host_add(host, "if (!__extension__({ int kpar_is_tiled = !kpar_in_order;");
  declare_axes(&printer, begin, end);
  host_add(host, "kpar_is_tiled = kpar_is_tiled && %s >= %u && %s >= %u",
           points_along(&printer, columns, schedule->rank), schedule->tile.own_columns,
           schedule->inner_trips.items[0], schedule->tile.depth);
  EACH (condition, schedule->conditions) host_add(host, "&& %s", *condition);
  host_add(host, ";\nif (kpar_is_tiled) {");
  declare_arguments(&printer);
  all_tiles(&printer);
  host_add(host, "}\nkpar_is_tiled; }))");
}
