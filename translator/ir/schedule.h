/* A faster way to run a kernel, as the loop optimiser leaves it for the emitters. See
 * struct kpar_schedule. */
#ifndef KPAR_IR_SCHEDULE_H
#define KPAR_IR_SCHEDULE_H

#include "nest.h"

typedef LIST(const char *) string_list;

/* A value that the lanes of a group each hold a part of, and then join. */
struct lane_sum {
  struct variable *variable;
  const struct update *update;
  struct variable *found_at; /* the trip that gave an extreme, if ties can be told apart */
};

/* A loop that is cut into parts, which a template of the device's headers calls. The parts pass
 * values to each other in structs, whose members the variables here stand for. */
struct stages {
  variable_list operands;        /* loaded ahead; in a tile, those of its rows */
  variable_list column_operands; /* of a tile */
  variable_list state;           /* of each point of a tile; or the terms of an ordered fold */
  LIST(struct lane_sum) sums;
  unsigned unroll;
  bool counts_in_32_bits;
  bool is_serial; /* one lane makes all trips */
};

/* The slots of NODE_BY_LANES, and those of NODE_BY_TILES. */
enum { STAGE_TRIPS, STAGE_FETCH, STAGE_COMPUTE, STAGE_FOLD };
enum { TILE_START = STAGE_FOLD, TILE_FETCH_COLUMN, TILE_FINISH, TILE_ASIDE };

struct tile {
  unsigned row_rank, column_rank; /* the last axes of the grid; any before them count tiles */
  unsigned rows, columns, depth;
  unsigned own_rows, own_columns;       /* of each thread */
  bool rows_run_deep, columns_run_deep; /* neighbours in memory differ in depth */
  bool is_product;                      /* of doubles, whose multiply and add may be fused */
  bool has_gaps;                        /* not all points reach the loop */
};

/* Memory of each iteration's own that a warp copies through shared memory. */
struct staged {
  struct node *start;         /* its address, as a pointer to char */
  size_t stride, bytes, word; /* no word: narrow elements, which are only read */
  unsigned long written;      /* a bit for each word */
};

/* Its axes are the kernel's own loops, and then those that it spreads. Texts are host expressions.
 */
struct schedule {
  enum kpar_mapping mapping;
  unsigned flags;
  struct kernel *kernel; /* a copy, with code of its own */
  size_t rank;
  const char *counts[KPAR_MAX_COLLAPSE], *starts[KPAR_MAX_COLLAPSE]; /* by axis */
  size_t order[KPAR_MAX_COLLAPSE]; /* the axes as the grid has them; the last is the densest */
  string_list conditions;
  string_list inner_trips;
  unsigned lanes;             /* that share each point */
  unsigned turns;             /* of a lane in a stretch, at most */
  unsigned watched_axes;      /* see struct kpar_schedule */
  struct node *sampled_trips; /* of a point's loop, if no launch can know them */
  size_t trip_bytes, term_bytes;
  struct tile tile;
  LIST(const struct type *) bin_types;
  LIST(struct staged) staged;
};

static inline const char *mapping_name(enum kpar_mapping mapping) {
  static const char *const names[] = {"threads", "lanes", "tiles", "stretches", "teams"};
  return names[mapping];
}

static inline unsigned threads_of(const struct tile *tile) {
  return tile->rows ? tile->rows / tile->own_rows * (tile->columns / tile->own_columns) : 0;
}

static inline size_t place_of(const struct schedule *schedule, size_t axis) {
  size_t place = 0;
  while (schedule->order[place] != axis) place++;
  return place;
}

#endif
