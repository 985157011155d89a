/* Whether data may stay on the device, and the ways in which it comes back for good. */
#include "coherence/residence.h"

#include "coherence/exports.h"
#include "coherence/faults.h"
#include "coherence/loans.h"
#include "coherence/mirrors.h"
#include "coherence/names.h"
#include "coherence/read_only.h"
#include "core/backend.h"
#include "core/lock.h"
#include "core/settings.h"
#include "core/state.h"
#include "objects/allocations.h"
#include "objects/blocks.h"
#include "objects/heap.h"
#include "objects/libraries.h"
#include "objects/mappings.h"
#include "objects/sections.h"
#include "support/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Why nothing is guarded. Unless the cause is `surprising`, only a data directive tells of it. */
static struct {
  bool holds, surprising;
  const char *untold;
} refusal;

static bool has_started, libraries_may_change;
static _Thread_local bool has_sections;

struct turn {
  bool took_lock;
  int error;
};

static struct turn begin_turn(const char *call) {
  int error = errno;
  return (struct turn){kpar_memory_lock_unless_held(call), error};
}

static void end_turn(struct turn turn) {
  if (turn.took_lock) kpar_memory_unlock();
  errno = turn.error;
}

static void refuse(const char *cause, bool surprising) {
  refusal.holds = true;
  refusal.surprising = surprising;
  refusal.untold = cause;
}

/* The host's use. */

static void open_for_call(struct kpar_extent extent, enum kpar_host_use use) {
  uintptr_t place = kpar_hooked() ? kpar_calling_place() : 0;
  struct turn turn = begin_turn("a call that uses the GPU's data");
  kpar_demand_place = place;
  kpar_pages_open(extent, use);
  kpar_demand_place = 0;
  end_turn(turn);
}

/* Pages of an exported object are merged only once they are the host's. */
void kpar_lend(struct kpar_extent extent, enum kpar_host_use use, uintptr_t borrower) {
  if (kpar_length(extent) && kpar_loans_add(extent, borrower))
    open_for_call(extent, kpar_any_exported ? KPAR_TO_WRITE : use);
}

void kpar_host_uses(struct kpar_extent extent, enum kpar_host_use use) {
  if (!kpar_wrapping) return;
  kpar_loans_lock();
  bool is_closed = kpar_any_page(extent, use == KPAR_TO_READ ? KPAR_ON_DEVICE : KPAR_GUARDED);
  kpar_loans_unlock();
  if (is_closed) open_for_call(extent, use);
}

void kpar_residence_settle(void) {
  struct turn turn = begin_turn("waiting for the GPU");
  kpar_exports_settle();
  end_turn(turn);
}

/* Ends. */

void kpar_residence_end(struct kpar_extent extent, enum kpar_host_use use) {
  if (use != KPAR_TO_DISCARD) kpar_exports_settle();
  kpar_exports_end(extent);
  kpar_pages_open(kpar_pages_within(extent), use);
  struct kpar_mirror *mirror;
  for (uintptr_t from = extent.start;
       (mirror = kpar_range_within(kpar_mirrors, from, extent.end));) {
    from = mirror->range.at.end;
    kpar_mirror_renew(mirror);
    if (kpar_covers(extent, mirror->range.at)) kpar_mirror_end(mirror, use);
  }
}

/* A slab keeps its pages where they are, for the next block that takes the slot. */
static void block_ends(struct kpar_object block, bool moves) {
  struct turn turn = begin_turn(moves ? "realloc" : "free");
  struct kpar_extent room = kpar_length(block.span) ? block.span : block.at;
  if (kpar_slab_at(block.at.start)) {
    room = block.at;
    KPAR_EACH_MIRROR (mirror, room) kpar_mirror_renew(mirror);
  } else {
    kpar_residence_end(room, moves ? KPAR_TO_WRITE : KPAR_TO_DISCARD);
  }
  kpar_names_forget(room);
  kpar_loans_end_in(room);
  end_turn(turn);
}

void kpar_residence_prepare(void) { kpar_block_watcher = block_ends; }

void kpar_residence_withdraw(void) {
  struct turn turn = begin_turn("fetching the GPU's data");
  kpar_residence_end(KPAR_EVERYWHERE, KPAR_TO_WRITE);
  kpar_mirrors_clear();
  end_turn(turn);
}

static bool is_static(const struct kpar_section *section, const void *unused) {
  (void)unused;
  return !section->scope;
}

static bool is_of_scope(const struct kpar_section *section, const void *scope) {
  return section->scope == scope;
}

static bool is_of_this_thread(const struct kpar_section *section, const void *unused) {
  (void)unused;
  return section->scope && pthread_equal(section->thread, pthread_self());
}

