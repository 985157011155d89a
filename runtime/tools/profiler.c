/* The profiler behind KPAR_PROFILE: a client that adds up events, and declines fences. */
#include "error.h"
#include "runtime.h"
#include "settings.h"
#include "tools/clients.h"
#include "tools/profile.h"
#include "tools/spans.h"
#include "tools/text.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
  MAX_NAMES = 1000, /* of a kind; labels may hold a step number, and memory must not grow */
  MAX_QUEUED = 4096 /* more than a driver queues, so the oldest has run when this many wait */
};

static struct kpar_profile profile;
static double origin;
static struct kpar_text key;

static double now(void) { return kpar_tools_seconds() - origin; }

static struct kpar_timed_row *row_of(struct kpar_dictionary *rows, const char *name,
                                     const char *site) {
  key.length = 0;
  kpar_text_put(&key, site ? site : "");
  kpar_text_put(&key, "\n");
  size_t prefix = key.length;
  kpar_text_put(&key, name);
  if (rows->entries.count >= MAX_NAMES && !kpar_dictionary_find(rows, key.bytes)) {
    key.length = prefix;
    kpar_text_put(&key, "(other names)");
  }
  struct kpar_timed_row *row = kpar_dictionary_get(rows, key.bytes, sizeof *row);
  if (!row->name) {
    row->name = kpar_duplicate(key.bytes + prefix);
    row->site = site ? kpar_duplicate(site) : NULL;
  }
  return row;
}

/* Something that has begun. */

enum activity_kind { KERNEL, COPY, FENCE, REGION };

struct activity {
  enum activity_kind kind;
  pthread_t thread;
  char *name;
  struct kpar_timed_row *row;
  double start;
  uint64_t number; /* of a launch, its place among all; of a copy, its bytes */
  bool on_gpu;
  struct kpar_mark *begin, *end; /* round its work there */
  struct activity *next;
};

static struct activity *running; /* newest first */

static struct activity *begin_activity(enum activity_kind kind, const char *name) {
  struct activity *activity = kpar_zeroed(sizeof *activity);
  *activity = (struct activity){
      .kind = kind, .thread = pthread_self(), .name = kpar_duplicate(name), .next = running};
  running = activity;
  activity->start = now();
  return activity;
}

/* The link to this thread's innermost one. At the end, one thread closes those of all. */
static struct activity **innermost(enum activity_kind kind) {
  struct activity **link = &running;
  while (*link && !((*link)->kind == kind &&
                    (kpar_tools_closing() || pthread_equal((*link)->thread, pthread_self()))))
    link = &(*link)->next;
  return link;
}

static struct activity *take(struct activity **link) {
  struct activity *activity = *link;
  *link = activity->next;
  activity->next = NULL;
  return activity;
}

static void account(struct activity *activity, double seconds) {
  static const char *const categories[] = {
      [KERNEL] = "kernel", [COPY] = "copy", [FENCE] = "fence", [REGION] = "region"};
  struct kpar_trace_event event = {.category = categories[activity->kind],
                                   .name = activity->name,
                                   .start = activity->start,
                                   .seconds = seconds,
                                   .on_gpu = activity->on_gpu,
                                   .number = activity->number};
  if (activity->kind == COPY) event.detail = "bytes";
  if (activity->kind == KERNEL) {
    event.detail = "site";
    event.text = activity->row->site;
  }
  kpar_trace_span(event);
  if (activity->row) {
    activity->row->calls++;
    activity->row->seconds += seconds;
  }
  free(activity->name);
  free(activity);
}

static void end_on_host(enum activity_kind kind) {
  double end = now();
  struct activity **link = innermost(kind);
  if (!*link) return;
  struct activity *activity = take(link);
  account(activity, end - activity->start);
}

/* Kernels. One on a GPU waits in a queue until its marks have been reached. */

static struct activity *queued, **queue_end = &queued;
static size_t queued_count;

/* It starts when it was queued, or as long after the kernel before as the marks say. */
static void account_oldest_queued(void) {
  static struct kpar_mark *previous_mark;
  static double previous_end;
  struct activity *kernel = queued;
  queued = kernel->next;
  if (!queued) queue_end = &queued;
  queued_count--;
  double seconds = kpar_mark_seconds(kernel->begin, kernel->end);
  if (previous_mark) {
    kernel->start = fmax(kernel->start,
                         previous_end + fmax(0, kpar_mark_seconds(previous_mark, kernel->begin)));
    kpar_mark_recycle(previous_mark);
  }
  kpar_mark_recycle(kernel->begin);
  previous_mark = kernel->end;
  previous_end = kernel->start + seconds;
  account(kernel, seconds);
}

