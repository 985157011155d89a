/* Small objects that kernels only read stay on the device, and are sent again only when changed. */
#include "backend.h"
#include "memory/lock.h"
#include "memory/stages.h"
#include "memory/transfer.h"

#include <kpar.h>
#include <stdlib.h>
#include <string.h>

struct kpar_kept {
  struct kpar_extent at;
  unsigned long turn; /* of its last use */
  uintptr_t shift;
  void *memory;
  size_t bytes;
  char *image; /* what the device has; null before the first send */
};

static struct kpar_kept slots[KPAR_KEPT_SLOTS];

static bool refill(struct kpar_kept *kept, struct kpar_extent extent, const char *text) {
  if (kept->memory) kpar_backend->release(KPAR_DEVICE, kept->memory, kept->bytes);
  free(kept->image);
  *kept = (struct kpar_kept){0};
  struct kpar_packing packing = {.margin = KPAR_MARGIN};
  size_t padding, offset = kpar_pack(&packing, extent, &padding);
  kept->bytes = kpar_packed_bytes(&packing);
  kept->memory = kpar_device_allocate(kept->bytes, text);
  if (!kept->memory) return false;
  kept->at = extent;
  kept->shift = (uintptr_t)kept->memory + offset - extent.start;
  return true;
}

struct kpar_kept *kpar_kept_find(struct kpar_extent extent, const char *text, uintptr_t *shift) {
  struct kpar_kept *kept = slots, *oldest = slots, *end = slots + KPAR_KEPT_SLOTS;
  for (; kept < end && (kept->at.start != extent.start || kept->at.end != extent.end); kept++)
    if (kept->turn < oldest->turn) oldest = kept;
  if (kept == end && !refill(kept = oldest, extent, text)) return NULL;
  kept->turn = kpar_memory_turn;
  *shift = kept->shift;
  return kept;
}

bool kpar_kept_refresh(struct kpar_kept *kept, const char *image) {
  size_t bytes = kpar_length(kept->at);
  if (kept->image && !memcmp(kept->image, image, bytes)) return false;
  if (!kept->image) kept->image = kpar_zeroed(bytes);
  memcpy(kept->image, image, bytes);
  return true;
}

void kpar_kept_forget(void) {
  for (struct kpar_kept *kept = slots; kept < slots + KPAR_KEPT_SLOTS; kept++) {
    free(kept->image);
    *kept = (struct kpar_kept){0};
  }
}
