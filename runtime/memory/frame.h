/* The memory of the launch in progress: its arguments, all that they reach, and where that goes.
 * There is one frame, and it needs the memory lock. Its lists keep their room between launches. */
#ifndef KPAR_MEMORY_FRAME_H
#define KPAR_MEMORY_FRAME_H

#include "memory/layout.h"
#include "memory/object.h"

#define KPAR_NO_TOUCH SIZE_MAX

/* An argument of the kernel, or a global. */
struct kpar_root {
  const struct kpar_argument *argument;
  struct kpar_operand operand;
  const char *symbol; /* a global's */
  size_t value;       /* offset in `values` of what the kernel is given */
  size_t bytes;       /* of that */
  uintptr_t path;     /* where a path was read; 0 if nowhere */
  size_t touch;       /* a target's, unless the host is to store the result */
};

/* Memory that one pointer reaches. */
struct kpar_touch {
  struct kpar_extent at;
  enum kpar_object_kind kind;
  uintptr_t pointer;
  const struct kpar_layout *layout; /* null if its pointers need no look */
  unsigned flags;                   /* 0: it only has to lie with its neighbours */
  unsigned root;
  unsigned group;  /* see walk.c; 0 for none */
  bool doubtful;   /* the pointer may be garbage */
  uintptr_t shift; /* device address less host address, once it is placed */
};

/* A pointer that the kernel follows. */
struct kpar_cell {
  uintptr_t address; /* in host memory, or an offset in `values` */
  uintptr_t host, device;
  size_t touch;
  unsigned group;
  bool stored; /* the kernel may change it */
};

struct kpar_cells {
  KPAR_LIST(struct kpar_cell) list;
};

/* Memory that a root uses, by the address that the kernel sees. */
struct kpar_use {
  struct kpar_extent at;
  unsigned flags, root;
};

/* A pointer that belongs to no object. */
struct kpar_stray {
  const char *text;
  uintptr_t value;
};

enum { KPAR_MAX_STRAYS = 4 };

struct kpar_frame {
  KPAR_LIST(struct kpar_root) roots; /* the kernel's arguments come first */
  KPAR_LIST(char) values;
  KPAR_LIST(struct kpar_touch) touches;
  struct kpar_cells value_cells, sent_cells, resident_cells;
  KPAR_LIST(struct kpar_use) uses;
  struct kpar_stray strays[KPAR_MAX_STRAYS];
  unsigned stray_count;
  bool unsuited; /* the walk has declined the launch */
  bool sending;
  bool on_host;
  bool replayed; /* an earlier launch stood for the whole walk, so the lists are stale */
  bool recalled; /* a memo stood for part of the walk */
  bool stores;   /* some cell is stored */
  bool opaque;   /* the kernel may reach memory that the frame does not list */
  bool distinct; /* no memory is written through one root and reached through another */
  bool shares;   /* it uses memory that the host may touch as soon as the launch returns */
};

extern struct kpar_frame kpar_frame;

static inline void *kpar_root_value(const struct kpar_root *root) {
  return kpar_frame.values.items + root->value;
}

static inline const char *kpar_touch_text(const struct kpar_touch *touch) {
  return kpar_frame.roots.items[touch->root].argument->text;
}

/* Zeros that last until the next launch. */
void *kpar_frame_zeros(size_t bytes);

/* For a host kernel: finds the touches, and moves nothing. */
void kpar_frame_survey(struct kpar_launch *launch);

/* The same for a device kernel, which sees the device's copy of resident pointers. */
void kpar_frame_trace(struct kpar_launch *launch);

/* Sends what it reaches, and leaves in `values` what it is to be given; or declines. */
bool kpar_frame_send(struct kpar_launch *launch);

/* If the kernel is not queued after all. */
void kpar_frame_abandon(void);

/* Once the kernel is queued: brings back what it changes. Returns whether that took a wait. */
bool kpar_frame_fetch(void);

#endif
