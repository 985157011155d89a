/* Mappings, asynchronous input and output, calls by number, and clocks. */
#include "coherence/loans.h"
#include "objects/blocks.h"
#include "objects/heap.h"
#include "objects/libraries.h"
#include "objects/mappings.h"
#include "objects/modules.h"
#include "wrappers/wrappers.h"

#include <aio.h>
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* Mappings. */

static bool may_hold_data(struct kpar_extent pages) {
  struct kpar_object object;
  kpar_loans_lock();
  bool is_mirrored = kpar_range_within(kpar_mirrors, pages.start, pages.end);
  kpar_loans_unlock();
  return is_mirrored || kpar_blocks_find(pages.start, &object, false) ||
         kpar_static_at(pages.start, &object);
}

/* Pages that the program has protected or mapped in its own way are never guarded again. */
static void before_change(long start, long bytes, bool keeps_contents) {
  struct kpar_extent pages = kpar_bytes_at(start, (size_t)bytes);
  kpar_blocks_end_mappings(kpar_pages_round(pages), keeps_contents);
  if (may_hold_data(pages)) kpar_keep(pages);
}

KPAR_BEFORE(munmap, before_change(a, b, false))
KPAR_BEFORE(mprotect, before_change(a, b, true))
KPAR_BEFORE(pkey_mprotect, before_change(a, b, true))
KPAR_BEFORE(mremap, (before_change(a, b, true), before_change(e, d &MREMAP_FIXED ? c : 0, true)))

static bool is_plain_memory(size_t bytes, int access, int flags) {
  enum { SMALLEST = 16 << 10 };
  return access == (PROT_READ | PROT_WRITE) &&
         (flags & ~MAP_POPULATE) == (MAP_PRIVATE | MAP_ANONYMOUS) && bytes >= SMALLEST &&
         bytes / kpar_page_bytes() < (size_t)sysconf(_SC_PHYS_PAGES) / 2;
}

/* Plain memory that the program maps counts as a block. It gets a hole on either side, so that a
 * pointer to its start is never the end of something else. */
static long map(KPAR_PARAMETERS, uintptr_t caller, struct kpar_wrapped *wrapped) {
  if (d & MAP_FIXED) before_change(a, b, true);
  if (d & MAP_FIXED && !kpar_is_system_code(caller))
    kpar_note_placed_mapping(kpar_pages_round(kpar_bytes_at(a, (size_t)b)));
  if (a || !is_plain_memory((size_t)b, (int)c, (int)d) || !kpar_heap_spaced() ||
      kpar_is_system_code(caller))
    return kpar_next(wrapped)(KPAR_ARGUMENTS);
  long page = (long)kpar_page_bytes(), bytes = (long)kpar_round_up((size_t)b, (size_t)page);
  long start = kpar_next(wrapped)(a, bytes + 2 * page, c, d, e, f);
  if (start == (long)MAP_FAILED) return start;
  kpar_next (&munmap_entry)(start, page);
  kpar_next (&munmap_entry)(start + page + bytes, page);
  kpar_blocks_add_mapping(kpar_bytes_at(start + page, (size_t)bytes));
  return start + page;
}

