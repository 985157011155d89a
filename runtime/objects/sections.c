/* Stack and static memory that may be guarded. */
#include "objects/sections.h"

struct kpar_sections kpar_sections;

void kpar_sections_note(struct kpar_extent at, const void *scope) {
  if (kpar_length(at) >= KPAR_SMALLEST_SECTION && !kpar_covers(kpar_section_in(at), at))
    KPAR_APPEND(kpar_sections.list) = (struct kpar_section){at, scope, pthread_self()};
}

struct kpar_extent kpar_section_in(struct kpar_extent extent) {
  struct kpar_extent best = {0};
  KPAR_EACH (section, kpar_sections.list)
    if (kpar_length(kpar_common(section->at, extent)) > kpar_length(kpar_common(best, extent)))
      best = section->at;
  return best;
}
