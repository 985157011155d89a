/* Counts the bytes that move, by direction, and by the variable or the host code that needed them.
 */
#include "profiler/traffic.h"

#include "profiler/timing.h"
#include "support/text.h"

#include <string.h>

/* A table stands for its rows too, so `*u` and `u[]` count as `u`. */
static struct kpar_variable_row *variable_row(const char *file, const char *label) {
  static struct kpar_text key;
  key.length = 0;
  kpar_text_print(&key, "%s\n", file);
  size_t prefix = key.length;
  kpar_text_put(&key, label + strspn(label, "*&"));
  while (key.length >= prefix + 2 && strcmp(key.bytes + key.length - 2, "[]") == 0)
    key.bytes[key.length -= 2] = '\0';
  struct kpar_variable_row *row =
      kpar_dictionary_get(&kpar_profile.variables, key.bytes, sizeof *row);
  if (!row->name) row->name = kpar_duplicate(key.bytes + prefix);
  return row;
}

static void count_launch(struct kpar_variable_row *row, const struct kpar_timing *kernel) {
  uint64_t *at_site = kpar_dictionary_get(&row->by_site, kernel->row->site, sizeof *at_site);
  row->launches++;
  row->last_launch = kernel->launch;
  if (++*at_site > row->site_launches) {
    row->site_launches = *at_site;
    row->site = kernel->row->site;
  }
}

static void count_automatic(const struct kpar_copy_event *copy, enum kpar_direction direction) {
  const struct kpar_timing *kernel = kpar_kernel_timing();
  if (!kernel) return;
  struct kpar_variable_row *row =
      variable_row(kpar_current_launch()->kernel->file, kpar_label_of(copy));
  if (row->last_launch != kernel->launch) count_launch(row, kernel);
  row->bytes[direction] += copy->bytes;
}

static void count_demand(uint64_t bytes) {
  struct kpar_place_row *row = NULL;
  KPAR_EACH (place, kpar_profile.places)
    if (place->instruction == kpar_demand_place) row = place;
  if (!row)
    *(row = &KPAR_APPEND(kpar_profile.places)) =
        (struct kpar_place_row){.instruction = kpar_demand_place};
  row->fetched.copies++;
  row->fetched.bytes += bytes;
}

void kpar_traffic_count(const struct kpar_copy_event *copy) {
  if (copy->cause == KPAR_COPY_FILL) return;
  enum kpar_direction direction = kpar_direction_of(copy);
  kpar_profile.traffic[direction].copies++;
  kpar_profile.traffic[direction].bytes += copy->bytes;
  if (copy->cause == KPAR_COPY_AUTOMATIC) count_automatic(copy, direction);
  if (copy->cause == KPAR_COPY_DEMAND && kpar_demand_place) count_demand(copy->bytes);
}
