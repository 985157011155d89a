/* The data directives, fences, and the calls that look into the device's memory.
 *
 * A directive is a hint. It may start a transfer early, and never skips or overwrites one. It also
 * shows that memory of the stack, or of another file, is the program's data, and so may be guarded.
 */
#include "api/life.h"
#include "coherence/exports.h"
#include "coherence/names.h"
#include "coherence/residence.h"
#include "coherence/transfer.h"
#include "core/backend.h"
#include "core/lock.h"
#include "gpu/faults.h"
#include "objects/blocks.h"
#include "objects/heap.h"
#include "objects/mappings.h"
#include "objects/objects.h"
#include "objects/sections.h"
#include "support/bytes.h"
#include "support/error.h"

#include <kpar.h>
#include <stdlib.h>

struct region {
  struct kpar_site site;
  KPAR_LIST(struct kpar_extent) named; /* until it is left */
};

/* The rows of a table count as named too, and are not listed. */
static bool any_rows_named;

/* Returns whether the directive has work to do, and then holds the memory lock. Inside a host
 * kernel it has none, since the kernels that it governs run there too. */
static bool begin(const struct kpar_site *site, unsigned count, const struct kpar_item *items) {
  for (unsigned i = 0; i < count; i++)
    if (items[i].form == KPAR_ITEM_SECTION && items[i].bytes < 0)
      kpar_fail("%s:%u: the section '%s' has a negative length", site->file, site->line,
                items[i].text);
  if (kpar_in_worker() || kpar_finalized()) return false;
  kpar_ensure_started("a data directive");
  if (!kpar_separate_memory || kpar_phase == KPAR_EXITING || kpar_gpu_left_behind) return false;
  kpar_memory_lock((struct kpar_task){.site = site});
  kpar_device_notice_reset();
  kpar_residence_decide();
  kpar_exports_settle();
  return true;
}

static bool is_pointer(const struct kpar_item *item) {
  return item->form == KPAR_ITEM_POINTER || item->form == KPAR_ITEM_TAIL;
}

/* The ordinary memory that an item names. False if there is none, or its extent is unknown. */
static bool bind(const struct kpar_item *item, struct kpar_object *object) {
  uintptr_t start = (uintptr_t)item->address;
  if (!kpar_plausible(start) || (!is_pointer(item) && !item->bytes)) return false;
  if (is_pointer(item))
    return (kpar_known_object(start, object) || kpar_known_object(start - 1, object)) &&
           kpar_ordinary(object->kind);
  if (!kpar_object_at(start, object) || !kpar_ordinary(object->kind)) return false;
  object->at = kpar_common(object->at, (struct kpar_extent){start, start + (size_t)item->bytes});
  return true;
}

static void warn_once(const struct kpar_item *item, const char *cause) {
  static KPAR_LIST(const char *) warned;
  KPAR_EACH (text, warned)
    if (*text == item->text) return;
  KPAR_APPEND(warned) = item->text;
  kpar_task_warn("'%s' is copied at every launch, since %s", item->text, cause);
}

static const char *why_unguarded(uintptr_t address) {
  struct kpar_extent stack;
  if (kpar_is_thread_local(address)) return "it is thread-local; make it static, or use malloc";
  return kpar_stack_at(address, &stack)
             ? "kpar cannot tell how long it stays on the stack; use 'data', or malloc"
             : "it is shared, or the program did not allocate it itself; use malloc";
}

/* A few pages are copied about as quickly as a kernel is launched. */
static void explain(const struct kpar_item *item, struct kpar_object object) {
  enum { SMALLEST_TABLE = 1 << 10 };
  struct kpar_object row;
  if (!kpar_on_gpu() || kpar_residence_explain()) return;
  kpar_find_span(&object);
  if (kpar_length(object.at) >= KPAR_SMALLEST_SECTION && !kpar_length(object.span))
    warn_once(item, why_unguarded(object.at.start));
  if (item->depth != 1 || kpar_length(object.at) < SMALLEST_TABLE || kpar_heap_spaced()) return;
  if (kpar_known_object(kpar_load_pointer(kpar_pointer(object.at.start)), &row) &&
      kpar_ordinary(row.kind) && !kpar_length(row.span))
    warn_once(item, "its rows share pages with the allocator; carve them from one block");
}

/* A pointer just before a block is a one-based array's, and launches find its block. */
static bool is_unknown(uintptr_t pointer) {
  struct kpar_object object;
  return kpar_object_at(pointer, &object) && kpar_ordinary(object.kind) &&
         !kpar_length(kpar_named_at(pointer)) && !kpar_heap_debris(pointer) &&
         !kpar_known_object(kpar_round_up(pointer, kpar_page_bytes()), &object);
}

/* Stack memory is guarded only within a `scope`. A thread's own variables lie above its stack. */
static void note_section(struct kpar_extent at, const struct region *scope) {
  struct kpar_extent stack;
  if (!kpar_stack_at(at.start, &stack)) {
    if (kpar_is_variable_data(at)) kpar_residence_enter(at, NULL);
  } else if (scope && !kpar_holds(at, (uintptr_t)&kpar_worker_depth)) {
    kpar_residence_enter(at, scope);
  }
}

static void enter_item(const struct kpar_item *item, struct region *scope, bool is_region) {
  struct kpar_object object;
  if (!bind(item, &object)) {
    if (kpar_on_gpu() && is_pointer(item) && is_unknown((uintptr_t)item->address) &&
        !kpar_residence_explain())
      warn_once(item, "its extent is unknown; name a section, as in p[0:COUNT]");
    return;
  }
  kpar_names_add(object.at);
  if (scope && is_region) KPAR_APPEND(scope->named) = object.at;
  any_rows_named |= item->depth > 0;
  if (object.kind == KPAR_OBJECT_BLOCK) kpar_blocks_watch(object.at);
  if (object.kind == KPAR_OBJECT_GAP && kpar_length(object.at) == (size_t)item->bytes)
    note_section(object.at, scope);
  explain(item, object);
  kpar_residence_send(object, false, item->text, KPAR_COPY_DIRECTIVE);
}

