/* A graph of kernels that run one after another. */
#include "cuda/parts.h"
#include "support/allocate.h"

#include <stdlib.h>

struct graph {
  cu_graph source; /* which owns the nodes */
  cu_graph_program program;
  cu_graph_node nodes[];
};

static struct cu_kernel_node node_for(const struct kpar_device_call *call) {
  return (struct cu_kernel_node){.function = call->function,
                                 .grid = {call->blocks, 1, 1},
                                 .block = {call->threads, 1, 1},
                                 .shared_bytes = (unsigned)call->shared_bytes,
                                 .parameters = call->parameters};
}

kpar_status kpar_cuda_graph_create(const struct kpar_device_call *calls, size_t count,
                                   void **handle) {
  struct graph *graph = *handle = kpar_zeroed(sizeof *graph + count * sizeof(cu_graph_node));
  cu_result result = kpar_cu.graph_create(&graph->source, 0);
  for (size_t i = 0; i < count && !result; i++) {
    struct cu_kernel_node node = node_for(&calls[i]);
    result = kpar_cu.graph_add(&graph->nodes[i], graph->source, i ? &graph->nodes[i - 1] : NULL,
                               i > 0, &node);
  }
  return result ? result : kpar_cu.graph_instantiate(&graph->program, graph->source, 0);
}

kpar_status kpar_cuda_graph_set(void *handle, size_t number, const struct kpar_device_call *call) {
  const struct graph *graph = handle;
  struct cu_kernel_node node = node_for(call);
  return kpar_cu.graph_set(graph->program, graph->nodes[number], &node);
}

kpar_status kpar_cuda_graph_launch(void *handle) {
  return kpar_cu.graph_launch(((const struct graph *)handle)->program, kpar_cuda.stream);
}

void kpar_cuda_graph_destroy(void *handle, bool exists) {
  struct graph *graph = handle;
  if (exists && graph->program) kpar_cu.graph_program_destroy(graph->program);
  if (exists && graph->source) kpar_cu.graph_destroy(graph->source);
  free(graph);
}
