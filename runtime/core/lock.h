/* The memory lock: one lock over mirrors, device code and the launch in progress. The device
 * runs one kernel at a time, so a finer one would gain little.
 *
 * The runtime takes it before the tools' lock, and before those of objects/ and gpu/. So tools hear
 * of a launch's transfers while it is held, and taking it again on the same thread is an error.
 * Allocating, copying and fences do without it, unless they find that the device has been reset. */
#ifndef KPAR_CORE_LOCK_H
#define KPAR_CORE_LOCK_H

#include <kpar/launch.h>
#include <stdbool.h>
#include <stdint.h>

/* What the holder is doing, for messages: a kernel, or else a directive, or else a call. */
struct kpar_task {
  const struct kpar_launch *launch;
  const struct kpar_site *site;
  const char *call;
};

void kpar_memory_lock(struct kpar_task task);
void kpar_memory_unlock(void);

/* For what may also happen inside a launch or a directive. Returns whether it took the lock. */
bool kpar_memory_lock_unless_held(const char *call);

/* Whether this thread holds it: then this is a tool's callback, or an exit after an error. */
bool kpar_memory_held(void);

/* Counts the times that it has been taken. */
extern unsigned long kpar_memory_turn;

/* The holder's stack holds nothing of the program's below this address. */
extern uintptr_t kpar_stack_floor;

/* The directive or the launch that the holder is carrying out. */
const struct kpar_site *kpar_task_site(void);
const struct kpar_launch *kpar_task_launch(void);

/* A fatal error, and a line on stderr, that name this thread's task, if it has one. */
_Noreturn void kpar_task_fail(const char *format, ...) __attribute__((format(printf, 1, 2), cold));
void kpar_task_warn(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

#endif