static void end_sections(bool (*test)(const struct kpar_section *, const void *), const void *key) {
  for (size_t i = kpar_sections.list.count; i-- > 0;) {
    struct kpar_section *section = &kpar_sections.list.items[i];
    if (!test(section, key)) continue;
    struct kpar_extent at = section->at;
    *section = kpar_sections.list.items[--kpar_sections.list.count];
    kpar_exports_unguard(at);
    KPAR_EACH_MIRROR (mirror, at) kpar_mirror_renew(mirror);
  }
}

void kpar_residence_leave(const void *scope) { end_sections(is_of_scope, scope); }

void kpar_residence_unwind(void) {
  if (!has_sections) return;
  struct turn turn = begin_turn("longjmp");
  end_sections(is_of_this_thread, NULL);
  has_sections = false;
  end_turn(turn);
}

static bool is_on_a_stack(const struct kpar_section *section, const void *unused) {
  return !is_static(section, unused);
}

void kpar_residence_unwind_others(void) {
  struct turn turn = begin_turn("pthread_cancel");
  end_sections(is_on_a_stack, NULL);
  end_turn(turn);
}

void kpar_residence_recheck(void) {
  struct turn turn = begin_turn("dlopen or dlclose");
  libraries_may_change = true;
  end_sections(is_static, NULL);
  kpar_mirrors_clear();
  end_turn(turn);
}

void kpar_residence_stop(const char *cause) {
  struct turn turn = begin_turn("fetching the GPU's data");
  if (!refusal.holds) refuse(cause, true);
  kpar_exports_unguard(KPAR_EVERYWHERE);
  kpar_mirrors_clear();
  end_turn(turn);
}

void kpar_residence_after_reset(void) {
  kpar_allocations_lose();
  kpar_read_only_forget();
  kpar_exports_end(KPAR_EVERYWHERE);
  kpar_mirrors_lose();
}

/* The decision. */

/* A debugger reads through the guard, and would show stale values. */
static bool is_traced(void) {
  FILE *status = fopen("/proc/thread-self/status", "re");
  char line[128];
  bool traced = false;
  while (status && fgets(line, sizeof line, status))
    traced |= !strncmp(line, "TracerPid:", strlen("TracerPid:")) && strpbrk(line, "123456789");
  if (status) fclose(status);
  return traced;
}

static void start(void) {
  if (!kpar_setting_guard())
    refuse(NULL, false);
  else if (!kpar_heap_tracked())
    refuse("kpar was loaded after the C library or the allocator; link the main program with "
           "kparcc, or preload libkpar.so",
           false);
  else if (!kpar_wrapping)
    refuse("a sanitizer is in use; build without it for speed", false);
  else if (is_traced())
    refuse("a debugger or a tracer is attached; run without it for speed", false);
  else if (!kpar_pages_start())
    refuse("the system does not let a process write to /proc/self/mem; mount /proc, and boot "
           "with proc_mem.force_override=always",
           true);
}

void kpar_residence_decide(void) {
  static char hazard[512];
  static unsigned long files;
  if (refusal.holds || (has_started && !libraries_may_change)) return;
  if (!has_started) start();
  has_started = true;
  if (refusal.holds || files == kpar_files_loaded()) return;
  files = kpar_files_loaded();
  if (kpar_find_hazard(hazard, sizeof hazard))
    kpar_residence_stop(hazard);
  else
    kpar_faults_start();
}

bool kpar_residence_explain(void) {
  if (refusal.untold && kpar_on_gpu())
    kpar_warn("data is copied at every launch, since %s", refusal.untold);
  refusal.untold = NULL;
  return refusal.holds;
}

void kpar_find_span(struct kpar_object *object) {
  if (!kpar_ordinary(object->kind)) return;
  if (!kpar_length(object->span) && kpar_sections.list.count)
    object->span = kpar_section_in(object->at);
  if (!kpar_length(object->span)) return;
  if (refusal.surprising) kpar_residence_explain();
  /* A coroutine's stack is a block. Another allocator's blocks may be shared with a process. */
  bool is_new = !object->padded && !kpar_mirror_at(object->at.start);
  if (refusal.holds || !kpar_length(kpar_pages_within(object->span)) ||
      kpar_holds(object->span, kpar_stack_floor) ||
      (is_new && !object->constant && !kpar_is_private(object->span)))
    object->span = (struct kpar_extent){0};
}

void kpar_residence_send(struct kpar_object object, bool writes, const char *text,
                         enum kpar_copy_cause cause) {
  kpar_find_span(&object);
  struct kpar_mirror *mirror =
      kpar_length(object.span) ? kpar_mirror_for(object.at, object.span, text) : NULL;
  if (mirror) kpar_pages_send(mirror, &object, writes, text, cause);
  if (mirror && writes) kpar_pages_hand_over(object.at);
}

void kpar_residence_enter(struct kpar_extent section, const void *scope) {
  kpar_sections_note(section, scope);
  has_sections |= scope != NULL;
}
