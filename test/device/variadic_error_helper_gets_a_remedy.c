// The function is refused with one error, and the macro that this suggests runs on the GPU.
// RUN: not %gpu-kparcc -DFUNCTION -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: %same %s
// CHECK: error: a GPU cannot run the variadic function 'complain' (a macro that calls fprintf, and exit, can report an error)
#include <stdarg.h>
#include <stdio.h>

#ifdef FUNCTION
static void complain(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stdout, format, arguments);
  va_end(arguments);
}
#else
#define complain(...) fprintf(stdout, __VA_ARGS__)
#endif

int main(void) {
  static int x[5000] = {[77] = -1};
#pragma kpar parallel_for
  for (int i = 0; i < 5000; i++)
    if (x[i] < 0) complain("cell %d is negative\n", i);
}
