/* A watched launch on the GPU; see kpar/watch.h. One allocation holds the table, some idle memory,
 * the watch, and the targets' values before the loop.
 */
#include "coherence/mirrors.h"
#include "dependences/dependences.h"
#include "dependences/history.h"
#include "launch/steps.h"

#include <kpar.h>
#include <kpar/watch.h>
#include <stdlib.h>

enum { COARSEST_GRAIN = 3, LINE = 256, IDLE_BYTES = 256, RESIDENT_BLOCKS = 8192 };

struct room {
  char *table, *watch, *targets;
  size_t bytes;
};

/* An address that the launch does not reach stays as it is, and then meets none of the device's. */
static uintptr_t device_address(const struct kpar_launch_context *context, uintptr_t address) {
  KPAR_EACH (access, context->accesses)
    if (kpar_holds(access->object.at, address)) return address + access->shift;
  const struct kpar_mirror *mirror = kpar_mirror_at(address);
  return address + (mirror ? mirror->shift : 0);
}

/* Where a target is updated on the device; null if its result comes back through pinned memory. */
static void *device_target(const struct kpar_launch_context *context,
                           const struct kpar_root *root) {
  const struct kpar_watch *watch = context->launch->watch;
  if (root->argument->kind == KPAR_ARGUMENT_TARGET) return root->in;
  for (unsigned i = 0; root->argument->kind == KPAR_ARGUMENT_OBJECT && i < watch->extent_count; i++)
    if (watch->extents[i].kind == KPAR_EXTENT_TARGET &&
        context->launch->values[context->launch->test->extents[i].value] ==
            (long)root->operand.address &&
        watch->extents[i].bytes == root->operand.bytes)
      return *(void **)kpar_root_value(context, root);
  return NULL;
}

/* To `saved`, or back. Returns their bytes. */
static size_t copy_targets(const struct kpar_launch_context *context, char *saved, bool back) {
  size_t bytes = 0;
  KPAR_EACH (root, context->roots) {
    char *target = root->operand.bytes ? device_target(context, root) : NULL;
    if (!target) continue;
    if (saved)
      kpar_backend->move(back ? target : saved + bytes, back ? saved + bytes : target,
                         root->operand.bytes);
    bytes += root->operand.bytes;
  }
  return bytes;
}

/* That the accesses of one kind take, on so many bytes. */
static size_t pages_for(const struct kpar_watch *watch, unsigned kind, size_t bytes) {
  size_t grain = COARSEST_GRAIN;
  bool any = false;
  for (unsigned i = 0; i < watch->use_count; i++) {
    if (!(watch->uses[i] & KPAR_WATCH_TASKS) || (watch->uses[i] & KPAR_WATCH_SCRATCH) != kind)
      continue;
    grain = kpar_min(grain, kpar_grain_in(watch->uses[i]));
    any = true;
  }
  return any && bytes ? (bytes >> grain) / KPAR_PAGE_CELLS + 2 : 0;
}

/* For all the memory that may get marks; a table has between half of this and all of it. */
static size_t wanted_bytes(const struct kpar_launch_context *context,
                           const struct kpar_plan *plan) {
  const struct kpar_launch *launch = context->launch;
  const struct kpar_watch *watch = launch->watch;
  size_t pages = pages_for(watch, KPAR_WATCH_SCRATCH, plan->workspace_bytes) +
                 pages_for(watch, KPAR_WATCH_SCRATCH, plan->shared_bytes) *
                     kpar_min(plan->blocks, RESIDENT_BLOCKS);
  unsigned marked = launch->doubts & KPAR_DOUBT_ALIASED ? KPAR_USED : KPAR_WRITTEN;
  KPAR_EACH (footprint, context->footprints)
    if (footprint->flags & marked) pages += pages_for(watch, 0, kpar_length(footprint->at));
  if (context->found.opaque) return SIZE_MAX;
  if (launch->kernel->flags & KPAR_KERNEL_LIGHT && launch->trips < pages)
    pages = kpar_min(pages, 2 * launch->trips * launch->test->watched_count);
  return 3 * pages * KPAR_PAGE_BYTES;
}

