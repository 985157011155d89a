/* Fatal errors and warnings. */
#ifndef KPAR_ERROR_H
#define KPAR_ERROR_H

#include <stdarg.h>

/* Shows the message to the user's handler, prints "kpar: error: ..." and exits with status 1. */
_Noreturn void kpar_fail(const char *format, ...) __attribute__((format(printf, 1, 2), cold));
_Noreturn void kpar_vfail(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), cold));

/* Prints "kpar: ..." on a line of stderr. */
void kpar_warn(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

#endif
