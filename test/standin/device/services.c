/* What kernels call besides each other's barriers: the heap, printf, and the checks that trap. */
#include "device.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t heap_used;

void *standin_malloc(unsigned long bytes) {
  if (bytes > control->heap_limit || heap_used > control->heap_limit - bytes) return NULL;
  void *block = required(malloc(bytes));
  heap_used += malloc_usable_size(block);
  return memset(block, GARBAGE, bytes);
}

void standin_free(void *pointer) {
  heap_used -= malloc_usable_size(pointer);
  free(pointer);
}

/* What does not fit before the next wait is lost, as on a GPU. */
int standin_printf(const char *format, ...) {
  size_t room = sizeof control->text - control->printed;
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(control->text + control->printed, room, format, arguments);
  va_end(arguments);
  if (length > 0 && (size_t)length < room) control->printed += (size_t)length;
  return 0;
}

void standin_trap(void) { device_stop(ERROR_LAUNCH_FAILED); }

void standin_check_atomic(const volatile void *pointer, unsigned long size) {
  if (is_on_a_fiber_stack(pointer))
    device_fault(ERROR_INVALID_ADDRESS_SPACE, "atomic operation on local memory");
  if ((uintptr_t)pointer % size)
    device_fault(ERROR_MISALIGNED_ADDRESS, "misaligned atomic operation");
}
