/* kpar_copy: between any two memories. */
#include "backend.h"
#include "error.h"
#include "life.h"
#include "memory/transfer.h"
#include "tools/hooks.h"

#include <kpar.h>
#include <string.h>

/* The device's own copy is undefined where its two sides overlap. */
static void move_on_device(char *to, const char *from, size_t bytes) {
  if (to == from) return;
  if (kpar_max((uintptr_t)to, (uintptr_t)from) - kpar_min((uintptr_t)to, (uintptr_t)from) >=
      bytes) {
    kpar_backend->move(to, from, bytes);
    return;
  }
  void *between = kpar_backend->allocate(KPAR_DEVICE, bytes);
  if (!between) kpar_fail("out of device memory: an overlapping copy needs %zu bytes", bytes);
  kpar_backend->move(between, from, bytes);
  kpar_backend->move(to, between, bytes);
  kpar_backend->release(KPAR_DEVICE, between, bytes);
}

static void copy(void *to, int to_space, const void *from, int from_space, size_t bytes) {
  if (!bytes) return;
  if (to_space != KPAR_DEVICE && from_space != KPAR_DEVICE) {
    if (to_space == KPAR_PINNED || from_space == KPAR_PINNED) kpar_backend->fence();
    memmove(to, from, bytes);
  } else if (to_space == KPAR_HOST) {
    kpar_fetch_bytes(to, (uintptr_t)from, bytes);
  } else {
    if (from_space == KPAR_HOST)
      kpar_send_bytes((uintptr_t)to, from, bytes);
    else
      move_on_device(to, from, bytes);
    kpar_backend->fence();
  }
}

void kpar_quiet_copy(void *dst, const void *src, size_t bytes) {
  copy(dst, kpar_place_of(dst).space, src, kpar_place_of(src).space, bytes);
}

void kpar_quiet_copy_rows(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
                          size_t bytes, size_t rows) {
  int to_space = kpar_place_of(dst).space, from_space = kpar_place_of(src).space;
  if (rows == 1 || !rows || !bytes || (dst_pitch == bytes && src_pitch == bytes))
    copy(dst, to_space, src, from_space, bytes * rows);
  else if (to_space == KPAR_DEVICE || from_space == KPAR_DEVICE)
    kpar_backend->copy_rows(dst, dst_pitch, src, src_pitch, bytes, rows);
  else
    for (size_t row = 0; row < rows; row++)
      copy((char *)dst + row * dst_pitch, to_space, (const char *)src + row * src_pitch, from_space,
           bytes);
}

static struct kpar_side checked_side(const char *role, const void *p, size_t bytes) {
  if (!p && bytes) kpar_fail("kpar_copy: the %s is null", role);
  struct kpar_place place = kpar_place_of(p);
  size_t room = (uintptr_t)place.base + place.bytes - (uintptr_t)p;
  if (place.base && bytes > room)
    kpar_fail("kpar_copy: %zu bytes run past the end of the %s '%s', which has room for %zu", bytes,
              role, place.label, room);
  return (struct kpar_side){place.space, place.label, p};
}

void kpar_copy(void *dst, const void *src, size_t bytes) {
  kpar_ensure_started("kpar_copy");
  struct kpar_side to = checked_side("destination", dst, bytes);
  struct kpar_side from = checked_side("source", src, bytes);
  kpar_hook_begin_copy(to, from, bytes, KPAR_COPY_CALL);
  copy(dst, to.space, src, from.space, bytes);
  kpar_hook_end_copy();
}
