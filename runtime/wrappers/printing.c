/* The printf family. Before glibc 2.37 it hands a long string to the system as it is, and another
 * thread's launch may close the string's pages after the library has measured it. */
#include "coherence/loans.h"
#include "objects/libraries.h"
#include "wrappers/wrappers.h"

#include <printf.h>
#include <stdarg.h>
#include <string.h>

/* With a precision it need not end in a null character, so its object's end bounds the search. */
static void lend_string(const char *string, uintptr_t borrower) {
  enum { SHORTEST = 128 }; /* that passes a stream's buffer by */
  struct kpar_extent rest;
  if (!kpar_find_buffer((uintptr_t)string, &rest) || rest.end - (uintptr_t)string < SHORTEST)
    return;
  size_t length = strnlen(string, rest.end - (uintptr_t)string);
  if (length >= SHORTEST) kpar_lend(kpar_bytes_at((long)string, length), KPAR_TO_READ, borrower);
}

static void lend_strings(const char *format, va_list arguments, uintptr_t borrower) {
  enum { MOST = 64 };
  int types[MOST] = {0};
  size_t count = parse_printf_format(format, MOST, types);
  /* NOLINTBEGIN(bugprone-branch-clone): the types differ */
  for (size_t i = 0; i < count && i < MOST; i++)
    if (types[i] == PA_STRING)
      lend_string(va_arg(arguments, const char *), borrower);
    else if (types[i] == (PA_DOUBLE | PA_FLAG_LONG_DOUBLE))
      (void)va_arg(arguments, long double);
    else if ((types[i] & ~PA_FLAG_MASK) == PA_DOUBLE)
      (void)va_arg(arguments, double);
    else
      (void)va_arg(arguments, long);
  /* NOLINTEND(bugprone-branch-clone) */
}

static bool has_strings(long format) {
  return kpar_intercepts() && format && strchr(kpar_pointer((uintptr_t)format), 's');
}

/* The widest type that is passed in a floating-point register. */
#ifdef __x86_64__
typedef double real;
#else
typedef long double real;
#endif

#define UNPACK(...) __VA_ARGS__
#define REALS x0, x1, x2, x3, x4, x5, x6, x7
#define REAL_PARAMETERS real x0, real x1, real x2, real x3, real x4, real x5, real x6, real x7

/* `name` passes all its registers on, and leaves the stack as it is. So a library's own function of
 * that name is still called. */
#define WRAP(name, listed, parameters, values, format)                                             \
  KPAR_WRAPPER(KPAR_OF_LIBC, listed, "", UNPACK parameters, va_list arguments) {                   \
    if (!has_strings(format)) return kpar_next(&listed##_entry)(UNPACK values, arguments);         \
    va_list copy;                                                                                  \
    va_copy(copy, arguments);                                                                      \
    lend_strings(kpar_pointer((uintptr_t)(format)), copy, (uintptr_t)&copy);                       \
    va_end(copy);                                                                                  \
    long result = kpar_next(&listed##_entry)(UNPACK values, arguments);                            \
    kpar_loans_end((uintptr_t)&copy, 0);                                                           \
    return result;                                                                                 \
  }                                                                                                \
  static long list_##name(UNPACK parameters, ...) {                                                \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    long result = wrap_##listed(UNPACK values, arguments);                                         \
    va_end(arguments);                                                                             \
    return result;                                                                                 \
  }                                                                                                \
  KPAR_WRAPPER(KPAR_OF_LIBC, name, "", KPAR_REGISTER_PARAMETERS, REAL_PARAMETERS) {                \
    static kpar_function *_Atomic with_strings;                                                    \
    kpar_function *next = kpar_next(&name##_entry);                                                \
    if (has_strings(format)) {                                                                     \
      if (!with_strings)                                                                           \
        with_strings = kpar_is_system_code((uintptr_t)next)                                        \
                           ? (kpar_function *)(void (*)(void))list_##name                          \
                           : next;                                                                 \
      next = with_strings;                                                                         \
    }                                                                                              \
    return next(KPAR_REGISTERS, REALS);                                                            \
  }

WRAP(printf, vprintf, (long a), (a), a)
WRAP(fprintf, vfprintf, (long a, long b), (a, b), b)
WRAP(dprintf, vdprintf, (long a, long b), (a, b), b)
WRAP(__printf_chk, __vprintf_chk, (long a, long b), (a, b), b)
WRAP(__fprintf_chk, __vfprintf_chk, (long a, long b, long c), (a, b, c), c)
WRAP(__dprintf_chk, __vdprintf_chk, (long a, long b, long c), (a, b, c), c)