/* A device that the kernel's own data nearly fills gets a smaller table. */
static bool make_room(const struct kpar_launch_context *context, const struct kpar_plan *plan,
                      struct room *room) {
  struct kpar_watch *watch = context->launch->watch;
  size_t own = kpar_round_up(kpar_watch_bytes(watch), LINE), wanted = wanted_bytes(context, plan),
         table;
  unsigned page_bits;
  do {
    page_bits = kpar_watch_page_bits(wanted);
    table = kpar_round_up(kpar_watch_table_bytes(page_bits), LINE) + IDLE_BYTES;
    room->bytes = table + own + copy_targets(context, NULL, false);
    room->table = kpar_device_reuse(&room->bytes);
    if (!room->table) room->table = kpar_device_allocate(room->bytes, "the check for dependences");
    wanted = table / 2;
  } while (!room->table && kpar_watch_page_bits(wanted) < page_bits);
  if (!room->table) return false;
  room->watch = room->table + table;
  room->targets = room->watch + own;
  kpar_watch_set_table(watch, room->table, page_bits);
  /* The first values come first, and are written before they are read. */
  kpar_backend->fill(watch->writers, 0, (size_t)(room->watch - (char *)watch->writers));
  watch->idle = (uintptr_t)room->watch - IDLE_BYTES;
  /* Blocks that share cells seldom run at once, since a GPU holds only so much shared memory. */
  size_t each = pages_for(watch, KPAR_WATCH_SCRATCH, plan->shared_bytes) + 1;
  watch->scratch_blocks = (unsigned)kpar_min((1UL << page_bits) / 2 / each + 1, RESIDENT_BLOCKS);
  return true;
}

/* The last stands for all that follow it. */
static void list_reach(struct kpar_launch_context *context, struct kpar_watch *watch) {
  if (context->found.opaque || !(context->launch->test->flags & KPAR_FOLLOWS_STORES)) return;
  KPAR_SORT(context->footprints, kpar_by_address);
  KPAR_EACH (footprint, context->footprints) {
    if (watch->reach_count < KPAR_MOST_REACHED)
      watch->reach[watch->reach_count++].start = footprint->at.start;
    __auto_type last = &watch->reach[watch->reach_count - 1];
    last->bytes = kpar_max(last->bytes, footprint->at.end - last->start);
  }
}

static void send_watch(struct kpar_watch *watch, const struct room *room) {
  struct kpar_watch own = *watch;
  watch->extents = (struct kpar_watched_extent *)(room->watch + sizeof *watch);
  watch->uses = (unsigned *)(room->watch + ((char *)own.uses - (char *)watch));
  kpar_send_bytes((uintptr_t)room->watch, watch, kpar_watch_bytes(watch));
  *watch = own;
}

static void fetch_outcome(struct kpar_watch *watch, const struct room *room) {
  struct kpar_watch after;
  kpar_fetch_bytes(&after, (uintptr_t)room->watch, sizeof after);
  after.extents = watch->extents;
  after.uses = watch->uses;
  *watch = after;
}

static bool run(struct kpar_launch_context *context, struct kpar_gpu_kernel *code,
                struct kpar_gpu_entry *entry, struct kpar_plan *plan, const struct room *room) {
  struct kpar_launch *launch = context->launch;
  struct kpar_watch *watch = launch->watch;
  for (struct kpar_watched_extent *extent = watch->extents;
       extent < watch->extents + watch->extent_count; extent++)
    if (extent->kind >= KPAR_EXTENT_TARGET) extent->start = device_address(context, extent->start);
  copy_targets(context, room->targets, false);
  list_reach(context, watch);
  watch->scratch_bytes = plan->workspace_bytes;
  plan->grid.watch = (struct kpar_watch *)room->watch;
  send_watch(watch, room);
  if (!kpar_gpu_queue(launch, entry, plan, &context->parameters)) return false;
  fetch_outcome(watch, room);
  kpar_watch_count(launch, watch);
  if (!watch->finding.kind && !watch->stray) return true;

  kpar_watch_conclude(launch, watch, !watch->is_final);
  kpar_gpu_undo(code, plan->grid.watch);
  copy_targets(context, room->targets, true);
  context->parameters.result_words = 0;
  return true;
}

bool kpar_run_watched(struct kpar_launch_context *context, struct kpar_gpu_kernel *code,
                      struct kpar_gpu_entry *entry, struct kpar_plan *plan) {
  struct kpar_launch *launch = context->launch;
  struct room room = {0};
  bool queued = make_room(context, plan, &room) && run(context, code, entry, plan, &room);
  if (!queued) kpar_watch_forget(launch);
  /* Making and freeing a large table takes as long as the watch itself. */
  if (room.table) kpar_device_keep(room.table, room.bytes);
  free(launch->watch);
  launch->watch = NULL;
  return queued;
}
