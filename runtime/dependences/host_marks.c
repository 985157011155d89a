/* The probes of a watched launch on host threads; see kpar/watch.h.
 *
 * A plain loop has many cache misses in flight at once, and would lose that if long probes lay
 * between them. So a probe only queues its access, and the marks are made in batches, whose misses
 * overlap too. An element may so change before its cell is marked. Therefore the first store to a
 * page copies all of it. */
#include "dependences/host_marks.h"

#include "support/bytes.h"
#include "support/ranges.h"

#include <sched.h>
#include <stddef.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum {
  QUEUE = 128,
  UNUSUAL = KPAR_WATCH_MIXED | KPAR_WATCH_PRIVATE | KPAR_WATCH_EXTENTS,
  MARKED = KPAR_WATCH_LEVELS | KPAR_WATCH_SAVE,
  COMPARED = KPAR_WRITTEN | KPAR_WATCH_LEVEL | KPAR_WATCH_ATOMIC | KPAR_WATCH_AFTER_FINAL
};

/* kpar_page.has_stores */
enum { IS_COPYING = 1, IS_COPIED };

struct access {
  kpar_word tag, id;
  kpar_word now, next; /* of a store */
  unsigned uses, cell; /* in its page */
};

/* For one stretch of iterations. */
struct thread {
  struct kpar_stretch stretch;
  struct kpar_watcher watcher; /* whose id is that of the stretch only in `note` and the like */
  const unsigned *uses;
  kpar_word *copied;
  struct kpar_buffer own; /* where this lies */
  uintptr_t frame;
  const struct kpar_buffer *buffers;
  unsigned buffer_count;
  struct kpar_private privates[KPAR_WATCHED_PRIVATES];
  struct access *end, queue[QUEUE];
};

static _Thread_local struct thread *self;

static const struct kpar_watcher *current_watcher(void) {
  self->watcher.id = self->stretch.id;
  return &self->watcher;
}

/* The serial order gives the right result in spite of a collision, so then nothing is skipped. */
static void heed_finding(struct thread *thread) {
  const struct kpar_watch *watch = thread->watcher.watch;
  const kpar_word found = KPAR_PEEK(watch->finding.kind);
  thread->stretch.skips = found && (found != KPAR_COLLISION || !KPAR_PEEK(watch->is_serial));
}

/* Batches. */

struct mark {
  kpar_word word;
  unsigned cell;
  unsigned short uses, changes;
};

/* Also starts to load their cells. Returns the end of the marks. */
INLINE struct mark *find_cells(struct thread *thread, struct mark *mark) {
  struct kpar_watch *watch = thread->watcher.watch;
  const kpar_word *const writers = watch->writers, *const readers = watch->readers[0];
  struct {
    kpar_word tag;
    long page;
  } latest[8] = {0}, *known; /* by an access's place */
  for (const struct access *each = thread->queue, *end = thread->end; each < end; each++) {
    const unsigned uses = each->uses;
    const kpar_word tag = each->tag;
    known = &latest[(uses >> KPAR_WATCH_PLACE) % 8];
    if (known->tag != tag) {
      known->tag = tag;
      known->page = kpar_find_page(watch, tag, uses & KPAR_WATCH_SPARE);
    }
    if (known->page < 0) continue;
    const size_t cell = (size_t)known->page * KPAR_PAGE_CELLS + each->cell;
    *mark = (struct mark){kpar_mark_of(&(struct kpar_watcher){.id = each->id}, uses),
                          (unsigned)cell, uses & COMPARED, false};
    if (uses & KPAR_WRITTEN) {
      mark->changes = each->now != each->next;
      mark->word |= kpar_mark_of_store(&thread->watcher, uses, mark->changes, each->next);
      __builtin_prefetch(&writers[cell], 1);
    } else {
      __builtin_prefetch(&readers[cell], 1);
    }
    mark++;
  }
  return mark;
}

__attribute__((noinline)) static void mark_fully(const struct thread *thread, struct mark mark) {
  const unsigned *shifts = thread->watcher.shifts;
  const struct kpar_watcher by = {thread->watcher.watch,
                                  mark.word & -thread->stretch.step,
                                  {shifts[0], shifts[0], shifts[2]},
                                  {~0ULL, ~0ULL}};
  kpar_mark_cell(&by, mark.uses & COMPARED, mark.changes, mark.cell, mark.word);
}

/* kpar_mark_reader, for the one level that the host has: `level` is its bits in a mark. */
INLINE void add_reader(const struct kpar_watch *watch, const struct mark *mark, kpar_word level) {
  for (int reader = 0; reader < 2; reader++) {
    kpar_word *place = &watch->readers[reader][mark->cell], found = KPAR_PEEK(*place);
    if (!found && !(found = KPAR_CLAIM(place, 0, mark->word))) return;
    if (!((found ^ mark->word) & level)) return;
  }
}

/* Most marks meet no other that matters. Like any, they go to their cell before others are sought.
 * That takes a locked instruction: threads that wait for one fresh page of the table go on
 * together. */
