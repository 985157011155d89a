/* Takes the memory of a launch through its stages. */
#include "memory/frame.h"

#include "memory/heap.h"
#include "memory/lock.h"
#include "memory/mirrors.h"
#include "memory/patches.h"
#include "memory/relocation.h"
#include "memory/stages.h"

struct kpar_frame kpar_frame;

static void walk_only(struct kpar_launch *launch, bool on_host) {
  kpar_frame.on_host = on_host;
  kpar_frame.sending = false;
  kpar_relocation_settle();
  kpar_heap_hold();
  kpar_arguments_read(launch);
  kpar_walk(false);
  kpar_heap_resume();
}

void kpar_frame_survey(struct kpar_launch *launch) { walk_only(launch, true); }

void kpar_frame_trace(struct kpar_launch *launch) { walk_only(launch, false); }

/* A memo holds only while the launch leaves the pointers in resident memory alone. */
static bool disturbs_memos(void) {
  if (kpar_frame.stores || kpar_frame.resident_cells.list.count) return true;
  KPAR_EACH (touch, kpar_frame.touches)
    if (touch->layout && touch->flags && kpar_patches_within(touch->at)) return true;
  return false;
}

/* Pointers in memory that is used where it is are not translated back. */
static void refuse_escapes(const struct kpar_touch *holder, const struct kpar_shape *target) {
  KPAR_EACH (touch, kpar_frame.touches) {
    if (!touch->layout || touch->layout->shape != target || !kpar_ordinary(touch->kind)) continue;
    if (holder->kind == KPAR_OBJECT_SHARED || !kpar_partly_resident(touch->at))
      kpar_task_fail("it may store in '%s', which is %s memory, a pointer to the GPU's copy of "
                     "'%s'; store an index instead, or allocate both alike",
                     kpar_touch_text(holder),
                     holder->kind == KPAR_OBJECT_SHARED ? "pinned or managed" : "device",
                     kpar_touch_text(touch));
  }
}

static void check_stored_pointers(void) {
  KPAR_EACH (touch, kpar_frame.touches) {
    if (kpar_ordinary(touch->kind) || !touch->layout) continue;
    KPAR_EACH (field, touch->layout->fields)
      if (field->target && field->flags & KPAR_WRITTEN) refuse_escapes(touch, field->target);
  }
}

static void translate(struct kpar_cells *cells) {
  KPAR_EACH (cell, cells->list) {
    cell->device = cell->host;
    if (cell->touch != KPAR_NO_TOUCH) cell->device += kpar_frame.touches.items[cell->touch].shift;
  }
}

/* Several shapes may have led to one cell. */
static void merge_cells(struct kpar_cells *cells) {
  KPAR_SORT(cells->list, kpar_by_address);
  size_t kept = 0;
  KPAR_EACH (cell, cells->list) {
    struct kpar_cell *last = kept ? &cells->list.items[kept - 1] : NULL;
    if (!last || last->address != cell->address) {
      cells->list.items[kept++] = *cell;
      continue;
    }
    if (last->device == last->host) last->device = cell->device;
    if (last->group != cell->group) last->group = 0;
    last->stored |= cell->stored;
  }
  cells->list.count = kept;
}

static void translate_cells(void) {
  translate(&kpar_frame.value_cells);
  kpar_values_translate(&kpar_frame.value_cells);
  translate(&kpar_frame.sent_cells);
  merge_cells(&kpar_frame.sent_cells);
  translate(&kpar_frame.resident_cells);
  merge_cells(&kpar_frame.resident_cells);
}

/* How far the uses so far reach, for each root. */
struct frontier {
  uintptr_t used, written;
};

static bool uses_are_distinct(void) {
  static KPAR_LIST(struct frontier) frontiers;
  KPAR_EACH (touch, kpar_frame.touches)
    if (touch->flags)
      KPAR_APPEND(kpar_frame.uses) =
          (struct kpar_use){{touch->at.start + touch->shift, touch->at.end + touch->shift},
                            touch->flags,
                            touch->root};
  KPAR_SORT(kpar_frame.uses, kpar_by_address);
  frontiers.count = 0;
  while (frontiers.count < kpar_frame.roots.count) KPAR_APPEND(frontiers) = (struct frontier){0};
  uintptr_t farthest = 0;
  KPAR_EACH (use, kpar_frame.uses) {
    struct frontier *own = &frontiers.items[use->root];
    bool written = use->flags & KPAR_WRITTEN;
    if (use->at.start < farthest)
      KPAR_EACH (other, frontiers)
        if (other != own && use->at.start < (written ? other->used : other->written)) return false;
    own->used = kpar_max(own->used, use->at.end);
    if (written) own->written = kpar_max(own->written, use->at.end);
    farthest = kpar_max(farthest, use->at.end);
  }
  return true;
}

static bool walk_and_send(const struct kpar_kernel *kernel) {
  unsigned long epoch = kpar_residence_epoch;
  kpar_walk(true);
  if (kpar_frame.unsuited || !kpar_spans_find()) return false;
  if (kpar_frame.recalled && (epoch != kpar_residence_epoch || disturbs_memos())) {
    kpar_walk(false);
    if (!kpar_spans_find()) return false;
  }
  if (kpar_frame.opaque) check_stored_pointers();
  if (!kpar_spans_place()) return false;
  translate_cells();
  bool independent = kpar_patches_apply();
  if (!kpar_ship_out()) return false;
  if (independent && !kpar_frame.stores) kpar_walk_record_memos();
  kpar_frame.distinct = kernel->distinct_symbol && !kpar_frame.opaque && uses_are_distinct();
  return true;
}

bool kpar_frame_send(struct kpar_launch *launch) {
  kpar_frame.on_host = false;
  kpar_frame.sending = true;
  kpar_launch_count++;
  if (kpar_mirrors_lost) kpar_relocation_settle();
  kpar_heap_hold();
  kpar_arguments_read(launch);
  kpar_arguments_check_paths();
  unsigned long era = kpar_replay_era();
  kpar_frame.replayed = kpar_replay(launch->kernel, era);
  bool sent = kpar_frame.replayed || walk_and_send(launch->kernel);
  if (sent && !kpar_frame.replayed) kpar_replay_record(launch->kernel, era);
  kpar_heap_resume();
  return sent;
}

void kpar_frame_abandon(void) { kpar_spans_release(); }

bool kpar_frame_fetch(void) {
  if (kpar_frame.replayed) return false;
  bool waited = kpar_ship_back();
  if (kpar_frame.stores) kpar_patches_collect();
  kpar_spans_release();
  return waited;
}
