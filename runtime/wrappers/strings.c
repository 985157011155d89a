/* The functions for strings of bytes. A large memset or memcpy is done where its data is. */
#include "coherence/bulk.h"
#include "coherence/loans.h"
#include "wrappers/wrappers.h"

/* Below this, a look at the pages would slow down the copies that need none. */
enum { LARGE_BYTES = 32 << 10 };

static inline bool is_large(long bytes) {
  return __builtin_expect((size_t)bytes >= LARGE_BYTES, 0) && kpar_intercepts();
}

__attribute__((noinline)) static long fill(long to, long byte, long bytes, long room,
                                           struct kpar_wrapped *wrapped) {
  return (size_t)bytes <= (size_t)room &&
                 kpar_bulk_fill(kpar_pointer((uintptr_t)to), (int)byte, (size_t)bytes)
             ? to
             : kpar_next(wrapped)(to, byte, bytes, room);
}

__attribute__((noinline)) static long copy(long to, long from, long bytes, long room,
                                           struct kpar_wrapped *wrapped) {
  return (size_t)bytes <= (size_t)room &&
                 kpar_bulk_copy(kpar_pointer((uintptr_t)to), kpar_pointer((uintptr_t)from),
                                (size_t)bytes)
             ? to
             : kpar_next(wrapped)(to, from, bytes, room);
}

/* Those of _FORTIFY_SOURCE are also told the room at the destination. */
#define WRAP(name, action, limit)                                                                  \
  KPAR_WRAPPER(KPAR_OF_LIBC, name, "", long to, long from, long bytes, long room) {                \
    if (is_large(bytes)) return action(to, from, bytes, limit, &name##_entry);                     \
    return kpar_next(&name##_entry)(to, from, bytes, room);                                        \
  }

WRAP(memset, fill, bytes)
WRAP(memcpy, copy, bytes)
WRAP(memmove, copy, bytes)
WRAP(__memset_chk, fill, room)
WRAP(__memcpy_chk, copy, room)
WRAP(__memmove_chk, copy, room)

/* A long string goes to the system as it is. */
__attribute__((noinline)) static long put(long text, long stream, struct kpar_wrapped *wrapped) {
  size_t length = __builtin_strlen(kpar_pointer((uintptr_t)text));
  kpar_lend(kpar_bytes_at(text, length), KPAR_TO_READ, (uintptr_t)&length);
  long result = kpar_next(wrapped)(text, stream);
  kpar_loans_end((uintptr_t)&length, 0);
  return result;
}

#define WRAP_PUT(name)                                                                             \
  KPAR_WRAPPER(KPAR_OF_LIBC, name, "", long text, long stream) {                                   \
    if (kpar_intercepts()) return put(text, stream, &name##_entry);                                \
    return kpar_next(&name##_entry)(text, stream);                                                 \
  }

WRAP_PUT(puts)
WRAP_PUT(fputs)
WRAP_PUT(fputs_unlocked)
