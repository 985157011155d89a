/* Delivers the events that begin and end: kernels, copies, fences and regions.
 *
 * A client hears an end exactly if it heard the begin. Kokkos tools keep one stack for the whole
 * process, and some abort when kernels overlap, so with a library loaded the threads take turns. */
#include "tools/spans.h"

#include "error.h"
#include "kernels.h"
#include "runtime.h"
#include "support/list.h"
#include "tools/events.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A kernel may be waiting for the very thread that waits for its turn, so that wait must end. */
enum { PATIENCE_SECONDS = 10 };

enum span_kind { KERNEL, COPY, FENCE, REGION };

struct span {
  enum span_kind kind;
  pthread_t thread;
  const struct kpar_launch *launch;
  enum kpar_pattern pattern;
  enum kpar_copy_cause cause;
  bool overdue; /* someone has given up waiting for it */
  bool heard[KPAR_ROLES];
  uint64_t ids[KPAR_ROLES];
};

static KPAR_LIST(struct span *) spans; /* the open ones, oldest first */
static struct span *library_kernel;    /* the one that the library is hearing of */
static unsigned library_pops_owed;     /* until that kernel ends */

static struct span *open_span(enum span_kind kind) {
  struct span *span = kpar_zeroed(sizeof *span);
  span->kind = kind;
  span->thread = pthread_self();
  KPAR_APPEND(spans) = span;
  return span;
}

/* The position of this thread's innermost span of a kind, or spans.count. */
static size_t innermost(enum span_kind kind) {
  for (size_t i = spans.count; i-- > 0;)
    if (spans.items[i]->kind == kind && pthread_equal(spans.items[i]->thread, pthread_self()))
      return i;
  return spans.count;
}

const struct kpar_launch *kpar_current_launch(void) {
  size_t i = innermost(KERNEL);
  return i < spans.count ? spans.items[i]->launch : NULL;
}

enum kpar_copy_cause kpar_current_copy_cause(void) {
  size_t i = innermost(COPY);
  return i < spans.count ? spans.items[i]->cause : KPAR_COPY_CALL;
}

/* Waits until the library is inside no kernel. Returns false if that cannot be waited for. */
static bool await_library(void) {
  while (library_kernel) {
    bool inside = kpar_in_worker() || pthread_equal(library_kernel->thread, pthread_self());
    if (inside || library_kernel->overdue) return false;
    if (kpar_tools_sleep(PATIENCE_SECONDS) || !library_kernel) continue;
    if (!library_kernel->overdue)
      kpar_warn("the tool library follows one kernel at a time, so it misses the kernels and "
                "regions of other threads until %s ends",
                library_kernel->launch->name);
    library_kernel->overdue = true;
  }
  return true;
}

struct kernel_callbacks {
  void (*begin)(const char *name, uint32_t device, uint64_t *id);
  void (*end)(uint64_t id);
};

/* A fence has the callbacks of a kernel. */
static struct kernel_callbacks callbacks_for(const kpar_callbacks *on, const struct span *span) {
  if (span->kind == FENCE) return (struct kernel_callbacks){on->begin_fence, on->end_fence};
  if (span->pattern == KPAR_PATTERN_REDUCE)
    return (struct kernel_callbacks){on->begin_parallel_reduce, on->end_parallel_reduce};
  if (span->pattern == KPAR_PATTERN_SCAN)
    return (struct kernel_callbacks){on->begin_parallel_scan, on->end_parallel_scan};
  return (struct kernel_callbacks){on->begin_parallel_for, on->end_parallel_for};
}

static void tell_begin(struct span *span, int role, const char *name, uint32_t device) {
  const struct kpar_client *client = &kpar_clients[role];
  struct kernel_callbacks callbacks = callbacks_for(&client->on, span);
  span->heard[role] = callbacks.begin || callbacks.end;
  if (span->heard[role] && span->kind == KERNEL && role == KPAR_LIBRARY) library_kernel = span;
  if (!callbacks.begin) return;
  if (span->kind == KERNEL) kpar_client_fence(client);
  callbacks.begin(name, device, &span->ids[role]);
}

static void tell_pop(const struct kpar_client *client) {
  if (!client->on.pop_profile_region) return;
  kpar_client_fence(client);
  client->on.pop_profile_region();
}

