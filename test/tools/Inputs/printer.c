/* A tool library that prints every event. Like a real tool it knows nothing of kpar's headers,
 * takes no lock, and aborts if events overlap, come out of order, or are left open. */
#include <assert.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  char name[64];
} space;
typedef struct {
  bool fences;
  char padding[255];
} settings;
typedef struct {
  void (*fence)(uint32_t);
  char padding[248];
} interface;
typedef struct {
  int type, category, quantity;
  size_t size;
  const int64_t *set;
  char rest[192];
} info;
typedef struct {
  size_t id;
  union {
    int64_t number;
    char text[64];
  } value;
  info *info;
} value;
typedef struct {
  size_t id;
  int goal;
} goal;

enum { REGION = 1 };
static const uint64_t first_id = (uint64_t)1 << 40; /* so that a truncated id shows */

static enum { BEFORE, RUNNING, AFTER } phase;
static volatile int inside;
static uint64_t stack[64], last_id;
static int depth, open_pairs;

#define SAY(...)                                                                                   \
  do {                                                                                             \
    assert(phase == RUNNING && inside++ == 0);                                                     \
    printf("tool: " __VA_ARGS__);                                                                  \
    printf("\n");                                                                                  \
    inside--;                                                                                      \
  } while (0)

static void push(uint64_t id) {
  assert(depth < 64 && (depth == 0 || stack[depth - 1] == REGION));
  stack[depth++] = id;
}

static void pop(uint64_t id) { assert(depth > 0 && stack[--depth] == id); }

void kokkosp_init_library(int sequence, uint64_t version, uint32_t count, void *devices) {
  assert(phase == BEFORE && !count && !devices);
  phase = RUNNING;
  SAY("init %d %" PRIu64, sequence, version);
}

void kokkosp_finalize_library(void) {
  SAY("finalize");
  assert(depth == 0 && open_pairs == 0);
  phase = AFTER;
}

void kokkosp_request_tool_settings(uint32_t count, settings *wanted) {
  SAY("settings %u, fences %d", count, wanted->fences);
  wanted->fences = !getenv("PRINTER_DECLINES_FENCES");
}

void kokkosp_provide_tool_programming_interface(uint32_t count, interface calls) {
  calls.fence(0);
  SAY("interface %u", count);
}

void kokkosp_parse_args(int argc, char **argv) {
  for (int i = 0; i < argc; i++) SAY("argument %d [%s]", i, argv[i]);
}

void kokkosp_print_help(char *executable) { SAY("help for %s", executable); }
void kokkosp_declare_metadata(const char *key, const char *text) {
  SAY("metadata %s = %s", key, text);
}

#define KERNEL(kind)                                                                               \
  void kokkosp_begin_parallel_##kind(const char *name, uint32_t device, uint64_t *id) {            \
    SAY("begin " #kind " [%s] on %#x", name, device);                                              \
    assert(*id == 0);                                                                              \
    push(*id = first_id + ++last_id);                                                              \
  }                                                                                                \
  void kokkosp_end_parallel_##kind(uint64_t id) {                                                  \
    SAY("end " #kind);                                                                             \
    pop(id);                                                                                       \
  }
KERNEL(for)
KERNEL(reduce)
KERNEL(scan)

void kokkosp_begin_fence(const char *name, uint32_t device, uint64_t *id) {
  SAY("begin fence [%s] on %#x", name, device);
  *id = first_id;
  open_pairs++;
}

void kokkosp_end_fence(uint64_t id) {
  SAY("end fence");
  assert(id == first_id && open_pairs-- > 0);
}

void kokkosp_push_profile_region(const char *name) {
  SAY("push [%s]", name);
  push(REGION);
}

void kokkosp_pop_profile_region(void) {
  SAY("pop");
  pop(REGION);
}

void kokkosp_create_profile_section(const char *name, uint32_t *id) {
  SAY("create section [%s]", name);
  *id = 77;
}

void kokkosp_start_profile_section(uint32_t id) { SAY("start section %u", id); }
void kokkosp_stop_profile_section(uint32_t id) { SAY("stop section %u", id); }
void kokkosp_destroy_profile_section(uint32_t id) { SAY("destroy section %u", id); }
void kokkosp_profile_event(const char *name) { SAY("event [%s]", name); }

void kokkosp_allocate_data(space where, const char *label, const void *p, uint64_t bytes) {
  SAY("allocate %s [%s] %" PRIu64 " at %p", where.name, label, bytes, p);
}

void kokkosp_deallocate_data(space where, const char *label, const void *p, uint64_t bytes) {
  SAY("deallocate %s [%s] %" PRIu64 " at %p", where.name, label, bytes, p);
}

void kokkosp_begin_deep_copy(space to, const char *to_label, const void *to_p, space from,
                             const char *from_label, const void *from_p, uint64_t bytes) {
  SAY("begin copy %" PRIu64 " to %s [%s] from %s [%s] at %p %p", bytes, to.name, to_label,
      from.name, from_label, to_p, from_p);
  open_pairs++;
}

void kokkosp_end_deep_copy(void) {
  SAY("end copy");
  assert(open_pairs-- > 0);
}

void kokkosp_declare_input_type(const char *name, size_t id, info *about) {
  SAY("input %zu [%s] of type %d", id, name, about->type);
}

void kokkosp_declare_output_type(const char *name, size_t id, info *about) {
  SAY("output %zu [%s] of type %d", id, name, about->type);
}

void kokkosp_begin_context(size_t context) {
  SAY("begin context %zu", context);
  open_pairs++;
}

/* With PRINTER_ANSWERS, it chooses the last candidate of each set of integers. */
void kokkosp_request_values(size_t context, size_t input_count, const value *inputs,
                            size_t output_count, value *outputs) {
  SAY("request in %zu", context);
  for (size_t i = 0; i < input_count; i++)
    if (inputs[i].info->type == 2)
      SAY("given %zu = [%s]", inputs[i].id, inputs[i].value.text);
    else
      SAY("given %zu = %" PRId64, inputs[i].id, inputs[i].value.number);
  for (size_t i = 0; i < output_count && getenv("PRINTER_ANSWERS"); i++)
    outputs[i].value.number = outputs[i].info->set[outputs[i].info->size - 1];
}

void kokkosp_declare_optimization_goal(size_t context, goal wanted) {
  SAY("goal %d for %zu in %zu", wanted.goal, wanted.id, context);
}

void kokkosp_end_context(size_t context, value result) {
  SAY("end context %zu with %zu = %" PRId64, context, result.id, result.value.number);
  assert(open_pairs-- > 0);
}
