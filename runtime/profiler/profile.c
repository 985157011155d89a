/* What the profiler gathers. */
#include "profiler/profile.h"

#include "support/text.h"
#include "tools/clients.h"

/* Of a kind. Labels may hold a step number, and memory must not grow. */
enum { MAX_NAMES = 1000 };

struct kpar_profile kpar_profile;

double kpar_profile_now(void) { return kpar_tools_seconds() - kpar_profile.start; }

struct kpar_timed_row *kpar_profile_row(struct kpar_dictionary *rows, const char *name,
                                        const char *site) {
  static struct kpar_text key;
  key.length = 0;
  kpar_text_put(&key, site ? site : "");
  kpar_text_put(&key, "\n");
  size_t prefix = key.length;
  kpar_text_put(&key, name);
  if (rows->entries.count >= MAX_NAMES && !kpar_dictionary_find(rows, key.bytes)) {
    key.length = prefix;
    kpar_text_put(&key, "(other names)");
  }
  struct kpar_timed_row *row = kpar_dictionary_get(rows, key.bytes, sizeof *row);
  if (!row->name) {
    row->name = kpar_duplicate(key.bytes + prefix);
    row->site = site ? kpar_duplicate(site) : NULL;
  }
  return row;
}
