/* The one lock over mirrors, device modules and the launch in progress. */
#include "core/lock.h"

#include "core/busy.h"
#include "support/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

unsigned long kpar_memory_turn;
uintptr_t kpar_stack_floor;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool held;
static struct kpar_task current;

void kpar_memory_lock(struct kpar_task task) {
  if (held)
    kpar_fail("a kernel or a data directive cannot run while another is in progress on the same "
              "thread, as in a tool's callback for a transfer");
  kpar_busy_begin();
  kpar_defer_cancellation();
  pthread_mutex_lock(&lock);
  held = true;
  current = task;
  kpar_memory_turn++;
  kpar_stack_floor = (uintptr_t)__builtin_frame_address(0);
}

bool kpar_memory_lock_unless_held(const char *call) {
  if (held) return false;
  kpar_memory_lock((struct kpar_task){.call = call});
  return true;
}

void kpar_memory_unlock(void) {
  held = false;
  pthread_mutex_unlock(&lock);
  kpar_allow_cancellation();
  kpar_busy_end();
}

bool kpar_memory_held(void) { return held; }

const struct kpar_site *kpar_task_site(void) { return current.site; }

const struct kpar_launch *kpar_task_launch(void) { return current.launch; }

enum { MESSAGE_BYTES = 4096 };

static void describe(char *message, const char *format, va_list arguments) {
  const struct kpar_launch *launch = current.launch;
  *message = '\0';
  if (held && launch)
    snprintf(message, MESSAGE_BYTES, "%s:%u: kernel %s: ", launch->kernel->file,
             launch->kernel->line, launch->name);
  else if (held && current.site)
    snprintf(message, MESSAGE_BYTES, "%s:%u: ", current.site->file, current.site->line);
  else if (held)
    snprintf(message, MESSAGE_BYTES, "%s: ", current.call);
  size_t length = strlen(message);
  vsnprintf(message + length, MESSAGE_BYTES - length, format, arguments);
}

void kpar_task_fail(const char *format, ...) {
  char message[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  describe(message, format, arguments);
  va_end(arguments);
  kpar_fail("%s", message);
}

void kpar_task_warn(const char *format, ...) {
  char message[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  describe(message, format, arguments);
  va_end(arguments);
  kpar_warn("%s", message);
}
