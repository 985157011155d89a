/* The stack of the calling thread. */
#include "support/stack.h"

#include <pthread.h>

struct kpar_extent kpar_thread_stack(void) {
  static _Thread_local struct kpar_extent stack;
  pthread_attr_t attributes;
  if (!stack.end && !pthread_getattr_np(pthread_self(), &attributes)) {
    void *start;
    size_t bytes;
    if (!pthread_attr_getstack(&attributes, &start, &bytes))
      stack = (struct kpar_extent){(uintptr_t)start, (uintptr_t)start + bytes};
    pthread_attr_destroy(&attributes);
  }
  return stack;
}
