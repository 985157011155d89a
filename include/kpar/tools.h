/* Events for tools, and the table of callbacks that receives them. Include <kpar.h> for it. */
#ifndef KPAR_TOOLS_H
#define KPAR_TOOLS_H

#include <kpar/tuning.h>

#ifdef __cplusplus
extern "C" {
#endif

void kpar_push_region(const char *name);
void kpar_pop_region(void);
uint32_t kpar_section_create(const char *name);
void kpar_section_start(uint32_t id);
void kpar_section_stop(uint32_t id);
void kpar_section_destroy(uint32_t id);
void kpar_mark_event(const char *name);
void kpar_declare_metadata(const char *key, const char *value);

/* The types below have the layouts of Kokkos Tools. */

typedef struct {
  char name[64]; /* "Host", "Cuda" or "CudaHostPinned" */
} kpar_space_handle;

typedef struct {
  size_t device_id;
} kpar_device_info;

typedef struct {
  bool requires_global_fencing; /* preset to true */
  bool padding[255];
} kpar_tool_settings;

typedef struct {
  void (*fence)(uint32_t device);
  void (*padding[31])(void);
} kpar_tool_programming_interface;

/* One member for each kokkosp_ symbol of a tool library. Null means none. */
typedef struct {
  void (*init_library)(int sequence, uint64_t version, uint32_t device_count,
                       kpar_device_info *devices);
  void (*request_tool_settings)(uint32_t count, kpar_tool_settings *settings);
  void (*provide_tool_programming_interface)(uint32_t count, kpar_tool_programming_interface calls);
  void (*parse_args)(int argc, char **argv);
  void (*print_help)(char *executable);
  void (*declare_metadata)(const char *key, const char *value);
  void (*finalize_library)(void);

  void (*begin_parallel_for)(const char *name, uint32_t device, uint64_t *id);
  void (*end_parallel_for)(uint64_t id);
  void (*begin_parallel_reduce)(const char *name, uint32_t device, uint64_t *id);
  void (*end_parallel_reduce)(uint64_t id);
  void (*begin_parallel_scan)(const char *name, uint32_t device, uint64_t *id);
  void (*end_parallel_scan)(uint64_t id);
  void (*begin_fence)(const char *name, uint32_t device, uint64_t *id);
  void (*end_fence)(uint64_t id);

  void (*push_profile_region)(const char *name);
  void (*pop_profile_region)(void);
  void (*profile_event)(const char *name);
  void (*create_profile_section)(const char *name, uint32_t *id);
  void (*start_profile_section)(uint32_t id);
  void (*stop_profile_section)(uint32_t id);
  void (*destroy_profile_section)(uint32_t id);

  void (*allocate_data)(kpar_space_handle space, const char *label, const void *pointer,
                        uint64_t bytes);
  void (*deallocate_data)(kpar_space_handle space, const char *label, const void *pointer,
                          uint64_t bytes);
  void (*begin_deep_copy)(kpar_space_handle to_space, const char *to_label, const void *to,
                          kpar_space_handle from_space, const char *from_label, const void *from,
                          uint64_t bytes);
  void (*end_deep_copy)(void);
  /* Never called: kpar has no dual views. */
  void (*dual_view_sync)(const char *label, const void *pointer, bool device);
  void (*dual_view_modify)(const char *label, const void *pointer, bool device);

  void (*declare_input_type)(const char *name, size_t id, kpar_variable_info *info);
  void (*declare_output_type)(const char *name, size_t id, kpar_variable_info *info);
  void (*begin_context)(size_t context);
  void (*request_values)(size_t context, size_t input_count, const kpar_value *inputs,
                         size_t output_count, kpar_value *outputs);
  void (*declare_optimization_goal)(size_t context, kpar_optimization_goal goal);
  void (*end_context)(size_t context, kpar_value goal_value);
} kpar_callbacks;

/* The program's own callbacks. They work beside a loaded tool, the profiler and the tuner. */
kpar_callbacks kpar_get_callbacks(void);
void kpar_set_callbacks(const kpar_callbacks *callbacks);

#ifdef __cplusplus
}
#endif

#endif
