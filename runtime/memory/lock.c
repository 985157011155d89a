/* The one lock over resident data, device modules and the launch in progress. */
#include "memory/lock.h"

#include "error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

unsigned long kpar_memory_turn;
uintptr_t kpar_stack_floor;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool held;
static struct kpar_task current;

void kpar_memory_lock(struct kpar_task task) {
  if (held)
    kpar_fail("a kernel or a data directive cannot run while another is in progress on the same "
              "thread, as in a tool's callback for a transfer");
  pthread_mutex_lock(&lock);
  held = true;
  current = task;
  kpar_memory_turn++;
  kpar_stack_floor = (uintptr_t)__builtin_frame_address(0);
}

void kpar_memory_unlock(void) {
  held = false;
  pthread_mutex_unlock(&lock);
}

bool kpar_memory_held(void) { return held; }

const struct kpar_site *kpar_task_site(void) { return current.site; }

void kpar_task_fail(const char *format, ...) {
  char problem[3072];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(problem, sizeof problem, format, arguments);
  va_end(arguments);
  if (!held) kpar_fail("%s", problem);
  const struct kpar_launch *launch = current.launch;
  if (launch)
    kpar_fail("%s:%u: kernel %s: %s", launch->kernel->file, launch->kernel->line, launch->name,
              problem);
  if (current.site) kpar_fail("%s:%u: %s", current.site->file, current.site->line, problem);
  kpar_fail("%s: %s", current.call, problem);
}

void kpar_memory_before_fork(void) {
  if (!held) pthread_mutex_lock(&lock);
}

void kpar_memory_after_fork(void) {
  if (!held) pthread_mutex_unlock(&lock);
}