static void tell_end(const struct span *span, int role) {
  const struct kpar_client *client = &kpar_clients[role];
  if (span->kind == REGION && role == KPAR_LIBRARY && library_kernel) {
    library_pops_owed++;
  } else if (span->kind == REGION) {
    tell_pop(client);
  } else if (span->kind == COPY) {
    if (client->on.end_deep_copy) client->on.end_deep_copy();
  } else {
    void (*end)(uint64_t) = callbacks_for(&client->on, span).end;
    if (end && span->kind == KERNEL) kpar_client_fence(client);
    if (end) end(span->ids[role]);
  }
}

static void close_span(size_t position) {
  struct span *span = spans.items[position];
  memmove((void *)&spans.items[position], (void *)&spans.items[position + 1],
          (--spans.count - position) * sizeof(struct span *));
  for (int role = KPAR_ROLES - 1; role >= 0; role--)
    if (span->heard[role]) tell_end(span, role);
  if (span == library_kernel) {
    library_kernel = NULL;
    for (; library_pops_owed; library_pops_owed--) tell_pop(&kpar_clients[KPAR_LIBRARY]);
    kpar_tools_wake();
  }
  free(span);
}

/* There is none if the first client arrived after the begin, or after an extra pop. */
static void close_innermost(enum span_kind kind) {
  kpar_tools_lock();
  if (kind == REGION) await_library();
  size_t position = innermost(kind);
  if (position < spans.count) close_span(position);
  kpar_tools_unlock();
}

void kpar_spans_close(void) {
  while (spans.count) close_span(spans.count - 1);
}

void kpar_tools_begin_kernel(const struct kpar_launch *launch) {
  kpar_tools_lock();
  bool library_free = await_library();
  struct span *span = open_span(KERNEL);
  span->launch = launch;
  span->pattern = launch->kernel->pattern;
  uint32_t device = kpar_device_id(launch->on_host);
  for (int role = 0; role < KPAR_ROLES; role++)
    if (role != KPAR_LIBRARY || library_free) tell_begin(span, role, launch->name, device);
  kpar_tools_unlock();
}

void kpar_tools_end_kernel(const struct kpar_launch *launch) {
  kpar_tools_lock();
  if (kpar_current_launch() == launch) close_innermost(KERNEL);
  kpar_tools_unlock();
}

void kpar_tools_begin_device_work(void) {
  kpar_tools_lock();
  KPAR_TELL_ALL(begin_device_work, );
  kpar_tools_unlock();
}

void kpar_tools_end_device_work(void) {
  kpar_tools_lock();
  KPAR_TELL_ALL(end_device_work, );
  kpar_tools_unlock();
}

void kpar_tools_begin_fence(const char *name) {
  /* Kokkos leaves out the device and the instance for a fence that waits for everything. */
  uint32_t device = kpar_device_id(false) & 0xff000000;
  kpar_tools_lock();
  struct span *span = open_span(FENCE);
  for (int role = 0; role < KPAR_ROLES; role++) tell_begin(span, role, name, device);
  kpar_tools_unlock();
}

void kpar_tools_end_fence(void) { close_innermost(FENCE); }

void kpar_tools_begin_copy(struct kpar_side to, struct kpar_side from, size_t bytes,
                           enum kpar_copy_cause cause) {
  kpar_tools_lock();
  struct span *span = open_span(COPY);
  span->cause = cause;
  for (int role = 0; role < KPAR_ROLES; role++) {
    const kpar_callbacks *on = &kpar_clients[role].on;
    span->heard[role] = on->begin_deep_copy || on->end_deep_copy;
    if (on->begin_deep_copy)
      on->begin_deep_copy(kpar_space_handle_of(to.space), kpar_or_empty(to.label), to.address,
                          kpar_space_handle_of(from.space), kpar_or_empty(from.label), from.address,
                          bytes);
  }
  kpar_tools_unlock();
}

void kpar_tools_end_copy(void) { close_innermost(COPY); }

void kpar_push_region(const char *name) {
  if (!kpar_tools_wanted("kpar_push_region")) return;
  kpar_tools_lock();
  bool library_free = await_library();
  struct span *span = open_span(REGION);
  for (int role = 0; role < KPAR_ROLES; role++) {
    const struct kpar_client *client = &kpar_clients[role];
    if (role == KPAR_LIBRARY && !library_free) continue;
    span->heard[role] = client->on.push_profile_region || client->on.pop_profile_region;
    if (!client->on.push_profile_region) continue;
    kpar_client_fence(client);
    client->on.push_profile_region(kpar_or_empty(name));
  }
  kpar_tools_unlock();
}

void kpar_pop_region(void) {
  if (kpar_hooked()) close_innermost(REGION);
}
