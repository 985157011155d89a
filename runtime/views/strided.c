/* Copies and fills of strided arrays, in any memory. They write the elements and no other byte. */
#include "views/strided.h"

#include "coherence/copy.h"
#include "core/backend.h"
#include "support/ranges.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
  TILE = 32,         /* elements a side, so that a transposition stays in the cache */
  SEED_BYTES = 16384 /* of a fill, made on the host and then copied about */
};

/* Strides are in bytes. */
struct dimension {
  size_t extent, to, from;
};

/* A copy of runs of bytes. The dimensions are in the order of the destination, fastest first, and
 * those past the rank have the extent 1. */
struct transfer {
  char *to;
  const char *from;
  size_t run;
  int rank;
  struct dimension dimensions[KPAR_MAX_RANK];
};

static struct dimension take_dimension(struct transfer *transfer, int d) {
  struct dimension taken = transfer->dimensions[d];
  for (; d + 1 < KPAR_MAX_RANK; d++) transfer->dimensions[d] = transfer->dimensions[d + 1];
  transfer->dimensions[d] = (struct dimension){1, 0, 0};
  if (transfer->rank) transfer->rank--;
  return taken;
}

/* Sorts the dimensions, and joins those that continue each other on both sides. */
static struct transfer transfer_of(char *to, const long *to_strides, const char *from,
                                   const long *from_strides, const long *extents, size_t element) {
  struct transfer transfer = {.to = to, .from = from, .run = element};
  struct dimension *all = transfer.dimensions;
  for (int d = 0; d < KPAR_MAX_RANK; d++) all[d] = (struct dimension){1, 0, 0};
  for (int d = 0; d < KPAR_MAX_RANK; d++) {
    if (extents[d] == 1) continue;
    struct dimension next = {(size_t)extents[d], (size_t)to_strides[d] * element,
                             (size_t)from_strides[d] * element};
    int place = transfer.rank++;
    for (; place > 0 && all[place - 1].to > next.to; place--) all[place] = all[place - 1];
    all[place] = next;
  }
  for (int d = transfer.rank - 1; d > 0; d--) {
    struct dimension *inner = &all[d - 1];
    if (all[d].to == inner->to * inner->extent && all[d].from == inner->from * inner->extent)
      inner->extent *= take_dimension(&transfer, d).extent;
  }
  if (all[0].to == element && all[0].from == element)
    transfer.run *= take_dimension(&transfer, 0).extent;
  return transfer;
}

/* Moves to the next position in the transfer's dimensions. Returns false after the last. */
static bool step(struct transfer *transfer, size_t *position) {
  for (int d = 0; d < transfer->rank; d++) {
    const struct dimension *dimension = &transfer->dimensions[d];
    if (++position[d] < dimension->extent) {
      transfer->to += dimension->to;
      transfer->from += dimension->from;
      return true;
    }
    position[d] = 0;
    transfer->to -= dimension->to * (dimension->extent - 1);
    transfer->from -= dimension->from * (dimension->extent - 1);
  }
  return false;
}

/* On the host. */

static inline void copy_runs(char *restrict to, const char *restrict from, size_t run,
                             struct dimension along) {
  /* A fill without gaps has a loop of its own, which the compiler vectorises. */
  if (along.from == 0 && along.to == run)
    for (size_t i = 0; i < along.extent; i++) memcpy(to + i * run, from, run);
  else
    for (size_t i = 0; i < along.extent; i++) memcpy(to + i * along.to, from + i * along.from, run);
}

/* With a constant size, memcpy is a load and a store. */
static void copy_line(char *to, const char *from, size_t run, struct dimension along) {
  switch (run) {
  case 1: copy_runs(to, from, 1, along); break;
  case 2: copy_runs(to, from, 2, along); break;
  case 4: copy_runs(to, from, 4, along); break;
  case 8: copy_runs(to, from, 8, along); break;
  default: copy_runs(to, from, run, along); break;
  }
}

static void copy_plane(const struct transfer *transfer, struct dimension inner,
                       struct dimension outer) {
  size_t tile = outer.extent > 1 && outer.from < inner.from ? TILE : inner.extent;
  for (size_t first = 0; first < inner.extent; first += tile) {
    struct dimension part = {kpar_min(tile, inner.extent - first), inner.to, inner.from};
    for (size_t i = 0; i < outer.extent; i++)
      copy_line(transfer->to + first * inner.to + i * outer.to,
                transfer->from + first * inner.from + i * outer.from, transfer->run, part);
  }
}

/* Goes by planes of the destination's fastest dimension and the source's fastest other one. */
static void copy_on_host(struct transfer transfer) {
  struct dimension inner = take_dimension(&transfer, 0);
  int fastest = 0;
  for (int d = 1; d < transfer.rank; d++)
    if (transfer.dimensions[d].from < transfer.dimensions[fastest].from) fastest = d;
  struct dimension outer = take_dimension(&transfer, fastest);
  size_t position[KPAR_MAX_RANK] = {0};
  do {
    copy_plane(&transfer, inner, outer);
  } while (step(&transfer, position));
}

/* With a GPU on either side. */

/* The driver copies one dimension of runs at a time, so it is given the longest. */
static void copy_by_rows(struct transfer transfer) {
  if (transfer.rank == 0) {
    kpar_quiet_copy(transfer.to, transfer.from, transfer.run);
    return;
  }
  int longest = 0;
  for (int d = 1; d < transfer.rank; d++)
    if (transfer.dimensions[d].extent > transfer.dimensions[longest].extent) longest = d;
  struct dimension rows = take_dimension(&transfer, longest);
  size_t position[KPAR_MAX_RANK] = {0};
  do {
    kpar_quiet_copy_rows(transfer.to, rows.to, transfer.from, rows.from, transfer.run, rows.extent);
  } while (step(&transfer, position));
}

