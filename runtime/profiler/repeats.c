/* Lists the data that moves again and again, and the host code that pulls data back. */
#include "profiler/repeats.h"

#include "support/source_lines.h"

#include <inttypes.h>
#include <stdlib.h>

/* A variable is listed if one kernel has moved it this many times, and so is likely in a loop, at
 * this many bytes each. Anything smaller is likely a descriptor. */
enum { LISTED_LAUNCHES = 3, LISTED_BYTES = 256, MOST_PLACES = 20 };

/* Returns null unless variable number i is to be listed. */
static const struct kpar_variable_row *repeated(const struct kpar_profile *profile, size_t i) {
  const struct kpar_variable_row *row = profile->variables.entries.items[i].value;
  uint64_t bytes = row->bytes[KPAR_UPLOAD] + row->bytes[KPAR_DOWNLOAD];
  return *row->name && row->site_launches >= LISTED_LAUNCHES &&
                 bytes >= LISTED_BYTES * row->launches
             ? row
             : NULL;
}

static void add_variable(struct kpar_page *page, const struct kpar_variable_row *row) {
  struct kpar_text label = {0};
  kpar_text_print(&label, "%s, at %s", row->name, row->site);
  kpar_text_print(&page->text, "%8s %8s %9" PRIu64 "  ", kpar_size_of(row->bytes[KPAR_UPLOAD]).text,
                  kpar_size_of(row->bytes[KPAR_DOWNLOAD]).text, row->launches);
  kpar_page_label(page, label.bytes, page->width - KPAR_NUMBERS_WIDTH);
  kpar_text_put(&page->text, "\n");
  kpar_text_free(&label);
}

static void add_variables(struct kpar_page *page, const struct kpar_profile *profile) {
  size_t count = profile->variables.entries.count, first = 0;
  while (first < count && !repeated(profile, first)) first++;
  if (first == count) return;
  kpar_text_print(&page->text, "\n%8s %8s %9s  moved again and again\n", "sent", "fetched",
                  "launches");
  for (size_t i = first; i < count; i++)
    if (repeated(profile, i)) add_variable(page, repeated(profile, i));
}

static int most_fetches_first(const void *left, const void *right) {
  const struct kpar_place_row *a = left, *b = right;
  return (a->fetched.copies < b->fetched.copies) - (a->fetched.copies > b->fetched.copies);
}

/* One line of the source may have several instructions. */
static void add_places(struct kpar_page *page, const struct kpar_profile *profile) {
  size_t count = profile->places.count;
  if (!count) return;
  qsort(profile->places.items, count, sizeof *profile->places.items, most_fetches_first);
  struct kpar_dictionary lines = {0};
  for (size_t i = 0; i < kpar_min(count, MOST_PLACES); i++) {
    struct kpar_text name = {0};
    kpar_text_place(&name, profile->places.items[i].instruction);
    struct kpar_traffic *line = kpar_dictionary_get(&lines, name.bytes, sizeof *line);
    line->copies += profile->places.items[i].fetched.copies;
    line->bytes += profile->places.items[i].fetched.bytes;
    kpar_text_free(&name);
  }
  kpar_text_print(&page->text, "\n%8s %9s  pulled back by the host\n", "bytes", "times");
  KPAR_EACH (entry, lines.entries) {
    const struct kpar_traffic *line = entry->value;
    kpar_text_print(&page->text, "%8s %9" PRIu64 "  ", kpar_size_of(line->bytes).text,
                    line->copies);
    kpar_page_label(page, entry->key, page->width - sizeof "12345678 123456789 ");
    kpar_text_put(&page->text, "\n");
  }
}

void kpar_list_repeats(struct kpar_page *page, const struct kpar_profile *profile) {
  add_variables(page, profile);
  add_places(page, profile);
}