__attribute__((noinline)) static void empty_queue(struct thread *thread) {
  struct kpar_watch *watch = thread->watcher.watch;
  const struct kpar_page *pages = watch->pages;
  kpar_word *const writers = watch->writers, *const readers = watch->readers[0];
  struct mark marks[QUEUE], *end = find_cells(thread, marks);
  const kpar_word level = -(1ULL << thread->watcher.shifts[0]);
  unsigned changing = 0;
  for (const struct mark *mark = marks; mark < end; mark++) {
    const size_t cell = mark->cell;
    const struct kpar_page *page = &pages[cell / KPAR_PAGE_CELLS];
    if (mark->changes && !KPAR_CLAIM(&writers[cell], 0, mark->word)) {
      changing |= mark->uses;
      if (!KPAR_PEEK(page->has_loads) || !KPAR_PEEK(readers[cell])) continue;
    } else if (!(mark->uses & KPAR_WRITTEN) && KPAR_PEEK(page->has_loads)) {
      add_reader(watch, mark, level);
      if (!KPAR_PEEK(page->has_stores) || !KPAR_PEEK(writers[cell])) continue;
    }
    mark_fully(thread, *mark);
  }
  if (changing & KPAR_WATCH_LEVEL) kpar_raise(&watch->has_changed);
  thread->end = thread->queue;
  heed_finding(thread);
}

/* Stretches. */

/* Where iterations may share memory because they know that one thread runs them, the thread is the
 * outermost level, and the only one that counts. */
struct kpar_stretch *kpar_watch_enter(struct kpar_watch *watch, unsigned long first,
                                      unsigned thread, const void *frame,
                                      const struct kpar_buffer *buffers, unsigned buffer_count) {
  static _Thread_local struct kpar_stretch unwatched;
  if (!watch) return &unwatched;
  const unsigned *shifts = watch->shifts;
  kpar_word id = (kpar_word)first << shifts[2];
  if (shifts[0] > shifts[2]) id |= (kpar_word)thread << shifts[0];
  if (thread && KPAR_PEEK(watch->is_serial)) KPAR_POKE(watch->is_serial, 0);
  /* A buffer shares no cache line with other threads. */
  struct kpar_buffer own = {0};
  self = kpar_buffer_fit(&own, sizeof *self, sizeof(kpar_word), "a watch");
  memset(self, 0, offsetof(struct thread, queue));
  self->own = own;
  self->watcher =
      (struct kpar_watcher){watch, id, {shifts[0], shifts[1], shifts[2]}, {~0ULL, ~0ULL}};
  self->stretch = (struct kpar_stretch){id, 1ULL << shifts[2], watch->busy, 0};
  self->uses = watch->uses;
  self->copied = kpar_copied_tags(watch);
  self->frame = (uintptr_t)frame;
  self->buffers = buffers;
  self->buffer_count = buffer_count;
  self->end = self->queue;
  heed_finding(self);
  return &self->stretch;
}

void kpar_watch_leave(struct kpar_watch *watch) {
  if (!watch) return;
  empty_queue(self);
  struct kpar_buffer own = self->own;
  kpar_buffer_release(&own);
  self = NULL;
}

/* Probes. */

/* AddressSanitizer may keep a frame's variables elsewhere, and tells where the frame itself is. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
__attribute__((weak, visibility("default"))) void *__asan_get_current_fake_stack(void);
__attribute__((weak, visibility("default"))) void *__asan_addr_is_in_fake_stack(void *, void *,
                                                                                void **, void **);
/* NOLINTEND(bugprone-reserved-identifier) */

static bool is_own(uintptr_t at) {
  if (at >= (uintptr_t)__builtin_frame_address(0) && at < self->frame) return true;
  for (unsigned i = 0; i < self->buffer_count; i++)
    if (at - (uintptr_t)self->buffers[i].data < self->buffers[i].bytes) return true;
  void *fake = __asan_get_current_fake_stack ? __asan_get_current_fake_stack() : NULL;
  void *frame = fake ? __asan_addr_is_in_fake_stack(fake, kpar_pointer(at), NULL, NULL) : NULL;
  return frame && (uintptr_t)frame < self->frame;
}

INLINE kpar_word *copied_tag(const struct thread *thread, kpar_word tag) {
  return &thread->copied[(tag >> KPAR_TAG_SHIFT) % KPAR_COPIED_TAGS];
}

/* Its memory lies within one of the system's pages, so all of it can be read. */
static void copy_page(struct kpar_watch *watch, size_t page) {
  int *state = &watch->pages[page].has_stores;
  if (!KPAR_PEEK(*state) && !KPAR_CLAIM(state, 0, IS_COPYING)) {
    kpar_raw_copy(kpar_page_copy(watch, page),
                  kpar_pointer(kpar_address_of(watch, page * KPAR_PAGE_CELLS)),
                  (size_t)KPAR_PAGE_CELLS << kpar_grain_of(watch, page));
    __atomic_store_n(state, IS_COPIED, __ATOMIC_RELEASE);
  }
  while (KPAR_PEEK(*state) != IS_COPIED) sched_yield();
}

