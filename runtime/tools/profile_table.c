/* Prints the profile as a table that fits the terminal. */
#include "tools/profile.h"

#include "runtime.h"
#include "tools/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
  NUMBERS_WIDTH = 37, /* the columns before a row's name */
  MAX_ROWS = 50,
  /* Advice is for variables that this many launches have moved, at this many bytes each. Anything
   * smaller is likely a descriptor, which should stay current. */
  ADVICE_LAUNCHES = 3,
  ADVICE_BYTES = 256
};

struct page {
  struct kpar_text text;
  size_t width;
};

static size_t terminal_width(void) {
  struct winsize size;
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col >= 60 ? size.ws_col : 80;
}

/* Labels. One character counts as one column. */

static bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

static size_t columns_of(const char *label) {
  struct kpar_text shown = {0};
  kpar_text_quote(&shown, label, KPAR_FOR_TERMINAL);
  size_t columns = 0;
  for (size_t i = 0; i < shown.length; i++) columns += starts_character(shown.bytes[i]);
  kpar_text_free(&shown);
  return columns;
}

/* One that is wider than `room` loses its middle, since labels tend to differ at the ends. */
static void add_label(struct page *page, const char *label, size_t room) {
  struct kpar_text shown = {0};
  kpar_text_quote(&shown, label, KPAR_FOR_TERMINAL);
  size_t columns = columns_of(label);
  size_t head = columns <= room ? columns : (room - 3) * 2 / 3;
  size_t tail = columns <= room ? 0 : room - 3 - head;
  size_t column = 0;
  for (size_t i = 0; i < shown.length; i++) {
    column += starts_character(shown.bytes[i]);
    if (column <= head || column > columns - tail)
      kpar_text_add(&page->text, &shown.bytes[i], 1);
    else if (column == head + 1 && starts_character(shown.bytes[i]))
      kpar_text_put(&page->text, "...");
  }
  kpar_text_free(&shown);
}

/* Amounts. */

struct amount {
  char text[32];
};

static struct amount scaled(double value, double factor, const char *const *units) {
  for (; value >= 999.5 && units[1]; units++) value /= factor;
  int decimals = (value < 9.995) + (value < 99.95);
  struct amount amount;
  (void)snprintf(amount.text, sizeof amount.text, "%.*f %s",
                 strcmp(*units, "B") == 0 ? 0 : decimals, value, *units);
  return amount;
}

