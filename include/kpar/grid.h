/* The first parameter of every CUDA kernel: how the runtime spread the iterations. Not for users.
 */
#ifndef KPAR_GRID_H
#define KPAR_GRID_H

#include "launch.h"

enum {
  KPAR_WARP = 32,
  KPAR_UNROLL = 4,      /* iterations of a light body that a thread runs as straight code */
  KPAR_DEEP_UNROLL = 8, /* the same in a nest of three loops or more, where neighbours are reused */
  KPAR_MAX_THREADS = 1024, /* of a block */
  KPAR_LONG_ROW = 12,      /* the least mean length of sparse rows that keeps lanes busy */
  KPAR_LANE_BLOCK = 128    /* threads of a block whose iterations are shared by lanes */
};

/* A scan's tile: threads of a block, and iterations of each, for a partial result of some bytes.
 * Large tiles look back less often. With 224 threads, one of doubles still fits 64 KiB, which is
 * all the shared memory that some GPUs have. */
#define KPAR_SCAN_THREADS(bytes) ((bytes) <= 8 ? 224 : (bytes) <= 64 ? 128 : 32)
#define KPAR_SCAN_ITEMS(bytes, light)                                                              \
  ((bytes) > 64 ? 1 : !(light) || (bytes) > 32 ? 4 : (bytes) > 16 ? 8 : (bytes) > 8 ? 16 : 32)
/* Blocks on a multiprocessor: so few that a thread has registers for its part of the tile. A body
 * that branches, as a filter does, gains more from another block. */
#define KPAR_SCAN_BLOCKS(bytes, branches) ((bytes) <= 4 ? 4 + (branches) : (bytes) <= 8 ? 2 : 4)
#define KPAR_SCAN_PAUSE 2200 /* nanoseconds before a tile first looks back */

/* Shared memory begins with the exchange area: a slot for each warp. A scan's cells follow, with a
 * spare one for each thread against bank conflicts, and then one look-back cell for each thread. */
#define KPAR_EXCHANGE_BYTES(slot_bytes) (KPAR_WARP * (((slot_bytes) + 15) / 16 * 16))
#define KPAR_SCAN_CELLS(bytes, light)                                                              \
  (KPAR_SCAN_THREADS(bytes) * (KPAR_SCAN_ITEMS(bytes, light) + 2))

/* A scan's tile publishes its result, and a kernel delivers one to the host, in 64-bit words. Each
 * has 32 bits of it, and a tag that shows the word has arrived. So neither needs a fence. */
#define KPAR_TAGGED_WORDS(bytes) (((bytes) + 3) / 4 + !(bytes))

/* Division by `value` as a multiplication: n / value = (high(n * magic) + n) >> shift, for n <
 * 2^63. */
struct kpar_divisor {
  unsigned long value;
  unsigned long magic;
  unsigned long shift;
};

struct kpar_grid {
  unsigned long counts[KPAR_MAX_COLLAPSE];
  unsigned long tiles; /* pieces of work: tiles of a flat kernel, or teams */
  struct kpar_divisor across[KPAR_MAX_COLLAPSE]; /* tiles along each loop */
  unsigned per_thread;
  unsigned x_shift, y_shift; /* a block spans 2^x_shift of the last index, 2^y_shift of the next */

  unsigned x_lead; /* threads before a row's first iteration, so that warps begin where lines do */

  unsigned team_threads; /* hardware threads of a team, lanes included */
  unsigned team_shift;   /* teams that share a block start 2^team_shift threads apart */
  unsigned vector_shift; /* 2^vector_shift lanes make a team's thread */

  /* The launcher fills the rest. */
  char *workspace;
  unsigned *ticket;         /* zero at launch, and the kernel leaves it so */
  struct kpar_watch *watch; /* in device memory; only for a watched entry point */
};

#endif
