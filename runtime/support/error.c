/* Fatal errors and warnings. */
#include "support/error.h"

#include <kpar.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MESSAGE_BYTES = 4096 };

static void (*_Atomic error_handler)(const char *message);

static atomic_bool exiting;

void kpar_note_exit(void) { exiting = true; }
bool kpar_exiting(void) { return exiting; }

void kpar_set_error_handler(void (*handler)(const char *message)) { error_handler = handler; }

/* A thread that holds a stream may be waiting for this one, to have its fault served. */
static void say(const char *kind, const char *message) {
  char line[MESSAGE_BYTES + 32];
  int length = snprintf(line, sizeof line, "kpar: %s%s\n", kind, message);
  if (!ftrylockfile(stderr))
    fputs(line, stderr), funlockfile(stderr);
  else if (write(STDERR_FILENO, line, (size_t)length) < 0)
    return;
}

/* Only one thread may call exit, and only once. */
static _Noreturn void leave(const char *message) {
  static atomic_flag claimed = ATOMIC_FLAG_INIT;
  static _Thread_local bool leaving;
  while (!leaving && atomic_flag_test_and_set(&claimed)) pause();
  if (!ftrylockfile(stdout)) fflush(stdout), funlockfile(stdout);
  say("error: ", message);
  if (leaving || kpar_exiting()) {
    fflush(NULL);
    _exit(1);
  }
  leaving = true;
  exit(1);
}

void kpar_vfail(const char *format, va_list arguments) {
  char message[MESSAGE_BYTES];
  vsnprintf(message, sizeof message, format, arguments);
  void (*handler)(const char *) = error_handler;
  if (handler) handler(message);
  leave(message);
}

void kpar_fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  kpar_vfail(format, arguments);
}

void kpar_warn(const char *format, ...) {
  char message[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  say("", message);
}
