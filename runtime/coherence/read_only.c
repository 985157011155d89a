/* Small objects that kernels only read stay on the device, and are sent again only when changed. */
#include "coherence/read_only.h"

#include "coherence/mirrors.h"
#include "coherence/transfer.h"
#include "core/backend.h"
#include "core/lock.h"

#include <kpar.h>
#include <stdlib.h>
#include <string.h>

struct kpar_read_only {
  struct kpar_extent at;
  unsigned long turn; /* of its last use */
  uintptr_t shift;
  void *memory;
  size_t bytes;
  char *image; /* what the device has; null before the first send */
};

static struct kpar_read_only slots[KPAR_READ_ONLY_SLOTS];

static bool refill(struct kpar_read_only *copy, struct kpar_extent extent, const char *text) {
  if (copy->memory) kpar_backend->release(KPAR_DEVICE, copy->memory, copy->bytes);
  free(copy->image);
  *copy = (struct kpar_read_only){0};
  struct kpar_packing packing = {.margin = KPAR_MARGIN};
  size_t padding, offset = kpar_pack(&packing, extent, &padding);
  copy->bytes = kpar_packed_bytes(&packing);
  copy->memory = kpar_device_allocate(copy->bytes, text);
  if (!copy->memory) return false;
  copy->at = extent;
  copy->shift = (uintptr_t)copy->memory + offset - extent.start;
  return true;
}

struct kpar_read_only *kpar_read_only_find(struct kpar_extent extent, const char *text,
                                           uintptr_t *shift) {
  struct kpar_read_only *copy = slots, *oldest = slots, *end = slots + KPAR_READ_ONLY_SLOTS;
  for (; copy < end && (copy->at.start != extent.start || copy->at.end != extent.end); copy++)
    if (copy->turn < oldest->turn) oldest = copy;
  if (copy == end && !refill(copy = oldest, extent, text)) return NULL;
  copy->turn = kpar_memory_turn;
  *shift = copy->shift;
  return copy;
}

bool kpar_read_only_refresh(struct kpar_read_only *copy, const char *image) {
  size_t bytes = kpar_length(copy->at);
  if (copy->image && !memcmp(copy->image, image, bytes)) return false;
  if (!copy->image) copy->image = kpar_zeroed(bytes);
  memcpy(copy->image, image, bytes);
  return true;
}

void kpar_read_only_forget(void) {
  for (struct kpar_read_only *copy = slots; copy < slots + KPAR_READ_ONLY_SLOTS; copy++) {
    free(copy->image);
    *copy = (struct kpar_read_only){0};
  }
}
