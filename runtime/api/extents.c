/* Tells a search whether it may read ahead of its first match. */
#include "api/life.h"
#include "core/lock.h"
#include "objects/mappings.h"
#include "objects/objects.h"

#pragma GCC visibility push(default)
#include <kpar/search.h>
#pragma GCC visibility pop

int kpar_is_readable(const void *first, unsigned long bytes) {
  if (kpar_in_worker() || kpar_finalized()) return false;
  kpar_ensure_started("a search");
  kpar_memory_lock((struct kpar_task){.call = "a search"});
  uintptr_t start = (uintptr_t)first;
  struct kpar_object object;
  bool is_known = kpar_stack_at(start, &object.at) || kpar_known_object(start, &object);
  kpar_memory_unlock();
  return is_known && bytes <= object.at.end - start;
}
