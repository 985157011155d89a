/* Copies between any two memories. */
#include "coherence/copy.h"

#include "coherence/loans.h"
#include "coherence/mirrors.h"
#include "coherence/residence.h"
#include "coherence/transfer.h"
#include "core/backend.h"
#include "objects/allocations.h"
#include "support/error.h"

#include <kpar.h>
#include <string.h>

enum { MOST_BETWEEN = 32 << 20 };

/* The device's own copy is undefined where its two sides overlap. */
static void move_on_device(char *to, const char *from, size_t bytes) {
  if (to == from) return;
  if (kpar_max((uintptr_t)to, (uintptr_t)from) - kpar_min((uintptr_t)to, (uintptr_t)from) >=
      bytes) {
    kpar_backend->move(to, from, bytes);
    return;
  }
  const size_t piece = kpar_min(bytes, MOST_BETWEEN);
  void *between = kpar_device_obtain(piece, "kpar_copy");
  if (!between) kpar_fail("out of device memory: an overlapping copy needs %zu bytes", piece);
  for (size_t done = 0; done < bytes; done += piece) {
    size_t length = kpar_min(piece, bytes - done), at = to < from ? done : bytes - done - length;
    kpar_backend->move(between, from + at, length);
    kpar_backend->move(to + at, between, length);
  }
  kpar_backend->release(KPAR_DEVICE, between, piece);
}

/* A fault must not interrupt a transfer. */
static void lend(const void *start, size_t bytes, int space, enum kpar_host_use use,
                 const void *borrower) {
  struct kpar_extent extent = {(uintptr_t)start, (uintptr_t)start + bytes};
  if (space == KPAR_HOST) kpar_lend(extent, use, (uintptr_t)borrower);
}

void kpar_copy_between(void *to, int to_space, const void *from, int from_space, size_t bytes) {
  if (!bytes) return;
  if (to_space != KPAR_DEVICE && from_space != KPAR_DEVICE) {
    if (to_space == KPAR_PINNED || from_space == KPAR_PINNED) kpar_backend->fence();
    memmove(to, from, bytes);
    return;
  }
  lend(from, bytes, from_space, KPAR_TO_READ, &bytes);
  lend(to, bytes, to_space, KPAR_TO_WRITE, &bytes);
  if (to_space == KPAR_HOST) {
    kpar_fetch_bytes(to, (uintptr_t)from, bytes);
  } else {
    if (from_space == KPAR_HOST)
      kpar_send_bytes((uintptr_t)to, from, bytes);
    else
      move_on_device(to, from, bytes);
    kpar_backend->fence();
  }
  kpar_loans_end((uintptr_t)&bytes, 0);
}

void kpar_quiet_copy(void *dst, const void *src, size_t bytes) {
  kpar_copy_between(dst, kpar_place_of(dst).space, src, kpar_place_of(src).space, bytes);
}

void kpar_quiet_copy_rows(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
                          size_t bytes, size_t rows) {
  int to_space = kpar_place_of(dst).space, from_space = kpar_place_of(src).space;
  if (rows == 1 || !rows || !bytes || (dst_pitch == bytes && src_pitch == bytes)) {
    kpar_copy_between(dst, to_space, src, from_space, bytes * rows);
  } else if (to_space == KPAR_DEVICE || from_space == KPAR_DEVICE) {
    lend(src, (rows - 1) * src_pitch + bytes, from_space, KPAR_TO_READ, &bytes);
    lend(dst, (rows - 1) * dst_pitch + bytes, to_space, KPAR_TO_WRITE, &bytes);
    kpar_backend->copy_rows(dst, dst_pitch, src, src_pitch, bytes, rows);
    kpar_loans_end((uintptr_t)&bytes, 0);
  } else {
    for (size_t row = 0; row < rows; row++)
      kpar_copy_between((char *)dst + row * dst_pitch, to_space,
                        (const char *)src + row * src_pitch, from_space, bytes);
  }
}
