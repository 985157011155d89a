/* Moves pages between their states.
 *
 * Other threads run on meanwhile, so the order matters. A page is write-protected before it is
 * sent, so that no store is lost. It is filled while it is still closed, so that nobody sees half a
 * fetch: through /proc/self/mem, or, since that moves only some 4 GB/s, at another address. */
#include "coherence/pages.h"

#include "coherence/attachments.h"
#include "coherence/loans.h"
#include "coherence/transfer.h"
#include "core/backend.h"
#include "core/lock.h"
#include "support/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <kpar.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

struct kpar_range *kpar_mirrors;
_Atomic unsigned long kpar_page_epoch;

static size_t page_number(const struct kpar_mirror *mirror, uintptr_t address) {
  return (address - kpar_page_of(mirror->range.at.start)) / kpar_page_bytes();
}

/* The first page from `at` on, and before `end`, that is in one of the states. */
static size_t find_page(const struct kpar_mirror *mirror, size_t at, size_t end, unsigned states) {
  uint64_t mask = 0x0101010101010101U * (states & 0xff), eight;
  for (; at + sizeof eight <= end; at += sizeof eight) {
    memcpy(&eight, mirror->states + at, sizeof eight);
    if (eight & mask) break;
  }
  while (at < end && !(mirror->states[at] & states)) at++;
  return at;
}

struct kpar_extent kpar_first_run(const struct kpar_mirror *mirror, struct kpar_extent extent,
                                  unsigned states) {
  extent = kpar_common(extent, mirror->range.at);
  if (!kpar_length(extent)) return extent;
  size_t end = page_number(mirror, extent.end - 1) + 1;
  size_t first = find_page(mirror, page_number(mirror, extent.start), end, states);
  if (first < end) end = find_page(mirror, first, end, ~(unsigned)mirror->states[first]);
  uintptr_t base = kpar_page_of(mirror->range.at.start);
  return kpar_common(extent, (struct kpar_extent){base + first * kpar_page_bytes(),
                                                  base + end * kpar_page_bytes()});
}

bool kpar_any_page(struct kpar_extent extent, unsigned states) {
  KPAR_EACH_MIRROR (mirror, extent)
    if (kpar_length(kpar_first_run(mirror, extent, states))) return true;
  return false;
}

static void set_state(struct kpar_mirror *mirror, struct kpar_extent pages, int state) {
  memset(mirror->states + page_number(mirror, pages.start), state,
         kpar_length(pages) / kpar_page_bytes());
  mirror->changed = ++kpar_page_epoch;
}

/* It fails when the process has as many mappings as the system allows. */
static bool protect(struct kpar_extent pages, enum kpar_page_state state) {
  int access = state == KPAR_ON_HOST   ? PROT_READ | PROT_WRITE
               : state == KPAR_ON_BOTH ? PROT_READ
                                       : PROT_NONE;
  return !mprotect(kpar_pointer(pages.start), kpar_length(pages), access);
}

/* Toward the host. */

static int own_memory = -1;

static bool write_closed(uintptr_t address, const char *from, size_t bytes) {
  for (ssize_t done; bytes; address += (size_t)done, from += done, bytes -= (size_t)done)
    if ((done = pwrite(own_memory, from, bytes, (off_t)address)) <= 0) return false;
  return true;
}

static bool open_memory(const char *path) {
  if (own_memory >= 0) close(own_memory);
  own_memory = open(path, O_WRONLY | O_CLOEXEC);
  void *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return page != MAP_FAILED && write_closed((uintptr_t)page, "", 1) && !munmap(page, 1);
}

/* The first is the main thread's, which may have ended. Under gVisor, the second ends with ours. */
bool kpar_pages_start(void) {
  return open_memory("/proc/self/mem") || open_memory("/proc/thread-self/mem");
}

struct fetch {
  const struct kpar_mirror *mirror;
  uintptr_t start;
  char *aside; /* where the pages lie meanwhile, or null */
  _Atomic int error;
};

static void fill_pages(void *context, size_t offset, char *buffer, size_t bytes) {
  struct fetch *fetch = context;
  const struct kpar_mirror *mirror = fetch->mirror;
  uintptr_t start = fetch->start + offset;
  kpar_attachments_hide(buffer, (struct kpar_extent){start, start + bytes});
  if (mirror->twin) kpar_raw_copy(mirror->twin + (start - mirror->range.at.start), buffer, bytes);
  if (fetch->aside)
    kpar_raw_copy(fetch->aside + offset, buffer, bytes);
  else if (!write_closed(start, buffer, bytes))
    fetch->error = errno;
}

