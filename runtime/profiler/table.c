/* Prints the profile as a table that fits the terminal. */
#include "profiler/table.h"

#include "core/backend.h"
#include "core/settings.h"
#include "profiler/repeats.h"

#include <inttypes.h>
#include <kpar.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ROWS = 50 };

/* Kernels and regions. */

static int longest_first(const void *a, const void *b) {
  double left = ((const struct kpar_timed_row *)a)->seconds;
  double right = ((const struct kpar_timed_row *)b)->seconds;
  return (left < right) - (left > right);
}

/* A generated name holds its site already. */
static bool shows_site(const struct kpar_timed_row *row) {
  return row->site && !strstr(row->name, row->site);
}

/* The site follows at `site_column`, or on a line of its own if the name is too long for that. */
static void add_row(struct kpar_page *page, const struct kpar_timed_row *row, double whole,
                    size_t site_column) {
  size_t room = page->width - KPAR_NUMBERS_WIDTH;
  kpar_text_print(&page->text, "%8s %6.1f%% %9" PRIu64 " %8s  ", kpar_time_of(row->seconds).text,
                  whole > 0 ? 100 * row->seconds / whole : 0, row->calls,
                  kpar_time_of(row->calls ? row->seconds / (double)row->calls : 0).text);
  kpar_page_label(page, row->name, room);
  if (shows_site(row)) {
    size_t columns = kpar_columns_of(row->name);
    size_t start = columns + 2 > site_column ? columns + 2 : site_column;
    if (start + kpar_columns_of(row->site) <= room)
      kpar_text_print(&page->text, "%*s", (int)(start - columns), "");
    else
      kpar_text_print(&page->text, "\n%*s", KPAR_NUMBERS_WIDTH + 2, "");
    kpar_page_label(page, row->site, room - 2);
  }
  kpar_text_put(&page->text, "\n");
}

static size_t site_column_of(const struct kpar_timed_row *rows, size_t count, size_t room) {
  size_t column = 0;
  for (size_t i = 0; i < count; i++) {
    if (!shows_site(&rows[i])) continue;
    size_t wanted = kpar_columns_of(rows[i].name) + 2;
    if (wanted > column && wanted + kpar_columns_of(rows[i].site) <= room) column = wanted;
  }
  return column;
}

static void add_rows(struct kpar_page *page, const char *title, const struct kpar_dictionary *table,
                     double whole) {
  if (!table->entries.count) return;
  struct kpar_timed_row *rows = kpar_zeroed(table->entries.count * sizeof *rows);
  for (size_t i = 0; i < table->entries.count; i++)
    rows[i] = *(struct kpar_timed_row *)table->entries.items[i].value;
  qsort(rows, table->entries.count, sizeof *rows, longest_first);
  size_t shown = table->entries.count < MAX_ROWS ? table->entries.count : MAX_ROWS;
  size_t site_column = site_column_of(rows, shown, page->width - KPAR_NUMBERS_WIDTH);
  kpar_text_print(&page->text, "\n%8s %7s %9s %8s  %s\n", "time", "share", "calls", "per call",
                  title);
  struct kpar_timed_row rest = {.name = "(the rest)"};
  for (size_t i = 0; i < table->entries.count; i++) {
    if (i < shown) {
      add_row(page, &rows[i], whole, site_column);
    } else {
      rest.calls += rows[i].calls;
      rest.seconds += rows[i].seconds;
    }
  }
  if (table->entries.count > shown) add_row(page, &rest, whole, 0);
  free(rows);
}

/* Memory. */

static void add_memory(struct kpar_page *page, const struct kpar_profile *profile) {
  static const char *const titles[] = {[KPAR_UPLOAD] = "host to device",
                                       [KPAR_DOWNLOAD] = "device to host",
                                       [KPAR_WITHIN] = "within one side"};
  kpar_text_print(&page->text, "\n%8s %9s  moved\n", "bytes", "copies");
  for (int i = 0; i < KPAR_DIRECTIONS; i++)
    kpar_text_print(&page->text, "%8s %9" PRIu64 "  %s\n",
                    kpar_size_of(profile->traffic[i].bytes).text, profile->traffic[i].copies,
                    titles[i]);
  if (profile->spaces.entries.count) kpar_text_print(&page->text, "\n%8s  memory space\n", "peak");
  for (size_t i = 0; i < profile->spaces.entries.count; i++) {
    const struct kpar_entry *space = &profile->spaces.entries.items[i];
    kpar_text_print(&page->text, "%8s  %s\n",
                    kpar_size_of(((struct kpar_space_row *)space->value)->peak).text, space->key);
  }
}

void kpar_table_print(const struct kpar_profile *profile, double seconds) {
  struct kpar_page page = {.width = kpar_terminal_width()};
  double in_kernels = 0;
  for (size_t i = 0; i < profile->kernels.entries.count; i++)
    in_kernels += ((struct kpar_timed_row *)profile->kernels.entries.items[i].value)->seconds;
  kpar_text_put(&page.text, "kpar: profile");
  if (kpar_mpi_rank() >= 0) kpar_text_print(&page.text, " of rank %d", kpar_mpi_rank());
  kpar_text_print(&page.text, ", %s on ", kpar_backend->name);
  kpar_page_label(&page, kpar_backend->hardware(), page.width - page.text.length);
  kpar_text_print(&page.text, "\n%s in kernels, of %s in all\n", kpar_time_of(in_kernels).text,
                  kpar_time_of(seconds).text);
  add_rows(&page, "kernel", &profile->kernels, in_kernels);
  add_rows(&page, "region or section", &profile->regions, seconds);
  add_memory(&page, profile);
  kpar_list_repeats(&page, profile);
  (void)fflush(stderr);
  kpar_text_write(&page.text, STDERR_FILENO);
  kpar_text_free(&page.text);
}
