/* A tool with the habits of Kokkos's sampler and logger: it takes the interface by pointer, finds
 * its successor in the environment, and exports one half of some pairs. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct interface {
  void (*fence)(uint32_t);
};

static const struct interface *calls;

void kokkosp_provide_tool_programming_interface(uint32_t count, const struct interface *given) {
  calls = given;
  printf("sampler: %u interface, chain %s\n", count, getenv("KOKKOS_TOOLS_LIBS"));
}

void kokkosp_begin_parallel_scan(const char *name, uint32_t device, uint64_t *id) {
  calls->fence(device);
  *id = 1;
  printf("sampler: begin %s\n", name);
}

void kokkosp_end_deep_copy(void) { puts("sampler: end copy"); }
