/* Fatal errors and warnings. */
#ifndef KPAR_SUPPORT_ERROR_H
#define KPAR_SUPPORT_ERROR_H

#include <stdarg.h>
#include <stdbool.h>

/* Shows the message to the user's handler, prints "kpar: error: ..." and exits with status 1. */
_Noreturn void kpar_fail(const char *format, ...) __attribute__((format(printf, 1, 2), cold));
_Noreturn void kpar_vfail(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), cold));

/* Prints "kpar: ..." on a line of stderr. */
void kpar_warn(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

/* Whether the program has called exit, which must then not be called again. */
void kpar_note_exit(void);
bool kpar_exiting(void);

#endif
