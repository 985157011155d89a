/* Lends a call the memory that its arguments point to. Each argument has a letter:
 *
 *   r w  bytes that are read, or written; the next argument counts them
 *   R W  the same, counted by the product of the next two
 *   x    written, and counted by the argument after the next
 *   p    a name or a small struct          l  a lock
 *   b    the rest of an object             k  the same, until it is freed
 *   v V  iovecs, read or written; the next argument counts them
 *   m    a msghdr                          M  mmsghdrs, counted by the next argument
 *   a    strings, up to a null pointer     n  a small struct that may hold pointers
 *   .    nothing */
#include "coherence/loans.h"
#include "objects/blocks.h"
#include "objects/modules.h"
#include "objects/objects.h"
#include "support/bytes.h"
#include "wrappers/wrappers.h"

#include <errno.h>
#include <limits.h>
#include <sys/socket.h>

bool kpar_find_buffer(uintptr_t address, struct kpar_extent *extent) {
  struct kpar_object object;
  bool found = kpar_blocks_find(address, &object, false) || kpar_static_at(address, &object);
  if (found) *extent = object.at;
  return found;
}

struct kpar_extent kpar_rest_of_object(uintptr_t address) {
  struct kpar_extent rest = kpar_bytes_at((long)address, PATH_MAX);
  if (!kpar_plausible(address)) return (struct kpar_extent){0};
  if (!kpar_find_buffer(address, &rest)) {
    kpar_loans_lock();
    KPAR_EACH_MIRROR (mirror, rest) rest.end = kpar_max(rest.end, mirror->range.at.end);
    kpar_loans_unlock();
  }
  return (struct kpar_extent){address, rest.end};
}

void kpar_keep(struct kpar_extent extent) {
  kpar_blocks_watch(extent);
  kpar_lend(extent, KPAR_TO_WRITE, KPAR_FOR_GOOD);
}

/* It must not reach into a neighbour: a thread of the driver's may be the caller, and could not
 * wait for a launch. */
static void lend_small(long start, size_t bytes, uintptr_t borrower) {
  struct kpar_extent extent = kpar_bytes_at(start, bytes), object;
  if (!kpar_plausible(extent.start)) return;
  if (kpar_find_buffer(extent.start, &object)) extent = kpar_common(extent, object);
  kpar_lend(extent, KPAR_TO_WRITE, borrower);
}

/* A list at a bad address reads as zeros, and is the system's to refuse. */
static void read_list(void *to, long from, size_t bytes, uintptr_t borrower) {
  lend_small(from, bytes, borrower);
  int error = errno;
  kpar_busy_begin();
  kpar_careful_copy(to, kpar_pointer((uintptr_t)from), bytes);
  kpar_busy_end();
  errno = error;
}

static void lend_vectors(long vectors, size_t count, enum kpar_host_use use, uintptr_t borrower) {
  enum { BATCH = 32 };
  struct iovec batch[BATCH];
  for (size_t done = 0; count <= IOV_MAX && done < count; done += BATCH) {
    size_t some = kpar_min(BATCH, count - done);
    read_list(batch, vectors + (long)(done * sizeof *batch), some * sizeof *batch, borrower);
    for (size_t i = 0; i < some; i++)
      kpar_lend(kpar_bytes_at((long)batch[i].iov_base, batch[i].iov_len), use, borrower);
  }
}

static void lend_messages(long messages, size_t count, size_t stride, uintptr_t borrower) {
  struct mmsghdr whole;
  const struct msghdr *message = &whole.msg_hdr;
  for (size_t i = 0; i < kpar_min(count, IOV_MAX); i++) {
    read_list(&whole, messages + (long)(i * stride), stride, borrower);
    kpar_lend(kpar_bytes_at((long)message->msg_name, message->msg_namelen), KPAR_TO_WRITE,
              borrower);
    kpar_lend(kpar_bytes_at((long)message->msg_control, message->msg_controllen), KPAR_TO_WRITE,
              borrower);
    lend_vectors((long)message->msg_iov, message->msg_iovlen, KPAR_TO_WRITE, borrower);
  }
}

static void lend_strings(long strings, uintptr_t borrower) {
  for (long string = strings; string; strings += sizeof string) {
    read_list(&string, strings, sizeof string, borrower);
    kpar_lend(kpar_rest_of_object((uintptr_t)string), KPAR_TO_READ, borrower);
  }
}

static void lend_nested(long record, uintptr_t borrower) {
  enum { WORDS = 25 }; /* of CUDA_MEMCPY3D */
  uintptr_t words[WORDS];
  if (!kpar_plausible((uintptr_t)record)) return;
  read_list(words, record, sizeof words, borrower);
  for (int i = 0; i < WORDS; i++) kpar_lend(kpar_rest_of_object(words[i]), KPAR_TO_WRITE, borrower);
}

static void lend_argument(char letter, const long *at, uintptr_t borrower) {
  enum { LOCK_BYTES = 56 };
  enum kpar_host_use use =
      letter == 'r' || letter == 'R' || letter == 'v' ? KPAR_TO_READ : KPAR_TO_WRITE;
  switch (letter) {
  case 'r':
  case 'w': kpar_lend(kpar_bytes_at(at[0], (size_t)at[1]), use, borrower); break;
  case 'R':
  case 'W': kpar_lend(kpar_bytes_at(at[0], (size_t)at[1] * (size_t)at[2]), use, borrower); break;
  case 'x': kpar_lend(kpar_bytes_at(at[0], (size_t)at[2]), use, borrower); break;
  case 'p': lend_small(at[0], PATH_MAX, borrower); break;
  case 'l': lend_small(at[0], LOCK_BYTES, borrower); break;
  case 'b': kpar_lend(kpar_rest_of_object((uintptr_t)at[0]), use, borrower); break;
  case 'k': kpar_keep(kpar_rest_of_object((uintptr_t)at[0])); break;
  case 'v':
  case 'V': lend_vectors(at[0], (unsigned)at[1], use, borrower); break;
  case 'm': lend_messages(at[0], 1, sizeof(struct msghdr), borrower); break;
  case 'M': lend_messages(at[0], (unsigned)at[1], sizeof(struct mmsghdr), borrower); break;
  case 'a': lend_strings(at[0], borrower); break;
  case 'n': lend_nested(at[0], borrower); break;
  default: break;
  }
}

void kpar_lend_arguments(const char *uses, const long *arguments) {
  for (size_t i = 0; uses[i]; i++) lend_argument(uses[i], &arguments[i], (uintptr_t)arguments);
}

/* A call that is cancelled, or left by longjmp, keeps its loans until another has the same frame.
 */
long kpar_call_lending(long a, long b, long c, long d, long e, long f,
                       struct kpar_wrapped *wrapped) {
  const long arguments[] = {KPAR_ARGUMENTS};
  kpar_lend_arguments(wrapped->uses, arguments);
  long result = kpar_next(wrapped)(KPAR_ARGUMENTS);
  kpar_loans_end((uintptr_t)arguments, 0);
  return result;
}