static struct amount time_of(double seconds) {
  return scaled(1e9 * seconds, 1000, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

static struct amount size_of(uint64_t bytes) {
  return scaled((double)bytes, 1000, (const char *const[]){"B", "kB", "MB", "GB", "TB", NULL});
}

/* Kernels and regions. */

static int longest_first(const void *a, const void *b) {
  double left = ((const struct kpar_timed_row *)a)->seconds;
  double right = ((const struct kpar_timed_row *)b)->seconds;
  return (left < right) - (left > right);
}

/* The site follows at `site_column`, or on a line of its own if the name is too long for that. */
static void add_row(struct page *page, const struct kpar_timed_row *row, double whole,
                    size_t site_column) {
  size_t room = page->width - NUMBERS_WIDTH;
  kpar_text_print(&page->text, "%8s %6.1f%% %9" PRIu64 " %8s  ", time_of(row->seconds).text,
                  whole > 0 ? 100 * row->seconds / whole : 0, row->calls,
                  time_of(row->calls ? row->seconds / (double)row->calls : 0).text);
  add_label(page, row->name, room);
  if (row->site) {
    size_t columns = columns_of(row->name);
    size_t start = columns + 2 > site_column ? columns + 2 : site_column;
    if (start + columns_of(row->site) <= room)
      kpar_text_print(&page->text, "%*s", (int)(start - columns), "");
    else
      kpar_text_print(&page->text, "\n%*s", NUMBERS_WIDTH + 2, "");
    add_label(page, row->site, room - 2);
  }
  kpar_text_put(&page->text, "\n");
}

static size_t site_column_of(const struct kpar_timed_row *rows, size_t count, size_t room) {
  size_t column = 0;
  for (size_t i = 0; i < count && rows[i].site; i++) {
    size_t wanted = columns_of(rows[i].name) + 2;
    if (wanted > column && wanted + columns_of(rows[i].site) <= room) column = wanted;
  }
  return column;
}

static void add_rows(struct page *page, const char *title, const struct kpar_dictionary *table,
                     double whole) {
  if (!table->entries.count) return;
  struct kpar_timed_row *rows = kpar_zeroed(table->entries.count * sizeof *rows);
  for (size_t i = 0; i < table->entries.count; i++)
    rows[i] = *(struct kpar_timed_row *)table->entries.items[i].value;
  qsort(rows, table->entries.count, sizeof *rows, longest_first);
  size_t shown = table->entries.count < MAX_ROWS ? table->entries.count : MAX_ROWS;
  size_t site_column = site_column_of(rows, shown, page->width - NUMBERS_WIDTH);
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

static void add_memory(struct page *page, const struct kpar_profile *profile) {
  static const char *const titles[] = {[KPAR_UPLOAD] = "host to device",
                                       [KPAR_DOWNLOAD] = "device to host",
                                       [KPAR_WITHIN] = "within one side"};
  kpar_text_print(&page->text, "\n%8s %9s  moved\n", "bytes", "copies");
  for (int i = 0; i < KPAR_DIRECTIONS; i++)
    kpar_text_print(&page->text, "%8s %9" PRIu64 "  %s\n", size_of(profile->traffic[i].bytes).text,
                    profile->traffic[i].copies, titles[i]);
  if (profile->spaces.entries.count) kpar_text_print(&page->text, "\n%8s  memory space\n", "peak");
  for (size_t i = 0; i < profile->spaces.entries.count; i++) {
    const struct kpar_entry *space = &profile->spaces.entries.items[i];
    kpar_text_print(&page->text, "%8s  %s\n",
                    size_of(((struct kpar_space_row *)space->value)->peak).text, space->key);
  }
}

/* Returns null unless variable number i deserves advice. */
static const struct kpar_variable_row *repeated(const struct kpar_profile *profile, size_t i) {
  const struct kpar_variable_row *row = profile->variables.entries.items[i].value;
  uint64_t bytes = row->bytes[KPAR_UPLOAD] + row->bytes[KPAR_DOWNLOAD];
  return *row->name && row->launches >= ADVICE_LAUNCHES && bytes >= ADVICE_BYTES * row->launches
             ? row
             : NULL;
}

/* Names are never cut here, since the line is to be pasted. A long one is continued. */
static void add_clause(struct page *page, const struct kpar_profile *profile, const char *file,
                       bool fetched) {
  bool open = false;
  for (size_t i = 0; i < profile->variables.entries.count; i++) {
    const struct kpar_variable_row *row = repeated(profile, i);
    if (!row || strcmp(row->file, file) != 0 || row->changed != fetched) continue;
    const char *opening = fetched ? "copy(" : "copyin(";
    if (open) kpar_text_put(&page->text, ",");
    size_t used = strlen(strrchr(page->text.bytes, '\n'));
    if (used + strlen(opening) + columns_of(row->name) + strlen(", \\") > page->width)
      kpar_text_put(&page->text, " \\\n     ");
    kpar_text_print(&page->text, " %s", open ? "" : opening);
    kpar_text_quote(&page->text, row->name, KPAR_FOR_TERMINAL);
    open = true;
  }
  if (open) kpar_text_put(&page->text, ")");
}

static bool is_first_of_its_file(const struct kpar_profile *profile, size_t position) {
  for (size_t i = 0; i < position; i++)
    if (repeated(profile, i) &&
        strcmp(repeated(profile, i)->file, repeated(profile, position)->file) == 0)
      return false;
  return true;
}

static void add_advice(struct page *page, const struct kpar_profile *profile) {
  bool titled = false;
  for (size_t i = 0; i < profile->variables.entries.count; i++) {
    const struct kpar_variable_row *row = repeated(profile, i);
    if (!row) continue;
    if (!titled)
      kpar_text_print(&page->text, "\n%8s %8s %9s  moved again and again\n", "sent", "fetched",
                      "launches");
    titled = true;
    kpar_text_print(&page->text, "%8s %8s %9" PRIu64 "  ", size_of(row->bytes[KPAR_UPLOAD]).text,
                    size_of(row->bytes[KPAR_DOWNLOAD]).text, row->launches);
    add_label(page, row->name, page->width - NUMBERS_WIDTH);
    kpar_text_put(&page->text, "\n");
  }
  for (size_t i = 0; i < profile->variables.entries.count; i++) {
    const struct kpar_variable_row *row = repeated(profile, i);
    if (!row || !is_first_of_its_file(profile, i)) continue;
    kpar_text_put(
        &page->text,
        "\nTo keep them on the device, put this before the loop that runs\nthe kernel at ");
    add_label(page, row->site, page->width - sizeof "the kernel at :");
    kpar_text_put(&page->text, ":\n  #pragma kpar data");
    add_clause(page, profile, row->file, true);
    add_clause(page, profile, row->file, false);
    kpar_text_put(&page->text, "\n");
  }
}

void kpar_profile_print(const struct kpar_profile *profile) {
  struct page page = {.width = terminal_width()};
  double in_kernels = 0;
  for (size_t i = 0; i < profile->kernels.entries.count; i++)
    in_kernels += ((struct kpar_timed_row *)profile->kernels.entries.items[i].value)->seconds;
  kpar_text_put(&page.text, "kpar: profile");
  if (kpar_mpi_rank() >= 0) kpar_text_print(&page.text, " of rank %d", kpar_mpi_rank());
  kpar_text_print(&page.text, ", %s on ", kpar_backend_name());
  add_label(&page, kpar_hardware_name(), page.width - page.text.length);
  kpar_text_print(&page.text, "\n%s in kernels, of %s in all\n", time_of(in_kernels).text,
                  time_of(profile->seconds).text);
  add_rows(&page, "kernel", &profile->kernels, in_kernels);
  add_rows(&page, "region or section", &profile->regions, profile->seconds);
  add_memory(&page, profile);
  add_advice(&page, profile);
  (void)fflush(stderr);
  kpar_text_write(&page.text, STDERR_FILENO);
  kpar_text_free(&page.text);
}
