/* Moves many pieces between the host and the device in few copies. */
#ifndef KPAR_COHERENCE_TRANSFER_H
#define KPAR_COHERENCE_TRANSFER_H

#include "support/list.h"
#include "support/ranges.h"
#include "tools/hooks.h"

struct kpar_piece {
  uintptr_t device;
  char *host;
  size_t bytes;
  size_t padding; /* bytes just before `device`, of the same allocation, that nothing uses */
  /* If set, what the device is given: a send copies it from `host` unless it is `prepared`, and a
   * fetch stores only the bytes that differ from it. */
  char *image;
  bool prepared;
  bool fragile;     /* parts of `host` may have been unmapped */
  const char *text; /* tools hear of each run of pieces with the same text; of none if null */
};

struct kpar_pieces {
  KPAR_LIST(struct kpar_piece) list;
  enum kpar_copy_cause cause;
};

/* Copies part of the host's bytes. */
void kpar_piece_read(const struct kpar_piece *piece, size_t offset, char *to, size_t bytes);

/* Both sort the pieces. The host's bytes are free again when a send returns. */
void kpar_send(struct kpar_pieces *pieces);
void kpar_fetch(struct kpar_pieces *pieces);

/* No tool hears of these. */
void kpar_send_bytes(uintptr_t device, const void *host, size_t bytes);
void kpar_fetch_bytes(void *host, uintptr_t device, size_t bytes);

/* Lays host extents out in one allocation. Each keeps its address modulo 256, and a margin, so that
 * a pointer just outside one is nearer to it than to any other. */
struct kpar_packing {
  size_t margin;
  size_t bytes; /* so far */
  uintptr_t last_end;
};

/* Returns the offset of `extent`, and the padding before it. */
size_t kpar_pack(struct kpar_packing *packing, struct kpar_extent extent, size_t *padding);

static inline size_t kpar_packed_bytes(const struct kpar_packing *packing) {
  return packing->bytes + packing->margin;
}

enum { KPAR_MARGIN = 64, KPAR_DEVICE_ALIGNMENT = 256 };

/* How tools are told of device memory. */
struct kpar_side kpar_device_side(const char *text, uintptr_t device);

#endif