#define WRAP_MAP(name)                                                                             \
  KPAR_WRAPPER(KPAR_OF_LIBC, name, "", KPAR_PARAMETERS) {                                          \
    if (kpar_intercepts()) return map(KPAR_ARGUMENTS, KPAR_CALLER, &name##_entry);                 \
    return kpar_next(&name##_entry)(KPAR_ARGUMENTS);                                               \
  }

WRAP_MAP(mmap)
WRAP_MAP(mmap64)

/* Asynchronous input and output, by threads of the C library's that block all signals. */

static void lend_request(long address) {
  const struct aiocb *request = kpar_pointer((uintptr_t)address);
  if (!request) return;
  kpar_lend(kpar_bytes_at(address, sizeof *request), KPAR_TO_WRITE, (uintptr_t)address);
  kpar_lend(kpar_bytes_at((long)request->aio_buf, request->aio_nbytes), KPAR_TO_WRITE,
            (uintptr_t)address);
}

static void lend_requests(const long *requests, int count) {
  for (int i = 0; i < count; i++) lend_request(requests[i]);
}

KPAR_BEFORE(aio_read, lend_request(a))
KPAR_BEFORE(aio_read64, lend_request(a))
KPAR_BEFORE(aio_write, lend_request(a))
KPAR_BEFORE(aio_write64, lend_request(a))
KPAR_BEFORE(aio_fsync, lend_request(b))
KPAR_BEFORE(aio_fsync64, lend_request(b))
KPAR_BEFORE(lio_listio, lend_requests(kpar_pointer((uintptr_t)b), (int)c))
KPAR_BEFORE(lio_listio64, lend_requests(kpar_pointer((uintptr_t)b), (int)c))
KPAR_BEFORE(aio_return, kpar_loans_end((uintptr_t)a, 0))
KPAR_BEFORE(aio_return64, kpar_loans_end((uintptr_t)a, 0))

/* Calls by number. */

/* A device may keep any address that it finds in its argument. Terminals take none. */
static void check_request(unsigned request, uintptr_t caller) {
  if (_IOC_TYPE(request) != 'T' && !kpar_is_vouched_code(caller))
    kpar_residence_stop("the program calls ioctl on a device, which kpar cannot follow; if it is "
                        "never given data that kernels use, name the calling file in KPAR_TRUST");
}

KPAR_WRAPPER(KPAR_OF_LIBC, ioctl, "..p", KPAR_PARAMETERS) {
  if (!kpar_intercepts() || kpar_is_system_code(KPAR_CALLER))
    return kpar_next(&ioctl_entry)(KPAR_ARGUMENTS);
  check_request((unsigned)b, KPAR_CALLER);
  return kpar_call_lending(KPAR_ARGUMENTS, &ioctl_entry);
}

/* Null if the call is beyond following. Any argument of one that is not listed may be a pointer. */
static const char *uses_of(long number) {
  switch (number) {
  case SYS_gettid:
  case SYS_getpid:
  case SYS_sched_yield:
  case SYS_membarrier: return "";
  case SYS_futex: return "l..l";
  case SYS_getcpu: return "ll";
  case SYS_read:
  case SYS_pread64: return ".w";
  case SYS_write:
  case SYS_pwrite64: return ".r";
  case SYS_readv:
  case SYS_preadv:
  case SYS_preadv2: return ".V";
  case SYS_writev:
  case SYS_pwritev:
  case SYS_pwritev2: return ".v";
  case SYS_sendmsg:
  case SYS_recvmsg: return ".m";
  case SYS_sendmmsg:
  case SYS_recvmmsg: return ".M";
  case SYS_execve: return "paa";
#ifdef SYS_fork
  case SYS_fork:
#endif
  case SYS_clone:
  case SYS_clone3:
  case SYS_io_setup:
  case SYS_io_uring_setup:
  case SYS_ioctl:
  case SYS_vmsplice:
  case SYS_process_vm_readv:
  case SYS_process_vm_writev:
  case SYS_mmap:
  case SYS_munmap:
  case SYS_mremap:
  case SYS_mprotect:
  case SYS_rt_sigaction:
  case SYS_rt_sigprocmask: return NULL;
  default: return "bbbbbb";
  }
}

KPAR_WRAPPER(KPAR_OF_LIBC, syscall, "", long number, KPAR_PARAMETERS) {
  const char *uses = kpar_intercepts() ? uses_of(number) : "";
  if ((!uses || *uses == 'b') && kpar_is_vouched_code(KPAR_CALLER)) uses = "";
  if (!uses)
    kpar_residence_stop("the program makes a system call by its number, which kpar cannot follow; "
                        "call the C library's function, or name the calling file in KPAR_TRUST");
  const long arguments[] = {KPAR_ARGUMENTS};
  if (uses) kpar_lend_arguments(uses, arguments);
  long result = kpar_next(&syscall_entry)(number, KPAR_ARGUMENTS);
  if (uses && *uses) kpar_loans_end((uintptr_t)arguments, 0);
  return result;
}

/* Clocks are read often, and seldom by the system itself. So they are lent only after a failure.
 *
 * An allocator may read one for dlsym, while that is still looking for these functions. A second
 * dlsym would then free its last message twice, so the time is zero until the first has ended. */
#define WRAP_CLOCK(name, uses, time)                                                               \
  KPAR_WRAPPER(KPAR_OF_LIBC, name, uses, long a, long b) {                                         \
    if (!name##_entry.next && kpar_busy && (time))                                                 \
      return memset(kpar_pointer((uintptr_t)(time)), 0, sizeof(struct timespec)), 0;               \
    if (!kpar_intercepts()) return kpar_next(&name##_entry)(a, b);                                 \
    int error = errno;                                                                             \
    if (!(int)kpar_next(&name##_entry)(a, b)) return 0;                                            \
    errno = error;                                                                                 \
    return kpar_call_lending(a, b, 0, 0, 0, 0, &name##_entry);                                     \
  }

WRAP_CLOCK(clock_gettime, ".l", b)
WRAP_CLOCK(gettimeofday, "ll", a)
