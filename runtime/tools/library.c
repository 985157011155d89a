/* Loads a Kokkos Tools library. */
#include "tools/library.h"

#include "support/error.h"
#include "support/list.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define SYMBOL(name) {"kokkosp_" #name, offsetof(kpar_callbacks, name)}
static const struct {
  const char *name;
  size_t offset;
} symbols[] = {
    SYMBOL(init_library),
    SYMBOL(request_tool_settings),
    SYMBOL(provide_tool_programming_interface),
    SYMBOL(parse_args),
    SYMBOL(print_help),
    SYMBOL(declare_metadata),
    SYMBOL(finalize_library),
    SYMBOL(begin_parallel_for),
    SYMBOL(end_parallel_for),
    SYMBOL(begin_parallel_reduce),
    SYMBOL(end_parallel_reduce),
    SYMBOL(begin_parallel_scan),
    SYMBOL(end_parallel_scan),
    SYMBOL(begin_fence),
    SYMBOL(end_fence),
    SYMBOL(push_profile_region),
    SYMBOL(pop_profile_region),
    SYMBOL(profile_event),
    SYMBOL(create_profile_section),
    SYMBOL(start_profile_section),
    SYMBOL(stop_profile_section),
    SYMBOL(destroy_profile_section),
    SYMBOL(allocate_data),
    SYMBOL(deallocate_data),
    SYMBOL(begin_deep_copy),
    SYMBOL(end_deep_copy),
    SYMBOL(dual_view_sync),
    SYMBOL(dual_view_modify),
    SYMBOL(declare_input_type),
    SYMBOL(declare_output_type),
    SYMBOL(begin_context),
    SYMBOL(request_values),
    SYMBOL(declare_optimization_goal),
    SYMBOL(end_context),
};
enum { SYMBOL_COUNT = sizeof symbols / sizeof *symbols };
_Static_assert(SYMBOL_COUNT == sizeof(kpar_callbacks) / sizeof(void *), "one for each callback");

/* The sampler of Kokkos Tools takes the interface by pointer, and other tools by value. A struct
 * this large is passed in memory, so a call with both suits either. */
static void (*library_takes_interface)(uint32_t, kpar_tool_programming_interface *,
                                       kpar_tool_programming_interface);

static void provide_interface(uint32_t count, kpar_tool_programming_interface calls) {
  static kpar_tool_programming_interface kept;
  kept = calls;
  library_takes_interface(count, &kept, kept);
}

static bool find_symbols(void *library, kpar_callbacks *callbacks) {
  bool any = false;
  for (size_t i = 0; i < SYMBOL_COUNT; i++) {
    void *address = dlsym(library, symbols[i].name);
    memcpy((char *)callbacks + symbols[i].offset, (void *)&address, sizeof address);
    if (address) any = true;
  }
  if (callbacks->provide_tool_programming_interface) {
    memcpy((void *)&library_takes_interface, (void *)&callbacks->provide_tool_programming_interface,
           sizeof library_takes_interface);
    callbacks->provide_tool_programming_interface = provide_interface;
  }
  return any;
}

void kpar_library_connect(struct kpar_client *client, const char *libraries) {
  if (!libraries || !*libraries) return;
  if (*libraries == ';')
    kpar_fail("the list of tool libraries \"%s\" starts with no name", libraries);
  char *first = kpar_duplicate(libraries);
  char *separator = strchr(first, ';');
  if (separator) {
    /* That is where a chaining tool looks for its successor. */
    setenv("KOKKOS_TOOLS_LIBS", first, 1);
    *separator = '\0';
  }
  void *library = dlopen(first, RTLD_NOW | RTLD_GLOBAL);
  if (!library) kpar_fail("cannot load the tool library %s: %s", first, dlerror());
  if (!find_symbols(library, &client->on))
    kpar_fail("%s is no tool library: it defines no kokkosp_ function", first);
  free(first);
}
