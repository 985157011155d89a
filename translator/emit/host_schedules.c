/* See struct kpar_schedule. */
#include "host_schedules.h"

static const char *all_of(string_list conditions) {
  struct text text = {0};
  EACH (condition, conditions) text_add(&text, " && %s", *condition);
  return format("1%s", text_string(&text));
}

static const char *most_of(string_list values) {
  const char *most = "0";
  EACH (value, values) most = format("kpar_larger(%s, %s)", most, *value);
  return most;
}

static void describe(struct host *host, const struct schedule *schedule) {
  const struct tile *tile = &schedule->tile;
  struct text counts = {0};
  for (size_t place = 0; place < schedule->rank; place++)
    text_add(&counts, "%s, ", schedule->counts[schedule->order[place]]);
  host_add(host, "    {%s, %d, %u, %s, %zu, %u, %u, %u, {%s}, %s, %s, %zu, {%u, %u, %u, %u, %u}},",
           quoted(schedule->kernel->symbol), schedule->mapping, schedule->flags,
           all_of(schedule->conditions), schedule->rank, schedule->lanes, schedule->turns,
           schedule->watched_axes, counts.data,
           schedule->starts[schedule->order[schedule->rank - 1]], most_of(schedule->inner_trips),
           schedule->trip_bytes, tile->row_rank, tile->column_rank, tile->rows, tile->columns,
           threads_of(tile));
}

void host_schedules(struct host *host, const struct kernel *kernel) {
  size_t count = kernel->symbol ? kernel->schedules.count : 0;
  host_add(host, "  kpar_launch.schedule_count = %zu;", count);
  if (!count) return;
  host_add(host, "  const struct kpar_schedule kpar_schedules[] = {");
  EACH (schedule, kernel->schedules) describe(host, *schedule);
  host_add(host, "  };\n  kpar_launch.schedules = kpar_schedules;");
}
