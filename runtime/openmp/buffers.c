/* What the threads of a host kernel need: scratch memory, and waiting for each other. */
#include "support/error.h"
#include "support/list.h"
#include "support/ranges.h"
#include "support/spin.h"

#include <kpar/launch.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

enum { POOL_SLOTS = 16, POOL_BYTES = 64 << 20, CACHE_LINE = 64 };

/* A thread's idle buffers. */
struct pool {
  struct kpar_buffer idle[POOL_SLOTS];
  unsigned count;
  size_t bytes;
};

static _Thread_local struct pool *own_pool;
static pthread_key_t pool_key;

static struct kpar_buffer take(struct pool *pool, unsigned index) {
  struct kpar_buffer buffer = pool->idle[index];
  pool->idle[index] = pool->idle[--pool->count];
  pool->bytes -= buffer.bytes;
  return buffer;
}

static void empty(struct pool *pool) {
  while (pool->count) free(take(pool, 0).data);
}

static void destroy(void *pool) {
  empty(pool);
  free(pool);
  own_pool = NULL;
}

static void create_key(void) { pthread_key_create(&pool_key, destroy); }

static struct pool *thread_pool(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!own_pool) {
    pthread_once(&once, create_key);
    own_pool = kpar_zeroed(sizeof *own_pool);
    pthread_setspecific(pool_key, own_pool);
  }
  return own_pool;
}

static bool suits(const struct kpar_buffer *buffer, size_t bytes, size_t alignment) {
  return buffer->data && buffer->bytes >= bytes && !((uintptr_t)buffer->data & (alignment - 1));
}

void kpar_buffer_release(struct kpar_buffer *buffer) {
  if (!buffer->data) return;
  if (buffer->bytes > POOL_BYTES) {
    free(buffer->data);
  } else {
    struct pool *pool = thread_pool();
    while (pool->count == POOL_SLOTS || pool->bytes + buffer->bytes > POOL_BYTES)
      free(take(pool, 0).data);
    pool->idle[pool->count++] = *buffer;
    pool->bytes += buffer->bytes;
  }
  *buffer = (struct kpar_buffer){0};
}

/* Whole cache lines, so that no two threads share one; a little more than asked for, so that a
 * size that creeps up does not allocate every time. */
static bool allocate(struct kpar_buffer *buffer, size_t bytes, size_t alignment) {
  if (bytes > PTRDIFF_MAX) return false;
  buffer->bytes = kpar_round_up(bytes + bytes / 8 + 1, CACHE_LINE);
  return !posix_memalign(&buffer->data, kpar_max(alignment, CACHE_LINE), buffer->bytes);
}

void *kpar_buffer_fit(struct kpar_buffer *buffer, unsigned long bytes, unsigned long alignment,
                      const char *text) {
  if (suits(buffer, bytes, alignment)) return buffer->data;
  kpar_buffer_release(buffer);
  struct pool *pool = thread_pool();
  unsigned best = POOL_SLOTS;
  for (unsigned i = 0; i < pool->count; i++)
    if (suits(&pool->idle[i], bytes, alignment) &&
        (best == POOL_SLOTS || pool->idle[i].bytes < pool->idle[best].bytes))
      best = i;
  if (best < POOL_SLOTS) {
    *buffer = take(pool, best);
  } else if (!allocate(buffer, bytes, alignment)) {
    empty(pool);
    if (!allocate(buffer, bytes, alignment))
      kpar_fail("out of host memory: each thread needs %lu bytes for '%s'", bytes, text);
  }
  return buffer->data;
}

/* Spins briefly, then yields: the thread that is to set the flag may be waiting for this core. */
void kpar_await(const unsigned long *flag) {
  enum { SPINS = 256 };
  for (unsigned spins = 0; !__atomic_load_n(flag, __ATOMIC_ACQUIRE); spins++) {
    if (spins >= SPINS) sched_yield();
    kpar_relax();
  }
}
