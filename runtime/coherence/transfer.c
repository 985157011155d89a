/* Moves many pieces between the host and the device in few copies. */
#include "coherence/transfer.h"

#include "core/backend.h"
#include "support/bytes.h"

#include <kpar.h>

/* Pieces that one copy moves, with what lies between them. */
struct run {
  const struct kpar_piece *first, *end;
};

typedef void part_handler(const struct kpar_piece *piece, size_t offset, char *buffer,
                          size_t bytes);

static void each_part(const struct run *run, size_t offset, char *buffer, size_t bytes,
                      part_handler *handle) {
  uintptr_t start = run->first->device + offset, end = start + bytes;
  const struct kpar_piece *piece = run->first;
  for (const struct kpar_piece *after = run->end; after - piece > 1;) {
    const struct kpar_piece *middle = piece + (after - piece) / 2;
    if (middle->device <= start)
      piece = middle;
    else
      after = middle;
  }
  for (; piece < run->end && piece->device < end; piece++) {
    uintptr_t from = kpar_max(start, piece->device);
    uintptr_t to = kpar_min(end, piece->device + piece->bytes);
    if (from < to) handle(piece, from - piece->device, buffer + (from - start), to - from);
  }
}

void kpar_piece_read(const struct kpar_piece *piece, size_t offset, char *to, size_t bytes) {
  if (piece->fragile)
    kpar_careful_copy(to, piece->host + offset, bytes);
  else
    kpar_raw_copy(to, piece->host + offset, bytes);
}

static void produce_part(const struct kpar_piece *piece, size_t offset, char *buffer,
                         size_t bytes) {
  if (piece->prepared) {
    kpar_raw_copy(buffer, piece->image + offset, bytes);
  } else {
    kpar_piece_read(piece, offset, buffer, bytes);
    if (piece->image) kpar_raw_copy(piece->image + offset, buffer, bytes);
  }
}

static void consume_part(const struct kpar_piece *piece, size_t offset, char *buffer,
                         size_t bytes) {
  if (piece->image)
    kpar_store_changes(piece->host + offset, piece->image + offset, buffer, bytes);
  else
    kpar_raw_copy(piece->host + offset, buffer, bytes);
}

static void produce(void *run, size_t offset, char *buffer, size_t bytes) {
  each_part(run, offset, buffer, bytes, produce_part);
}

static void consume(void *run, size_t offset, char *buffer, size_t bytes) {
  each_part(run, offset, buffer, bytes, consume_part);
}

static void move_run(struct run run, bool sending) {
  void *device = kpar_pointer(run.first->device);
  size_t bytes = run.end[-1].device + run.end[-1].bytes - run.first->device;
  if (sending)
    kpar_backend->send(device, bytes, produce, &run);
  else
    kpar_backend->fetch(device, bytes, consume, &run);
}

/* Past this, a second copy is cheaper than carrying the padding. */
enum { WORTHWHILE_PADDING = 16 << 10 };

static bool adjoins(const struct kpar_piece *piece) {
  size_t gap = piece->device - (piece[-1].device + piece[-1].bytes);
  return gap <= kpar_min(piece->padding, WORTHWHILE_PADDING);
}

struct kpar_side kpar_device_side(const char *text, uintptr_t device) {
  return (struct kpar_side){kpar_on_gpu() ? KPAR_DEVICE : KPAR_HOST, text, kpar_pointer(device)};
}

static void announce(struct run all, enum kpar_copy_cause cause, bool sending) {
  size_t bytes = 0;
  for (const struct kpar_piece *piece = all.first; piece < all.end; piece++) bytes += piece->bytes;
  struct kpar_side host = {KPAR_HOST, all.first->text, all.first->host};
  struct kpar_side device = kpar_device_side(all.first->text, all.first->device);
  kpar_hook_begin_copy(sending ? device : host, sending ? host : device, bytes, cause);
}

static void move_runs(struct run all, bool sending) {
  for (struct run run = {all.first, all.first}; run.end < all.end; run.first = run.end) {
    for (run.end++; run.end < all.end && adjoins(run.end);) run.end++;
    move_run(run, sending);
  }
}

static void move_all(struct kpar_pieces *pieces, bool sending) {
  if (!pieces->list.count) return;
  KPAR_SORT(pieces->list, kpar_by_address);
  const struct kpar_piece *first = pieces->list.items, *end = first + pieces->list.count;
  if (!kpar_hooked()) {
    move_runs((struct run){first, end}, sending);
    return;
  }
  for (struct run named = {first, first}; named.end < end; named.first = named.end) {
    while (named.end < end && named.end->text == named.first->text) named.end++;
    if (named.first->text) announce(named, pieces->cause, sending);
    move_runs(named, sending);
    if (named.first->text) kpar_hook_end_copy();
  }
}

void kpar_send(struct kpar_pieces *pieces) { move_all(pieces, true); }

void kpar_fetch(struct kpar_pieces *pieces) { move_all(pieces, false); }

void kpar_send_bytes(uintptr_t device, const void *host, size_t bytes) {
  struct kpar_piece piece = {.device = device, .host = (char *)host, .bytes = bytes};
  move_run((struct run){&piece, &piece + 1}, true);
}

void kpar_fetch_bytes(void *host, uintptr_t device, size_t bytes) {
  struct kpar_piece piece = {.device = device, .host = host, .bytes = bytes};
  move_run((struct run){&piece, &piece + 1}, false);
}

size_t kpar_pack(struct kpar_packing *packing, struct kpar_extent extent, size_t *padding) {
  /* Close neighbours keep their distance, so that either one's translation serves both. */
  size_t gap = packing->margin;
  if (packing->bytes && extent.start >= packing->last_end)
    gap = kpar_min(gap, extent.start - packing->last_end);
  gap += (extent.start - packing->bytes - gap) % KPAR_DEVICE_ALIGNMENT;
  size_t offset = packing->bytes + gap;
  *padding = gap;
  packing->bytes = offset + (extent.end - extent.start);
  packing->last_end = extent.end;
  return offset;
}
