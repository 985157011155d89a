/* Lists the variables that move again and again, and the data directive that would stop it. */
#include "profiler/advice.h"

#include "support/quote.h"

#include <inttypes.h>
#include <string.h>

/* Advice is for variables that one kernel has moved this many times, and so is likely in a loop, at
 * this many bytes each. Anything smaller is likely a descriptor, which should stay current. */
enum { ADVICE_LAUNCHES = 3, ADVICE_BYTES = 256 };

/* Returns null unless variable number i deserves advice. */
static const struct kpar_variable_row *repeated(const struct kpar_profile *profile, size_t i) {
  const struct kpar_variable_row *row = profile->variables.entries.items[i].value;
  uint64_t bytes = row->bytes[KPAR_UPLOAD] + row->bytes[KPAR_DOWNLOAD];
  return *row->name && row->site_launches >= ADVICE_LAUNCHES &&
                 bytes >= ADVICE_BYTES * row->launches
             ? row
             : NULL;
}

/* Names are never cut here, since the line is to be pasted. A long one is continued. */
static void add_clause(struct kpar_page *page, const struct kpar_profile *profile, const char *file,
                       bool fetched) {
  bool open = false;
  for (size_t i = 0; i < profile->variables.entries.count; i++) {
    const struct kpar_variable_row *row = repeated(profile, i);
    if (!row || strcmp(row->file, file) != 0 || row->changed != fetched) continue;
    const char *opening = fetched ? "copy(" : "copyin(";
    if (open) kpar_text_put(&page->text, ",");
    size_t used = strlen(strrchr(page->text.bytes, '\n'));
    if (used + strlen(opening) + kpar_columns_of(row->name) + strlen(", \\") > page->width)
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

static void add_variable(struct kpar_page *page, const struct kpar_variable_row *row) {
  struct kpar_text label = {0};
  kpar_text_print(&label, "%s, at %s", row->name, row->site);
  kpar_text_print(&page->text, "%8s %8s %9" PRIu64 "  ", kpar_size_of(row->bytes[KPAR_UPLOAD]).text,
                  kpar_size_of(row->bytes[KPAR_DOWNLOAD]).text, row->launches);
  kpar_page_label(page, label.bytes, page->width - KPAR_NUMBERS_WIDTH);
  kpar_text_put(&page->text, "\n");
  kpar_text_free(&label);
}

static void add_directive(struct kpar_page *page, const struct kpar_profile *profile,
                          const struct kpar_variable_row *first) {
  kpar_text_put(&page->text, "\nBefore the loop that runs ");
  kpar_page_label(page, first->site, page->width - sizeof "Before the loop that runs :");
  kpar_text_put(&page->text, ":\n  #pragma kpar data");
  add_clause(page, profile, first->file, true);
  add_clause(page, profile, first->file, false);
  kpar_text_put(&page->text, "\n");
}

void kpar_advise(struct kpar_page *page, const struct kpar_profile *profile) {
  size_t count = profile->variables.entries.count, first = 0;
  while (first < count && !repeated(profile, first)) first++;
  if (first == count) return;
  kpar_text_print(&page->text, "\n%8s %8s %9s  moved again and again\n", "sent", "fetched",
                  "launches");
  for (size_t i = first; i < count; i++)
    if (repeated(profile, i)) add_variable(page, repeated(profile, i));
  kpar_text_put(&page->text, "\nA data directive keeps them on the device. Where host code\n"
                             "in the loop uses them, add 'update host' or 'update device'.\n"
                             "KPAR_CHECK=1 shows a missing one as a changed result.\n");
  for (size_t i = first; i < count; i++)
    if (repeated(profile, i) && is_first_of_its_file(profile, i))
      add_directive(page, profile, repeated(profile, i));
}
