/* Counts the bytes that move, by direction and by the variable that needed them. */
#include "profiler/traffic.h"

#include "profiler/timing.h"
#include "support/text.h"

#include <string.h>

static bool was_sent(const struct kpar_variable_row *row, struct kpar_extent place) {
  for (int i = 0; i < KPAR_PLACES_KEPT; i++)
    if (kpar_length(kpar_common(row->sent[i], place))) return true;
  return false;
}

/* Time loops swap pointers, so what a kernel only reads as `u` it may write as `next`. Advising
 * copyin(u) would then lose results. */
static void follow_place(struct kpar_variable_row *row, enum kpar_direction direction,
                         struct kpar_extent place) {
  if (direction == KPAR_UPLOAD && !was_sent(row, place))
    row->sent[row->sent_count++ % KPAR_PLACES_KEPT] = place;
  if (direction != KPAR_DOWNLOAD) return;
  row->changed = true;
  KPAR_EACH (entry, kpar_profile.variables.entries) {
    struct kpar_variable_row *other = entry->value;
    if (was_sent(other, place)) other->changed = true;
  }
}

/* A data directive that names a table covers its rows, so `*u` and `u[]` count as `u`. */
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
  if (!row->name) {
    row->name = kpar_duplicate(key.bytes + prefix);
    row->file = kpar_duplicate(file);
  }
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
  uintptr_t host = (uintptr_t)(direction == KPAR_UPLOAD ? copy->from : copy->to).address;
  follow_place(row, direction, (struct kpar_extent){host, host + copy->bytes});
}

void kpar_traffic_count(const struct kpar_copy_event *copy) {
  if (copy->cause == KPAR_COPY_FILL) return;
  enum kpar_direction direction = kpar_direction_of(copy);
  kpar_profile.traffic[direction].copies++;
  kpar_profile.traffic[direction].bytes += copy->bytes;
  if (copy->cause == KPAR_COPY_AUTOMATIC) count_automatic(copy, direction);
}