/* Nothing else would tell when memory of unknown extent ends. */
static void unname(struct kpar_extent named) {
  struct kpar_object object;
  named = kpar_names_remove(named);
  if (kpar_any_exported && kpar_length(named) && !kpar_known_object(named.start, &object))
    kpar_residence_end(named, KPAR_TO_WRITE);
}

static void *enter(const struct kpar_site *site, unsigned count, const struct kpar_item *items,
                   bool scoped, bool is_region) {
  if (!begin(site, count, items)) return NULL;
  struct region *scope = scoped ? kpar_zeroed(sizeof *scope) : NULL;
  if (scope) scope->site = *site;
  for (unsigned i = 0; i < count; i++) enter_item(&items[i], scope, is_region);
  kpar_memory_unlock();
  return scope;
}

void *kpar_data_region(const struct kpar_site *site, unsigned count,
                       const struct kpar_item *items) {
  return enter(site, count, items, true, true);
}

void *kpar_data_enter(const struct kpar_site *site, unsigned count, const struct kpar_item *items,
                      int scoped) {
  return enter(site, count, items, scoped, false);
}

void kpar_data_leave(void *const *region) {
  struct region *left = *region;
  if (!left) return;
  kpar_memory_lock((struct kpar_task){.site = &left->site});
  kpar_exports_settle();
  kpar_residence_leave(left);
  KPAR_EACH (named, left->named) unname(*named);
  kpar_memory_unlock();
  free(left->named.items);
  free(left);
}

void kpar_data_exit(const struct kpar_site *site, unsigned count, const struct kpar_item *items) {
  if (!begin(site, count, items)) return;
  struct kpar_object object;
  for (unsigned i = 0; i < count; i++)
    if (bind(&items[i], &object)) unname(object.at);
  kpar_memory_unlock();
}

/* What the host has written goes with the next launch. */
void kpar_data_update(const struct kpar_site *site, unsigned count, const struct kpar_item *items) {
  if (!begin(site, count, items)) return;
  struct kpar_object object;
  for (unsigned i = 0; i < count; i++)
    if (items[i].motion & KPAR_TO_HOST && bind(&items[i], &object))
      kpar_pages_open(object.at, KPAR_TO_READ);
  kpar_memory_unlock();
}

const void *kpar_readable(const volatile void *address, unsigned long bytes) {
  static _Thread_local _Alignas(16) char copy[16];
  const void *result = (const void *)address;
  if (kpar_in_worker() || kpar_finalized()) return result;
  kpar_ensure_started("a loop bound");
  if (!kpar_on_gpu() || bytes > sizeof copy) return result;
  kpar_memory_lock((struct kpar_task){.call = "a loop bound"});
  uintptr_t start = (uintptr_t)address;
  struct kpar_object object = {.kind = KPAR_OBJECT_GAP};
  if (!kpar_stack_at(start, &object.at) && !kpar_known_object(start, &object) &&
      !kpar_backend->locate(start, &object))
    object.kind = KPAR_OBJECT_GAP;
  if (object.kind == KPAR_OBJECT_DEVICE) kpar_fetch_bytes(copy, start, bytes), result = copy;
  kpar_memory_unlock();
  return result;
}

/* The object at the address, or just before it, if it is resident or a directive has asked so. */
static bool find_resident(uintptr_t address, struct kpar_object *object) {
  for (uintptr_t at = address; kpar_plausible(at) && at + 1 >= address; at--) {
    struct kpar_extent named = kpar_named_at(at);
    if (kpar_known_object(at, object))
      return kpar_ordinary(object->kind) && (kpar_length(named) || kpar_mirror_at(at) ||
                                             (any_rows_named && object->kind == KPAR_OBJECT_BLOCK));
    *object = (struct kpar_object){.at = named, .kind = KPAR_OBJECT_VARIABLE};
    if (kpar_length(named)) return true;
  }
  return false;
}

void *kpar_device_pointer(const void *p) {
  kpar_ensure_started("kpar_device_pointer");
  uintptr_t address = (uintptr_t)p;
  /* The program may hand it to a library that knows nothing of kpar's stream. */
  kpar_backend->fence();
  if (!kpar_on_gpu() || kpar_in_worker() || kpar_phase != KPAR_RUNNING)
    return kpar_pointer(address);
  kpar_memory_lock((struct kpar_task){.call = "kpar_device_pointer"});
  struct kpar_object object;
  if (find_resident(address, &object)) {
    if (object.kind == KPAR_OBJECT_BLOCK) kpar_blocks_watch(object.at);
    kpar_find_span(&object);
    const struct kpar_mirror *mirror = kpar_export(object, "kpar_device_pointer");
    if (!mirror) kpar_task_fail("the device has no room for %zu bytes", kpar_length(object.at));
    address += mirror->shift;
  }
  kpar_memory_unlock();
  return kpar_pointer(address);
}

static void fence(const char *name) {
  kpar_ensure_started(name);
  kpar_hook_begin_fence(name);
  kpar_backend->fence();
  if (kpar_any_exported) kpar_residence_settle();
  kpar_hook_end_fence();
}

void kpar_fence(void) { fence("kpar_fence"); }

void kpar_data_fence(void) { fence("#pragma kpar fence"); }

void *kpar_cuda_stream(void) {
  kpar_ensure_started("kpar_cuda_stream");
  return kpar_on_gpu() ? kpar_gpu_stream() : NULL;
}
