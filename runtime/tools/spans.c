/* Delivers the events that begin and end: kernels, copies, fences and regions.
 *
 * A client hears an end exactly if it heard the begin. Kokkos tools keep one stack for the whole
 * process, and some abort when kernels overlap, so with a library loaded the threads take turns. */
#include "tools/spans.h"

#include "core/backend.h"
#include "core/state.h"
#include "support/error.h"
#include "support/list.h"
#include "tools/events.h"
#include "tools/lock.h"

#include <stdlib.h>
#include <string.h>

/* A kernel may be waiting for the very thread that waits for its turn, so that wait must end. */
enum { PATIENCE_SECONDS = 10 };

static KPAR_LIST(struct kpar_span *) spans; /* the open ones, oldest first */
static struct kpar_span *spare;             /* saves a launch its allocation */
static struct kpar_span *library_kernel;    /* the one that the library is hearing of */
static unsigned library_pops_owed;          /* until that kernel ends */

/* The position of this thread's innermost span of a kind, or spans.count. */
static size_t innermost(enum kpar_span_kind kind) {
  for (size_t i = spans.count; i-- > 0;)
    if (spans.items[i]->kind == kind && pthread_equal(spans.items[i]->thread, pthread_self()))
      return i;
  return spans.count;
}

struct kpar_span *kpar_current_kernel(void) {
  size_t i = innermost(KPAR_SPAN_KERNEL);
  return i < spans.count ? spans.items[i] : NULL;
}

const struct kpar_launch *kpar_current_launch(void) {
  const struct kpar_span *kernel = kpar_current_kernel();
  return kernel ? kernel->launch : NULL;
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
                library_kernel->name);
    library_kernel->overdue = true;
  }
  return true;
}

struct kernel_callbacks {
  void (*begin)(const char *name, uint32_t device, uint64_t *id);
  void (*end)(uint64_t id);
};

/* A fence has the callbacks of a kernel. */
static struct kernel_callbacks callbacks_for(const kpar_callbacks *on,
                                             const struct kpar_span *span) {
  if (span->kind == KPAR_SPAN_FENCE)
    return (struct kernel_callbacks){on->begin_fence, on->end_fence};
  if (span->pattern == KPAR_PATTERN_REDUCE)
    return (struct kernel_callbacks){on->begin_parallel_reduce, on->end_parallel_reduce};
  if (span->pattern == KPAR_PATTERN_SCAN)
    return (struct kernel_callbacks){on->begin_parallel_scan, on->end_parallel_scan};
  return (struct kernel_callbacks){on->begin_parallel_for, on->end_parallel_for};
}

/* Beginning. The tell_ functions return whether the client follows such spans. */

static bool tell_kernel(struct kpar_span *span, int role) {
  const struct kpar_client *client = &kpar_clients[role];
  struct kernel_callbacks callbacks = callbacks_for(&client->on, span);
  if (!callbacks.begin && !callbacks.end) return false;
  if (span->kind == KPAR_SPAN_KERNEL && role == KPAR_LIBRARY) library_kernel = span;
  if (callbacks.begin && span->kind == KPAR_SPAN_KERNEL) kpar_client_fence(client);
  if (callbacks.begin) callbacks.begin(span->name, span->device, &span->ids[role]);
  return true;
}

static bool tell_copy(const struct kpar_copy_event *copy, const kpar_callbacks *on) {
  if (!on->begin_deep_copy) return on->end_deep_copy != NULL;
  on->begin_deep_copy(kpar_space_handle_of(copy->to.space), copy->to.label, copy->to.address,
                      kpar_space_handle_of(copy->from.space), copy->from.label, copy->from.address,
                      copy->bytes);
  return true;
}

static bool tell_push(const char *name, const struct kpar_client *client) {
  if (!client->on.push_profile_region) return client->on.pop_profile_region != NULL;
  kpar_client_fence(client);
  client->on.push_profile_region(name);
  return true;
}

static bool tell_begin(struct kpar_span *span, int role) {
  const struct kpar_client *client = &kpar_clients[role];
  if (client->begin_span) {
    client->begin_span(span);
    return true;
  }
  if (span->kind == KPAR_SPAN_REGION) return tell_push(span->name, client);
  if (span->kind == KPAR_SPAN_COPY) return tell_copy(&span->copy, &client->on);
  return tell_kernel(span, role);
}

