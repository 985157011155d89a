/* The parts of the process that plays the device. It shares no memory with the user's program but
 * the arena, so a kernel that follows a host pointer faults, as on a GPU. */
#ifndef STANDIN_DEVICE_H
#define STANDIN_DEVICE_H

#include "protocol.h"

#include <stdbool.h>

struct range {
  char *start;
  size_t bytes;
};

static inline bool range_holds(struct range range, const volatile void *pointer) {
  return (uintptr_t)pointer - (uintptr_t)range.start < range.bytes;
}

/* fault.c */

extern struct control *control;

/* Ends the device, which the driver reports as `error` at its next wait. */
_Noreturn void device_stop(int error);
/* The same, for a mistake that a GPU would not explain. Prints it with the kernel and thread. */
_Noreturn void device_fault(int error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void catch_signals(void);
/* Returns `pointer`, which must not be null. */
void *required(void *pointer);
/* Memory with an inaccessible page after it. */
char *map_guarded(size_t bytes);

/* fiber.c */

struct fiber;
/* Runs `body` on a stack of its own. Returns null if it finished, or the fiber if it paused. */
struct fiber *fiber_start(void (*body)(void));
struct fiber *fiber_resume(struct fiber *fiber);
void fiber_pause(void);
bool is_on_a_fiber_stack(const volatile void *pointer);

/* block.c */

struct launch {
  const char *name;
  void (*run)(void *const *parameters);
  void *const *parameters;
  struct range static_shared;
  size_t dynamic_shared;
};

struct thread {
  struct uint3 index;
  struct fiber *fiber; /* null until it first pauses */
  /* Of the warp function that it is in. */
  enum standin_collective kind;
  unsigned mask, source;
  unsigned long long value, result;
};

/* Masks of lanes. A live lane that is in no other mask is running, or waits at the barrier. */
struct warp {
  unsigned live, ready, sleeping, meeting;
  struct thread lanes[STANDIN_WARP];
};

extern const struct launch *current_launch;
extern struct warp *current_warp;
extern unsigned current_lane;

void run_grid(const struct launch *launch, struct uint3 grid, struct uint3 block);

/* warp.c */

/* Releases the lanes that were waiting only for lanes that have exited. */
void warp_recheck(struct warp *warp);

/* module.c. These leave their answers in `control`. */

void module_load(const char *elf, size_t bytes);
void module_unload(void *handle);
void module_function(void *handle, const char *name);
void module_measure(void *handle, const char *name);
void module_mirror(void *handle, const char *name, char *mirror);
void module_launch(const struct command *command, char *parameters);

#endif
