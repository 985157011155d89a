/* Learns heap blocks from a sanitizer's hooks. None of them is ever guarded. */
#include "objects/sanitizers.h"

#include "objects/blocks.h"

#include <dlfcn.h>
#include <stdatomic.h>

static atomic_bool following;

static void after_malloc(const volatile void *block, size_t bytes) {
  if (block && following) kpar_blocks_add((uintptr_t)block, bytes);
}

/* The hooks do not tell realloc from free. */
static void before_free(const volatile void *block) {
  if (block && following) kpar_blocks_remove((uintptr_t)block, true);
}

bool kpar_sanitizer_follow(void) {
  int (*install)(void (*)(const volatile void *, size_t), void (*)(const volatile void *));
  *(void **)&install = dlsym(RTLD_DEFAULT, "__sanitizer_install_malloc_and_free_hooks");
  following = install && install(after_malloc, before_free);
  return following;
}

void kpar_sanitizer_ignore(void) { following = false; }