static void prepare_store(kpar_word tag) {
  kpar_word *copied = copied_tag(self, tag);
  if (KPAR_PEEK(*copied) == tag) return;
  struct kpar_watch *watch = self->watcher.watch;
  long page = kpar_find_page(watch, tag, false);
  if (page >= 0)
    copy_page(watch, (size_t)page);
  else
    kpar_note_effect(watch);
  __atomic_store_n(copied, tag, __ATOMIC_RELEASE);
}

INLINE void enqueue(struct thread *thread, unsigned uses, unsigned grain, uintptr_t at) {
  struct access *access = thread->end++;
  access->tag = kpar_tag_of(at, grain, 0), access->cell = (unsigned)kpar_cell_in(0, at, grain);
  access->id = thread->stretch.id, access->uses = uses;
  if (access == &thread->queue[QUEUE - 1]) empty_queue(thread);
}

/* Without a `value`, what it stores is taken to differ from all else. If the value is the element,
 * it has been stored already. */
static void note_element(unsigned uses, uintptr_t at, uintptr_t value) {
  const unsigned grain = kpar_grain_in(uses);
  if (uses & KPAR_WRITTEN) {
    prepare_store(kpar_tag_of(at, grain, 0));
    kpar_word next = value ? kpar_element_at(value, grain) : 0;
    self->end->now = value && value != at ? kpar_element_at(at, grain) : ~next;
    self->end->next = next;
  }
  enqueue(self, uses | (value ? 0 : KPAR_READ), grain, at);
}

__attribute__((noinline)) static void note(unsigned uses, uintptr_t at, uintptr_t value,
                                           size_t bytes) {
  const struct kpar_watcher *watcher = current_watcher();
  const size_t size = 1U << kpar_grain_in(uses);
  if (uses & KPAR_WATCH_PRIVATE) kpar_note_private(watcher, self->privates, uses, at, bytes);
  if (uses & KPAR_WATCH_MIXED && is_own(at)) return;
  if (uses & KPAR_WATCH_EXTENTS) kpar_check_extents(watcher, uses, at, bytes);
  heed_finding(self);
  const bool is_aligned = !(at & (size - 1));
  if (!is_aligned && uses & KPAR_WATCH_SAVE) kpar_note_effect(watcher->watch);
  /* A copy that ends inside an element counts as one of all of it, whose value is then not known.
   */
  if ((value | bytes) & (size - 1)) value = 0;
  for (size_t done = 0; is_aligned && uses & MARKED && done < bytes; done += size)
    note_element(uses, at + done, value ? value + done : 0);
}

INLINE void note_usual(struct thread *thread, unsigned uses, unsigned grain, uintptr_t at,
                       uintptr_t value) {
  const kpar_word tag = kpar_tag_of(at, grain, 0);
  if ((at | value) % (1U << grain) ||
      (uses & KPAR_WRITTEN &&
       (!value || value == at || KPAR_PEEK(*copied_tag(thread, tag)) != tag))) {
    note(uses, at, value, 1U << grain);
    return;
  }
  if (uses & KPAR_WRITTEN) {
    struct access *access = thread->end;
    access->now = kpar_element_at(at, grain);
    access->next = kpar_element_at(value, grain);
  }
  enqueue(thread, uses, grain, at);
}

/* The usual access is to one element of shared memory. */
__attribute__((hot)) void kpar_watch_access(unsigned number, const volatile void *address,
                                            const volatile void *stored, unsigned long bytes) {
  const uintptr_t at = (uintptr_t)address, value = (uintptr_t)stored;
  struct thread *thread = self;
  const unsigned uses = thread->uses[number], kind = uses & (UNUSUAL | 3U << KPAR_WATCH_GRAIN);
  if (!(uses & KPAR_WATCH_TASKS)) return;
  if (bytes == 8 && kind == 3U << KPAR_WATCH_GRAIN)
    note_usual(thread, uses, 3, at, value);
  else if (bytes == 4 && kind == 2U << KPAR_WATCH_GRAIN)
    note_usual(thread, uses, 2, at, value);
  else
    note(uses, at, value, bytes);
}

/* One that is written has been so already, since only then is its length known. */
void kpar_watch_string(unsigned number, const volatile void *at, unsigned long most) {
  size_t length = at ? strnlen((const char *)at, most) : 0;
  if (at) note(self->uses[number], (uintptr_t)at, (uintptr_t)at, length + (length < most));
}

long kpar_watch_subscript(struct kpar_watch *watch, unsigned number, unsigned extent,
                          long subscript, long size) {
  return watch ? kpar_note_subscript(current_watcher(), number, extent, subscript, size)
               : subscript;
}

void kpar_watch_private(struct kpar_watch *watch, unsigned extent, const volatile void *copy) {
  if (watch) kpar_start_private(watch, self->privates, extent, (uintptr_t)copy);
}

void kpar_watch_effect(void) { kpar_note_effect(self->watcher.watch); }
