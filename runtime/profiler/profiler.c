/* The profiler behind KPAR_PROFILE: a client that adds up events, and declines fences. */
#include "profiler/profiler.h"

#include "core/settings.h"
#include "profiler/table.h"
#include "profiler/timing.h"
#include "profiler/traffic.h"
#include "support/error.h"

#include <string.h>

static void begin_span(struct kpar_span *span) {
  if (span->kind == KPAR_SPAN_COPY) kpar_traffic_count(&span->copy);
  kpar_timing_begin(span);
}

/* Memory in use. */

static void count_memory(const char *space, uint64_t added, uint64_t removed) {
  struct kpar_space_row *row = kpar_dictionary_get(&kpar_profile.spaces, space, sizeof *row);
  row->live = row->live + added - removed;
  if (row->live > row->peak) row->peak = row->live;
  kpar_trace_counter((struct kpar_trace_event){.category = "memory",
                                               .name = space,
                                               .start = kpar_profile_now(),
                                               .detail = "bytes",
                                               .number = row->live});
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

struct section {
  struct kpar_timed_row *row;
  double start;
};

static KPAR_LIST(struct section) sections; /* by the id that the runtime proposes */

static void create_section(const char *name, uint32_t *id) {
  while (sections.count <= *id) KPAR_APPEND(sections) = (struct section){0};
  sections.items[*id].row = kpar_profile_row(&kpar_profile.regions, name, NULL);
}

static void start_section(uint32_t id) { sections.items[id].start = kpar_profile_now(); }

static void stop_section(uint32_t id) {
  const struct section *section = &sections.items[id];
  double seconds = kpar_profile_now() - section->start;
  section->row->calls++;
  section->row->seconds += seconds;
  kpar_trace_free_span((struct kpar_trace_event){.category = "section",
                                                 .name = section->row->name,
                                                 .start = section->start,
                                                 .seconds = seconds});
}

static void mark_event(const char *name) {
  kpar_trace_instant(
      (struct kpar_trace_event){.category = "event", .name = name, .start = kpar_profile_now()});
}

static void declare_metadata(const char *name, const char *value) {
  kpar_trace_instant((struct kpar_trace_event){.category = "metadata",
                                               .name = name,
                                               .start = kpar_profile_now(),
                                               .detail = "value",
                                               .text = value});
}

/* Start and end. */

static void finalize(void) {
  kpar_timing_finish();
  double seconds = kpar_profile_now();
  kpar_trace_close();
  kpar_table_print(&kpar_profile, seconds);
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
  kpar_profile.start = kpar_tools_seconds();
  client->begin_span = begin_span;
  client->end_span = kpar_timing_end;
  client->begin_device_work = kpar_timing_begin_device_work;
  client->end_device_work = kpar_timing_end_device_work;
  client->on = (kpar_callbacks){
      .request_tool_settings = kpar_decline_fences,
      .declare_metadata = declare_metadata,
      .finalize_library = finalize,
      .profile_event = mark_event,
      .create_profile_section = create_section,
      .start_profile_section = start_section,
      .stop_profile_section = stop_section,
      .allocate_data = allocate,
      .deallocate_data = deallocate,
  };
}
