/* Remembers launches that had nothing to send, as in a time loop over resident data. One that comes
 * again with the same pointers needs no walk: they translate as they did. */
#include "memory/allocations.h"
#include "memory/mappings.h"
#include "memory/mirrors.h"
#include "memory/stages.h"
#include "support/bytes.h"

#include <string.h>

/* A kernel's replays share a set. It needs several if its caller swaps buffers. */
enum { SETS = 128, WAYS = 8 };

struct replay {
  const struct kpar_kernel *kernel;
  unsigned long era;
  struct kpar_cells cells;                 /* in the frame's values */
  KPAR_LIST(struct kpar_operand) operands; /* of each root */
  struct kpar_stray strays[KPAR_MAX_STRAYS];
  unsigned stray_count;
  bool distinct;
};

static struct set {
  struct replay ways[WAYS];
  unsigned oldest;
} sets[SETS];

static struct set *set_of(const struct kpar_kernel *kernel) {
  return &sets[kpar_mix((uintptr_t)kernel) % SETS];
}

unsigned long kpar_replay_era(void) { return kpar_residence_epoch + kpar_allocations_freed; }

static bool is_target(const struct kpar_root *root) {
  return root->argument->kind == KPAR_ARGUMENT_TARGET && root->argument->passed;
}

static bool same_pointers(const struct replay *replay) {
  KPAR_EACH (cell, replay->cells.list)
    if (kpar_load_pointer(kpar_frame.values.items + cell->address) != cell->host) return false;
  const struct kpar_operand *known = replay->operands.items;
  KPAR_EACH (root, kpar_frame.roots) {
    if (root->operand.bytes != known->bytes) return false;
    if (is_target(root) && root->operand.address != known->address) return false;
    known++;
  }
  return true;
}

static void apply(const struct replay *replay) {
  kpar_values_translate(&replay->cells);
  KPAR_EACH (root, kpar_frame.roots) {
    root->touch = KPAR_NO_TOUCH;
    if (is_target(root))
      kpar_raw_copy(kpar_root_value(root), (const void *)root->operand.address, root->bytes);
  }
  kpar_frame.stray_count = replay->stray_count;
  if (replay->stray_count) memcpy(kpar_frame.strays, replay->strays, sizeof replay->strays);
  kpar_frame.distinct = replay->distinct;
  kpar_frame.shares = false;
}

bool kpar_replay(const struct kpar_kernel *kernel, unsigned long era) {
  const struct replay *ways = set_of(kernel)->ways;
  for (const struct replay *replay = ways; replay < ways + WAYS; replay++) {
    if (replay->kernel != kernel || replay->era != era || !same_pointers(replay)) continue;
    apply(replay);
    return true;
  }
  return false;
}

/* Memory that CUDA itself gave out may be freed unnoticed. */
static bool stays_in_place(const struct kpar_touch *touch) {
  struct kpar_object object;
  if (kpar_ordinary(touch->kind)) return kpar_wholly_resident(touch->at);
  return touch->kind == KPAR_OBJECT_DEVICE && kpar_allocation_at(touch->at.start, &object);
}

/* Whether the outcome depended on nothing but the pointers and the era. */
static bool repeatable(void) {
  struct kpar_extent stack;
  if (kpar_frame.opaque || kpar_frame.stores || kpar_frame.resident_cells.list.count) return false;
  KPAR_EACH (touch, kpar_frame.touches)
    if (!stays_in_place(touch)) return false;
  KPAR_EACH (cell, kpar_frame.value_cells.list)
    if (cell->host && cell->touch == KPAR_NO_TOUCH) return false;
  KPAR_EACH (root, kpar_frame.roots)
    if (is_target(root) &&
        (root->touch != KPAR_NO_TOUCH || !kpar_stack_at((uintptr_t)root->operand.address, &stack)))
      return false;
  return true;
}

static struct replay *vacate(struct set *set, unsigned long era) {
  for (struct replay *replay = set->ways; replay < set->ways + WAYS; replay++)
    if (replay->era != era) return replay;
  return &set->ways[set->oldest++ % WAYS];
}

void kpar_replay_record(const struct kpar_kernel *kernel, unsigned long era) {
  if (era != kpar_replay_era() || !repeatable()) return;
  struct replay *replay = vacate(set_of(kernel), era);
  replay->kernel = kernel;
  replay->era = era;
  replay->cells.list.count = replay->operands.count = 0;
  KPAR_EACH (cell, kpar_frame.value_cells.list) KPAR_APPEND(replay->cells.list) = *cell;
  KPAR_EACH (root, kpar_frame.roots) KPAR_APPEND(replay->operands) = root->operand;
  memcpy(replay->strays, kpar_frame.strays, sizeof replay->strays);
  replay->stray_count = kpar_frame.stray_count;
  replay->distinct = kpar_frame.distinct;
}