enum { HUGE_PAGE = 2 << 20, WORTH_MOVING = 256 << 10 };

/* UCX replaces the C library's mremap with one that takes no address. */
static bool move_pages(uintptr_t from, size_t bytes, long flags, uintptr_t to) {
  return syscall(SYS_mremap, from, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED | flags, to) != -1;
}

/* Leaves a closed, empty mapping in their place. They keep their offset in a huge page, which so
 * stays whole. Null if they are in several mappings, or Linux is older than 5.7. */
static char *move_aside(struct kpar_extent pages) {
  size_t bytes = kpar_length(pages);
  char *room = mmap(NULL, bytes + HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return NULL;
  size_t before = (pages.start - (uintptr_t)room) % HUGE_PAGE;
  if (before) munmap(room, before);
  munmap(room + before + bytes, HUGE_PAGE - before);
  if (move_pages(pages.start, bytes, MREMAP_DONTUNMAP, (uintptr_t)room + before))
    return room + before;
  munmap(room + before, bytes);
  return NULL;
}

static bool set_access(char *pages, size_t bytes, enum kpar_page_state state) {
  return protect((struct kpar_extent){(uintptr_t)pages, (uintptr_t)pages + bytes}, state);
}

static void fetch_pages(const struct kpar_mirror *mirror, struct kpar_extent pages,
                        enum kpar_page_state next) {
  size_t bytes = kpar_length(pages);
  uintptr_t device = pages.start + mirror->shift;
  kpar_hook_begin_copy((struct kpar_side){KPAR_HOST, mirror->text, kpar_pointer(pages.start)},
                       kpar_device_side(mirror->text, device), kpar_length(pages),
                       KPAR_COPY_DEMAND);
  struct fetch fetch = {mirror, pages.start, bytes < WORTH_MOVING ? NULL : move_aside(pages), 0};
  if (fetch.aside && !set_access(fetch.aside, bytes, KPAR_ON_HOST)) fetch.error = errno;
  if (!fetch.error) kpar_backend->fetch(kpar_pointer(device), bytes, fill_pages, &fetch);
  if (fetch.aside && (!set_access(fetch.aside, bytes, next) ||
                      !move_pages((uintptr_t)fetch.aside, bytes, 0, pages.start)))
    fetch.error = errno;
  if (fetch.error)
    kpar_task_fail("'%s' cannot be stored in the host's memory: %s", mirror->text,
                   strerror(fetch.error));
  kpar_hook_end_copy();
}

void kpar_pages_rewrite(struct kpar_mirror *mirror, struct kpar_extent extent) {
  if (!kpar_overlap(mirror->tables, extent)) return;
  kpar_attachments_drop(extent);
  kpar_mirror_renew(mirror);
}

static bool open_runs(struct kpar_mirror *mirror, struct kpar_extent pages,
                      enum kpar_host_use use) {
  enum kpar_page_state state = use == KPAR_TO_READ ? KPAR_ON_BOTH : KPAR_ON_HOST;
  KPAR_EACH_RUN (run, mirror, pages, KPAR_GUARDED & ~state) {
    if (use != KPAR_TO_DISCARD && kpar_length(kpar_first_run(mirror, run, KPAR_ON_DEVICE)))
      fetch_pages(mirror, run, state);
    if (!protect(run, state)) return false;
    set_state(mirror, run, state);
    if (use != KPAR_TO_READ) kpar_pages_rewrite(mirror, run);
  }
  return true;
}

/* Whole runs split no mapping, so this works when nothing else does. */
static void open_whole(struct kpar_mirror *mirror) {
  if (!open_runs(mirror, mirror->range.at, KPAR_TO_WRITE))
    kpar_task_fail("the pages of '%s' cannot be opened: %s", mirror->text, strerror(errno));
}

void kpar_pages_open(struct kpar_extent extent, enum kpar_host_use use) {
  if (!kpar_length(extent)) return;
  struct kpar_extent pages = kpar_pages_round(extent);
  KPAR_EACH_MIRROR (mirror, pages)
    if (!open_runs(mirror, pages, use)) open_whole(mirror);
}

/* Toward the device. */

void kpar_pages_hand_over(struct kpar_extent extent) {
  struct kpar_extent pages = kpar_pages_round(extent);
  KPAR_EACH_MIRROR (mirror, pages) {
    bool closed = true;
    KPAR_EACH_RUN (run, mirror, pages, KPAR_ON_BOTH) {
      set_state(mirror, run, KPAR_ON_DEVICE);
      closed &= protect(run, KPAR_ON_DEVICE);
    }
    if (!closed) open_whole(mirror);
  }
}

/* A page of a block that has never been touched holds zeros, and is neither in memory nor swapped
 * out. Many a work array is like that. Returns how many bytes at the start of `pages` are. */
static size_t untouched_bytes(struct kpar_extent pages) {
  enum { BATCH = 512, WORTHWHILE = 1 << 20 };
  uint64_t entries[BATCH];
  size_t count = 0, total = kpar_length(pages) / kpar_page_bytes();
  int map = kpar_length(pages) < WORTHWHILE
                ? -1
                : open("/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC);
  for (size_t same = BATCH; map >= 0 && same == BATCH && count < total; count += same) {
    off_t offset = (off_t)((pages.start / kpar_page_bytes() + count) * sizeof *entries);
    bool is_read = pread(map, entries, sizeof entries, offset) == sizeof entries;
    for (same = 0; is_read && same < BATCH && !(entries[same] >> 62);) same++;
  }
  if (map >= 0) close(map);
  return kpar_min(count, total) * kpar_page_bytes();
}

static void send_pages(const struct kpar_mirror *mirror, const struct kpar_object *part,
                       struct kpar_extent pages, const char *text, enum kpar_copy_cause cause) {
  size_t zeros = part->kind == KPAR_OBJECT_BLOCK && part->padded ? untouched_bytes(pages) : 0;
  if (zeros) kpar_backend->fill(kpar_pointer(pages.start + mirror->shift), 0, zeros);
  pages.start += zeros;
  struct kpar_piece piece = {.device = pages.start + mirror->shift,
                             .host = kpar_pointer(pages.start),
                             .bytes = kpar_length(pages),
                             .text = text};
  if (piece.bytes) kpar_send(&(struct kpar_pieces){{&piece, 1, 1}, cause});
}

/* A call that starts meanwhile either has its loan seen here, or sees the new state. */
static struct kpar_extent claim_run(struct kpar_mirror *mirror, struct kpar_extent pages,
                                    int state) {
  kpar_loans_lock();
  struct kpar_extent run, lent;
  for (;; pages.start = lent.end) {
    run = kpar_first_run(mirror, pages, KPAR_ON_HOST);
    lent = kpar_first_lent(run);
    if (!kpar_length(lent) || lent.start > run.start) break;
  }
  if (kpar_length(lent)) run.end = lent.start;
  if (kpar_length(run)) set_state(mirror, run, state);
  kpar_loans_unlock();
  return run;
}

/* If that fails, the run is the host's again. */
static bool guard_run(struct kpar_mirror *mirror, struct kpar_extent run) {
  if (protect(run, KPAR_ON_BOTH)) return true;
  protect(run, KPAR_ON_HOST);
  set_state(mirror, run, KPAR_ON_HOST);
  return false;
}

static void open_lent(struct kpar_extent pages) {
  for (struct kpar_extent lent;; pages.start = lent.end) {
    kpar_loans_lock();
    lent = kpar_first_lent(pages);
    kpar_loans_unlock();
    if (!kpar_length(lent)) return;
    kpar_pages_open(lent, KPAR_TO_WRITE);
  }
}

void kpar_pages_send(struct kpar_mirror *mirror, const struct kpar_object *part, bool writes,
                     const char *text, enum kpar_copy_cause cause) {
  if (writes) open_lent(kpar_pages_round(part->at));
  struct kpar_extent pages = kpar_common(
      kpar_pages_round(part->at), kpar_pages_within(kpar_common(part->span, mirror->range.at)));
  for (struct kpar_extent run;
       kpar_length(run = claim_run(mirror, pages, part->constant ? KPAR_FIXED : KPAR_ON_BOTH));
       pages.start = run.end)
    if (part->constant || guard_run(mirror, run)) send_pages(mirror, part, run, text, cause);
}

void kpar_pages_guard(struct kpar_mirror *mirror, struct kpar_extent pages) {
  for (struct kpar_extent run; kpar_length(run = claim_run(mirror, pages, KPAR_ON_BOTH));
       pages.start = run.end)
    guard_run(mirror, run);
}