static void open_span(const struct kpar_span *model) {
  kpar_tools_lock();
  struct kpar_span *span = spare ? spare : kpar_zeroed(sizeof *span);
  spare = NULL;
  *span = *model;
  span->thread = pthread_self();
  bool library_free =
      span->kind == KPAR_SPAN_COPY || span->kind == KPAR_SPAN_FENCE || await_library();
  KPAR_APPEND(spans) = span;
  for (int role = 0; role < KPAR_ROLES; role++)
    span->heard[role] = (role != KPAR_LIBRARY || library_free) && tell_begin(span, role);
  kpar_tools_unlock();
}

/* Ending. */

static void tell_pop(const struct kpar_client *client) {
  if (!client->on.pop_profile_region) return;
  kpar_client_fence(client);
  client->on.pop_profile_region();
}

static void tell_end(struct kpar_span *span, int role) {
  const struct kpar_client *client = &kpar_clients[role];
  if (client->end_span) {
    client->end_span(span);
  } else if (span->kind == KPAR_SPAN_REGION && role == KPAR_LIBRARY && library_kernel) {
    library_pops_owed++;
  } else if (span->kind == KPAR_SPAN_REGION) {
    tell_pop(client);
  } else if (span->kind == KPAR_SPAN_COPY) {
    if (client->on.end_deep_copy) client->on.end_deep_copy();
  } else {
    void (*end)(uint64_t) = callbacks_for(&client->on, span).end;
    if (end && span->kind == KPAR_SPAN_KERNEL) kpar_client_fence(client);
    if (end) end(span->ids[role]);
  }
}

static void close_span(size_t position) {
  struct kpar_span *span = spans.items[position];
  memmove((void *)&spans.items[position], (void *)&spans.items[position + 1],
          (--spans.count - position) * sizeof(struct kpar_span *));
  for (int role = KPAR_ROLES - 1; role >= 0; role--)
    if (span->heard[role]) tell_end(span, role);
  if (span == library_kernel) {
    library_kernel = NULL;
    for (; library_pops_owed; library_pops_owed--) tell_pop(&kpar_clients[KPAR_LIBRARY]);
    kpar_tools_wake();
  }
  free(spare);
  spare = span;
}

/* There is none if the first client arrived after the begin, or after an extra pop. */
static void close_innermost(enum kpar_span_kind kind) {
  kpar_tools_lock();
  if (kind == KPAR_SPAN_REGION) await_library();
  size_t position = innermost(kind);
  if (position < spans.count) close_span(position);
  kpar_tools_unlock();
}

void kpar_spans_close(void) {
  while (spans.count) close_span(spans.count - 1);
}

/* The hooks. */

void kpar_tools_begin_kernel(const struct kpar_launch *launch) {
  open_span(&(struct kpar_span){.kind = KPAR_SPAN_KERNEL,
                                .name = launch->name,
                                .device = kpar_device_id(launch->on_host),
                                .launch = launch,
                                .pattern = launch->kernel->pattern});
}

void kpar_tools_end_kernel(const struct kpar_launch *launch) {
  kpar_tools_lock();
  if (kpar_current_launch() == launch) close_innermost(KPAR_SPAN_KERNEL);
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
  open_span(&(struct kpar_span){.kind = KPAR_SPAN_FENCE, .name = name, .device = device});
}

void kpar_tools_end_fence(void) { close_innermost(KPAR_SPAN_FENCE); }

uintptr_t kpar_demand_place;

void kpar_tools_begin_copy(struct kpar_side to, struct kpar_side from, size_t bytes,
                           enum kpar_copy_cause cause) {
  to.label = kpar_or_empty(to.label);
  from.label = kpar_or_empty(from.label);
  open_span(&(struct kpar_span){.kind = KPAR_SPAN_COPY, .copy = {to, from, bytes, cause}});
}

void kpar_tools_end_copy(void) { close_innermost(KPAR_SPAN_COPY); }

void kpar_tools_begin_region(const char *name) {
  open_span(&(struct kpar_span){.kind = KPAR_SPAN_REGION, .name = kpar_or_empty(name)});
}

void kpar_pop_region(void) {
  if (kpar_hooked()) close_innermost(KPAR_SPAN_REGION);
}