static struct transfer transfer_between(struct kpar_strided to, struct kpar_strided from,
                                        size_t element) {
  return transfer_of(to.data, to.shape->stride, from.data, from.shape->stride, to.shape->extent,
                     element);
}

static void copy_directly(struct kpar_strided to, struct kpar_strided from, size_t element) {
  (to.on_gpu || from.on_gpu ? copy_by_rows : copy_on_host)(transfer_between(to, from, element));
}

static size_t span_of(struct kpar_strided array, size_t element) {
  long last = 0;
  for (int d = 0; d < KPAR_MAX_RANK; d++)
    last += (array.shape->extent[d] - 1) * array.shape->stride[d];
  return ((size_t)last + 1) * element;
}

static bool may_overlap(struct kpar_strided a, struct kpar_strided b, size_t element) {
  return (uintptr_t)a.data < (uintptr_t)b.data + span_of(b, element) &&
         (uintptr_t)b.data < (uintptr_t)a.data + span_of(a, element);
}

static bool transposes(const struct transfer *transfer) {
  for (int d = 1; d < transfer->rank; d++)
    if (transfer->dimensions[d].from < transfer->dimensions[d - 1].from) return true;
  return false;
}

struct kpar_view_shape kpar_view_packed(const struct kpar_view_shape *model) {
  struct kpar_view_shape packed = *model;
  for (int d = 0; d < model->rank; d++) {
    packed.stride[d] = 1;
    for (int other = 0; other < model->rank; other++) {
      bool faster = model->stride[other] < model->stride[d];
      if (faster && model->extent[other] > 1) packed.stride[d] *= model->extent[other];
    }
  }
  return packed;
}

/* A host array without gaps, in the order of `model`. Its data is null if memory has run out. */
static struct kpar_strided stage_like(struct kpar_strided model, struct kpar_view_shape *shape,
                                      size_t element) {
  *shape = kpar_view_packed(model.shape);
  struct kpar_strided stage = {.shape = shape};
  stage.data = malloc(span_of(stage, element));
  return stage;
}

/* A GPU copies quickly only what is in the same order on both sides, so the host transposes. */
bool kpar_strided_copy(struct kpar_strided to, struct kpar_strided from, size_t element) {
  struct transfer whole = transfer_between(to, from, element);
  bool overlap = may_overlap(to, from, element);
  bool stage_from = overlap || (from.on_gpu && transposes(&whole));
  bool stage_to = to.on_gpu && transposes(&whole);
  struct kpar_view_shape shapes[2];
  struct kpar_strided source = stage_from ? stage_like(from, &shapes[0], element) : from;
  struct kpar_strided destination = stage_to ? stage_like(to, &shapes[1], element) : to;
  bool staged = source.data && destination.data;
  if (staged) {
    kpar_backend->fence();
    if (stage_from) copy_directly(source, from, element);
    copy_directly(destination, source, element);
    if (stage_to) copy_directly(to, destination, element);
  }
  if (stage_from) free(source.data);
  if (stage_to) free(destination.data);
  return staged;
}

/* Fills. */

static void fill_on_host(struct kpar_strided to, const void *value, size_t element) {
  static const long nowhere[KPAR_MAX_RANK];
  copy_on_host(transfer_of(to.data, to.shape->stride, value, nowhere, to.shape->extent, element));
}

/* Sends the start of the fastest dimension, and returns the shape of what it has filled. */
static struct kpar_view_shape send_seed(struct kpar_strided to, int fastest, const void *value,
                                        size_t element) {
  char bytes[SEED_BYTES];
  struct kpar_view_shape filled = *to.shape;
  for (int d = 0; d < KPAR_MAX_RANK; d++) filled.extent[d] = 1;
  struct kpar_view_shape packed = filled;
  struct kpar_strided seed = {(char *)value, &packed, false};
  if (element <= sizeof bytes) {
    filled.extent[fastest] =
        (long)kpar_min((size_t)to.shape->extent[fastest], sizeof bytes / element);
    packed = kpar_view_packed(&filled);
    seed.data = bytes;
    fill_on_host(seed, value, element);
  }
  copy_directly((struct kpar_strided){to.data, &filled, true}, seed, element);
  return filled;
}

/* The dimension with the least stride among those that `filled` does not cover yet, or -1. */
static int next_to_fill(const struct kpar_view_shape *whole, const long *filled) {
  int next = -1;
  for (int d = 0; d < KPAR_MAX_RANK; d++)
    if (filled[d] < whole->extent[d] && (next < 0 || whole->stride[d] < whole->stride[next]))
      next = d;
  return next;
}

/* What is filled is copied to double it, so the data does not cross the bus. */
static void fill_on_gpu(struct kpar_strided to, const void *value, size_t element) {
  static const long one_element[KPAR_MAX_RANK] = {1, 1, 1, 1, 1, 1, 1, 1};
  int d = next_to_fill(to.shape, one_element);
  struct kpar_view_shape filled = send_seed(to, d < 0 ? 0 : d, value, element);
  while ((d = next_to_fill(to.shape, filled.extent)) >= 0) {
    size_t done = (size_t)filled.extent[d];
    struct kpar_view_shape part = filled;
    part.extent[d] = (long)kpar_min(done, (size_t)to.shape->extent[d] - done);
    char *next = to.data + done * (size_t)part.stride[d] * element;
    copy_directly((struct kpar_strided){next, &part, true},
                  (struct kpar_strided){to.data, &part, true}, element);
    filled.extent[d] += part.extent[d];
  }
}

void kpar_strided_fill(struct kpar_strided to, const void *value, size_t element) {
  kpar_backend->fence();
  (to.on_gpu ? fill_on_gpu : fill_on_host)(to, value, element);
}
