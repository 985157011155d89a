/* The data directives, fences, and the calls that look into resident memory. */
#include "api/life.h"
#include "coherence/mirrors.h"
#include "coherence/relocation.h"
#include "coherence/residence.h"
#include "core/backend.h"
#include "core/lock.h"
#include "gpu/faults.h"
#include "objects/mappings.h"
#include "support/error.h"

#include <kpar.h>
#include <stdlib.h>

struct region {
  struct kpar_site site;
  struct kpar_item_ranges ranges;
  unsigned long turn;
};

/* Returns whether the directive has work to do, and then holds the memory lock. Inside a host
 * kernel it has none, since the kernels that it governs run there too. */
static bool begin(const struct kpar_site *site, unsigned count, const struct kpar_item *items,
                  bool entering) {
  for (unsigned i = 0; i < count; i++)
    if (items[i].form == KPAR_ITEM_SECTION && items[i].bytes < 0)
      kpar_fail("%s:%u: the section '%s' has a negative length", site->file, site->line,
                items[i].text);
  if (kpar_in_worker()) return false;
  if (entering) {
    kpar_ensure_started("a data directive");
    if (!kpar_separate_memory || kpar_phase == KPAR_EXITING) return false;
    if (kpar_gpu_left_behind && !kpar_checking && !kpar_any_resident) return false;
  } else if (!kpar_any_resident && !kpar_any_refused) {
    return false;
  }
  kpar_memory_lock((struct kpar_task){.site = site});
  kpar_relocation_settle();
  return true;
}

static void end(struct kpar_item_ranges ranges) {
  kpar_memory_unlock();
  free(ranges.list.items);
  free(ranges.refused.items);
}

void *kpar_data_region(const struct kpar_site *site, unsigned count,
                       const struct kpar_item *items) {
  if (!begin(site, count, items, true)) return NULL;
  struct region *region = kpar_zeroed(sizeof *region);
  *region = (struct region){*site, kpar_item_ranges_of(count, items, true), kpar_memory_turn};
  kpar_residence_acquire(&region->ranges, KPAR_HOLD_REGION);
  kpar_memory_unlock();
  return region;
}

void kpar_data_leave(void *const *region) {
  struct region *left = *region;
  if (!left) return;
  kpar_memory_lock((struct kpar_task){.site = &left->site});
  kpar_relocation_settle();
  kpar_residence_release(&left->ranges, KPAR_HOLD_REGION, left->turn);
  end(left->ranges);
  free(left);
}

void kpar_data_enter(const struct kpar_site *site, unsigned count, const struct kpar_item *items) {
  if (!begin(site, count, items, true)) return;
  struct kpar_item_ranges ranges = kpar_item_ranges_of(count, items, true);
  kpar_residence_acquire(&ranges, KPAR_HOLD_ENTER);
  end(ranges);
}

void kpar_data_exit(const struct kpar_site *site, unsigned count, const struct kpar_item *items) {
  if (!begin(site, count, items, false)) return;
  struct kpar_item_ranges ranges = kpar_item_ranges_of(count, items, false);
  kpar_residence_release(&ranges, KPAR_HOLD_ENTER, kpar_memory_turn);
  end(ranges);
}

void kpar_data_update(const struct kpar_site *site, unsigned count, const struct kpar_item *items) {
  if (!begin(site, count, items, false)) return;
  struct kpar_item_ranges ranges = kpar_item_ranges_of(count, items, false);
  kpar_residence_update(&ranges);
  end(ranges);
}

const void *kpar_readable(const volatile void *address, unsigned long bytes) {
  static _Thread_local _Alignas(16) char copy[16];
  const void *result = (const void *)address;
  if (kpar_in_worker() || kpar_finalized()) return result;
  kpar_ensure_started("a loop bound");
  if (!kpar_separate_memory || bytes > sizeof copy) return result;
  kpar_memory_lock((struct kpar_task){.call = "a loop bound"});
  if (kpar_any_resident) kpar_relocation_settle();
  struct kpar_extent at = {(uintptr_t)address, (uintptr_t)address + bytes};
  struct kpar_object object = {.kind = KPAR_OBJECT_GAP};
  if (kpar_backend->locate && !kpar_stack_at(at.start, &object.at) &&
      !kpar_known_object(at.start, &object) && !kpar_backend->locate(at.start, &object))
    object.kind = KPAR_OBJECT_GAP;
  if (object.kind == KPAR_OBJECT_DEVICE || kpar_partly_resident(at)) {
    kpar_read_current(copy, at, object.kind, "(loop bound)");
    result = copy;
  }
  kpar_memory_unlock();
  return result;
}

/* A variable may have to lie beside its neighbours, and from now on its mirror cannot move to make
 * room for them. */
static void make_room_for_neighbours(uintptr_t address) {
  enum { MOST_STACK = 64 << 20 };
  struct kpar_extent room;
  if (kpar_stack_at(address, &room)) {
    room = kpar_thread_stack();
    room.start = room.end - kpar_min(kpar_length(room), MOST_STACK);
  } else if (!kpar_segment_at(address, &room)) {
    return;
  }
  if (kpar_holds(room, address)) kpar_mirrors_cover(&room, 1, "kpar_device_pointer");
}

void *kpar_device_pointer(const void *p) {
  kpar_ensure_started("kpar_device_pointer");
  uintptr_t address = (uintptr_t)p;
  /* The program may hand it to a library that knows nothing of kpar's stream. */
  kpar_backend->fence();
  if (!kpar_any_resident || kpar_in_worker()) return kpar_pointer(address);
  kpar_memory_lock((struct kpar_task){.call = "kpar_device_pointer"});
  kpar_relocation_settle();
  const struct kpar_resident *resident = kpar_range_at(kpar_residents, address);
  if (!resident) {
    resident = kpar_range_at(kpar_residents, address - 1);
    if (resident &&
        (resident->object.kind != KPAR_OBJECT_BLOCK || resident->object.at.end != address))
      resident = NULL;
  }
  if (resident) {
    uintptr_t start = resident->range.at.start;
    if (kpar_on_gpu()) make_room_for_neighbours(start);
    struct kpar_mirror *mirror = kpar_mirror_at(start);
    if (!mirror->exported) kpar_backend->fence(); /* it may have moved */
    mirror->exported = true;
    address += mirror->shift;
  }
  kpar_memory_unlock();
  return kpar_pointer(address);
}

static void fence(const char *name) {
  kpar_ensure_started(name);
  kpar_hook_begin_fence(name);
  kpar_backend->fence();
  kpar_hook_end_fence();
}

void kpar_fence(void) { fence("kpar_fence"); }

void kpar_data_fence(void) { fence("#pragma kpar fence"); }

void *kpar_cuda_stream(void) {
  kpar_ensure_started("kpar_cuda_stream");
  return kpar_on_gpu() ? kpar_gpu_stream() : NULL;
}