static const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static void begin_kernel(const char *name, uint32_t device, uint64_t *id) {
  static struct kpar_text site;
  static uint64_t launches;
  const struct kpar_kernel *kernel = kpar_current_launch()->kernel;
  site.length = 0;
  kpar_text_print(&site, "%s:%u", base_name(kernel->file), kernel->line);
  struct kpar_timed_row *row = row_of(&profile.kernels, name, site.bytes);
  struct activity *activity = begin_activity(KERNEL, name);
  activity->row = row;
  activity->number = *id = ++launches;
  (void)device;
}

static void begin_device_work(void) {
  struct activity *kernel = *innermost(KERNEL);
  if (!kernel || kernel->begin) return;
  kernel->start = now();
  kernel->begin = kpar_mark_record();
}

static void end_device_work(void) {
  struct activity *kernel = *innermost(KERNEL);
  if (!kernel || !kernel->begin) return;
  if (kernel->end) kpar_mark_recycle(kernel->end);
  kernel->end = kpar_mark_record();
}

static void end_kernel(uint64_t id) {
  (void)id;
  struct activity **link = innermost(KERNEL);
  if (!*link || !(*link)->end) {
    end_on_host(KERNEL);
    return;
  }
  struct activity *kernel = take(link);
  kernel->on_gpu = true;
  *queue_end = kernel;
  queue_end = &kernel->next;
  queued_count++;
  while (queued && (queued_count > MAX_QUEUED || kpar_mark_reached(queued->end)))
    account_oldest_queued();
}

/* Memory. */

static bool was_sent(const struct kpar_variable_row *row, struct kpar_extent place) {
  for (int i = 0; i < KPAR_PLACES_KEPT; i++)
    if (row->sent[i].start < place.end && place.start < row->sent[i].end) return true;
  return false;
}

/* Time loops swap pointers, so what a kernel only reads as `u` it may write as `next`. Advising
 * copyin(u) would then lose results. */
static void follow_place(struct kpar_variable_row *row, enum kpar_direction direction,
                         struct kpar_extent place) {
  if (direction == KPAR_UPLOAD && !was_sent(row, place))
    row->sent[row->sent_count++ % KPAR_PLACES_KEPT] = place;
  if (direction != KPAR_DOWNLOAD) return;
  row->changed = true;
  KPAR_EACH (entry, profile.variables.entries) {
    struct kpar_variable_row *other = entry->value;
    if (was_sent(other, place)) other->changed = true;
  }
}

static void count_automatic(const char *label, enum kpar_direction direction, const void *host,
                            uint64_t bytes) {
  const struct kpar_launch *launch = kpar_current_launch();
  const struct activity *kernel = *innermost(KERNEL);
  if (!launch || !kernel) return;
  /* A data directive that names a table covers its rows. */
  label += strspn(label, "*&");
  key.length = 0;
  kpar_text_print(&key, "%s\n", launch->kernel->file);
  size_t prefix = key.length;
  kpar_text_put(&key, label);
  while (key.length >= prefix + 2 && strcmp(key.bytes + key.length - 2, "[]") == 0)
    key.bytes[key.length -= 2] = '\0';
  struct kpar_variable_row *row = kpar_dictionary_get(&profile.variables, key.bytes, sizeof *row);
  if (!row->name) {
    row->name = kpar_duplicate(key.bytes + prefix);
    row->file = kpar_duplicate(launch->kernel->file);
    row->site = kernel->row->site;
  }
  row->launches += row->last_launch != kernel->number;
  row->last_launch = kernel->number;
  row->bytes[direction] += bytes;
  follow_place(row, direction, (struct kpar_extent){(uintptr_t)host, (uintptr_t)host + bytes});
}

static bool is_gpu(const kpar_space_handle *space) {
  return strcmp(space->name, kpar_space_name(KPAR_DEVICE)) == 0;
}

static void begin_copy(kpar_space_handle to_space, const char *to_label, const void *to,
                       kpar_space_handle from_space, const char *from_label, const void *from,
                       uint64_t bytes) {
  static const char *const verbs[] = {
      [KPAR_UPLOAD] = "send", [KPAR_DOWNLOAD] = "fetch", [KPAR_WITHIN] = "copy"};
  enum kpar_direction direction = is_gpu(&to_space) ? KPAR_UPLOAD : KPAR_DOWNLOAD;
  if (is_gpu(&to_space) == is_gpu(&from_space)) direction = KPAR_WITHIN;
  const char *label = *to_label ? to_label : from_label;
  enum kpar_copy_cause cause = kpar_current_copy_cause();
  if (cause == KPAR_COPY_AUTOMATIC)
    count_automatic(label, direction, direction == KPAR_UPLOAD ? from : to, bytes);
  if (cause != KPAR_COPY_FILL) {
    profile.traffic[direction].copies++;
    profile.traffic[direction].bytes += bytes;
  }
  key.length = 0;
  kpar_text_print(&key, "%s %s", cause == KPAR_COPY_FILL ? "fill" : verbs[direction], label);
  begin_activity(COPY, key.bytes)->number = bytes;
}

static void end_copy(void) { end_on_host(COPY); }

static void count_memory(const char *space, uint64_t added, uint64_t removed) {
  struct kpar_space_row *row = kpar_dictionary_get(&profile.spaces, space, sizeof *row);
  row->live = row->live + added - removed;
  if (row->live > row->peak) row->peak = row->live;
  kpar_trace_counter((struct kpar_trace_event){
      .category = "memory", .name = space, .start = now(), .detail = "bytes", .number = row->live});
}

static void allocate(kpar_space_handle space, const char *label, const void *pointer,
                     uint64_t bytes) {
  (void)label;
  (void)pointer;
  count_memory(space.name, bytes, 0);
}

static void deallocate(kpar_space_handle space, const char *label, const void *pointer,
                       uint64_t bytes) {
  (void)label;
  (void)pointer;
  count_memory(space.name, 0, bytes);
}

/* The program's own marks. */

static void begin_fence(const char *name, uint32_t device, uint64_t *id) {
  (void)device;
  *id = 0;
  begin_activity(FENCE, name);
}

static void end_fence(uint64_t id) {
  (void)id;
  end_on_host(FENCE);
}

static void push_region(const char *name) {
  struct kpar_timed_row *row = row_of(&profile.regions, name, NULL);
  begin_activity(REGION, name)->row = row;
}

static void pop_region(void) { end_on_host(REGION); }

struct section {
  struct kpar_timed_row *row; /* null: free */
  double start;
};

static KPAR_LIST(struct section) sections;

static void create_section(const char *name, uint32_t *id) {
  *id = 0;
  while (*id < sections.count && sections.items[*id].row) ++*id;
  if (*id == sections.count) KPAR_APPEND(sections) = (struct section){0};
  sections.items[*id].row = row_of(&profile.regions, name, NULL);
}

static void start_section(uint32_t id) { sections.items[id].start = now(); }

static void stop_section(uint32_t id) {
  const struct section *section = &sections.items[id];
  double seconds = now() - section->start;
  section->row->calls++;
  section->row->seconds += seconds;
  kpar_trace_free_span((struct kpar_trace_event){.category = "section",
                                                 .name = section->row->name,
                                                 .start = section->start,
                                                 .seconds = seconds});
}

static void destroy_section(uint32_t id) { sections.items[id].row = NULL; }

static void mark_event(const char *name) {
  kpar_trace_instant((struct kpar_trace_event){.category = "event", .name = name, .start = now()});
}

static void declare_metadata(const char *name, const char *value) {
  kpar_trace_instant((struct kpar_trace_event){
      .category = "metadata", .name = name, .start = now(), .detail = "value", .text = value});
}

/* Start and end. */

static void finalize(void) {
  while (queued) account_oldest_queued();
  profile.seconds = now();
  kpar_trace_close();
  kpar_profile_print(&profile);
}

void kpar_profiler_connect(struct kpar_client *client) {
  const char *setting = kpar_setting("KPAR_PROFILE");
  if (!setting || strcmp(setting, "0") == 0) return;
  const char *suffix = strrchr(setting, '.');
  if (suffix && strcmp(suffix, ".json") == 0)
    kpar_trace_open(setting);
  else if (strcmp(setting, "1") != 0)
    kpar_fail("KPAR_PROFILE is \"%s\"; use 1 for a table, or FILE.json for a trace as well",
              setting);
  origin = kpar_tools_seconds();
  client->begin_device_work = begin_device_work;
  client->end_device_work = end_device_work;
  client->on = (kpar_callbacks){
      .request_tool_settings = kpar_decline_fences,
      .declare_metadata = declare_metadata,
      .finalize_library = finalize,
      .begin_parallel_for = begin_kernel,
      .end_parallel_for = end_kernel,
      .begin_parallel_reduce = begin_kernel,
      .end_parallel_reduce = end_kernel,
      .begin_parallel_scan = begin_kernel,
      .end_parallel_scan = end_kernel,
      .begin_fence = begin_fence,
      .end_fence = end_fence,
      .push_profile_region = push_region,
      .pop_profile_region = pop_region,
      .profile_event = mark_event,
      .create_profile_section = create_section,
      .start_profile_section = start_section,
      .stop_profile_section = stop_section,
      .destroy_profile_section = destroy_section,
      .allocate_data = allocate,
      .deallocate_data = deallocate,
      .begin_deep_copy = begin_copy,
      .end_deep_copy = end_copy,
  };
}
